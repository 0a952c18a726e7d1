"""Compare texts with each other, before there are key points to score them against."""

from dataclasses import dataclass

import numpy as np

from argora._keypoints.context import residuals
from argora._models.matcher import Matcher, log_sigmoid


@dataclass(frozen=True, eq=False)
class Space:
    """With `one_side`, the user has said that the texts share a stance, so none is taken to contradict another."""

    matcher: Matcher
    context: np.ndarray
    one_side: bool

    def similarity(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return residuals(left, self.context) @ residuals(right, self.context).T

    def agreement(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Log-odds."""
        return self.matcher.polarity(left) @ self.matcher.polarity(right).T

    def closeness(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Similarity, less a penalty for contradiction."""
        similarity = self.similarity(left, right)
        if not self.one_side:
            similarity += 0.2 * log_sigmoid(2 * self.agreement(left, right))
        return similarity

    @property
    def slack(self) -> float:
        """How much more alike two texts look when their shared context could not be taken out."""
        return 0.1 * (1 - float(self.context @ self.context) / 0.81)
