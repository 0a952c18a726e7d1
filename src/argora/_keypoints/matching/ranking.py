"""Scores for ranking answers by their best key point, as the KPA-2021 task does. They are not probabilities."""

import numpy as np
from scipy.special import expit, logit, softmax

from argora._keypoints.matching.context import residuals
from argora._keypoints.matching.passages import unsplit
from argora._keypoints.matching.reading import read
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._keypoints.matching.scoring import Scorer
from argora._text.hashing import distinct

_MARGIN = 0.15
_BORROWED = 0.3
_SHARPNESS = 10.0
_ALONE = 0.5
"""An answer is its own neighbour at this similarity, so one that resembles no other borrows little."""
_MOST_NEIGHBOURS = 2000
_BLOCK = 2048
_LEAST = 1e-6


def for_ranking(answers: ScopeAnswers, scorer: Scorer, probabilities: np.ndarray) -> np.ndarray:
    """From each answer's best passage for each point, to scores between 0 and 1. Both are (answers, points).

    An answer gains if it makes the point as a whole, if no other point comes close, and if the answers most like it
    make the point too. They must all be of one side: otherwise an answer's nearest neighbour is often its opposite.
    """
    texts, row = distinct(answers.texts), {text: index for index, text in enumerate(answers.texts)}
    answers.vectors.add(texts)
    vectors = answers.vectors.of(texts)
    blocks = (unsplit(texts[first : first + _BLOCK]) for first in range(0, len(texts), _BLOCK))
    whole = np.concatenate([scorer.probabilities(read(block, answers.vectors)) for block in blocks])
    both = np.stack([probabilities[[row[text] for text in texts]], whole])
    logits = logit(both.clip(_LEAST, 1 - _LEAST)).mean(axis=0)
    logits += _MARGIN * _margins(logits) * (logits.shape[1] > 1)
    mixed = (1 - _BORROWED) * logits + _BORROWED * _of_neighbours(residuals(vectors, scorer.state.context), logits)
    place = {text: index for index, text in enumerate(texts)}
    return expit(mixed)[[place[text] for text in answers.texts]].round(8)


def _margins(logits: np.ndarray) -> np.ndarray:
    """How far each answer's best point is ahead of the next, and 0 for the others."""
    runner_up = np.sort(np.pad(logits, ((0, 0), (2, 0)), constant_values=logit(_LEAST)), axis=1)[:, -2:-1]
    return np.maximum(logits - runner_up, 0)


def _of_neighbours(vectors: np.ndarray, logits: np.ndarray) -> np.ndarray:
    n, means = min(len(vectors), _MOST_NEIGHBOURS), []
    for start in range(0, len(vectors), _BLOCK):
        block = np.arange(start, min(start + _BLOCK, len(vectors)))
        similarity = np.where(block[:, None] == np.arange(n), -np.inf, vectors[block] @ vectors[:n].T)
        weights = softmax(_SHARPNESS * np.pad(similarity, ((0, 0), (1, 0)), constant_values=_ALONE), axis=1)
        means.append(weights[:, :1] * logits[block] + weights[:, 1:] @ logits[:n])
    return np.concatenate(means)
