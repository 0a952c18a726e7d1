"""An answer as teaching sees it: the direction of its sentences, its words by their hashes, and its length."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from argora._keypoints.matching.reading import Reading
from argora._models.encoders.encoder import unit_length

BUCKETS = 2048
"""So many words share each that a weight gives none away."""


class Features(NamedTuple):
    """A row for each answer. The last column of `dense` is the logarithm of its length."""

    dense: np.ndarray
    words: csr_array

    def at(self, rows: np.ndarray) -> "Features":
        return Features(self.dense[rows], self.words[rows])

    def times(self, weights: np.ndarray) -> np.ndarray:
        """`weights` have a row for each column of `dense`, and then for each of `words`."""
        return np.asarray(self.dense @ weights[:-BUCKETS] + self.words @ weights[-BUCKETS:])

    def gradient(self, errors: np.ndarray) -> np.ndarray:
        return np.vstack([self.dense.T @ errors, self.words.T @ errors])


_known: WeakKeyDictionary[Reading, Features] = WeakKeyDictionary()


def features_of(reading: Reading) -> Features:
    """They last as long as the reading, which the workbench keeps."""
    if reading not in _known:
        _known[reading] = _features(reading)
    return _known[reading]


def _features(reading: Reading) -> Features:
    """Of each answer that has a passage in it."""
    pieces, words = reading.passages, reading.words
    starts = np.flatnonzero(is_first := np.diff(pieces.owners, prepend=-1) != 0)
    owners = np.repeat(np.cumsum(is_first) - 1, words.lengths)
    cells = np.unique(owners * BUCKETS + words.stems % BUCKETS)
    rows, columns = np.divmod(cells, BUCKETS)
    sizes = np.bincount(rows, minlength=len(starts))
    direction = unit_length(np.add.reduceat(reading.vectors * pieces.is_sentence[:, None], starts))
    return Features(
        np.column_stack([direction, np.log1p(sizes) / 4]),
        csr_array((sizes[rows] ** -0.5, (rows, columns)), shape=(len(starts), BUCKETS)),
    )
