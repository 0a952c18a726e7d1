"""Say in a few sentences why a text did or did not match."""

from collections.abc import Sequence

from argora._records.explanations import Steps, Word

_WORDS_NAMED = 3
_SAME_MATTER = 0.7


def verdict(
    score: float, strictness: float, steps: Steps, words: Sequence[Word], rival: tuple[str, float] | None
) -> str:
    """`rival` is another point, with its score, that the same passage makes better."""
    if round(score, 4) >= strictness:
        return f"A match: {score:.2f} reaches the strictness of {strictness:g}." + _naming("It rests on", words, 1)
    reason = f"No match: {score:.2f} is below the strictness of {strictness:g}."
    if steps.same_side < 0.5 and steps.same_point >= max(strictness, _SAME_MATTER):
        reason += (
            f" Rejected as an opposite: the text is about the same matter ({steps.same_point:.2f}), but unlikely to "
            f"take the same side ({steps.same_side:.2f})."
        )
    elif rival and rival[1] >= strictness:
        reason += f" The passage is closer to “{rival[0]}” ({rival[1]:.2f})."
    else:
        reason += " The text is not close enough in meaning."
    return reason + _naming("The score is held down by", words, -1)


def _naming(opening: str, words: Sequence[Word], sign: int) -> str:
    noticeable = 0.05 * max((abs(word.weight) for word in words), default=0)
    heaviest = sorted((word for word in words if sign * word.weight > noticeable), key=lambda word: -sign * word.weight)
    named = list(dict.fromkeys(word.text for word in heaviest))[:_WORDS_NAMED]
    return f" {opening} {', '.join(f'“{word}”' for word in named)}." if named else ""
