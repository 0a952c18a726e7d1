"""Decode a linear-chain CRF. `scores` is (tokens, tags), and `transitions[i, j]` scores tag j after tag i.

With `lengths`, the rows are several sequences laid end to end. They are decoded in step, each as it would be alone.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np


class Chain(NamedTuple):
    start: np.ndarray
    transitions: np.ndarray
    end: np.ndarray

    def best_path(self, scores: np.ndarray, lengths: Sequence[int] = ()) -> list[int]:
        """Viterbi's algorithm."""
        steps, lasts = _steps(lengths or [len(scores)])
        best, sources = self.start + scores, np.zeros(scores.shape, dtype=np.int64)
        for rows in steps[1:]:
            candidates = best[rows - 1, :, None] + self.transitions
            sources[rows], best[rows] = candidates.argmax(axis=1), candidates.max(axis=1) + scores[rows]
        path = np.zeros(len(scores), dtype=np.int64)
        path[lasts] = (best[lasts] + self.end).argmax(axis=1)
        for rows in steps[:0:-1]:
            path[rows - 1] = sources[rows, path[rows]]
        return list(path.tolist())

    def marginals(self, scores: np.ndarray, lengths: Sequence[int] = ()) -> np.ndarray:
        """The probability of each tag at each token, over all paths. Each step is rescaled, so none underflows."""
        steps, lasts = _steps(lengths or [len(scores)])
        moves, emitted = _relative(self.transitions), _relative(scores, axis=1)
        before, after = np.empty_like(emitted), np.empty_like(emitted)
        before[steps[0]], after[lasts] = _relative(self.start), _relative(self.end)
        for rows, back in zip(steps[1:], steps[:0:-1], strict=True):
            before[rows] = _shares(((before[rows - 1] * emitted[rows - 1])[:, :, None] * moves).sum(axis=1))
            after[back - 1] = _shares(((after[back] * emitted[back])[:, None] * moves).sum(axis=2))
        return _shares(before * emitted * after)


def _steps(lengths: Sequence[int]) -> tuple[list[np.ndarray], np.ndarray]:
    """The rows of every sequence's first token, of every second, and so on; and those of the last ones."""
    sizes = np.array(lengths)
    ends = np.cumsum(sizes)
    return [(ends - sizes)[sizes > step] + step for step in range(max(lengths))], ends - 1


def chain_in(weights: Mapping[str, np.ndarray]) -> Chain:
    return Chain(*(weights[f"crf.{name}"] for name in Chain._fields))


def _relative(scores: np.ndarray, axis: int | None = None) -> np.ndarray:
    return np.exp(scores - scores.max(axis=axis, keepdims=True), dtype=np.float64)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)
