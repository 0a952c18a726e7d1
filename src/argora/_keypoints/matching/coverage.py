"""How much of a key point a passage says. Unlike a cosine, this has a direction: the passage may say more.

Each word of the point takes its best cosine with any word of the passage, and these are averaged by the words' weights.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from argora._keypoints.matching.passages import reduced_runs
from argora._models.encoders.words import TOPIC_DISCOUNT, Words
from argora._models.matcher import sigmoid

_SYNONYM = 0.8
"""From this cosine up, a word is not missed."""
_UNRELATED, _RELATED = 0.4, 0.65
"""The cosines between which a word goes from wholly absent to present."""
_TELLING_WEIGHT = 1.0
"""From about this log weight up, a word names a thing of its own, as "electricity" does and "situation" does not."""


class Covered(NamedTuple):
    """All are (passages, points). `wording` is the share of the point that the passage has in the same words.

    `gap` is how badly it misses the one word that it misses most, by that word's weight. `swap` is high if it has
    most of the point's words, but nothing like one that is telling.
    """

    meaning: np.ndarray
    wording: np.ndarray
    gap: np.ndarray
    swap: np.ndarray


@dataclass(frozen=True, eq=False)
class Coverage:
    """Of the key points that have these `words`, under a `topic` that has those."""

    words: Words
    topic: Words

    def of(self, passages: Words) -> Covered:
        """A point's coverage does not depend on the others, so after an edit only the new ones need working out."""
        if (known := passages.remembered) is None:
            return self._of(passages)
        each = self.words.each()
        if new := [own for own in dict.fromkeys(each) if own not in known]:
            found = np.stack(Coverage(Words(new), self.topic)._of(passages)).transpose(2, 0, 1)
            known = known | {own: theirs.copy() for own, theirs in zip(new, found, strict=True)}
        passages.remembered = {own: known[own] for own in each}
        return Covered(*np.ascontiguousarray(np.stack([known[own] for own in each], axis=1).transpose(0, 2, 1)))

    def _of(self, passages: Words) -> Covered:
        weights, lengths = self._weights[:, None], self.words.lengths
        found = Covered(*np.zeros((4, len(passages.lengths), len(lengths)), dtype=np.float32))
        roots, is_telling = np.sqrt(weights), sigmoid(2 * (self.log_weights[:, None] - _TELLING_WEIGHT))
        evenly = self._shares(roots[:, 0])[:, None]
        for rows, best, has_stem in passages.nearest(self.words):
            missed = np.maximum(_SYNONYM - best, 0) * ~has_stem
            found.meaning[rows] = self._by_point(np.add, weights * best)
            found.wording[rows] = self._by_point(np.add, weights * has_stem)
            found.gap[rows] = self._by_point(np.maximum, roots * missed)
            absent = np.clip((missed - (_SYNONYM - _RELATED)) / (_RELATED - _UNRELATED), 0, 1) * is_telling
            shared = self._by_point(np.add, evenly * has_stem)
            found.swap[rows] = (2 * self._by_point(np.maximum, absent) * shared**2) ** 2
        return found

    def _by_point(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """From (words, passages) to (passages, points)."""
        return reduced_runs(operation, values, self.words.starts).T

    def alignment(self, passage: Words, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each word of one point: its weight, the word of a single passage that covers it best, and how well."""
        own = slice(start := self.words.starts[column], start + self.words.lengths[column])
        cosines = passage.cosines(self.words, own)
        return self._weights[own], cosines.argmax(axis=0), cosines.max(axis=0)

    @cached_property
    def log_weights(self) -> np.ndarray:
        """Of each word."""
        return self.words.log_weights - TOPIC_DISCOUNT * self.words.cosines(self.topic).max(axis=1, initial=0) ** 2

    @cached_property
    def _weights(self) -> np.ndarray:
        return self._shares(np.exp(self.log_weights))

    def _shares(self, weights: np.ndarray) -> np.ndarray:
        """Of each word. A point's add up to 1."""
        return np.asarray(weights / np.repeat(np.add.reduceat(weights, self.words.starts), self.words.lengths))
