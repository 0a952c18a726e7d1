"""The people to audit. They stand in one random order, and a sample is always the start of it."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import takewhile

import numpy as np

from argora._records.key_points import KeyPoint
from argora._records.responses import Response
from argora._statistics.tally import Labels, Tally

Sheets = Mapping[str, Mapping[str, bool]]
"""What an auditor said: by the person's key and then by key point, whether they make it."""


class Sample:
    """A person's place follows from their name or id alone, so answers that are added later fall in among the rest.

    Only an unbroken start of the order is used. Leaving out a hard case would bias it.
    """

    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    @cached_property
    def rows(self) -> dict[int, list[int]]:
        """Each person's answers."""
        rows: dict[int, list[int]] = {}
        for index, (person, response) in enumerate(
            zip(self._tally.person.tolist(), self._tally.responses, strict=True)
        ):
            if response.answered:
                rows.setdefault(person, []).append(index)
        return rows

    @cached_property
    def keys(self) -> dict[int, str]:
        """They sort in the sample's order. A key changes at its end if the person gives another answer."""
        uses, keys = Counter[str](), {}
        for person, rows in self.rows.items():
            first = self._tally.responses[rows[0]]
            name = f"author {first.author}" if first.author else f"row {first.id}"
            uses[name] += 1
            digest = hashlib.sha256(f"{uses[name]} {name}".encode()).hexdigest()
            keys[person] = f"p{digest[:12]}-{len(rows)}"
        return keys

    def drawn(self, size: int, points: Sequence[KeyPoint]) -> dict[int, list[KeyPoint]]:
        """The first `size` people who could make each point, in order, with all the points that they could make."""
        orders = {point.id: self._in_order(self._tally.rows_meeting(point)) for point in points}
        chosen: dict[int, list[KeyPoint]] = {
            person: [] for order in orders.values() for person in order[:size].tolist()
        }
        for point in points:
            for person in np.intersect1d(orders[point.id], list(chosen), assume_unique=True).astype(int).tolist():
                chosen[person].append(point)
        return dict(sorted(chosen.items(), key=lambda item: self.keys[item[0]]))

    def labels(self, sheets: Sheets, points: Sequence[KeyPoint]) -> Labels:
        """For each point, those of the unbroken start."""
        return {point.id: self._start(sheets, point) for point in points} if sheets else {}

    def applied(self, responses: Sequence[Response], labels: Labels) -> list[Response]:
        """With each person's labels on their first answer."""
        theirs: dict[int, dict[str, bool]] = {}
        for id_, people in labels.items():
            for person, label in people.items():
                theirs.setdefault(self.rows[person][0], {})[id_] = label
        return [
            response._with(audit=theirs.get(index, {})) if index in theirs or response.audit else response
            for index, response in enumerate(responses)
        ]

    def stored(self) -> dict[str, dict[str, bool]]:
        """The labels that the responses carry."""
        audits = ((person, self._tally.responses[rows[0]].audit) for person, rows in self.rows.items())
        return {self.keys[person]: dict(audit) for person, audit in audits if audit}

    def _start(self, sheets: Sheets, point: KeyPoint) -> dict[int, bool]:
        order = self._in_order(self._tally.rows_meeting(point)).tolist()
        labelled = takewhile(lambda person: point.id in sheets.get(self.keys[person], ()), order)
        return {person: sheets[self.keys[person]][point.id] for person in labelled}

    def _in_order(self, rows: np.ndarray) -> np.ndarray:
        return self._order[np.isin(self._order, self._tally.person[rows])]

    @cached_property
    def _order(self) -> np.ndarray:
        return np.array(sorted(self.keys, key=self.keys.__getitem__), dtype=int)
