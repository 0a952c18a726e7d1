"""Decide which scored passages count, and count them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from argora._errors import ArgoraError
from argora._records.key_points import KeyPoint
from argora._records.match_table import MatchTable
from argora._records.matches import Match
from argora._records.responses import Response, Status
from argora._records.summary import AnySummary, SummaryData
from argora._statistics.drivers import with_ratings
from argora._statistics.evidence import with_quotes, with_sentiment
from argora._statistics.groups import with_groups
from argora._statistics.tally import Finding, Labels, Tally
from argora._statistics.waves import with_wave_shares

LOWEST_STRICTNESS = 0.1
"""Scores below this are not kept, so a result cannot be recounted more leniently."""
_SIGNS = {True: 1, False: -1, None: 0}


def check_strictness(strictness: float) -> float:
    if not isinstance(strictness, Real) or not LOWEST_STRICTNESS <= float(strictness) <= 1:
        raise ArgoraError(f"The strictness must be between {LOWEST_STRICTNESS} and 1, not {strictness!r}.")
    return round(float(strictness), 6)


def is_match(score: Any, decision: Any, strictness: float) -> Any:
    """The one rule, for numbers or arrays. A reviewer's `decision` is 1 or -1, or 0 if there is none."""
    return (decision > 0) | ((decision == 0) & (score >= strictness))


def decide(response: Response, strictness: float, scored: Iterable[Match]) -> Response:
    """Sort a response's `scored` passages into matches and near misses, best first."""
    if not response.answered:
        return response
    matches: list[Match] = []
    near_misses: list[Match] = []
    for match in sorted(scored, key=lambda m: (-m.score, m.start, m.key_point)):
        decision = _SIGNS[response.decisions.get(match.key_point)]
        # A yes is about the best passage. Another is a further mention only by its own score.
        is_further = decision > 0 and any(match.key_point == other.key_point for other in matches)
        (matches if is_match(match.score, 0 if is_further else decision, strictness) else near_misses).append(match)
    status: Status = "matched" if matches else "unmatched"
    return response._with(status=status, matches=tuple(matches), near_misses=tuple(near_misses))


def check_countable(summary: SummaryData) -> None:
    if summary.withheld_weights or summary.withheld_groups:
        what = "weights" if summary.withheld_weights else f"column {summary.withheld_groups[0]!r}"
        raise ArgoraError(
            f"To protect small groups, this run's rows lack their {what}, so it cannot be counted again. "
            "Work on the run that it was made from, and give --min-group last."
        )


def recounted(summary: AnySummary, responses: Iterable[Response]) -> AnySummary:
    check_countable(summary)
    responses = tuple(responses)
    return replace(summary, key_points=count(summary.key_points, responses), responses=responses)


def audit_labels(tally: Tally) -> Labels:
    """Those that its responses carry."""
    labels: dict[str, dict[int, bool]] = defaultdict(dict)
    for index, response in enumerate(tally.responses):
        for id_, label in response.audit.items():
            labels[id_][int(tally.person[index])] = label
    return labels


def count(points: Sequence[KeyPoint], responses: Sequence[Response]) -> tuple[KeyPoint, ...]:
    """The points with their counts, largest first within each topic."""
    labels, table = audit_labels(tally := Tally(responses)), MatchTable(responses)
    tables = [table, MatchTable(responses, near_misses=True)] if labels else [table]  # Only an audit uses those.
    decided = defaultdict[str, dict[int, bool]](dict)
    for row, response in enumerate(responses):
        for id_, label in response.decisions.items():
            decided[id_][row] = label
    findings = {point.id: _finding(point.id, tables, decided[point.id]) for point in points}
    counted = with_groups(tally.count(points, findings, labels), tally, findings, labels)
    counted = with_ratings(with_wave_shares(counted, responses), tally, findings)
    counted = with_quotes(with_sentiment(counted, table, tally.person), table)
    return tuple(replace(point, mentions=len(findings[point.id].made)) for point in counted)


def _finding(id_: str, tables: Sequence[MatchTable], decided: Mapping[int, bool]) -> Finding:
    """The first table has the matches."""
    rows, scores = ([getattr(table, name)[table.of_point(id_)] for table in tables] for name in ("rows", "scores"))
    found = Finding(rows[0], np.concatenate(rows), np.concatenate(scores))
    is_decided = np.isin(found.scored, list(decided))
    found.scores[is_decided] = [decided[row] for row in found.scored[is_decided].tolist()]
    return found
