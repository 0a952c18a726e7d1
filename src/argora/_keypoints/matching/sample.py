"""The passages from which a scorer learns, without labels, how its scope's answers put each point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from argora._keypoints.matching.context import residuals
from argora._models.encoders.words import Words

_PULL_DAMPING = 2.0
_RIDGE = 2.0


@dataclass(frozen=True, eq=False)
class PassageSample:
    """`votes` are (passages, points): how clearly each passage makes each point, from 0 to 1."""

    vectors: np.ndarray
    words: Words
    context: np.ndarray

    def pull(self, votes: np.ndarray) -> np.ndarray:
        """The mean of each point's passages, shortened if they are few (Rocchio feedback)."""
        return (votes.T @ self._design[:, :-1] / (votes.sum(axis=0)[:, None] + _PULL_DAMPING)).astype(np.float32)

    def regression(self, votes: np.ndarray) -> np.ndarray:
        """Ridge regression, so unlike the pull it also learns from the passages that do not make a point."""
        return (votes.T @ self._solution).astype(np.float32)

    @cached_property
    def _design(self) -> np.ndarray:
        return np.pad(residuals(self.vectors, self.context), ((0, 0), (0, 1)), constant_values=1)

    @cached_property
    def _solution(self) -> np.ndarray:
        """Shaped like the design. Of the two ways to it, the one with the smaller system."""
        design = self._design
        if len(design) < design.shape[1]:
            return np.linalg.solve(design @ design.T + _RIDGE * np.eye(len(design), dtype=np.float32), design)
        return design @ np.linalg.inv(design.T @ design + _RIDGE * np.eye(design.shape[1], dtype=np.float32))
