"""Decide which scored passages count, and count them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from argora._errors import ArgoraError
from argora._keypoints.groups import with_groups
from argora._keypoints.records import KeyPoint, Match, Response, Status
from argora._keypoints.tally import NOTHING, Finding, Tally

LOWEST_STRICTNESS = 0.1
"""Scores below this are not kept, so a result cannot be recounted more leniently."""


def check_strictness(strictness: float) -> float:
    if not isinstance(strictness, Real) or not LOWEST_STRICTNESS <= float(strictness) <= 1:
        raise ArgoraError(f"The strictness must be between {LOWEST_STRICTNESS} and 1, not {strictness!r}.")
    return round(float(strictness), 6)


def decide(response: Response, strictness: float, scored: Iterable[Match], stance: int | None) -> Response:
    """Sort a response's `scored` passages into matches and near misses, best first. A person's decision goes first."""
    if not response.answered:
        return response
    matches: list[Match] = []
    near_misses: list[Match] = []
    for match in sorted(scored, key=lambda m: (-m.score, m.start, m.key_point)):
        decision = response.decisions.get(match.key_point)
        is_confirmed = decision and all(match.key_point != other.key_point for other in matches)
        counts = is_confirmed or (match.score >= strictness and decision is not False)
        (matches if counts else near_misses).append(match)
    status: Status = "matched" if matches else "unmatched"
    return replace(response, status=status, matches=tuple(matches), near_misses=tuple(near_misses), stance=stance)


def count(points: Sequence[KeyPoint], responses: Sequence[Response], *, stances_given: bool) -> tuple[KeyPoint, ...]:
    """The points with their counts, largest first within each topic."""
    tally = Tally(responses, stances_given=stances_given)
    made, scored, scores = (defaultdict[str, list[float]](list) for _ in range(3))
    labels: dict[str, dict[int, bool]] = defaultdict(dict)
    for index, response in enumerate(responses):
        for match in response.matches:
            made[match.key_point].append(index)
        for match in (*response.matches, *response.near_misses):
            scored[match.key_point].append(index)
            scores[match.key_point].append(response.decisions.get(match.key_point, match.score))
        for id_, label in response.audit.items():
            labels[id_][int(tally.person[index])] = label
    findings = {
        id_: Finding(np.array(made[id_], dtype=int), np.array(rows, dtype=int), np.array(scores[id_], dtype=float))
        for id_, rows in scored.items()
    }
    counted = with_groups(tally.count(points, findings, labels), tally, findings)
    return tuple(replace(point, mentions=len(findings.get(point.id, NOTHING).made)) for point in counted)
