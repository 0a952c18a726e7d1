"""Fit the corrections of all codes together, and cross-validate them.

Each code has a logistic regression with a Gaussian prior, added to the model's log odds. A second step, which the
codes share, learns how far one code of an answer rules out its others.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # Its packages load on first use.
from scipy.special import expit, log_expit

from argora._keypoints.teaching.features import Features

FEWEST_WHOLE = 30
"""With fewer whole answers, a label moves its own code alone, and nothing is measured."""
_FOLDS = 5
_MEANING, _WORDS, _SLOPE, _BIAS = 6.0, 8.0, 0.1, 1.0
"""The prior's variances, in log odds."""
_NO_OTHER = 0.05
_STEPS = 60


class Correction(NamedTuple):
    """The terms of a `Lesson`, each with a last axis over the codes."""

    weights: np.ndarray
    slope: np.ndarray
    bias: np.ndarray
    sharpness: np.ndarray
    crowding: np.ndarray
    offset: np.ndarray

    def first_step(self, features: Features, odds: np.ndarray) -> np.ndarray:
        return np.asarray(self.slope * odds + features.times(self.weights) + self.bias)

    def second_step(self, odds: np.ndarray, meets: np.ndarray | bool = True) -> np.ndarray:
        return np.asarray(self.sharpness * odds + self.crowding * _crowd(odds, meets) + self.offset)


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled answers. All but `features` are (answers, codes): the model's log `odds`, whether the answer `meets`
    the code, whether it `is_labelled` for it, and the `labels`.
    """

    features: Features
    odds: np.ndarray
    meets: np.ndarray
    is_labelled: np.ndarray
    labels: np.ndarray

    @property
    def is_whole(self) -> np.ndarray:
        """Whether each answer was coded, and not merely decided for a code or two."""
        return np.asarray(2 * self.is_labelled.sum(axis=1) > self.meets.sum(axis=1))

    def at(self, rows: np.ndarray) -> "Examples":
        parts = (part[rows] for part in (self.odds, self.meets, self.is_labelled, self.labels))
        return Examples(self.features.at(rows), *parts)


def fit(examples: Examples, prior: Correction, centre: np.ndarray) -> tuple[Correction, np.ndarray | None]:
    """With the log odds that each example gets when it is left out, if there are enough to tell.

    `centre` is the mean of all answers' dense features.
    """
    fitted = _first_step(examples, prior, centre)
    if examples.is_whole.sum() < FEWEST_WHOLE:
        return fitted, None
    unseen = _left_out(examples, prior, centre)
    fitted = _second_step(examples, fitted, unseen)
    return fitted, fitted.second_step(unseen, examples.meets)


def with_half(examples: Examples, prior: Correction, centre: np.ndarray) -> np.ndarray:
    """The log odds that each example gets from half as many others."""
    unseen = _left_out(examples, prior, centre, step=2)
    return _second_step(examples, prior, unseen).second_step(unseen, examples.meets)


def _left_out(examples: Examples, prior: Correction, centre: np.ndarray, step: int = 1) -> np.ndarray:
    unseen, folds = np.empty_like(examples.odds), np.arange(len(examples.odds)) % _FOLDS
    for fold in range(_FOLDS):
        own, others = (examples.at(np.flatnonzero(folds == fold)), examples.at(np.flatnonzero(folds != fold)[::step]))
        unseen[folds == fold] = _first_step(others, prior, centre).first_step(own.features, own.odds)
    return unseen


def _first_step(examples: Examples, prior: Correction, centre: np.ndarray) -> Correction:
    """In units of the prior's deviation, so that the problem is well conditioned."""
    taught = np.flatnonzero(examples.is_labelled.any(axis=0))
    is_labelled, labels, (dense, words) = examples.is_labelled[:, taught], examples.labels[:, taught], examples.features
    start = prior.first_step(examples.features, examples.odds)[:, taught]
    level = (
        _level(start, labels, is_labelled & examples.is_whole[:, None])
        if examples.is_whole.sum() >= FEWEST_WHOLE / 3
        else 0.0
    )
    uses = (words > 0).sum(axis=0)
    rarity = np.log((len(labels) + 20) / (uses + 1)) * (uses > 0)
    typical = max(float(np.sqrt((words**2 @ rarity**2).mean())), 1e-9)
    scales = np.concatenate([np.full(len(centre), _MEANING**0.5), _WORDS**0.5 * rarity / typical])
    used = np.flatnonzero(scales[len(centre) :])
    design = np.hstack([(dense - centre) * _MEANING**0.5, np.full((len(labels), 1), _BIAS**0.5)])
    sparse = (words[:, used] * scales[len(centre) + used]).tocsr()
    middle = (examples.odds[:, taught] * is_labelled).sum(axis=0) / (is_labelled.sum(axis=0) + 1)
    spread, n_dense = (examples.odds[:, taught] - middle) * _SLOPE**0.5, design.shape[1]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        own = flat.reshape(-1, len(taught))
        odds = start + level + design @ own[:n_dense] + sparse @ own[n_dense:-1] + spread * own[-1]
        errors = (expit(odds) - labels) * is_labelled
        slopes = np.vstack([design.T @ errors, sparse.T @ errors, (spread * errors).sum(axis=0)])
        return flat @ flat / 2 - log_expit(np.where(labels, odds, -odds))[is_labelled].sum(), slopes.ravel() + flat

    nothing = np.zeros((n_dense + len(used) + 1) * len(taught))
    own = scipy.optimize.minimize(
        loss, nothing, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-7}
    ).x
    own = own.reshape(-1, len(taught))
    weights, slope, bias = (part.copy() for part in prior[:3])
    weights[: len(centre), taught] += (meaning := _MEANING**0.5 * own[: n_dense - 1])
    weights[np.ix_(len(centre) + used, taught)] += scales[len(centre) + used, None] * own[n_dense:-1]
    slope[taught] += _SLOPE**0.5 * own[-1]
    bias[taught] += level + _BIAS**0.5 * own[n_dense - 1] - centre @ meaning - _SLOPE**0.5 * own[-1] * middle
    return prior._replace(weights=weights, slope=slope, bias=bias)


def _level(odds: np.ndarray, labels: np.ndarray, is_used: np.ndarray) -> float:
    """The shift of all codes' log odds at which as many pairs are expected as the coder gave."""
    wanted = np.clip(labels[is_used].sum(), 0.5, is_used.sum() - 0.5)
    return float(scipy.optimize.brentq(lambda shift: expit(odds[is_used] + shift).sum() - wanted, -50, 50))


def _second_step(examples: Examples, correction: Correction, unseen: np.ndarray) -> Correction:
    is_used = examples.is_labelled & examples.is_whole[:, None]
    terms = np.column_stack([unseen[is_used], _crowd(unseen, examples.meets)[is_used], np.ones(is_used.sum())])
    labels, neutral = examples.labels[is_used], np.array([1.0, 0, 0])

    def loss(own: np.ndarray) -> tuple[float, np.ndarray]:
        odds, moved = terms @ own, own - neutral
        return 2 * moved @ moved - log_expit(np.where(labels, odds, -odds)).sum(), terms.T @ (
            expit(odds) - labels
        ) + 4 * moved

    fitted = scipy.optimize.minimize(
        loss, neutral, jac=True, method="L-BFGS-B", bounds=[(0.2, None), (None, None), (None, None)]
    ).x
    parts = (np.where(is_used.any(axis=0), new, old) for new, old in zip(fitted, correction[3:], strict=True))
    return Correction(*correction[:3], *parts)


def _crowd(odds: np.ndarray, meets: np.ndarray | bool) -> np.ndarray:
    chances = expit(odds) * meets
    return np.asarray(np.log(np.maximum(chances.sum(axis=1, keepdims=True) - chances, 0) + _NO_OTHER))
