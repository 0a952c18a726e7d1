"""Topics in which people praise a subject, ask for more of it or only mention it, and so make different points."""

import random
from collections.abc import Iterator

from frames import Record
from opposites import PATTERNS, fill, items

_TOPICS, _SUBJECTS, _WORDINGS = 12, 3, 3
_STANDS_ALONE = 0.6
"""The share of subjects that have only one of their two points in the list."""


def tones(rng: random.Random) -> Iterator[Record]:
    amounts, table = PATTERNS["amounts"], PATTERNS["tones"]
    patterns = {"asks": amounts["more"] + table["asks"], "praises": table["praises"], "mentions": table["mentions"]}
    for _ in range(_TOPICS):
        key_points, answers = [], []
        for subject in rng.sample(items(amounts["things"]), _SUBJECTS):
            said = {
                tone: fill(rng.sample(own, _WORDINGS + 1), subject, few="few", number="number")
                for tone, own in patterns.items()
            }
            listed = rng.sample(["asks", "praises"], 1 if rng.random() < _STANDS_ALONE else 2)
            ids = {tone: f"{subject} {tone}" for tone in listed}
            key_points += [{"id": id_, "text": said[tone].pop(), "kind": "point"} for tone, id_ in ids.items()]
            answers += [
                {
                    "text": text,
                    "matches": [id_ for own, id_ in ids.items() if own == tone],
                    "denies": [id_ for own, id_ in ids.items() if own != tone],
                }
                for tone, texts in said.items()
                for text in texts[:_WORDINGS]
            ]
        yield {"key_points": key_points, "answers": answers, "sides_only": True}
