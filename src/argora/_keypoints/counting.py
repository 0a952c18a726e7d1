"""Count people and mentions from scored responses."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from numbers import Real

from argora._errors import ArgoraError
from argora._keypoints.records import KeyPoint, Response, Share, Status
from argora._keypoints.scopes import Scope, points_by_scope, scope_of
from argora._reading.responses import NOT_GIVEN

LOWEST_STRICTNESS = 0.1
"""Scores below this are not kept, so a result cannot be recounted more leniently."""
_Z_95 = 1.959964


def check_strictness(strictness: float) -> float:
    if not isinstance(strictness, Real) or not LOWEST_STRICTNESS <= float(strictness) <= 1:
        raise ArgoraError(f"The strictness must be between {LOWEST_STRICTNESS} and 1, not {strictness!r}.")
    return round(float(strictness), 6)


def share_of(people: int, base: int) -> Share:
    if not base:
        return Share(0, 0, 0.0, (0.0, 1.0))
    centre = (people + _Z_95**2 / 2) / (base + _Z_95**2)
    margin = _Z_95 * math.sqrt(people * (base - people) / base + _Z_95**2 / 4) / (base + _Z_95**2)
    return Share(people, base, people / base, (round(max(0.0, centre - margin), 6), round(centre + margin, 6)))


def decide(response: Response, strictness: float) -> Response:
    """Sort a response's scored passages into matches and near misses, best first."""
    if not response.answered:
        return response
    scored = sorted((*response.matches, *response.near_misses), key=lambda m: (-m.score, m.start, m.key_point))
    matches = tuple(match for match in scored if match.score >= strictness)
    status: Status = "matched" if matches else "unmatched"
    return replace(response, status=status, matches=matches, near_misses=tuple(scored[len(matches) :]))


def people_of(responses: Sequence[Response], indices: Iterable[int]) -> set[Hashable]:
    """Who wrote these rows. A row without an author is a person of its own."""
    return {responses[index].author or index for index in indices}


def count(points: Sequence[KeyPoint], responses: Sequence[Response], *, stances_given: bool) -> tuple[KeyPoint, ...]:
    """The points with their counts, largest first within each topic."""
    mentions, members = defaultdict(list), defaultdict(list)
    for index, response in enumerate(responses):
        if response.answered:
            members[scope_of(response, stances_given=stances_given)].append(index)
        for match in response.matches:
            mentions[match.key_point].append(index)
    scopes: dict[str, tuple[Scope, ...]] = defaultdict(tuple)
    for scope, met in points_by_scope(points, members).items():
        for point in met:
            scopes[point.id] += (scope,)

    @cache
    def bases(of: tuple[Scope, ...]) -> tuple[set[Hashable], Counter[tuple[str, str]]]:
        rows = [index for scope in of for index in members[scope]]
        return people_of(responses, rows), _by_group(responses, rows)

    subtree = _subtree_people(points, {point.id: people_of(responses, mentions[point.id]) for point in points})
    counted = []
    for point in points:
        base, group_bases = bases(scopes[point.id])
        whole = share_of(len(people_of(responses, mentions[point.id])), len(base))
        group_people = _by_group(responses, mentions[point.id])
        groups: dict[str, dict[str, Share]] = defaultdict(dict)
        for column, value in sorted(group_bases, key=lambda group: (group[0], natural_order(group[1]))):
            groups[column][value] = share_of(group_people[column, value], group_bases[column, value])
        counts = {"mentions": len(mentions[point.id]), "subtree_people": len(subtree[point.id] & base), **vars(whole)}
        counted.append(replace(point, groups=dict(groups), **counts))
    return tuple(sorted(counted, key=lambda point: (point.topic or "", -point.people, point.text, point.id)))


def natural_order(value: str) -> tuple[bool, str, str]:
    """A sort key that puts district 2 before district 10, and "(not given)" last."""
    return value == NOT_GIVEN, re.sub(r"\d+", lambda number: number[0].zfill(12), value.casefold()), value


def _subtree_people(points: Sequence[KeyPoint], people: Mapping[str, set[Hashable]]) -> dict[str, set[Hashable]]:
    parents = {point.id: point.parent for point in points}
    subtree: dict[str, set[Hashable]] = defaultdict(set)
    for point in points:
        ancestor: str | None = point.id
        while ancestor is not None:
            subtree[ancestor] |= people[point.id]
            ancestor = parents[ancestor]
    return subtree


def _by_group(responses: Sequence[Response], indices: Iterable[int]) -> Counter[tuple[str, str]]:
    members = {(group, responses[i].author or i) for i in indices for group in responses[i].groups.items()}
    return Counter(group for group, _ in members)
