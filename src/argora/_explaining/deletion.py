"""The methods that delete words and watch the score: section 5 of Schroter et al. Each returns a weight per word."""

import numpy as np
from scipy.special import comb

from argora._explaining.words import Game

LIME_SAMPLES = 256
SHAPLEY_SAMPLES = 512
EXACT_WORDS = 10
_KERNEL_WIDTH = 0.25
_RIDGE = 1 / 2500
"""For each unit of sample weight; the same shrinkage as a penalty of 1 beside 5,000 kernel-weighted samples."""


def leave_one_out(game: Game) -> np.ndarray:
    """w_i = f(all words) - f(all but word i)"""
    scores = game(~np.eye(game.n_words + 1, game.n_words, dtype=bool))
    return scores[-1] - scores[:-1]


def lime(game: Game, *, seed: int, samples: int | None = None) -> np.ndarray:
    """The coefficients of a ridge regression of the score on which words are kept (Ribeiro et al. 2016).

    LIME deletes a uniformly drawn number of words, then weights each variant by exp(-d^2 / 2 width^2), where d is
    the cosine distance of its mask from the whole text. Drawing the number in proportion to that weight estimates
    the same regression without spending samples on variants that hardly count.
    """
    n = game.n_words
    if n < 2:
        return leave_one_out(game)
    samples = samples or max(LIME_SAMPLES, 4 * n)
    rng = np.random.default_rng(seed)
    kernel = np.exp(-((1 - np.sqrt(1 - np.arange(1, n + 1) / n)) ** 2) / (2 * _KERNEL_WIDTH**2))
    strata = (np.arange(samples) + rng.random()) / samples
    n_deleted = 1 + np.searchsorted(kernel.cumsum() / kernel.sum(), strata)
    ranks = rng.permuted(np.tile(np.arange(n), (samples, 1)), axis=1)
    kept = np.vstack([np.ones(n, dtype=bool), ranks >= n_deleted[:, None]])
    scores, design = game(kept), kept - kept.mean(axis=0)
    return np.linalg.solve(design.T @ design + _RIDGE * samples * np.eye(n), design.T @ (scores - scores.mean()))


def shapley(game: Game, *, seed: int, samples: int | None = None) -> np.ndarray:
    """Each word's mean gain over all orders of adding the words. The weights sum to f(text) - f("").

    Exact up to EXACT_WORDS words. Above that, orders are drawn in mirrored pairs until about `samples` variants
    have been scored.
    """
    n = game.n_words
    if n <= EXACT_WORDS or 2**n <= (samples or 0):
        return _exact_shapley(game)
    n_pairs = max(1, samples // (2 * n)) if samples else max(2, SHAPLEY_SAMPLES // (2 * n))
    ranks = np.random.default_rng(seed).permuted(np.tile(np.arange(n), (n_pairs, 1)), axis=1)
    ranks = np.vstack([ranks, n - 1 - ranks])
    kept = ranks[:, None, :] < np.arange(n + 1)[None, :, None]
    gains = np.diff(game(kept.reshape(-1, n)).reshape(-1, n + 1), axis=1)
    return np.take_along_axis(gains, ranks, axis=1).mean(axis=0)


def _exact_shapley(game: Game) -> np.ndarray:
    """w_i = sum over sets S without i of (f(S + i) - f(S)) / (n C(n - 1, |S|))"""
    n = game.n_words
    kept = (np.arange(2**n)[:, None] >> np.arange(n)) % 2 == 1
    scores, sizes = game(kept), kept.sum(axis=1)
    weights = np.zeros(n)
    for word in range(n):
        without = np.flatnonzero(~kept[:, word])
        weights[word] = ((scores[without + 2**word] - scores[without]) / (n * comb(n - 1, sizes[without]))).sum()
    return weights
