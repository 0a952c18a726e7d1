"""From lessons to corrections and back, and a scope's scores as these correct them."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import logit

from argora._errors import ArgoraError
from argora._keypoints.matching.passages import reduced_runs
from argora._keypoints.matching.reading import Reading
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._keypoints.teaching.features import BUCKETS, features_of
from argora._keypoints.teaching.fitting import Correction
from argora._records.teaching import Lesson

_LEAST_SCORE = 0.001
_UNCHANGED = {"slope": 1.0, "bias": 0.0, "sharpness": 1.0, "crowding": 0.0, "offset": 0.0}


def log_odds(scores: np.ndarray) -> np.ndarray:
    return np.asarray(logit(scores.clip(_LEAST_SCORE, 1 - _LEAST_SCORE)))


def correction_of(lessons: Sequence[Lesson | None], width: int) -> Correction:
    """For vectors of this width. A code without a lesson is left as it is."""
    weights = np.zeros((width + 1 + BUCKETS, len(lessons)))
    for column, lesson in enumerate(lessons):
        if lesson:
            try:
                weights[:, column] = np.frombuffer(b64decode(lesson.weights), dtype="<f2")
            except ValueError as error:
                raise ArgoraError("The code frame's file is damaged: a code's weights cannot be read.") from error
    terms = {name: np.array([getattr(one, name, usual) for one in lessons]) for name, usual in _UNCHANGED.items()}
    return Correction(weights, **terms)


def lesson_of(correction: Correction, column: int, **about: Any) -> Lesson:
    terms: dict[str, Any] = {name: round(float(getattr(correction, name)[column]), 3) for name in _UNCHANGED}
    weights = (correction.weights[:, column].round(3) + 0).astype("<f2")
    return Lesson(weights=b64encode(weights.tobytes()).decode(), **terms, **about)


def corrected(answers: ScopeAnswers, scores: np.ndarray, correction: Correction) -> np.ndarray:
    """Log odds for (passages, codes). The passage with most evidence gets its answer's, and the others less."""

    def of_block(reading: Reading) -> np.ndarray:
        odds, is_first = log_odds(scores[reading.rows]), np.diff(reading.passages.owners, prepend=-1) != 0
        starts, owners = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        whole = correction.second_step(
            correction.first_step(features_of(reading), reduced_runs(np.maximum, odds, starts))
        )
        evidence = odds + reading.vectors @ correction.weights[: reading.vectors.shape[1]].astype(np.float32)
        return np.asarray((whole - reduced_runs(np.maximum, evidence, starts))[owners] + evidence)

    return answers.of_each(of_block)
