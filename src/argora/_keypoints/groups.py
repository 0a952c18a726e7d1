"""Each key point's share within groups, which of those differ by more than chance, and groups too small to show."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from argora._keypoints.records import KeyPoint, Response, Share
from argora._keypoints.scopes import scope_of
from argora._keypoints.shares import design_effect, effective_size, weighted_share
from argora._keypoints.tally import NOTHING, Finding, Tally, numbered
from argora._reading.responses import NOT_GIVEN

HIDDEN = "(hidden)"
_ALPHA = 0.05


class _Test(NamedTuple):
    """`signs` says for each group that the test speaks of whether its share is the higher."""

    chance: float
    point: str
    column: str
    signs: Mapping[str, int]


def natural_order(value: str) -> tuple[bool, str, str]:
    """A sort key that puts district 2 before district 10, and "(not given)" last."""
    return value == NOT_GIVEN, re.sub(r"\d+", lambda number: number[0].zfill(12), value.casefold()), value


def with_groups(points: Sequence[KeyPoint], tally: Tally, findings: Mapping[str, Finding]) -> list[KeyPoint]:
    """Each group is tested against the rest. Holm's correction holds the chance of any false mark in a run to 5%."""
    shares: dict[str, dict[str, dict[str, Share]]] = {point.id: {} for point in points}
    tests: list[_Test] = []
    for column in sorted({column for response in tally.responses for column in response.groups}):
        values = [response.groups.get(column, NOT_GIVEN) for response in tally.responses]
        group, names = numbered(values), list(dict.fromkeys(values))
        member = group * len(tally.weights) + tally.person
        for point in points:
            base = np.unique(member[tally.rows_meeting(point)])
            makes = np.isin(base, member[findings.get(point.id, NOTHING).made])
            groups, people = np.divmod(base, len(tally.weights))
            found, starts = np.unique(groups, return_index=True)
            parts = {names[g]: slice(a, b) for g, a, b in zip(found, starts, [*starts[1:], None], strict=False)}
            shown = sorted(parts.keys() - {HIDDEN}, key=natural_order)
            if parts:
                weights = tally.weights[people]
                shares[point.id][column] = {v: weighted_share(makes[parts[v]], weights[parts[v]]) for v in shown}
                tests += [_Test(chance, point.id, column, signs) for chance, signs in _tests(makes, weights, parts)]
    for rank, test in enumerate(sorted(tests, key=lambda test: test.chance)):
        if test.chance > _ALPHA / (len(tests) - rank):
            break
        theirs = shares[test.point][test.column]
        theirs |= {value: replace(theirs[value], differs=sign) for value, sign in test.signs.items() if value in theirs}
    return [replace(point, groups=shares[point.id]) for point in points]


def with_small_groups_hidden(responses: Sequence[Response], fewest: int, *, stances_given: bool) -> list[Response]:
    """Within each topic and stance. More groups are hidden until there are `fewest` people in them all together.

    Otherwise a small group's figures could be had by taking the others from the total. What is hidden for one of a
    person's answers is hidden for all, since their author ties them together.
    """
    columns = dict.fromkeys((column for response in responses for column in response.groups), NOT_GIVEN)
    responses = [replace(response, groups={**columns, **response.groups}) for response in responses]
    while True:
        responses = _hidden_by_scope(responses, fewest, stances_given=stances_given)
        secret = {(r.author, c) for r in responses if r.answered and r.author for c in columns if r.groups[c] == HIDDEN}
        if not any((r.author, c) in secret and r.groups[c] != HIDDEN for r in responses for c in columns):
            return responses
        responses = [
            replace(r, groups={c: HIDDEN if (r.author, c) in secret else value for c, value in r.groups.items()})
            for r in responses
        ]


def _hidden_by_scope(responses: Sequence[Response], fewest: int, *, stances_given: bool) -> list[Response]:
    people: dict[object, dict[str, set[object]]] = defaultdict(lambda: defaultdict(set))
    for index, response in enumerate(responses):
        for column, value in response.groups.items() if response.answered else ():
            people[scope_of(response, stances_given=stances_given), column][value].add(response.author or index)
    shown = set()
    for key, groups in people.items():
        hidden = set(groups.pop(HIDDEN, ()))
        for value in sorted(groups, key=lambda value: (len(groups[value]), value)):
            if len(groups[value]) < fewest or 0 < len(hidden) < fewest:
                hidden |= groups[value]
            else:
                shown.add((key, value))

    def cleaned(response: Response) -> Response:
        scope = scope_of(response, stances_given=stances_given)
        groups = {c: value if ((scope, c), value) in shown else HIDDEN for c, value in response.groups.items()}
        return replace(response, groups=groups)

    return list(map(cleaned, responses))


def _tests(
    makes: np.ndarray, weights: np.ndarray, parts: Mapping[str, slice]
) -> Iterator[tuple[float, dict[str, int]]]:
    """Two groups are one comparison. Weighted counts are scaled to their effective size."""
    effect = design_effect(makes, weights) if weights.any() else 1
    for value in list(parts)[: len(parts) if len(parts) > 2 else len(parts) - 1]:
        if value == HIDDEN and len(parts) > 2:
            continue
        is_own = np.zeros(len(makes), dtype=bool)
        is_own[parts[value]] = True
        sizes = [round(effective_size(weights[side]) / effect) for side in (is_own, ~is_own)]
        if all(sizes):
            own, rest = (float(np.average(makes[side], weights=weights[side])) for side in (is_own, ~is_own))
            sign = 1 if own > rest else -1
            signs = {other: -sign for other in parts if len(parts) == 2} | {value: sign}
            yield _fisher(round(own * sizes[0]), sizes[0], round(rest * sizes[1]), sizes[1]), signs


def _fisher(own: int, own_size: int, rest: int, rest_size: int) -> float:
    """Fisher's exact test, two-sided. SciPy's statistics take a second to import, which every run would pay."""
    total = own + rest
    counts = np.arange(max(0, total - rest_size), min(own_size, total) + 1)
    logs = -sum(gammaln(n + 1) for n in (counts, own_size - counts, total - counts, rest_size - total + counts))
    chances = np.exp(logs - np.max(logs))
    return float(chances[chances <= chances[own - counts[0]] * (1 + 1e-7)].sum() / chances.sum())
