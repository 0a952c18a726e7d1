"""What a key point's passages say of it beyond its count: their sentiment, and a few typical ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import nsmallest

from argora._records.key_points import KeyPoint
from argora._records.responses import SENTIMENTS, Response, Sentiment
from argora._text.markup import readable

_QUOTES = 3
_QUOTE_CHARACTERS = range(30, 200)
"""A shorter passage says little, and a longer one is seldom about one thing."""


def with_sentiment(points: Sequence[KeyPoint], responses: Sequence[Response]) -> list[KeyPoint]:
    """A person who both praises and complains is mixed. A neutral remark beside either changes nothing."""
    voiced: dict[tuple[str, str | int], set[Sentiment]] = defaultdict(set)
    for index, response in enumerate(responses):
        for match in response.matches:
            if match.sentiment:
                voiced[match.key_point, response.author or index].add(match.sentiment)
    people: dict[str, Counter[Sentiment]] = defaultdict(Counter)
    for (id_, _), theirs in voiced.items():
        felt = theirs - {"neutral"}
        people[id_]["mixed" if len(felt) > 1 else felt.pop() if felt else "neutral"] += 1
    return [replace(p, sentiment={name: people[p.id][name] for name in SENTIMENTS if people[p.id]}) for p in points]


def with_quotes(points: Iterable[KeyPoint], responses: Sequence[Response]) -> list[KeyPoint]:
    """The surest passages of a readable length, one from a person at most, and one from a campaign."""
    best: dict[str, dict[str, tuple[bool, float, str]]] = defaultdict(dict)
    for response in responses:
        for match in response.matches:
            passage = response.text[match.start : match.end]
            rank, source = (len(passage) not in _QUOTE_CHARACTERS, -match.score, passage), best[match.key_point]
            key = response.campaign or response.author or response.text
            source[key] = min(rank, source.get(key, rank))
    return [
        replace(
            p,
            quotes=tuple(" ".join(readable(text).split()) for *_, text in nsmallest(_QUOTES, set(best[p.id].values()))),
        )
        for p in points
    ]
