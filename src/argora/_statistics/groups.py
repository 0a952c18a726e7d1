"""Each key point's share within groups, and which of those differ by more than chance."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from argora._records.key_points import KeyPoint, Share, themes_above
from argora._records.responses import HIDDEN, NOT_GIVEN
from argora._statistics.shares import FEWEST_AUDITED, design_effect, effective_size, weighted_share
from argora._statistics.tally import NOTHING, Finding, Labels, Tally, numbered

_ALPHA = 0.05

_Compared = Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray, Mapping[str, slice]]]
"""A point's id; for some people, whether they make it, who they are and their weights; and each group's place."""


class _Test(NamedTuple):
    """`signs` says for each group that the test speaks of whether its share is the higher."""

    chance: float
    point: str
    column: str
    signs: Mapping[str, int]


def natural_order(value: str) -> tuple[bool, str, str]:
    """A sort key that puts district 2 before district 10, and "(not given)" last."""
    return value == NOT_GIVEN, re.sub(r"\d+", lambda number: number[0].zfill(12), value.casefold()), value


def with_groups(
    points: Sequence[KeyPoint], tally: Tally, findings: Mapping[str, Finding], labels: Labels
) -> list[KeyPoint]:
    """Each group is tested against the rest. Holm's correction holds the chance of any false mark in a run to 5%."""
    shares: dict[str, dict[str, dict[str, Share]]] = {point.id: {} for point in points}
    audits: dict[str, dict[str, dict[str, Share]]] = {point.id: {} for point in points}
    above, tests = themes_above(points), list[_Test]()
    families = {id_: [id_, *(other for other in labels if id_ in above.get(other, ()))] for id_ in labels}
    for column in sorted({column for response in tally.responses for column in response.groups}):
        divide = _by_option if any(column in response.options for response in tally.responses) else _in_groups
        for id_, makes, people, weights, parts in divide(points, tally, findings, column):
            theirs = shares[id_].setdefault(column, {})
            theirs |= {value: weighted_share(makes[p], weights[p]) for value, p in parts.items() if value != HIDDEN}
            for value, part in parts.items() if id_ in labels else ():
                audit = tally.audited(families[id_], people[part], findings, labels, weights[part])
                if audit and audit.base >= FEWEST_AUDITED and value != HIDDEN:
                    audits[id_].setdefault(column, {})[value] = audit
            tests += [_Test(chance, id_, column, signs) for chance, signs in _tests(makes, weights, parts)]
    for rank, test in enumerate(sorted(tests, key=lambda test: test.chance)):
        if test.chance > _ALPHA / (len(tests) - rank):
            break
        theirs = shares[test.point][test.column]
        theirs |= {value: replace(theirs[value], differs=sign) for value, sign in test.signs.items() if value in theirs}
    return [replace(p, groups=_in_order(shares[p.id]), group_audits=_in_order(audits[p.id])) for p in points]


def _in_order(shares: Mapping[str, Mapping[str, Share]]) -> dict[str, dict[str, Share]]:
    return {column: {value: own[value] for value in sorted(own, key=natural_order)} for column, own in shares.items()}


def _in_groups(points: Sequence[KeyPoint], tally: Tally, findings: Mapping[str, Finding], column: str) -> _Compared:
    """Someone who is in several, as in the waves of a panel, has in each the weight of their rows there."""
    values = [response.groups.get(column, NOT_GIVEN) for response in tally.responses]
    group, names = numbered(values), list(dict.fromkeys(values))
    member = group * len(tally.weights) + tally.person
    members, owners = np.unique(member, return_inverse=True)
    weights = tally.mean_weights(owners)
    for point in points:
        base = np.unique(member[tally.rows_meeting(point)])
        makes = np.isin(base, member[findings.get(point.id, NOTHING).made])
        groups, people = np.divmod(base, len(tally.weights))
        found, starts = np.unique(groups, return_index=True)
        parts = {names[g]: slice(a, b) for g, a, b in zip(found, starts, [*starts[1:], None], strict=False)}
        if parts:
            yield point.id, makes, people, weights[np.searchsorted(members, base)], parts


def _by_option(points: Sequence[KeyPoint], tally: Tally, findings: Mapping[str, Finding], column: str) -> _Compared:
    """A person is in each option that they ticked, and those who ticked it are compared with those who did not."""
    rows = defaultdict(list)
    for index, response in enumerate(tally.responses):
        for option in response.options.get(column, (NOT_GIVEN,)):
            rows[option].append(index)
    for point in points:
        meeting = tally.rows_meeting(point)
        base, makers = tally.people_in(meeting), tally.person[findings.get(point.id, NOTHING).made]
        for option in sorted(rows.keys() - {HIDDEN}):
            if len(own := tally.people_in(np.intersect1d(rows[option], meeting))):
                people = np.concatenate([own, np.setdiff1d(base, own)])
                parts = {option: slice(0, len(own)), HIDDEN: slice(len(own), None)}
                yield point.id, np.isin(people, makers), people, tally.weights[people], parts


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
