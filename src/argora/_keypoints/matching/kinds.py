"""Tell themes from points, and let a theme count everyone under it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argora._keypoints.matching.scope_scores import ScopeScores
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Matcher
from argora._records.key_points import KeyPoint, themes_above

_SURE = 2 / 3
"""To take a point for a theme counts its opponents too, which is the worse mistake."""


def with_kinds(points: Sequence[KeyPoint], matcher: Matcher, vectors: Vectors) -> list[KeyPoint]:
    """Where none is given, by its words alone. What has been given a side is a point."""
    chances = matcher.roles(vectors.of([point.text for point in points])).theme.tolist()
    return [
        point if point.kind else replace(point, kind="theme" if chance > _SURE and not point.stance else "point")
        for point, chance in zip(points, chances, strict=True)
    ]


def rolled_up(scored: ScopeScores) -> ScopeScores:
    """A theme scores at least as high as whatever is under it, as a reviewer's decisions have left that."""
    columns, above = {point.id: n for n, point in enumerate(scored.points)}, themes_above(scored.points)
    if not any(above.values()):
        return scored
    scores = scored.scores.copy()
    for id_, themes in ((id_, [columns[theme] for theme in themes]) for id_, themes in above.items() if themes):
        decided = scored.decided[:, column := columns[id_]]
        own = scored.scores[:, column] * (decided[scored.owners] >= 0)
        confirmed = (scored.best_passage(answer, column) for answer in np.flatnonzero(decided > 0).tolist())
        own[[row for row in confirmed if row is not None]] = 1
        scores[:, themes] = np.maximum(scores[:, themes], own[:, None])
    return replace(scored, scores=scores, before_themes=scored.scores)
