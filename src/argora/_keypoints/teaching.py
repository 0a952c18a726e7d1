"""Learn from a reviewer's decisions: move the scores of passages that are like those decided."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from argora._keypoints.matching.context import residuals
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._keypoints.matching.scope_scores import Decisions, ScopeScores
from argora._records.key_points import KeyPoint

_LEAST_SCORE = 0.002
"""A passage that scores less is not moved, and a decision on one teaches as if it scored so much."""
_MOST_DECISIONS = 1000
"""Past so many, an even share of them tunes the scores. All of them override."""
_NEWTON_STEPS = 8
_OVERALL, _POINT, _SIMILAR = 0.05, 0.1, 5.0
"""The variances, in log odds, of what a decision can teach about all points, its own, and passages like its own."""


def by_column(decided: Iterable[Mapping[str, bool]], points: Sequence[KeyPoint]) -> Decisions:
    """From each answer's decisions by key point id."""
    columns = {point.id: column for column, point in enumerate(points)}
    return {
        (answer, columns[id_]): label
        for answer, theirs in enumerate(decided)
        for id_, label in theirs.items()
        if id_ in columns
    }


def tuned(answers: ScopeAnswers, plain: ScopeScores) -> np.ndarray:
    """Logistic regression on the passages' vectors for each point, added to the model's log odds.

    It gives (passages, points). A decision is about the answer's best passage, and copies of it count once.
    """
    scores, decisions = plain.scores, plain.decisions
    taught: dict[tuple[str, int], tuple[int, bool]] = {}
    for (answer, column), label in sorted(decisions.items(), key=lambda item: (answers.texts[item[0][0]], item[0][1])):
        if (row := plain.best_passage(answer, column)) is not None:
            taught[answers.texts[answer], column] = row, label
    if not taught:
        return scores
    kept = list(taught.items())[:: -(-len(taught) // _MOST_DECISIONS)]
    columns, rows = np.array([column for (_, column), _ in kept]), np.array([row for _, (row, _) in kept])
    labels = np.array([label for _, (_, label) in kept], dtype=float)

    vectors = residuals(answers.vectors_at(rows), answers.context).astype(float)
    kernel = _OVERALL + (columns[:, None] == columns) * (_POINT + _SIMILAR * vectors @ vectors.T)
    pulls = _posterior_pulls(kernel, _log_odds(scores[rows, columns]), labels)
    own = pulls[:, None] * (columns[:, None] == np.arange(scores.shape[1]))
    shifts = answers.products(_SIMILAR * vectors.T @ own) + _POINT * own.sum(axis=0) + _OVERALL * pulls.sum()
    result, movable = scores.copy(), scores >= _LEAST_SCORE
    result[movable] = expit(_log_odds(scores[movable]) + shifts[movable]).round(4)
    return result


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return logit(scores.clip(_LEAST_SCORE, 1 - _LEAST_SCORE))


def _posterior_pulls(kernel: np.ndarray, means: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The a for which means + kernel @ a is likeliest, by Newton's method. A step is cut short if it would leap."""
    pulls = np.zeros(len(labels))
    for _ in range(_NEWTON_STEPS):
        chances = expit(means + kernel @ pulls)
        curvature = (chances * (1 - chances))[:, None] * kernel + np.eye(len(labels))
        step = np.linalg.solve(curvature, labels - chances - pulls)
        pulls += step / max(1.0, np.abs(kernel @ step).max() / 3)
    return pulls
