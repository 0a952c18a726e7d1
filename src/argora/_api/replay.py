"""Rebuild the scorers of a finished run, so that its own decisions can be explained."""

import shlex
from functools import cached_property
from os import PathLike

from argora._api.summary import Summary
from argora._errors import ArgoraError
from argora._explaining.pair import PAIR_ROOM, ExplainedPair
from argora._keypoints.languages import Model, matcher_for
from argora._keypoints.matching.scoring import Setting, scorer_for
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import matcher_of_run
from argora._records.key_points import KeyPoint, by_wording, is_one_sided, themes_above
from argora._records.responses import Response, Scope
from argora._text.content import content_of
from argora._text.propositions import is_proposition


class Replay:
    def __init__(self, summary: Summary, model: Model | None) -> None:
        if isinstance(model, str | PathLike | None):
            matcher = matcher_of_run(model, summary.model_digest)
        else:
            matcher = matcher_for((response.text for response in summary.responses if not response.reason), model)[0]
        if summary.model_digest != matcher.identity:
            run = shlex.quote(str(summary._folder or "RUN"))
            raise ArgoraError(
                f"This run was scored by {summary.model} ({summary.model_digest}), not by {matcher.name} "
                f"({matcher.identity}). Name its model, or score the run again with: argora recount {run} --rescore"
            )
        self.summary, self._matcher, self._vectors = summary, matcher, Vectors(matcher.encoder, PAIR_ROOM)

    @cached_property
    def points(self) -> dict[str, KeyPoint]:
        return {point.id: point for point in self.summary.key_points}

    def find_points(self, name: str) -> list[KeyPoint]:
        """By id, or else by text."""
        found = (
            [self.points[name]]
            if name in self.points
            else [p for p in self.points.values() if name in (p.text, p.label)]
        )
        if not found:
            some = ", ".join(f"{point.id} ({point.text})" for point in self.summary.key_points[:3])
            raise ArgoraError(
                f"The run has no key point {name!r}. Give the id or text of one"
                + (f", such as {some}." if some else ".")
            )
        return found

    def find_responses(self, name: str, key_point: str | None) -> list[Response]:
        """By id, or else by text. They share a text, but can differ in topic. A key point tells questions apart."""
        by_id = [response for response in self.summary.responses if response.id == name]
        topics = {point.topic for point in self.find_points(key_point)} if key_point is not None else set()
        by_id = [response for response in by_id if response.topic in topics] or by_id
        if len({response.text for response in by_id}) > 1:
            raise ArgoraError(
                f"{len(by_id)} answers have the id {name!r}. Give the text of the one that you mean, or a key point of "
                "its question."
            )
        return by_id or [response for response in self.summary.responses if response.text == name]

    def pairs(self, text: str, scope: Scope) -> dict[str, ExplainedPair]:
        """The text with each key point of a scope, by the point's id. Of several wordings, the best.

        A theme also has those of the points under it.
        """
        if scope not in self.summary._scorers:
            return {}
        points = self.wordings(scope)
        setting = Setting(
            scope.topic, is_proposition(scope.topic, self.summary.topic_kind), is_one_sided(scope, points)
        )
        scorer = scorer_for(self._matcher, self._vectors, points, setting, self.summary._scorers[scope].state)
        pairs, above = dict[str, ExplainedPair](), themes_above(points)
        content = content_of(text).text
        for column, point in enumerate(points):
            pair = ExplainedPair(scorer, column, self._vectors, content, point.text)
            for id_ in (point.id, *above[point.id]):
                pairs[id_] = max(pairs[id_], pair, key=_best_score) if id_ in pairs else pair
        return pairs

    def wordings(self, scope: Scope) -> list[KeyPoint]:
        """In the order of the scope's scorer."""
        return by_wording(self.points[name] for name in dict.fromkeys(self.summary._scorers[scope].key_points))


def _best_score(pair: ExplainedPair) -> float:
    return float(pair.all_scores[:, pair.column].max(initial=0))
