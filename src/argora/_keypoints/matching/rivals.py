"""Key points compete for a passage, but only those that fit it. So a point moves no count but its neighbours'."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from argora._records.key_points import KeyPoint, themes_above

SHARPNESS = 10.0
"""Log odds for each unit of similarity."""


def claims(similarity: np.ndarray, floor: float) -> np.ndarray:
    """The odds by which a point beats having no point at all, which is as similar as `floor`. Below that, 0."""
    return np.maximum(np.exp(SHARPNESS * (similarity - floor)) - 1, 0)


@dataclass(frozen=True, eq=False)
class Rivals:
    """A point's `wordings` stand together and are no rivals. Nor are a theme and what is under it.

    `implied` is (wordings, wordings): the chance that the first is about the second, if that is a theme.
    """

    wordings: Sequence[KeyPoint]
    implied: np.ndarray

    def pressure(self, similarity: np.ndarray, floor: float) -> np.ndarray:
        """The claims of each wording's rivals on each passage, added up. Both are (passages, wordings)."""
        firsts = self._firsts
        best = np.maximum.reduceat(similarity, firsts, axis=1) if len(firsts) < len(self.wordings) else similarity
        return np.repeat(claims(best, floor) @ self._rivalry, np.diff([*firsts, len(self.wordings)]), axis=1)

    @cached_property
    def _firsts(self) -> list[int]:
        ids = [wording.id for wording in self.wordings]
        return [column for column, id_ in enumerate(ids) if not column or id_ != ids[column - 1]]

    @cached_property
    def _rivalry(self) -> np.ndarray:
        """(points, points), from 0 to 1."""
        points = [self.wordings[column] for column in self._firsts]
        is_theme = np.array([point.kind == "theme" for point in points])
        under = self.implied[np.ix_(self._firsts, self._firsts)] * np.outer(~is_theme, is_theme)
        columns = {point.id: column for column, point in enumerate(points)}
        for id_, themes in themes_above(points).items():
            under[columns[id_], [columns[theme] for theme in themes]] = 1
        return ((1 - np.maximum(under, under.T)) * (1 - np.eye(len(points)))).astype(np.float32)
