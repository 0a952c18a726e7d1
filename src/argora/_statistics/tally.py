"""Who answered and how much each counts, and from that each key point's shares."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from argora._records.key_points import Doubt, KeyPoint, Share, lineage, points_by_scope
from argora._records.responses import Response, Scope
from argora._statistics.shares import audited_share, weighted_share

_FEWEST_CHECKED = 5
_NEAR = 0.52
"""If half of a key point's people score less, its matches are near the threshold."""


class Finding(NamedTuple):
    """For one key point: the rows that make it, the rows that have a score for it, and their scores."""

    made: np.ndarray
    scored: np.ndarray
    scores: np.ndarray


NOTHING = Finding(np.zeros(0, dtype=int), np.zeros(0, dtype=int), np.zeros(0))

Labels = Mapping[str, Mapping[int, bool]]
"""An audit: by key point and then by person, whether they make it."""


class Tally:
    """`person` numbers the author of each row. A row without one is a person of its own."""

    def __init__(self, responses: Sequence[Response]) -> None:
        self.responses = responses
        self.person = numbered(response.author or index for index, response in enumerate(responses))
        self._answered = answered = np.array([response.answered for response in responses], dtype=float)
        self._row_weights = answered * [1 if response.weight is None else response.weight for response in responses]
        self.weights = self.mean_weights(self.person)
        self._is_organic = np.array([not response.campaign for response in responses], dtype=bool)
        self._sides = np.array([response.stance or 0 for response in responses], dtype=int)
        self.members = by_scope(responses, np.flatnonzero(answered))

    def mean_weights(self, owners: np.ndarray) -> np.ndarray:
        """`owners` has a number for each row, from 0."""
        return np.asarray(np.bincount(owners, self._row_weights) / np.maximum(np.bincount(owners, self._answered), 1))

    def rows_meeting(self, point: KeyPoint) -> np.ndarray:
        met = points_by_scope([point], self.members)
        return np.concatenate([NOTHING.made, *(rows for scope, rows in self.members.items() if met[scope])])

    def people_in(self, rows: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.bincount(self.person[rows]))

    def share(self, making: np.ndarray, among: np.ndarray) -> Share:
        """Of the people in the rows `among`, those in the rows `making`."""
        base = self.people_in(among)
        makes = np.zeros(len(self.weights), dtype=bool)
        makes[self.person[making]] = True
        return weighted_share(makes[base], self.weights[base])

    def count(self, points: Sequence[KeyPoint], findings: Mapping[str, Finding], labels: Labels) -> list[KeyPoint]:
        """The points with their shares, largest first within each topic."""
        families = defaultdict(list)
        for point in points:
            for ancestor in lineage(points, point.id):
                families[ancestor].append(point.id)
        counted = []
        for point in points:
            rows, family = self.rows_meeting(point), families[point.id]
            own, audit = self._figures([point.id], rows, findings, labels)
            subtree, subtree_audit = self._figures(family, rows, findings, labels) if family[1:] else (None, None)
            if audit and subtree and point.kind == "theme":  # A point may have been moved here since the audit.
                labelled = [id_ for id_ in family if labels.get(id_)]
                audit = subtree_audit = self.audited(labelled, self.people_in(rows), findings, labels)
            made = findings.get(point.id, NOTHING).made
            organic = [theirs[self._is_organic[theirs]] for theirs in (made, rows)]
            counted.append(
                replace(
                    point,
                    people=own.people,
                    base=own.base,
                    share=own.share,
                    interval=own.interval,
                    audit=audit,
                    without_campaigns=self.share(*organic) if len(organic[1]) < len(rows) else None,
                    subtree_people=(subtree or own).people,
                    subtree=subtree,
                    subtree_audit=subtree_audit,
                    theme_only=self._only(family, findings, point) if point.kind == "theme" else None,
                    check=() if audit else self._doubts(point, findings.get(point.id, NOTHING), rows),
                )
            )
        return sorted(counted, key=lambda point: (point.topic or "", -point.people, point.text, point.id))

    def _only(self, family: Sequence[str], findings: Mapping[str, Finding], theme: KeyPoint) -> int:
        """How many raise the theme, and nothing under it."""
        below = np.concatenate([NOTHING.made, *(findings.get(id_, NOTHING).made for id_ in family if id_ != theme.id)])
        raises = np.zeros(len(self.weights), dtype=bool)
        raises[self.person[findings.get(theme.id, NOTHING).made]] = True
        raises[self.person[below]] = False
        return int(raises.sum())

    def _doubts(self, point: KeyPoint, finding: Finding, rows: np.ndarray) -> tuple[Doubt, ...]:
        if len(people := self.people_in(finding.made)) < _FEWEST_CHECKED:
            return ()
        best = np.zeros(len(self.weights))
        np.maximum.at(best, self.person[finding.scored], finding.scores)
        side = self._sides * (point.stance or 0)
        n_with, n_against = (
            len(self.people_in(rows[side[rows] > 0])),
            len(self.people_in(finding.made[side[finding.made] < 0])),
        )
        doubts: dict[Doubt, bool] = {
            "near_threshold": np.median(best[people]) < _NEAR,
            "other_side": 2 * n_against > len(people) or 0 < n_with < len(people),
        }
        return tuple(doubt for doubt, holds in doubts.items() if holds)

    def _figures(
        self, ids: Sequence[str], rows: np.ndarray, findings: Mapping[str, Finding], labels: Labels
    ) -> tuple[Share, Share | None]:
        """The share that make any of these points, by the model and by the audit."""
        made = np.concatenate([findings.get(id_, NOTHING).made for id_ in ids])
        return self.share(made, rows), self.audited(ids, self.people_in(rows), findings, labels)

    def audited(
        self,
        ids: Sequence[str],
        people: np.ndarray,
        findings: Mapping[str, Finding],
        labels: Labels,
        weights: np.ndarray | None = None,
    ) -> Share | None:
        """The share of these people, given in order, that make any of these points. They can have other `weights`."""
        weights = self.weights[people] if weights is None else weights
        theirs = [labels.get(id_, {}) for id_ in ids]
        if not all(theirs) or not (sample := np.intersect1d(people, list(set(theirs[0]).intersection(*theirs)))).size:
            return None
        best = np.zeros(len(self.weights))
        for _, scored, scores in (findings.get(id_, NOTHING) for id_ in ids):
            np.maximum.at(best, self.person[scored], scores)
        true = np.array([any(own[person] for own in theirs) for person in sample.tolist()])
        return audited_share(best[people], weights, np.searchsorted(people, sample), true)


def by_scope(responses: Sequence[Response], rows: np.ndarray) -> dict[Scope, np.ndarray]:
    members, deciding = defaultdict(list), attrgetter("topic", "stance", "_stance_is_inferred")
    for row in rows.tolist():
        members[deciding(responses[row])].append(row)
    parts = defaultdict[Scope, list[int]](list)
    for theirs in members.values():
        parts[responses[theirs[0]]._scope] += theirs
    return {scope: np.sort(theirs) for scope, theirs in parts.items()}


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    """From 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)
