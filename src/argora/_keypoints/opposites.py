"""Which key points of one topic oppose each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argora._keypoints.matching.space import Space
from argora._records.key_points import KeyPoint

_CONTRADICTION = -2.0
_OPPOSING = 0.15


def with_opposites(space: Space, points: Sequence[KeyPoint], vectors: np.ndarray) -> list[KeyPoint]:
    """Pair points that take opposite sides on the same matter, each being the other's nearest such point."""
    opposed = _opposed(space, points, vectors)
    similarity = np.where(opposed, space.similarity(vectors, vectors), -1)
    nearest = similarity.argmax(axis=1)
    return [
        replace(point, opposes=(points[other].id,))
        if nearest[other] == index and similarity[index, other] >= _OPPOSING + space.slack
        else point
        for index, (point, other) in enumerate(zip(points, nearest, strict=True))
    ]


def _opposed(space: Space, points: Sequence[KeyPoint], vectors: np.ndarray) -> np.ndarray:
    stances = np.array([point.stance or 0 for point in points])
    sides, has_side = np.outer(stances, stances), np.array([point.kind != "theme" for point in points])
    opposed = np.where(sides == 0, space.agreement(vectors, vectors) < _CONTRADICTION, sides < 0)
    return opposed & np.outer(has_side, has_side) & ~np.eye(len(points), dtype=bool)
