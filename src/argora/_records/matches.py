"""A passage that makes a key point, alone or packed with others."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Literal, NamedTuple

import numpy as np

Sentiment = Literal["positive", "negative", "neutral", "mixed"]
SENTIMENTS: tuple[Sentiment, ...] = ("positive", "negative", "neutral", "mixed")
SENTIMENT_AT = (*SENTIMENTS, None)
"""By its place, which is -1 if it is not known."""
_PLACES = dict(zip(SENTIMENT_AT, (*range(len(SENTIMENTS)), -1), strict=True))
FIELDS = {"point": "I", "start": "I", "end": "I", "score": "d", "sentiment": "b"}
_LAYOUT, PACKED = struct.Struct("=" + "".join(FIELDS.values())), np.dtype(list(FIELDS.items()))


@dataclass(frozen=True, slots=True)
class Match:
    """The passage `text[start:end]` makes the key point, with probability `score`.

    `words` holds (start, end, weight) for each word of the passage, where the report shades it. `sentiment` is the
    passage's, in which a request for change is negative.
    """

    key_point: str
    start: int
    end: int
    score: float
    words: tuple[tuple[int, int, float], ...] = ()
    sentiment: Sentiment | None = None


class PackedMatches(NamedTuple):
    """Matches without words, in a fifth of the room. In `content`, a point is its place among the `ids`."""

    ids: tuple[str, ...]
    content: bytes

    @classmethod
    def of(cls, matches: Sequence[Match]) -> "PackedMatches":
        values = ((n, m.start, m.end, m.score, _PLACES[m.sentiment]) for n, m in enumerate(matches))
        return cls(tuple(match.key_point for match in matches), b"".join(starmap(_LAYOUT.pack, values)))

    def values(self) -> Iterator[tuple[int, int, int, float, int]]:
        """The `FIELDS` of each."""
        return _LAYOUT.iter_unpack(self.content)

    def at(self, place: int) -> Match:
        return self._replace(content=self.content[place * _LAYOUT.size : (place + 1) * _LAYOUT.size]).unpacked()[0]

    def unpacked(self) -> tuple[Match, ...]:
        ids = self.ids
        return tuple(
            Match(ids[n], start, end, score, (), SENTIMENT_AT[at]) for n, start, end, score, at in self.values()
        )


HeldMatches = tuple[Match, ...] | PackedMatches
