"""Arrange a summary as the report: one offline HTML file."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from argora._records.key_points import DOUBTS, KeyPoint, Share
from argora._records.summary import SummaryData, TopicShares
from argora._reporting.pages import render
from argora._reporting.premises import PremiseIndex
from argora._reporting.quotes import MOST_GROUNDS, Evidence, quotes_within_room
from argora._reporting.votes import vote_rankings
from argora._statistics.groups import natural_order
from argora._statistics.shares import share_of
from argora._statistics.topic_shares import set_aside, topic_shares
from argora._text.campaigns import campaigns_in

STANCE_NAMES = {1: "for", -1: "against", None: ""}
_MOST_POINTS, _MOST_GROUPS, _MOST_CELLS, _MOST_CAMPAIGNS = 800, 40, 12_000, 20
_MOST_SET_ASIDE = 50
"""With the room for quotes, these keep a report small whatever the run's size."""
_MOST_UNFOLDED = 20
"""With more entries than fit on a screen, a theme hides its points until it is opened."""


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


@dataclass(frozen=True)
class Section:
    """The key points of one topic, in one ranking for each denominator."""

    topic: str | None
    rankings: list[tuple[str, list[RankedPoint]]]
    scale: float
    stances: Mapping[str, Share]
    bare: Mapping[str, Share]
    disputes: list[tuple[KeyPoint, KeyPoint]]
    comparisons: list[tuple[str, list[str], int, list[KeyPoint]]]


def render_report(summary: SummaryData, *, is_masked: bool, show_ids: bool) -> str:
    responses = summary.responses
    evidence = summary._evidence()
    unmatched = [response for response in responses if response.status == "unmatched" and not response.bare]
    unmatched.sort(key=lambda r: (-(r.votes or (0, 0))[0], -r.copies, r.text))
    grounds = PremiseIndex(responses)
    by_topic = defaultdict(list)
    for point in summary.key_points:
        by_topic[point.topic].append(point)
    points = _fitting_points(summary.key_points)
    shown = {topic: [point for point in theirs if point.id in points] for topic, theirs in by_topic.items()}
    lists: list[Evidence] = [*(evidence[id_] for id_ in points), [(response, None) for response in unmatched]]
    *quotes, left_over = quotes_within_room(lists, grounds)
    topics = {shares.topic: shares for shares in topic_shares(summary)}
    shown = {topic: theirs for topic, theirs in shown.items() if theirs}
    shown |= {topic: [] for topic, shares in topics.items() if shares.bare and topic not in shown}
    n_columns = len({column for point in summary.key_points for column in point.groups})
    most_groups = max(2, min(_MOST_GROUPS, _MOST_CELLS // max(1, len(points) * n_columns)))
    return render(
        "report.html",
        summary=summary,
        totals=summary.totals,
        sections=[_section(summary, t, theirs, topics.get(t), most_groups) for t, theirs in shown.items()],
        show_ids=show_ids,
        is_masked=is_masked,
        ticked={column for response in responses for column in response.options},
        n_unmatched=len(unmatched),
        number=grounds.number,
        any_audited=any(point.audit for point in summary.key_points),
        any_taught=any(point.taught for point in summary.key_points),
        quotes=dict(zip(points, quotes, strict=True)),
        n_points_left_out=len(summary.key_points) - len(points),
        campaigns=campaigns_in(responses),
        most_campaigns=_MOST_CAMPAIGNS,
        n_decisions=len({(r.text, id_) for r in responses for id_ in r.decisions}),
        effective=max((t.effective_people for t in topics.values()), default=0) if summary._is_weighted else None,
        unmatched=left_over,
        unit=("document", "documents") if summary._counts_documents else ("person", "people"),
        item="document" if summary.tagger else "answer",
        most_grounds=MOST_GROUNDS,
        address=grounds.address,
        votes=vote_rankings(responses),
        non_answers=set_aside(responses),
        most_set_aside=_MOST_SET_ASIDE,
        exclusions=sorted(Counter(r.reason for r in responses if r.status == "excluded").items()),
        has_authors=any(response.author for response in responses),
        anchors={point.id: f"point-{n}" for n, point in enumerate(summary.key_points, start=1)},
        stance_names=STANCE_NAMES,
        doubts=DOUBTS,
        is_folded=len(points) > _MOST_UNFOLDED,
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


def _section(
    summary: SummaryData, topic: str | None, points: list[KeyPoint], shares: TopicShares | None, most_groups: int
) -> Section:
    by_id = {point.id: point for point in points}
    rankings = rankings_of(points, stances_given=summary.stances_given)
    ordered = [point for point, _ in in_outline(points, stances_given=summary.stances_given)]
    disputes = [(p, by_id[other]) for p in points for other in p.opposes if other in by_id]
    columns = sorted({column for point in points for column in point.groups})
    return Section(
        topic=topic,
        rankings=rankings,
        scale=scale_of(rankings),
        stances=shares.sides if shares else {},
        bare=shares.bare if shares else {},
        disputes=[
            (b, a) if a.stance == -1 else (a, b) for a, b in disputes if points.index(a) < points.index(b) and b.people
        ],
        comparisons=[(column, *_largest_groups(points, column, most_groups), ordered) for column in columns],
    )


def _fitting_points(points: Sequence[KeyPoint]) -> dict[str, KeyPoint]:
    """By id. Of too many for one page, those that most people make."""
    largest = {point.id for point in sorted(points, key=lambda point: -point.subtree_people)[:_MOST_POINTS]}
    return {point.id: point for point in points if point.id in largest}


def _largest_groups(points: Sequence[KeyPoint], column: str, most: int) -> tuple[list[str], int]:
    """And how many more there are."""
    sizes: Counter[str] = Counter()
    for point in points:
        sizes |= Counter({value: share.base + 1 for value, share in point.groups.get(column, {}).items()})
    largest = sorted(sizes, key=lambda value: (-sizes[value], natural_order(value)))[:most]
    return sorted(largest, key=natural_order), len(sizes) - len(largest)


def _flatten(entries: Sequence[RankedPoint]) -> Iterator[RankedPoint]:
    for entry in entries:
        yield entry
        yield from _flatten(entry.children)
