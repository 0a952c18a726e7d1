"""Count people and mentions from scored responses."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

from argora._errors import ArgoraError
from argora._keypoints.records import KeyPoint, Response, Share

LOWEST_STRICTNESS = 0.1
"""Scores below this are not kept, so a result cannot be recounted more leniently."""
_Z_95 = 1.959964


def check_strictness(strictness: float) -> float:
    if not LOWEST_STRICTNESS <= strictness <= 1:
        raise ArgoraError(f"The strictness must be between {LOWEST_STRICTNESS} and 1, not {strictness}.")
    return strictness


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
    status = "matched" if matches else "unmatched"
    return replace(response, status=status, matches=matches, near_misses=tuple(scored[len(matches) :]))  # type: ignore[arg-type]


def people_of(responses: Sequence[Response], indices: Iterable[int]) -> set[Hashable]:
    """Who wrote these rows. A row without an author is a person of its own."""
    return {responses[index].author or index for index in indices}


def count(points: Sequence[KeyPoint], responses: Sequence[Response], meets: Mapping[str, Sequence[int]]) -> list[KeyPoint]:
    """The points with their counts, largest first. `meets` lists, by key point id, the rows that could match it."""
    mentions = defaultdict(list)
    for index, response in enumerate(responses):
        for match in response.matches:
            mentions[match.key_point].append(index)

    parents = {point.id: point.parent for point in points}
    subtree: dict[str, set[Hashable]] = defaultdict(set)
    for point in points:
        people, ancestor = people_of(responses, mentions[point.id]), parents.get(point.id)
        subtree[point.id] |= people
        while ancestor is not None:
            subtree[ancestor] |= people
            ancestor = parents[ancestor]

    # Points of one scope share their list of rows, so each denominator is worked out once.
    bases = {id(rows): rows for rows in meets.values()}
    sizes = {key: (len(people_of(responses, rows)), _by_group(responses, rows)) for key, rows in bases.items()}
    counted = []
    for point in points:
        base, group_bases = sizes[id(meets[point.id])]
        whole = share_of(len(people_of(responses, mentions[point.id])), base)
        group_people = _by_group(responses, mentions[point.id])
        groups: dict[str, dict[str, Share]] = defaultdict(dict)
        for (column, value), size in sorted(group_bases.items(), key=lambda item: _natural(item[0][1])):
            groups[column][value] = share_of(group_people[column, value], size)
        counts = {"mentions": len(mentions[point.id]), "subtree_people": len(subtree[point.id]), **vars(whole)}
        counted.append(replace(point, groups=dict(sorted(groups.items())), **counts))
    return sorted(counted, key=lambda point: (point.topic or "", -point.people, point.text, point.id))


def _by_group(responses: Sequence[Response], indices: Iterable[int]) -> Counter[tuple[str, str]]:
    members = {(group, responses[i].author or i) for i in indices for group in responses[i].groups.items()}
    return Counter(group for group, _ in members)


def _natural(value: str) -> tuple[bool, list[str], str]:
    """District 2 before district 10, and "(not given)" last."""
    return value.startswith("("), [part.zfill(12) for part in re.split(r"(\d+)", value.casefold()) if part.isdigit() or part], value
