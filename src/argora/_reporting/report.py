"""Arrange a summary as the report: one offline HTML file, or a Word document."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from argora._records.key_points import DOUBTS, STANCE_NAMES, KeyPoint, Share
from argora._records.match_table import MatchTable
from argora._records.responses import WAVE
from argora._records.summary import SummaryData, TopicShares
from argora._reporting.outline import RankedPoint, in_outline, rankings_of, scale_of
from argora._reporting.pages import render
from argora._reporting.premises import PremiseIndex
from argora._reporting.quotes import MOST_GROUNDS, Evidence, quotes_within_room
from argora._reporting.trends import NO_CAUSE, by_effect, change_in, charts_for, rating_scale
from argora._reporting.votes import vote_rankings
from argora._reporting.word import word_bytes
from argora._statistics.groups import natural_order
from argora._statistics.topic_shares import set_aside, topic_shares
from argora._statistics.warnings import READ_FIRST
from argora._statistics.waves import ONLY_IN_LAST_RUN, is_new
from argora._text.campaigns import campaigns_in

_MOST_POINTS, _MOST_GROUPS, _MOST_CELLS, _MOST_CAMPAIGNS = 800, 40, 12_000, 20
_MOST_SET_ASIDE = 50
"""With the room for quotes, these keep a report small whatever the run's size."""
_MOST_UNFOLDED = 20
"""With more entries than fit on a screen, a theme hides its points until it is opened."""


@dataclass(frozen=True)
class Section:
    """The key points of one topic, in one ranking for each denominator."""

    topic: str | None
    rankings: list[tuple[str, list[RankedPoint]]]
    scale: float
    stances: Mapping[str, Share]
    bare: Mapping[str, Share]
    disputes: list[tuple[KeyPoint, KeyPoint]]
    comparisons: list[tuple[str, list[str], int]]
    points: list[KeyPoint]
    waves: list[str]

    @property
    def leading(self) -> list[KeyPoint]:
        """Those at the top of the frame, and those in which some group differs."""
        return [p for p in self.points if not p.parent or any(s.differs for g in p.groups.values() for s in g.values())]


def render_report(summary: SummaryData, *, is_masked: bool, show_ids: bool) -> str:
    responses, table, points = summary.responses, MatchTable(summary.responses), _fitting_points(summary.key_points)
    unmatched = [row for row, response in enumerate(responses) if response.status == "unmatched" and not response.bare]
    ordered = sorted(map(responses.__getitem__, unmatched), key=lambda r: (-(r.votes or (0, 0))[0], -r.copies, r.text))
    lists = [Evidence(table.rows[table.of_point(id_)], table.evidence(id_)) for id_ in points]
    lists.append(Evidence(np.array(unmatched, dtype=int), zip(ordered, repeat(None))))
    *quotes, left_over = quotes_within_room(lists, responses, grounds := PremiseIndex(responses))
    return render(
        "report.html",
        **report_values(summary),
        show_ids=show_ids,
        is_masked=is_masked,
        n_unmatched=len(unmatched),
        number=grounds.number,
        quotes=dict(zip(points, quotes, strict=True)),
        unmatched=left_over,
        most_grounds=MOST_GROUNDS,
        address=grounds.address,
        votes=vote_rankings(responses),
        non_answers=set_aside(responses),
        most_set_aside=_MOST_SET_ASIDE,
        anchors={point.id: f"point-{n}" for n, point in enumerate(summary.key_points, start=1)},
        is_folded=len(points) > _MOST_UNFOLDED,
    )


def word_report(summary: SummaryData, *, is_masked: bool) -> bytes:
    pictures: dict[str, bytes] = {}

    def picture(points: Sequence[KeyPoint], kind: str) -> str:
        pictures[name := str(len(pictures))] = _drawn(summary, points, kind, "png")
        return name

    values = report_values(summary) | {"picture": picture, "is_masked": is_masked}
    return word_bytes(render("report_word.html", **values), pictures)


def report_values(summary: SummaryData) -> dict[str, Any]:
    """What the templates need of its figures, whatever the page."""
    responses, points, by_topic = summary.responses, _fitting_points(summary.key_points), defaultdict(list)
    for point in points.values():
        by_topic[point.topic].append(point)
    topics = {shares.topic: shares for shares in topic_shares(summary)}
    shown = {**by_topic, **{topic: [] for topic, shares in topics.items() if shares.bare and topic not in by_topic}}
    n_columns = len({column for point in summary.key_points for column in point.groups})
    most_groups = max(2, min(_MOST_GROUPS, _MOST_CELLS // max(1, len(points) * n_columns)))
    sections = [_section(summary, topic, theirs, topics.get(topic), most_groups) for topic, theirs in shown.items()]

    def picture(points: Sequence[KeyPoint], kind: str) -> str:
        return f"data:image/svg+xml;base64,{b64encode(_drawn(summary, points, kind, 'svg')).decode()}"

    return {
        "summary": summary,
        "heading": summary.title or (sections[0].topic if len(sections) == 1 else None) or "What people said",
        "totals": summary.totals,
        "sections": sections,
        "n_themes": sum(point.kind == "theme" for point in summary.key_points),
        "notes": [w.removesuffix(READ_FIRST) for w in summary.warnings if not w.startswith(ONLY_IN_LAST_RUN)],
        "additions": [warning for warning in summary.warnings if warning.startswith(ONLY_IN_LAST_RUN)],
        "ticked": {column for response in responses for column in response.options},
        "any_audited": any(point.audit for point in summary.key_points),
        "any_taught": any(point.taught for point in summary.key_points),
        "n_points_left_out": len(summary.key_points) - len(points),
        "campaigns": campaigns_in(responses),
        "most_campaigns": _MOST_CAMPAIGNS,
        "n_decisions": len({(r.text, id_) for r in responses for id_ in r.decisions}),
        "effective": max((t.effective_people for t in topics.values()), default=0) if summary._is_weighted else None,
        "unit": ("document", "documents") if summary._counts_documents else ("person", "people"),
        "item": "document" if summary.tagger else "answer",
        "exclusions": sorted(Counter(r.reason for r in responses if r.status == "excluded").items()),
        "has_authors": any(response.author for response in responses),
        "stance_names": STANCE_NAMES,
        "doubts": DOUBTS,
        "rating_scale": rating_scale(responses),
        "no_cause": NO_CAUSE,
        "picture": picture,
        **{function.__name__: function for function in (by_effect, change_in, charts_for, is_new)},
    }


def _drawn(summary: SummaryData, points: Sequence[KeyPoint], kind: str, ending: str) -> bytes:
    from argora._reporting.charts import chart_of

    return chart_of(summary, points, kind, 20 if kind == "rating" else 12).to_bytes(ending)


def _section(
    summary: SummaryData, topic: str | None, points: list[KeyPoint], shares: TopicShares | None, most_groups: int
) -> Section:
    by_id = {point.id: point for point in points}
    rankings = rankings_of(points, stances_given=summary.stances_given)
    ordered = [point for point, _ in in_outline(points, stances_given=summary.stances_given)]
    disputes = [(p, by_id[other]) for p in points for other in p.opposes if other in by_id]
    columns = sorted({column for point in points for column in point.groups} - {WAVE})
    groups = ((column, _largest_groups(points, column, most_groups)) for column in columns)
    waves = list(dict.fromkeys(wave for p in sorted(points, key=lambda p: -len(p.waves)) for wave in p.waves))
    return Section(
        topic=topic,
        rankings=rankings,
        scale=scale_of(rankings),
        stances=shares.sides if shares else {},
        bare=shares.bare if shares else {},
        disputes=[
            (b, a) if a.stance == -1 else (a, b) for a, b in disputes if points.index(a) < points.index(b) and b.people
        ],
        comparisons=[(column, values, more) for column, (values, more) in groups if values[1:] or summary.min_group],
        points=ordered,
        waves=[wave for wave in waves if any(wave in point.waves for point in points)],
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
