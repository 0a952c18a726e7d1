"""Sentences that look like a key point but say something else, which teach that every part of a point matters."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from frames import Frame, Record, Segment
from opposites import PATTERNS, amounts, fill, items, levels, scales, varied

_SHORTEST_WORD, _SWAPPED_TOPICS = 4, 3
_SUBJECTS, _LISTED_SUBJECTS, _WORDINGS = 4, 2, 3


def with_swaps(frames: Sequence[Frame], share: float, rng: random.Random) -> list[Frame]:
    """A `share` of the points come back as answers, with one word from elsewhere that has the same neighbours."""
    fillers = defaultdict(set)
    for code in (code for frame in frames for code in frame.codes if code["kind"] == "point"):
        for place, around in _slots(words := code["text"].split()):
            fillers[around].add(words[place])
    pools = {around: sorted(words) for around, words in fillers.items()}

    def swapped(frame: Frame) -> Iterator[tuple[None, list[Segment]]]:
        for code in (code for code in frame.codes if code["kind"] == "point" and rng.random() < share):
            words = code["text"].split()
            if slots := [(place, pools[around]) for place, around in _slots(words) if len(pools[around]) > 3]:
                place, pool = rng.choice(slots)
                words[place] = rng.choice([word for word in pool if word != words[place]])
                yield None, [Segment(frozenset([f"?{code['parent']}"]), " ".join(words))]

    return [frame._replace(answers=[*frame.answers, *swapped(frame)]) for frame in frames]


def grids(rng: random.Random) -> Iterator[Frame]:
    """The same few patterns, on both sides, for neighbouring subjects. Only some of the subjects have points."""
    for family in (amounts, levels, scales):
        pairs = list(family(PATTERNS[family.__name__]))
        for first in range(0, len(pairs) - 2 * _SUBJECTS, _SUBJECTS - 1):
            subjects = rng.sample(pairs[first : first + 2 * _SUBJECTS : 2], _SUBJECTS)
            if len({one[0] for one, _ in subjects}) < _SUBJECTS:
                continue
            frame = Frame("", [], [])
            for side in (0, 1):
                patterns = rng.sample(range(len(subjects[0][side])), _WORDINGS)
                for number, texts in enumerate([subject[side][n] for n in patterns] for subject in subjects):
                    id_, is_listed = f"{number}-{side}", number < _LISTED_SUBJECTS
                    if is_listed:
                        code = {
                            "id": id_,
                            "text": texts[0].capitalize(),
                            "kind": "point",
                            "parent": None,
                            "stance": None,
                        }
                        frame.codes.append(code)
                    marks = frozenset([id_, f"!{number}-{1 - side}"])
                    frame.answers.extend((None, [Segment(marks, varied(text, rng))]) for text in texts[is_listed:][:2])
            yield frame


def _slots(words: Sequence[str]) -> Iterator[tuple[int, tuple[str, str]]]:
    """The places of the longer words, each with the words around it."""
    padded = ["", *map(str.casefold, words), ""]
    for place, word in enumerate(words if len(words) > 2 else ()):
        if len(word) > _SHORTEST_WORD and word.isalpha():
            yield place, (padded[place], padded[place + 2])


def swapped_subjects(rng: random.Random) -> Iterator[Record]:
    """Topics whose answers say what a point says, of its subject or of another that no point has."""
    for _ in range(_SWAPPED_TOPICS):
        key_points, answers = [], []
        for id_, table in enumerate(rng.sample(PATTERNS["swaps"], _SUBJECTS)):
            own, *others = rng.sample(items(table["subjects"]), 3)
            ways = rng.sample(table["ways"], _WORDINGS)
            key_points.append({"id": id_, "text": fill(ways, own)[0], "kind": "point"})
            answers += [{"text": text, "matches": [id_]} for text in fill(ways[1:], own)]
            answers += [{"text": text} for other in others for text in fill(ways[:2], other)]
        yield {"key_points": key_points, "answers": answers}
