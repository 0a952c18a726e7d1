"""How the key points of one topic stand to each other: which oppose, and which is a special case of which."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argora._keypoints.pairs import Space
from argora._keypoints.records import KeyPoint

_OPPOSING = 0.4
_NESTING = 0.5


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


def with_parents(space: Space, points: Sequence[KeyPoint], vectors: np.ndarray, movable: set[str]) -> list[KeyPoint]:
    """Put each movable point under the closest point that is more general, if one is close enough."""
    closeness = np.where(_opposed(space, points, vectors), -1, space.similarity(vectors, vectors))
    np.fill_diagonal(closeness, -1)
    generality = _generality(space, points, vectors, closeness)
    closeness[generality[:, None] >= generality[None, :]] = -1
    nearest = closeness.argmax(axis=1)
    return [
        replace(point, parent=points[other].id)
        if point.id in movable and closeness[index, other] >= _NESTING + space.slack
        else point
        for index, (point, other) in enumerate(zip(points, nearest, strict=True))
    ]


def _generality(space: Space, points: Sequence[KeyPoint], vectors: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    """A general point is short, and close to many others."""
    neighbours = np.maximum(closeness - 0.3, 0).sum(axis=1)
    return np.asarray(np.log(neighbours + 0.1) - 0.5 * np.log([len(point.text) for point in points]))


def _opposed(space: Space, points: Sequence[KeyPoint], vectors: np.ndarray) -> np.ndarray:
    stances = np.array([point.stance or 0 for point in points])
    sides = np.outer(stances, stances)
    return np.where(sides == 0, space.agreement(vectors, vectors) < 0, sides < 0) & ~np.eye(len(points), dtype=bool)
