"""Give the encoder a paragraph of words, and get a state for each word back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from argora._models.encoders.encoder import tokenizer
from argora._models.hub import WINDOW_TOKENS
from argora._models.taggers.windows import tight_windows

_MOST_PIECES = 12


class Pieces(NamedTuple):
    """`windows` are token ids with their markers. Laid end to end, their rows `kept` are the paragraph's word pieces.

    `counts` says how many pieces each word has.
    """

    windows: list[list[int]]
    kept: np.ndarray
    counts: np.ndarray

    def word_states(self, states: Sequence[np.ndarray]) -> np.ndarray:
        """The mean of each word's pieces, from the states of each window."""
        sums = np.add.reduceat(np.concatenate(states)[self.kept], np.cumsum(self.counts) - self.counts)
        return sums / self.counts[:, None].astype(np.float32)


def pieces_of(paragraphs: Sequence[Sequence[str]]) -> list[Pieces]:
    splitter = tokenizer()
    opening, closing, unknown = splitter.encode("[CLS][SEP][UNK]", add_special_tokens=False).ids
    ids_of = {
        word: splitter.encode(word, add_special_tokens=False).ids[:_MOST_PIECES] or [unknown]
        for word in {word for words in paragraphs for word in words}
    }
    found = []
    for words in paragraphs:
        ids = [piece for word in words for piece in ids_of[word]]
        windows, kept, row = [], [], 1
        for window in tight_windows(len(ids), WINDOW_TOKENS - 2):
            windows.append([opening, *ids[window.start : window.end], closing])
            kept.append(np.arange(window.keep_start, window.keep_end) - window.start + row)
            row += len(windows[-1])
        found.append(Pieces(windows, np.concatenate(kept), np.array([len(ids_of[word]) for word in words])))
    return found
