"""How the key points of one topic stand to each other: which oppose, and which is a special case of which."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from argora._keypoints.matching.space import Space
from argora._records.key_points import KeyPoint, themes_above

_CONTRADICTION = -2.0
_OPPOSING = 0.15
_NESTING = 0.25
_LARGER_CHILD = 1.25
"""A point that many more people make than its would-be parent stays at the top."""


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


def with_parents(
    space: Space, points: Sequence[KeyPoint], vectors: np.ndarray, movable: Container[str]
) -> list[KeyPoint]:
    """Put each movable point under the closest point that is more general, if one is close enough."""
    closeness = np.where(_opposed(space, points, vectors), -1, space.similarity(vectors, vectors))
    generality = _generality(space, points, vectors)
    closeness[generality[:, None] >= generality[None, :]] = -1
    stances = np.array([point.stance or 0 for point in points])
    closeness[stances[:, None] != stances[None, :]] = -1
    is_theme, above = np.array([point.kind == "theme" for point in points]), themes_above(points)
    # A guess must not add to a theme's count.
    closeness[is_theme[:, None] | is_theme | [bool(above[point.id]) for point in points]] = -1
    people = np.array([point.people for point in points])
    closeness[people[:, None] > _LARGER_CHILD * people[None, :] + 1] = -1
    nearest = closeness.argmax(axis=1)
    return [
        replace(point, parent=points[other].id)
        if point.id in movable and closeness[index, other] >= _NESTING + space.slack
        else point
        for index, (point, other) in enumerate(zip(points, nearest, strict=True))
    ]


def _generality(space: Space, points: Sequence[KeyPoint], vectors: np.ndarray) -> np.ndarray:
    """A general point is central, short and well put. The weights were fitted to the made-up surveys' parents."""
    traits, lengths = space.matcher.traits(vectors), [len(point.text) for point in points]
    return np.asarray(10 * vectors @ vectors.mean(axis=0) + 9 * traits.quality + 4 * traits.concision - np.log(lengths))


def _opposed(space: Space, points: Sequence[KeyPoint], vectors: np.ndarray) -> np.ndarray:
    stances = np.array([point.stance or 0 for point in points])
    sides, has_side = np.outer(stances, stances), np.array([point.kind != "theme" for point in points])
    opposed = np.where(sides == 0, space.agreement(vectors, vectors) < _CONTRADICTION, sides < 0)
    return opposed & np.outer(has_side, has_side) & ~np.eye(len(points), dtype=bool)
