"""From scores to matches and counts, whether a model gives the scores or a project has stored them."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from argora._keypoints.matching.mentions import Mentions, enter, mentions_in
from argora._keypoints.matching.scope_scores import Decisions, ScopeScores
from argora._keypoints.teaching.labels import DecisionsOf
from argora._models.matcher import Matcher
from argora._records.key_points import KeyPoint
from argora._records.responses import Response, Scope, TopicKind
from argora._statistics.audit_sample import Sample
from argora._statistics.counting import LOWEST_STRICTNESS
from argora._statistics.tally import Finding, Labels, Tally, by_scope


class ModelName(NamedTuple):
    """`base` is the bundled model that it is, or is built on.

    It `is_frozen` if its scores are a run's, or were edited without it. No model gives those, and they never change.
    """

    name: str
    identity: str
    base: str
    is_frozen: bool = False

    @classmethod
    def of(cls, matcher: Matcher) -> "ModelName":
        return cls(matcher.name, matcher.identity, matcher.base)

    def frozen(self, mark: str) -> "ModelName":
        return self._replace(identity=f"{self.identity}-{mark}", is_frozen=True)


class ScoredAnswers(ABC):
    """`responses` have been screened. `rows` has the indices of those that are scored, by scope."""

    def __init__(self, responses: list[Response], model: ModelName, topic_kind: TopicKind | None) -> None:
        self.responses, self.model, self.topic_kind = responses, model, topic_kind
        self.stances_given = any(response._scope.stance for response in responses)
        members = by_scope(responses, np.flatnonzero([response._is_scored for response in responses]))
        order = sorted(members, key=lambda scope: (scope.topic or "", (1, -1, None).index(scope.stance)))
        self.rows = {scope: members[scope] for scope in order}
        self._sentiments: dict[Scope, np.ndarray] = {}

    @abstractmethod
    def scores(
        self, points: Sequence[KeyPoint], decisions: DecisionsOf | None = None, labels: Labels | None = None
    ) -> dict[Scope, ScopeScores]:
        """For each scope that has passages and meets a point. Without `decisions`, the responses' own hold.

        The audit's `labels` teach, but decide nothing.
        """

    @abstractmethod
    def related(self, points: Sequence[KeyPoint]) -> list[KeyPoint]:
        """With their opposites."""

    @abstractmethod
    def _rated(self, scope: Scope) -> np.ndarray:
        """For each passage, the place of its sentiment among `SENTIMENTS`, or -1 if that is not known."""

    def sentiments(self, scope: Scope) -> np.ndarray:
        if scope not in self._sentiments:
            self._sentiments[scope] = self._rated(scope).astype(np.int8)
        return self._sentiments[scope]

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.responses)

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.tally)

    def mentions(
        self,
        points: Sequence[KeyPoint],
        strictness: float,
        decisions: DecisionsOf | None = None,
        labels: Labels | None = None,
    ) -> list[Mentions]:
        scores = self.scores(points, decisions, labels)
        return [
            mentions_in(scored, self.responses, self.sentiments(scope), strictness) for scope, scored in scores.items()
        ]

    def matched(
        self,
        points: Sequence[KeyPoint],
        strictness: float,
        decisions: DecisionsOf | None = None,
        labels: Labels | None = None,
    ) -> list[Response]:
        responses = list(self.responses)
        if decisions:
            responses = [r._with(decisions=dict(own)) if (own := decisions(n)) else r for n, r in enumerate(responses)]
        enter(self.mentions(points, strictness, decisions, labels), responses)
        return responses

    def counts(
        self,
        points: Sequence[KeyPoint],
        strictness: float,
        decisions: DecisionsOf | None = None,
        labels: Labels | None = None,
    ) -> list[KeyPoint]:
        """As a summary has them but for mentions and groups, and quickly, since no match is made."""
        parts = defaultdict(list)
        for scored in self.scores(points, decisions, labels).values():
            for point, scores, making in zip(scored.points, scored.final.T, scored.making(strictness).T, strict=True):
                is_kept = scores >= LOWEST_STRICTNESS
                parts[point.id].append(Finding(scored.rows[making], scored.rows[is_kept], scores[is_kept]))
        findings = {id_: Finding(*map(np.concatenate, zip(*theirs, strict=True))) for id_, theirs in parts.items()}
        return self.tally.count(points, findings, labels or {})

    def _decisions(self, scope: Scope, points: Sequence[KeyPoint], decisions: DecisionsOf | None) -> Decisions:
        columns, rows = {point.id: column for column, point in enumerate(points)}, self.rows[scope].tolist()
        return {
            (answer, columns[id_]): label
            for answer, theirs in enumerate(map(decisions or self._own_decisions, rows))
            for id_, label in theirs.items()
            if id_ in columns
        }

    def _own_decisions(self, row: int) -> Mapping[str, bool]:
        return self.responses[row].decisions
