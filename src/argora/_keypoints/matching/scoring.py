"""The probability that a passage makes a key point: P(same point) x P(same side). A theme has no side."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from argora._keypoints.matching.context import bareness, residual_products, residuals, without_context
from argora._keypoints.matching.coverage import Coverage, Covered
from argora._keypoints.matching.reading import Reading
from argora._keypoints.matching.rivals import SHARPNESS, Rivals, claims
from argora._keypoints.matching.sample import PassageSample
from argora._models.cross_encoder import Wording
from argora._models.encoders.encoder import unit_length
from argora._models.encoders.vectors import Vectors
from argora._models.encoders.words import Words
from argora._models.matcher import Coefficients, Matcher, log_sigmoid, sigmoid
from argora._records.key_points import KeyPoint
from argora._records.matches import SENTIMENTS
from argora._records.summary import ScorerState

Features = dict[str, np.ndarray]

_LEAST_CANDIDATE = 0.02
_PULL_ROUNDS = 2
_CLEAR = 0.15
"""From so far above the floor, a passage clearly makes a point, and so pulls it."""
_NO_POINT_SIMILARITY = 0.3
_BARE_SHIFT = 0.25
"""How much more alike unrelated texts look when no context is taken out."""
_SUREST_LOGIT = 8.0
_SURENESS = 4
"""A sentiment's probability is raised to this power, since only a clear one says anything about a match."""


class Evidence(NamedTuple):
    """The features of each factor, shaped (passages, points)."""

    point: Features
    side: Features


class Setting(NamedTuple):
    """What a scorer knows of its scope. With `one_side`, the user has said that all the answers share a stance."""

    topic: str | None
    is_proposition: bool
    one_side: bool


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores passages against the key points of one scope, with a column for each of their `wordings`.

    `points` are the wordings' vectors. `claim` is the topic's, if that is a proposition.
    """

    matcher: Matcher
    wordings: Sequence[KeyPoint]
    setting: Setting
    state: ScorerState
    points: np.ndarray
    coverage: Coverage
    claim: np.ndarray | None
    has_rivals: bool = True

    @property
    def kind(self) -> str:
        """Which of the matcher's calibrations applies to its points."""
        if self.setting.one_side:
            return "one_side"
        return "two_sides" if self._has_both_sides or (self.claim is not None and self._stances.any()) else "open"

    @cached_property
    def is_theme(self) -> np.ndarray:
        return np.array([wording.kind == "theme" for wording in self.wordings], dtype=bool)

    @cached_property
    def targets(self) -> np.ndarray:
        return unit_length(residuals(self.points, self.state.context) + self.state.pull)

    @cached_property
    def directions(self) -> np.ndarray:
        """What a passage's vector is multiplied with."""
        return without_context(self.targets, self.state.context)

    @cached_property
    def columns(self) -> Mapping[str, list[int]]:
        """Of each point's wordings, by its id."""
        columns = defaultdict(list)
        for column, wording in enumerate(self.wordings):
            columns[wording.id].append(column)
        return columns

    def probabilities(self, reading: Reading) -> np.ndarray:
        same_point, same_side = self.factors(self.evidence(reading), reading.passages.texts)
        return same_point * same_side

    def factors(self, evidence: Evidence, texts: Sequence[str] = ()) -> tuple[np.ndarray, np.ndarray]:
        """Given the passages' `texts`, a cross-encoder decides afresh whether each candidate is the same point."""
        point_weights, side_weights = self._coefficients(evidence)
        same_point = sigmoid(_weighted_sum(evidence.point, point_weights))
        same_side = np.ones_like(same_point)
        if not self.is_theme.all():
            same_side = np.where(self.is_theme, same_side, sigmoid(_weighted_sum(evidence.side, side_weights)))
        if texts and self.has_rivals and (cross_encoder := self.matcher.cross_encoder):
            rows, columns = (axis.tolist() for axis in np.nonzero(same_point * same_side >= _LEAST_CANDIDATE))
            topic = self.setting.topic or ""
            pairs = [Wording(texts[r], self.wordings[c].text, topic) for r, c in zip(rows, columns, strict=True)]
            same_point[rows, columns] = sigmoid(cross_encoder.logits(pairs))
        return same_point, same_side

    def terms(self, evidence: Evidence) -> Evidence:
        """Each feature times its coefficient."""
        pairs = zip(evidence, self._coefficients(evidence), strict=True)
        return Evidence(*({name: own * features[name] for name, own in weights.items()} for features, weights in pairs))

    def _coefficients(self, evidence: Evidence) -> Evidence:
        """Of the features that have any, for each column."""
        calibration = self.matcher.calibration
        own = calibration.point[self.kind]
        themes, side = calibration.point.get("theme", own), calibration.side[self.kind]
        by_column = {name: np.where(self.is_theme, themes.get(name, 0), own.get(name, 0)) for name in evidence.point}
        return Evidence(
            {name: weights.astype(np.float32) for name, weights in by_column.items() if weights.any()},
            {name: np.full(len(self.wordings), side[name], dtype=np.float32) for name in evidence.side if name in side},
        )

    def evidence(self, reading: Reading) -> Evidence:
        vectors, pieces, (context, pull, regression) = reading.vectors, reading.passages, self.state
        covered, agreement = self._covered(reading.words), self._agreement(vectors)
        similarity, roles = self._similarity(vectors, covered), self.matcher.roles(vectors)
        own_agreement, agreement = agreement, reading.within_nearest_part(agreement, similarity)
        side: dict[str, Any] = {
            "constant": 1.0,
            "reported": -roles.reports[:, None],
            "rejected": -reading.rejected(roles)[:, None],
        }
        contest = self._contest(similarity, agreement) if self.has_rivals else similarity
        n_sentences = reading.over_answer(np.ones(len(vectors)))
        if self.kind != "one_side":  # Under a proposition, more agreement says nothing new, but a contradiction does.
            side["agreement"] = agreement if self.kind == "open" else np.minimum(agreement, 0)
            side["contradiction"] = np.minimum(agreement, 0) * np.maximum(similarity, 0)
            side["sentence"] = np.minimum(own_agreement[reading.sentences], 0) * pieces.is_part[:, None]
        if self.kind == "open" and (rater := self.matcher.rater) and len(vectors):
            theirs = reading.sentiments(rater) * ~pieces.is_joined[:, None]  # The rater knows only single sentences.
            side |= _tones(theirs, self._sentiments)
        if self.kind == "two_sides":
            own = logits(self._stance_features(vectors, similarity, agreement), self.matcher.calibration.stance)
            rest = (reading.over_answer(own) - own[reading.sentences]) / np.sqrt(n_sentences) * (n_sentences > 1)
            side["stance"], side["author"] = np.outer(own, self._stances), np.outer(_bounded(rest), self._stances)
            contest = contest + log_sigmoid(side["stance"]) / SHARPNESS * np.abs(self._stances)
        odds = SHARPNESS * (similarity - self._floor)
        rivals = self._rivals.pressure(contest, self._floor) if self.has_rivals else np.float32(0)
        odds = odds - np.log1p(rivals)
        moves = self.targets - residuals(self.points, context) if pull.any() else pull
        point: dict[str, Any] = {
            "constant": 1.0,
            "similarity": similarity,
            "coverage": 0.0 if covered is None else covered.meaning - similarity,
            "wording": 0.0 if covered is None else covered.wording,
            "look-alike": 0.0 if covered is None else covered.wording * covered.gap,
            "swap": 0.0 if covered is None else covered.swap,
            "feedback": residual_products(vectors, context, moves) if moves.any() else 0.0,
            "peers": residual_products(vectors, context, regression[:, :-1]) + regression[:, -1]
            if regression.any()
            else 0.0,
            "context": self.points @ context,
            "pull": np.linalg.norm(pull, axis=1),
            "lead": log_sigmoid(odds),
            "margin": np.maximum(odds, 0) / SHARPNESS,
            "part": pieces.is_part[:, None],
            "joined": pieces.is_joined[:, None],
            "length": np.log(np.maximum(n_sentences, 1))[:, None],
            "opinion": self.matcher.traits(vectors).opinion[:, None] - 1,
        }
        return Evidence(
            *({name: np.broadcast_to(value, similarity.shape) for name, value in own.items()} for own in (point, side))
        )

    def stance_logits(self, reading: Reading) -> np.ndarray:
        """The log-odds that each passage is for the topic."""
        return logits(self.stance_features(reading), self.matcher.calibration.stance)

    def stance_features(self, reading: Reading) -> Features:
        similarity = self._similarity(reading.vectors, self._covered(reading.words))
        return self._stance_features(reading.vectors, similarity, self._agreement(reading.vectors))

    def adapted(self, sample: PassageSample) -> "Scorer":
        """With each point pulled towards the passages that clearly make it, and a regression on who makes it then."""
        scorer, covered, agreement = self, self._covered(sample.words), self._agreement(sample.vectors)

        def votes() -> tuple[np.ndarray, np.ndarray]:
            contest = self._contest(scorer._similarity(sample.vectors, covered), agreement)
            own = claims(contest, self._floor)
            shares = own / (1 + own + self._rivals.pressure(contest, self._floor))
            return shares**2, sigmoid(SHARPNESS * (contest - self._floor - _CLEAR))

        for _ in range(_PULL_ROUNDS):
            scorer = replace(scorer, state=scorer.state._replace(pull=sample.pull(np.multiply(*votes()))))
        return replace(scorer, state=scorer.state._replace(regression=sample.regression(votes()[0])))

    @cached_property
    def _stances(self) -> np.ndarray:
        return np.array([wording.stance or 0 for wording in self.wordings], dtype=np.float32) * ~self.is_theme

    @cached_property
    def _sentiments(self) -> np.ndarray:
        assert self.matcher.rater
        return self.matcher.rater.sentiments(self.points, self.coverage.words)

    @property
    def _has_both_sides(self) -> bool:
        return bool((self._stances > 0).any() and (self._stances < 0).any())

    @cached_property
    def _floor(self) -> float:
        return _NO_POINT_SIMILARITY + _BARE_SHIFT * bareness(self.state.context)

    @cached_property
    def _rivals(self) -> Rivals:
        plain = residuals(self.points, self.state.context)
        similarity = _mean(plain @ plain.T, self._covered(self.coverage.words))
        return Rivals(self.wordings, sigmoid(SHARPNESS * (similarity - self._floor - _CLEAR)))

    def _covered(self, words: Words) -> Covered | None:
        return self.coverage.of(words) if len(words) else None

    def _similarity(self, vectors: np.ndarray, covered: Covered | None) -> np.ndarray:
        return _mean(residual_products(vectors, self.state.context, self.targets), covered)

    def _agreement(self, vectors: np.ndarray) -> np.ndarray:
        return _bounded(self.matcher.polarity(vectors) @ self.matcher.polarity(self.points).T)

    def _contest(self, similarity: np.ndarray, agreement: np.ndarray) -> np.ndarray:
        """A point that the passage contradicts is no rival to one that it agrees with."""
        has_side = ~self.is_theme & (not self.setting.one_side)
        return similarity + has_side * log_sigmoid(agreement) / SHARPNESS

    def _stance_features(self, vectors: np.ndarray, similarity: np.ndarray, agreement: np.ndarray) -> Features:
        with_claim = np.zeros(len(vectors))
        if self.claim is not None:
            with_claim = _bounded(self.matcher.polarity(vectors) @ self.matcher.polarity(self.claim))
        if not self._has_both_sides:
            return {"topic_alone": with_claim}
        near = claims(similarity, self._floor)
        pro, con = near @ (self._stances > 0), near @ (self._stances < 0)
        return {
            "topic": with_claim,
            "agreement": (near * agreement) @ self._stances / (1 + pro + con),
            "similarity": np.log1p(pro) - np.log1p(con),
        }


def scorer_for(
    matcher: Matcher, vectors: Vectors, wordings: Sequence[KeyPoint], setting: Setting, state: ScorerState
) -> Scorer:
    points, words = vectors.with_words([wording.text for wording in wordings])
    topic, topic_words = vectors.with_words([setting.topic] if setting.topic else [])
    claim = topic[0] if setting.is_proposition and setting.topic else None
    return Scorer(matcher, wordings, setting, state, points, Coverage(words, topic_words), claim)


def logits(features: Mapping[str, np.ndarray], coefficients: Coefficients) -> np.ndarray:
    return np.sum([coefficients[name] * values for name, values in features.items()], axis=0)


def _tones(passages: np.ndarray, points: np.ndarray) -> Features:
    """From their sentiments. Praise makes no request, a complaint makes no praise, and a bare mention neither."""
    theirs, own = (dict(zip(SENTIMENTS, chances.T**_SURENESS, strict=True)) for chances in (passages, points))
    opposite = np.outer(theirs["positive"], own["negative"]) + np.outer(theirs["negative"], own["positive"])
    return {"sentiment": -opposite, "mention": -np.outer(theirs["neutral"], own["positive"] + own["negative"])}


def _weighted_sum(features: Features, weights: Features) -> np.ndarray:
    """In single precision and in place, since a trial of many labels spends most of its time here."""
    total = np.zeros(next(iter(features.values())).shape, dtype=np.float32)
    term = np.empty_like(total)
    for name, own in weights.items():
        values = features[name]
        values = values[:, :1] if not values.strides[1] else values[:1] if not values.strides[0] else values
        total += np.multiply(values.astype(np.float32, copy=False), own, out=term)
    return total


def _mean(cosines: np.ndarray, covered: Covered | None) -> np.ndarray:
    return cosines if covered is None else (cosines + covered.meaning) / 2


def _bounded(log_odds: np.ndarray) -> np.ndarray:
    return _SUREST_LOGIT * np.tanh(log_odds / _SUREST_LOGIT)
