"""Scores for ranking answers: each borrows from the answers most like it, which evens out accidents of wording."""

import numpy as np
from scipy.special import expit, logit, softmax

from argora._keypoints.context import residuals
from argora._keypoints.corpus import distinct
from argora._keypoints.matching import Answers

_BORROWED = 0.5
_SHARPNESS = 10.0
_ALONE = 0.5
"""An answer is its own neighbour at this similarity, so one that resembles no other borrows little."""
_MOST_NEIGHBOURS = 2000
_BLOCK = 2048
_LEAST = 1e-8


def for_ranking(answers: Answers, context: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Both are (answers, points). The result lies between 0 and 1, but is not calibrated.

    The answers must be of one side. Otherwise an answer's nearest neighbour is often its opposite.
    """
    pieces, first = answers.pieces, {text: index for index, text in enumerate(answers.texts)}
    whole = np.zeros((len(answers.texts), len(context)))
    np.add.at(whole, pieces.owners, answers.vectors.of(pieces.texts) * (1 - pieces.is_part[:, None]))
    rows = np.array([first[text] for text in distinct(answers.texts)])
    plain, logits = residuals(whole[rows], context), logit(probabilities[rows].clip(_LEAST, 1 - _LEAST))
    mixed, n_neighbours = np.zeros_like(probabilities), min(len(rows), _MOST_NEIGHBOURS)
    for start in range(0, len(rows), _BLOCK):
        block = np.arange(start, min(start + _BLOCK, len(rows)))
        similarity = np.where(block[:, None] == np.arange(n_neighbours), -np.inf, plain[block] @ plain[:n_neighbours].T)
        weights = softmax(_SHARPNESS * np.pad(similarity, ((0, 0), (1, 0)), constant_values=_ALONE), axis=1)
        theirs = weights[:, :1] * logits[block] + weights[:, 1:] @ logits[:n_neighbours]
        mixed[rows[block]] = expit((1 - _BORROWED) * logits[block] + _BORROWED * theirs)
    return mixed[[first[text] for text in answers.texts]].round(8)
