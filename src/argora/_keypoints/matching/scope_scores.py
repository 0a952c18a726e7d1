"""The scores of one scope's passages, and the best of each answer. This needs no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit

from argora._keypoints.matching.passages import best_of_each
from argora._records.key_points import KeyPoint
from argora._records.matches import Match
from argora._statistics.counting import is_match
from argora._text.passages import Passage

Decisions = Mapping[tuple[int, int], bool]
"""By an answer's index and a point's column, whether a reviewer says that the one makes the other."""

LEAST_DOUBT = 0.02
"""A pair that scores less is clearly no match."""


@dataclass(frozen=True, eq=False)
class ScopeScores:
    """`scores` is (passages, points). `owners` gives each passage's answer, and `rows` each answer's response.

    `sides` are the answers' own, where these were inferred. `before_themes` are the scores as they were before any
    theme took on those of its points.
    """

    rows: np.ndarray
    owners: np.ndarray
    spans: Sequence[Passage]
    points: Sequence[KeyPoint]
    scores: np.ndarray
    decisions: Decisions
    sides: Sequence[int | None] = ()
    before_themes: np.ndarray | None = None

    @cached_property
    def best(self) -> np.ndarray:
        """(answers, points)"""
        return best_of_each(self.scores, self.owners, len(self.rows))

    @cached_property
    def decided(self) -> np.ndarray:
        """(answers, points): 1 or -1 where a reviewer has decided, and otherwise 0."""
        signs = np.zeros(self.best.shape, dtype=np.int8)
        for cell, label in self.decisions.items():
            signs[cell] = 1 if label else -1
        return signs

    @cached_property
    def final(self) -> np.ndarray:
        """As `best`, but 1 or 0 where a reviewer has decided."""
        return np.where(self.decided == 0, self.best, self.decided > 0)

    def only(self, column: int) -> "ScopeScores":
        decisions = {(answer, 0): label for (answer, own), label in self.decisions.items() if own == column}
        return ScopeScores(
            self.rows, self.owners, self.spans, [self.points[column]], self.scores[:, [column]], decisions
        )

    def making(self, strictness: float) -> np.ndarray:
        return is_match(self.best, self.decided, strictness)

    def doubt(self, strictness: float) -> np.ndarray:
        """How far each pair is from the strictness, in log odds. Infinite if it is decided, or clearly no match."""
        distances = np.abs(logit(self.best.clip(1e-4, 1 - 1e-4)) - logit(min(strictness, 0.99)))
        return np.where((self.best < LEAST_DOUBT) | (self.decided != 0), np.inf, distances)

    def best_passage(self, answer: int, column: int) -> int | None:
        first, last = np.searchsorted(self.owners, [answer, answer + 1])
        return int(first + self.scores[first:last, column].argmax()) if last > first else None

    def best_match(self, answer: int, column: int, text: str) -> Match:
        """An answer without any passage matches as a whole."""
        if (row := self.best_passage(answer, column)) is None:
            return Match(self.points[column].id, 0, len(text), 0.0)
        return Match(self.points[column].id, *self.spans[row][:2], float(self.scores[row, column]))
