"""What a key point's passages say of it beyond its count: their sentiment, and a few typical ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from argora._records.key_points import KeyPoint
from argora._records.match_table import MatchTable
from argora._records.matches import SENTIMENT_AT, SENTIMENTS, Sentiment
from argora._text.markup import readable

_QUOTES = 3
_QUOTE_CHARACTERS = range(30, 200)
"""A shorter passage says little, and a longer one is seldom about one thing."""


def overall(sentiments: np.ndarray, owners: np.ndarray, n_owners: int) -> np.ndarray:
    """For each owner, from those of their passages. All are places in `SENTIMENT_AT`.

    A person who both praises and complains is mixed. A neutral remark beside either changes nothing.
    """
    has = np.zeros((len(SENTIMENT_AT), n_owners), dtype=bool)
    has[sentiments, owners] = True
    voiced = dict(zip(SENTIMENT_AT, has, strict=True))
    voiced["mixed"] |= voiced["positive"] & voiced["negative"]
    order: tuple[Sentiment, ...] = "mixed", "positive", "negative", "neutral"
    return np.select([voiced[name] for name in order], [SENTIMENTS.index(name) for name in order], -1)


def with_sentiment(points: Sequence[KeyPoint], table: MatchTable, person: np.ndarray) -> list[KeyPoint]:
    """`person` numbers the author of each row."""

    def people(lines: np.ndarray) -> dict[Sentiment, int]:
        theirs, owners = np.unique(person[table.rows[lines]], return_inverse=True)
        own = overall(table.sentiments[lines], owners, len(theirs))
        counts = np.bincount(own[own >= 0], minlength=len(SENTIMENTS)).tolist()
        return dict(zip(SENTIMENTS, counts, strict=True)) if any(counts) else {}

    return [replace(point, sentiment=people(table.of_point(point.id))) for point in points]


def with_quotes(points: Sequence[KeyPoint], table: MatchTable) -> list[KeyPoint]:
    """The surest passages of a readable length, one from a person or a campaign at most.

    A theme begins with one from each of its largest points, so that no side speaks for it alone.
    """
    own = {point.id: list(islice(_surest(table, point.id), _QUOTES)) for point in points}
    below: dict[str | None, list[str]] = defaultdict(list)
    for point in sorted(points, key=lambda point: (-point.people, point.text)):
        below[point.parent] += own[point.id][-1:]

    def quotes(point: KeyPoint) -> tuple[str, ...]:
        texts = (*(below[point.id] if point.kind == "theme" else ()), *own[point.id])
        return tuple(dict.fromkeys(" ".join(readable(text).split()) for text in texts))[:_QUOTES]

    return [replace(point, quotes=quotes(point)) for point in points]


def _surest(table: MatchTable, id_: str) -> Iterator[str]:
    lines, sources = table.of_point(id_), set()
    lengths = table.ends[lines] - table.starts[lines]
    is_readable = (lengths >= _QUOTE_CHARACTERS.start) & (lengths < _QUOTE_CHARACTERS.stop)
    for tied in chain(table.best_first(lines[is_readable]), table.best_first(lines[~is_readable])):
        last = None
        for passage, line in sorted(zip(map(table.passage, tied), tied, strict=True)):
            response = table.response(line)
            if (source := response.campaign or response.author or response.text) not in sources and passage != last:
                yield (last := passage)
            sources.add(source)
