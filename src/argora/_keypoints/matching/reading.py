"""Whole answers as the scorer reads them: each passage's encoding, and what its neighbours say of it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from argora._keypoints.matching.passages import Passages, reduced_runs
from argora._models.encoders.vectors import Vectors
from argora._models.encoders.words import Words
from argora._models.matcher import Roles
from argora._models.rater import Rater


@dataclass(frozen=True, eq=False)
class Reading:
    passages: Passages
    vectors: np.ndarray
    words: Words
    rows: np.ndarray | None = None
    """Where its passages are among all those of their scope."""
    rated: dict[Rater, np.ndarray] = field(default_factory=dict)
    """Their sentiments, once these are known."""

    def sentiments(self, rater: Rater) -> np.ndarray:
        if rater not in self.rated:
            self.rated[rater] = rater.sentiments(self.vectors, self.words)
        return self.rated[rater]

    @cached_property
    def sentences(self) -> np.ndarray:
        """For a part, the row of its sentence. For any other passage, its own."""
        return np.maximum.accumulate(np.where(self.passages.is_part, 0, np.arange(len(self.vectors))))

    def over_answer(self, values: np.ndarray) -> np.ndarray:
        """For each passage, the sum of the values of its answer's sentences."""
        owners = self.passages.owners
        return np.bincount(owners, values * self.passages.is_sentence)[owners]

    def within_nearest_part(self, agreement: np.ndarray, similarity: np.ndarray) -> np.ndarray:
        """A sentence agrees with a point no more than its clause that is most about it, if that one disagrees."""
        if not len(parts := np.flatnonzero(self.passages.is_part)):
            return agreement
        wholes, firsts, owners = np.unique(self.sentences[parts], return_index=True, return_inverse=True)
        is_nearest = similarity[parts] == reduced_runs(np.maximum, similarity[parts], firsts)[owners]
        nearest = reduced_runs(np.maximum, np.where(is_nearest, agreement[parts], -np.inf), firsts)
        limited = agreement.copy()
        limited[wholes] = np.where(nearest < 0, np.minimum(agreement[wholes], nearest), agreement[wholes])
        return limited

    def rejected(self, roles: Roles) -> np.ndarray:
        """The chance that each passage reports a view, or holds a report, which the writer goes on to reject."""
        pieces, sentences, is_split = self.passages, self.sentences, self.passages.is_split
        leaves, wholes = np.flatnonzero(~(is_split | pieces.is_joined)), np.flatnonzero(pieces.is_sentence)

        def of_next(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
            found = np.zeros(len(sentences))
            found[rows[:-1]] = values[rows[1:]] * (np.diff(pieces.owners[rows]) == 0)
            return found

        opening = np.maximum(roles.rejects, np.append(roles.rejects[1:], 0) * is_split)
        by_next = np.maximum(of_next(leaves, roles.rejects), of_next(wholes, opening)[sentences])
        chances = np.maximum(roles.reports, roles.reports[sentences]) * by_next
        np.maximum.at(chances, sentences, chances.copy())
        joined = np.flatnonzero(pieces.is_joined)
        chances[joined] = chances[wholes[np.searchsorted(wholes, joined) - 2]]
        return chances


def read(passages: Passages, vectors: Vectors) -> Reading:
    return Reading(passages, *vectors.with_words(passages.texts))
