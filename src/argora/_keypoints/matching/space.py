"""Compare texts with each other, before there are key points to score them against."""

from dataclasses import dataclass

import numpy as np

from argora._keypoints.matching.context import residuals, shared_context
from argora._models.matcher import Matcher, log_sigmoid

_TIGHT_CONTEXT = 0.7
_SLACK, _MOST_SLACK = 0.5, 0.25


@dataclass(frozen=True, eq=False)
class Space:
    """`slack` is added to every threshold. The less the context takes out of the texts, the more alike they look."""

    matcher: Matcher
    context: np.ndarray
    slack: float

    def similarity(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return residuals(left, self.context) @ residuals(right, self.context).T

    def agreement(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Log-odds."""
        return self.matcher.polarity(left) @ self.matcher.polarity(right).T

    def closeness(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Similarity, less a penalty for clear contradiction."""
        return self.similarity(left, right) + 0.2 * log_sigmoid(3 * self.agreement(left, right) + 2.5)


def space_of(matcher: Matcher, topic: np.ndarray | None, texts: np.ndarray) -> Space:
    context = shared_context(topic, texts)
    slack = float(np.clip(_SLACK * (_TIGHT_CONTEXT - (texts @ context).mean()), 0, _MOST_SLACK))
    return Space(matcher, context, slack)
