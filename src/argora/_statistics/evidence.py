"""What a key point's passages say of it beyond its count: their sentiment, and a few typical ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from heapq import nsmallest

from argora._records.key_points import KeyPoint
from argora._records.responses import SENTIMENTS, Response, Sentiment
from argora._text.markup import readable

_QUOTES = 3
_QUOTE_CHARACTERS = range(30, 200)
"""A shorter passage says little, and a longer one is seldom about one thing."""


def overall(voiced: set[Sentiment | None]) -> Sentiment | None:
    """A person who both praises and complains is mixed. A neutral remark beside either changes nothing."""
    felt = voiced - {"neutral", None}
    return "mixed" if len(felt) > 1 else felt.pop() if felt else "neutral" if "neutral" in voiced else None


def with_sentiment(points: Sequence[KeyPoint], responses: Sequence[Response]) -> list[KeyPoint]:
    voiced: dict[tuple[str, str | int], set[Sentiment | None]] = defaultdict(set)
    for index, response in enumerate(responses):
        for match in response.matches:
            if match.sentiment:
                voiced[match.key_point, response.author or index].add(match.sentiment)
    people: dict[str, Counter[Sentiment | None]] = defaultdict(Counter)
    for (id_, _), theirs in voiced.items():
        people[id_][overall(theirs)] += 1
    return [replace(p, sentiment={name: people[p.id][name] for name in SENTIMENTS if people[p.id]}) for p in points]


def with_quotes(points: Sequence[KeyPoint], responses: Sequence[Response]) -> list[KeyPoint]:
    """The surest passages of a readable length, one from a person or a campaign at most.

    A theme begins with one from each of its largest points, so that no side speaks for it alone.
    """
    best: dict[str, dict[str, tuple[bool, float, str]]] = defaultdict(dict)
    for response in responses:
        for match in response.matches:
            passage, source = response.text[match.start : match.end], response.campaign or response.author
            rank, theirs = (len(passage) not in _QUOTE_CHARACTERS, -match.score, passage), best[match.key_point]
            theirs[source or response.text] = min(rank, theirs.get(source or response.text, rank))
    own = {p.id: [text for *_, text in nsmallest(_QUOTES, set(best[p.id].values()))] for p in points}
    below: dict[str | None, list[str]] = defaultdict(list)
    for point in sorted(points, key=lambda point: (-point.people, point.text)):
        below[point.parent] += own[point.id][-1:]

    def quotes(point: KeyPoint) -> tuple[str, ...]:
        texts = (*(below[point.id] if point.kind == "theme" else ()), *own[point.id])
        return tuple(dict.fromkeys(" ".join(readable(text).split()) for text in texts))[:_QUOTES]

    return [replace(point, quotes=quotes(point)) for point in points]
