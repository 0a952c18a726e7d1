"""Decode a linear-chain CRF. `scores` is (tokens, tags), and `transitions[i, j]` scores tag j after tag i."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np


class Chain(NamedTuple):
    start: np.ndarray
    transitions: np.ndarray
    end: np.ndarray

    def best_path(self, scores: np.ndarray) -> list[int]:
        """Viterbi's algorithm."""
        best, sources = self.start + scores[0], []
        for row in scores[1:]:
            candidates = best[:, None] + self.transitions
            sources.append(candidates.argmax(axis=0))
            best = candidates.max(axis=0) + row
        path = [int((best + self.end).argmax())]
        for source in reversed(sources):
            path.append(int(source[path[-1]]))
        return path[::-1]

    def marginals(self, scores: np.ndarray) -> np.ndarray:
        """The probability of each tag at each token, over all paths. Each step is rescaled, so none underflows."""
        steps, emitted = _relative(self.transitions), _relative(scores, axis=1)
        before, after = np.empty_like(emitted), np.empty_like(emitted)
        before[0], after[-1] = _relative(self.start), _relative(self.end)
        for index in range(1, len(scores)):
            before[index] = _shares((before[index - 1] * emitted[index - 1]) @ steps)
            after[-1 - index] = _shares(steps @ (after[-index] * emitted[-index]))
        return _shares(before * emitted * after)


def chain_in(weights: Mapping[str, np.ndarray]) -> Chain:
    return Chain(*(weights[f"crf.{name}"] for name in Chain._fields))


def _relative(scores: np.ndarray, axis: int | None = None) -> np.ndarray:
    return np.exp(scores - scores.max(axis=axis, keepdims=True), dtype=np.float64)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)
