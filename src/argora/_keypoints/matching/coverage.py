"""How much of a key point a passage says. Unlike a cosine, this has a direction: the passage may say more.

Each word of the point takes its best cosine with any word of the passage, and these are averaged by the words' weights.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from argora._models.encoders.words import TOPIC_DISCOUNT, Words


class Covered(NamedTuple):
    """Both are (passages, points). `wording` is the share of the point that the passage has in the same words."""

    meaning: np.ndarray
    wording: np.ndarray


@dataclass(frozen=True, eq=False)
class Coverage:
    """Of the key points that have these `words`, under a `topic` that has those."""

    words: Words
    topic: Words

    def of(self, passages: Words) -> Covered:
        found = np.zeros((2, len(passages.lengths), len(self.words.lengths)), dtype=np.float32)
        for rows, *by_word in passages.nearest(self.words):
            found[:, rows] = [np.add.reduceat(own * self._weights, self.words.starts, axis=1) for own in by_word]
        return Covered(*found)

    def alignment(self, passage: Words, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each word of one point: its weight, the word of a single passage that covers it best, and how well."""
        own = slice(start := self.words.starts[column], start + self.words.lengths[column])
        cosines = passage.cosines(self.words, own)
        return self._weights[own], cosines.argmax(axis=0), cosines.max(axis=0)

    @cached_property
    def _weights(self) -> np.ndarray:
        """Of each word. A point's add up to 1."""
        given = self.words.cosines(self.topic).max(axis=1, initial=0)
        weights = np.exp(self.words.log_weights - TOPIC_DISCOUNT * given**2)
        return weights / np.repeat(np.add.reduceat(weights, self.words.starts), self.words.lengths)
