"""Say in a few sentences why a text did or did not match."""

from collections.abc import Sequence
from itertools import accumulate

from argora._records.explanations import Alignment, Steps, Word

_WORDS_NAMED = 3
_SAME_MATTER = 0.7
_CAUSES = {
    "reported": "it only reports that view",
    "rejected": "it reports that view and then rejects it",
    "sentiment": "one of the two praises it, and the other complains or asks for a change",
    "mention": "it only mentions it",
    "author": "the rest of it argues for the other side",
}
"""By the term that does most against the same side, if that is not the passage's own contradiction."""


def verdict(
    score: float,
    strictness: float,
    steps: Steps,
    words: Sequence[Word],
    alignment: Sequence[Alignment],
    rival: tuple[str, float] | None,
) -> str:
    """`rival` is another point, with its score, that the same passage makes better."""
    if round(score, 4) >= strictness:
        return f"A match: {score:.2f} reaches the strictness of {strictness:g}." + _naming("It rests on", words, 1)
    reason = f"No match: {score:.2f} is below the strictness of {strictness:g}."
    is_other_side = steps.same_side < 0.5 and steps.same_point >= max(strictness, _SAME_MATTER)
    if is_other_side and (cause := _CAUSES.get(min(steps.side_terms, key=steps.side_terms.__getitem__))):
        reason += f" The text is about the same matter ({steps.same_point:.2f}), but {cause}."
    elif is_other_side:
        reason += (
            f" Rejected as an opposite: the text is about the same matter ({steps.same_point:.2f}), but unlikely to "
            f"take the same side ({steps.same_side:.2f})."
        )
    else:
        reason += _uncovered(alignment) or " The text is not close enough in meaning."
        if rival and rival[1] >= strictness:
            reason += f" The passage is closer to “{rival[0]}” ({rival[1]:.2f})."
    return reason + _naming("The score is held down by", words, -1)


def _uncovered(alignment: Sequence[Alignment]) -> str:
    """The fewest words that account for most of what is missing, in the key point's order."""
    missing = [one.weight * (1 - one.cosine) for one in alignment]
    order = sorted(range(len(missing)), key=missing.__getitem__, reverse=True)
    n_named = 1 + sum(total < 0.7 * sum(missing) for total in accumulate(missing[index] for index in order))
    named = [f"“{alignment[index].word}”" for index in sorted(order[: min(n_named, _WORDS_NAMED)])]
    return f" Of the key point, it does least to cover {', '.join(named)}." if named else ""


def _naming(opening: str, words: Sequence[Word], sign: int) -> str:
    noticeable = 0.05 * max((abs(word.weight) for word in words), default=0)
    heaviest = sorted((word for word in words if sign * word.weight > noticeable), key=lambda word: -sign * word.weight)
    named = list(dict.fromkeys(word.text for word in heaviest))[:_WORDS_NAMED]
    return f" {opening} {', '.join(f'“{word}”' for word in named)}." if named else ""
