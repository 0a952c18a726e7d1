"""The probability that a passage makes a key point: P(same point) x P(same side)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from argora._keypoints.matching.context import bareness, residual_products, residuals, shared_context
from argora._models.cross_encoder import Wording
from argora._models.encoders.encoder import unit_length
from argora._models.matcher import Coefficients, Matcher, log_sigmoid, sigmoid
from argora._records.summary import ScorerState

Features = dict[str, np.ndarray]

_LEAST_CANDIDATE = 0.02
_PULL_ROUNDS = 2
_PULL_DAMPING = 2.0
_CLEAR = {"one_side": 0.5, "two_sides": 0.5, "open": 0.35}
"""The similarity from which a passage clearly makes a point, and so pulls it."""
_USUAL_POPULARITY = 0.12
_POPULARITY_DAMPING = 10.0
_NO_POINT_SIMILARITY = 0.3
_LEAST_RUNNER_UP = 0.1
_BARE_SHIFT = 0.25
"""How much more alike unrelated texts look when no context is taken out."""
_SUREST_LOGIT = 8.0


class Evidence(NamedTuple):
    """The features of each factor, shaped (passages, points)."""

    point: Features
    side: Features


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores passages against the key points of one scope. The points' order does not matter.

    `stances` are the points', with 0 for none. `claim` is the topic's vector if the topic is a proposition.
    With `one_side`, the user has said that all these answers share a stance. Only a cross-encoder reads the
    points' `wordings` and the `topic`.
    """

    matcher: Matcher
    points: np.ndarray
    stances: np.ndarray
    claim: np.ndarray | None
    one_side: bool
    state: ScorerState
    wordings: Sequence[str] = ()
    topic: str | None = None

    @property
    def kind(self) -> str:
        """Which of the matcher's calibrations applies."""
        if self.one_side:
            return "one_side"
        return "two_sides" if self._has_both_sides or (self.claim is not None and self.stances.any()) else "open"

    @cached_property
    def targets(self) -> np.ndarray:
        return unit_length(residuals(self.points, self.state.context) + self.state.pull)

    def probabilities(self, vectors: np.ndarray, is_part: np.ndarray, texts: Sequence[str] = ()) -> np.ndarray:
        same_point, same_side = self.factors(self.evidence(vectors, is_part), texts)
        return same_point * same_side

    def factors(self, evidence: Evidence, texts: Sequence[str] = ()) -> tuple[np.ndarray, np.ndarray]:
        """Given the passages' `texts`, a cross-encoder decides afresh whether each candidate is the same point."""
        calibration = self.matcher.calibration
        same_point = sigmoid(logits(evidence.point, calibration.point[self.kind]))
        same_side = sigmoid(logits(evidence.side, calibration.side[self.kind]))
        if texts and (cross_encoder := self.matcher.cross_encoder):
            rows, columns = (axis.tolist() for axis in np.nonzero(same_point * same_side >= _LEAST_CANDIDATE))
            pairs = [Wording(texts[r], self.wordings[c], self.topic or "") for r, c in zip(rows, columns, strict=True)]
            same_point[rows, columns] = sigmoid(cross_encoder.logits(pairs))
        return same_point, same_side

    def evidence(self, vectors: np.ndarray, is_part: np.ndarray) -> Evidence:
        similarity, agreement = self._compare(vectors)
        side = {"constant": np.ones_like(similarity)}
        if not self.one_side:  # Under a proposition, more agreement says nothing new, but a contradiction does.
            side["agreement"] = agreement if self.kind == "open" else np.minimum(agreement, 0)
            side["contradiction"] = np.minimum(agreement, 0) * np.maximum(similarity, 0)
        contest = self._contest(similarity, agreement)
        bare = bareness(self.state.context)
        if self.kind == "two_sides":
            side["stance"] = np.outer(self.stance_logits(vectors), self.stances)
            contest = contest + 0.1 * log_sigmoid(side["stance"]) * np.abs(self.stances)
        rivals = np.logaddexp(
            logsumexp(10 * contest, axis=1, keepdims=True), 10 * (_NO_POINT_SIMILARITY + _BARE_SHIFT * bare)
        )
        point = {
            "constant": 1.0,
            "similarity": similarity,
            "context": self.points @ self.state.context,
            "pull": np.linalg.norm(self.state.pull, axis=1),
            "lead": np.minimum(10 * similarity - rivals, 0),
            "margin": margins(contest, _BARE_SHIFT * bare + _LEAST_RUNNER_UP),
            "popularity": np.log(self.state.popularity + 0.02) - np.log(_USUAL_POPULARITY + 0.02),
            "part": is_part[:, None],
            "opinion": self.matcher.traits(vectors).opinion[:, None] - 1,
        }
        return Evidence({name: np.broadcast_to(value, similarity.shape) for name, value in point.items()}, side)

    def stance_logits(self, vectors: np.ndarray) -> np.ndarray:
        """The log-odds that each text is for the topic."""
        return logits(self.stance_features(vectors), self.matcher.calibration.stance)

    def stance_features(self, vectors: np.ndarray) -> Features:
        with_claim = np.zeros(len(vectors))
        if self.claim is not None:
            with_claim = _bounded(self.matcher.polarity(vectors) @ self.matcher.polarity(self.claim))
        if not self._has_both_sides:
            return {"topic_alone": with_claim}
        similarity, agreement = self._compare(vectors)
        pro, con = self.stances > 0, self.stances < 0
        return {
            "topic": with_claim,
            "agreement": (agreement[:, pro].mean(axis=1) - agreement[:, con].mean(axis=1)) / 2,
            "similarity": logsumexp(10 * similarity[:, pro], axis=1) - logsumexp(10 * similarity[:, con], axis=1),
        }

    def of_points(self, indices: Sequence[int]) -> "Scorer":
        """For some of the points only, with what was learned for them all."""
        rows, (context, pull, popularity) = list(indices), self.state
        state = ScorerState(context, pull[rows], popularity[rows])
        return replace(self, points=self.points[rows], stances=self.stances[rows], state=state)

    def adapted(self, passages: np.ndarray) -> "Scorer":
        """With pull and popularity learned from these passages (Rocchio feedback, with no one to give it)."""
        scorer, plain = self, residuals(passages, self.state.context)
        for _ in range(_PULL_ROUNDS):
            votes = scorer._votes(passages)
            pull = votes.T @ plain / (votes.sum(axis=0)[:, None] + _PULL_DAMPING)
            scorer = replace(scorer, state=scorer.state._replace(pull=pull.astype(np.float32)))
        votes = scorer._votes(passages).sum(axis=0) + _POPULARITY_DAMPING * _USUAL_POPULARITY
        popularity = (votes / (len(passages) + _POPULARITY_DAMPING)).astype(np.float32)
        return replace(scorer, state=scorer.state._replace(popularity=popularity))

    @property
    def _has_both_sides(self) -> bool:
        return bool((self.stances > 0).any() and (self.stances < 0).any())

    def _compare(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        agreement = self.matcher.polarity(vectors) @ self.matcher.polarity(self.points).T
        return residual_products(vectors, self.state.context, self.targets), _bounded(agreement)

    def _contest(self, similarity: np.ndarray, agreement: np.ndarray) -> np.ndarray:
        """A point that the passage contradicts is no rival to one that it agrees with."""
        return similarity if self.one_side else similarity + 0.1 * log_sigmoid(agreement)

    def _votes(self, passages: np.ndarray) -> np.ndarray:
        contest = self._contest(*self._compare(passages))
        return softmax(20 * contest, axis=1) * sigmoid(
            10 * (contest - _CLEAR[self.kind] - _BARE_SHIFT * bareness(self.state.context))
        )


def build_scorer(
    matcher: Matcher,
    points: np.ndarray,
    stances: Sequence[int | None],
    passages: np.ndarray,
    *,
    topic: np.ndarray | None,
    is_proposition: bool,
    one_side: bool,
) -> Scorer:
    """A scorer for these key point vectors, adapted to the distinct passages of their scope."""
    context = shared_context(topic, passages, points)
    state = ScorerState(context, np.zeros_like(points), np.full(len(points), _USUAL_POPULARITY, dtype=np.float32))
    signs = np.array([stance or 0 for stance in stances], dtype=np.float32)
    return Scorer(matcher, points, signs, topic if is_proposition else None, one_side, state).adapted(passages)


def logits(features: Mapping[str, np.ndarray], coefficients: Coefficients) -> np.ndarray:
    return np.sum([coefficients[name] * values for name, values in features.items()], axis=0)


def margins(contest: np.ndarray, floor: float) -> np.ndarray:
    """How far each passage's best point is ahead of the next, and 0 for the others."""
    runner_up = np.sort(np.pad(contest, ((0, 0), (2, 0)), constant_values=floor), axis=1)[:, -2:-1]
    return np.maximum(contest - runner_up, 0)


def _bounded(agreement: np.ndarray) -> np.ndarray:
    return _SUREST_LOGIT * np.tanh(agreement / _SUREST_LOGIT)
