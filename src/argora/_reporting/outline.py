"""Key points as the trees in which every output lists them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from argora._records.key_points import KeyPoint, Share
from argora._statistics.shares import share_of


@dataclass(frozen=True)
class RankedPoint:
    point: KeyPoint
    children: list["RankedPoint"]

    @property
    def whole(self) -> Share:
        """The point with everything nested under it, by the model."""
        point = self.point
        return point.subtree or (share_of(point.subtree_people, point.base) if self.children else point._own)

    @property
    def audit(self) -> Share | None:
        return self.point.subtree_audit if self.children else self.point.audit

    @property
    def shown(self) -> Share:
        return self.audit or self.whole

    @property
    def below(self) -> list["RankedPoint"]:
        """Its children, each followed by any that it opposes."""
        places = {child.point.id: place for place, child in enumerate(self.children)}
        return sorted(
            self.children, key=lambda c: min(places[i] for i in (c.point.id, *c.point.opposes) if i in places)
        )


def rankings_of(points: Sequence[KeyPoint], *, stances_given: bool) -> list[tuple[str, list[RankedPoint]]]:
    """The points of one topic as trees, largest first: the themes, then the others by their denominator."""

    def entries(members: Sequence[KeyPoint]) -> list[RankedPoint]:
        found = (RankedPoint(point, entries([c for c in points if c.parent == point.id])) for point in members)
        return sorted(found, key=lambda entry: -entry.shown.share)

    ids = {point.id for point in points}
    roots = [point for point in points if point.parent not in ids]
    themes = [point for point in roots if point.kind == "theme" and not (stances_given and point.stance)]
    others = [point for point in roots if point not in themes]
    if stances_given and any(point.stance for point in others):
        titles = {1: "among those for", -1: "among those against", None: "with no stance"}
        parts = {f"{'Other points' if themes else 'Points'} {title}": stance for stance, title in titles.items()}
        rankings = [(title, entries([p for p in others if p.stance == stance])) for title, stance in parts.items()]
    else:
        rankings = [("Other points" if themes else "", entries(others))]
    return [ranking for ranking in (("", entries(themes)), *rankings) if ranking[1]]


def in_outline(points: Sequence[KeyPoint], *, stances_given: bool) -> list[tuple[KeyPoint, int]]:
    """Topic by topic as the report lists them, each with its depth."""

    def rows(entries: Sequence[RankedPoint], depth: int) -> Iterator[tuple[KeyPoint, int]]:
        for entry in entries:
            yield entry.point, depth
            yield from rows(entry.below, depth + 1)

    by_topic = defaultdict(list)
    for point in points:
        by_topic[point.topic].append(point)
    rankings = (ranking for own in by_topic.values() for ranking in rankings_of(own, stances_given=stances_given))
    return [row for _, entries in rankings for row in rows(entries, 0)]


def scale_of(rankings: Sequence[tuple[str, Sequence[RankedPoint]]]) -> float:
    """The share at which the bars end."""
    entries = (entry for _, ranking in rankings for entry in _flatten(ranking))
    return max((entry.audit.interval[1] if entry.audit else entry.shown.share for entry in entries), default=0) or 1


def _flatten(entries: Sequence[RankedPoint]) -> Iterator[RankedPoint]:
    for entry in entries:
        yield entry
        yield from _flatten(entry.children)
