"""What a key point's passages say of it beyond its count: their sentiment, and a few typical ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from argora._records.key_points import KeyPoint
from argora._records.matches import SENTIMENTS, Match, Sentiment
from argora._records.responses import Response
from argora._statistics.best import Best
from argora._text.markup import readable

_QUOTES = 3
_QUOTE_CHARACTERS = range(30, 200)
"""A shorter passage says little, and a longer one is seldom about one thing."""


def overall(voiced: set[Sentiment | None]) -> Sentiment | None:
    """A person who both praises and complains is mixed. A neutral remark beside either changes nothing."""
    felt = voiced - {"neutral", None}
    return "mixed" if len(felt) > 1 else felt.pop() if felt else "neutral" if "neutral" in voiced else None


def with_sentiment(points: Sequence[KeyPoint], responses: Sequence[Response]) -> list[KeyPoint]:
    people: dict[str, Counter[Sentiment | None]] = defaultdict(Counter)
    by_author = defaultdict[str, list[Match]](list)
    for response in responses:
        if response.author:
            by_author[response.author] += response.matches
    for matches in chain(by_author.values(), (r.matches for r in responses if not r.author)):
        voiced: dict[str, Sentiment] = {}
        for match in matches:
            if own := match.sentiment:
                earlier = voiced.get(match.key_point)
                voiced[match.key_point] = overall({earlier, own}) or own if earlier else own
        for id_, sentiment in voiced.items():
            people[id_][sentiment] += 1
    return [replace(p, sentiment={name: people[p.id][name] for name in SENTIMENTS if people[p.id]}) for p in points]


def with_quotes(points: Sequence[KeyPoint], responses: Sequence[Response]) -> list[KeyPoint]:
    """The surest passages of a readable length, one from a person or a campaign at most.

    A theme begins with one from each of its largest points, so that no side speaks for it alone.
    """
    best = defaultdict[str, Best](lambda: Best(_QUOTES))
    for response in responses:
        for match in response.matches:
            rank = match.end - match.start not in _QUOTE_CHARACTERS, -match.score
            if best[match.key_point].may_take(rank):
                source = response.campaign or response.author or response.text
                best[match.key_point].offer(source, (*rank, response.text[match.start : match.end]))
    own = {p.id: [text for *_, text in best[p.id].ranks().values()] for p in points}
    below: dict[str | None, list[str]] = defaultdict(list)
    for point in sorted(points, key=lambda point: (-point.people, point.text)):
        below[point.parent] += own[point.id][-1:]

    def quotes(point: KeyPoint) -> tuple[str, ...]:
        texts = (*(below[point.id] if point.kind == "theme" else ()), *own[point.id])
        return tuple(dict.fromkeys(" ".join(readable(text).split()) for text in texts))[:_QUOTES]

    return [replace(point, quotes=quotes(point)) for point in points]
