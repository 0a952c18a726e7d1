"""Scores that were stored, from which the same counts follow without their model or the engine that ran it."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import safetensors.numpy

from argora._errors import ArgoraError
from argora._keypoints.matching.kinds import rolled_up
from argora._keypoints.matching.scope_scores import LEAST_DOUBT, ScopeScores
from argora._keypoints.scored_answers import ModelName, ScoredAnswers
from argora._keypoints.teaching.labels import DecisionsOf
from argora._records.key_points import KeyPoint, in_scoring_order, points_by_scope, themes_above
from argora._records.matches import SENTIMENTS, Match
from argora._records.responses import Response, Scope, TopicKind
from argora._records.summary import SummaryData
from argora._statistics.tally import Labels
from argora._storage import json_bytes, short_digest
from argora._text.passages import Passage

_SCREENED = ("status", "topic", "stance", "_stance_is_inferred", "groups", "options", "copies", "campaign", "bare")


class StaleScoresError(ArgoraError):
    """The stored scores say nothing of these rows or wordings."""

    def __init__(self, model: ModelName) -> None:
        super().__init__(
            f"This needs the model {model.name}, which counted this project and is not in use. Score the project again "
            "first: the notice at the top of the page leads there."
        )


def packed_passages(answers: ScoredAnswers, passages: Mapping[Scope, tuple[np.ndarray, Sequence[Passage]]]) -> bytes:
    """How the rows were screened, and each scope's passages with the answer that owns each."""
    arrays = {}
    for number, scope in enumerate(answers.rows):
        owners, spans = passages[scope]
        arrays[str(number)] = np.column_stack([owners, np.array(spans).reshape(-1, 3)]).astype("<i4")
        arrays[f"{number}.sentiments"] = answers.sentiments(scope)
    return _packed([[getattr(r, name) for name in _SCREENED] for r in answers.responses], arrays)


def packed_scores(answers: ScoredAnswers, points: Sequence[KeyPoint], scores: Mapping[Scope, ScopeScores]) -> bytes:
    """Those that could ever be shown, in ten-thousandths."""
    arrays, scopes = {}, []
    for number, scope in enumerate(answers.rows):
        scopes.append([[p.id, *p._wordings] for p in scores[scope].points] if scope in scores else [])
        if (scored := scores.get(scope)) and scored.points:
            scored = scored if scored.before_themes is None else replace(scored, scores=scored.before_themes)
            kept = scored.scores >= LEAST_DOUBT
            for answer, column in scored.decisions:
                if (row := scored.best_passage(answer, column)) is not None:
                    kept[row, column] = True
            arrays[f"{number}.steps"] = np.diff(np.flatnonzero(kept), prepend=0).astype("<u4")
            arrays[f"{number}.scores"] = (scored.scores[kept] * 1e4).round().astype("<u2")
            arrays[f"{number}.sides"] = np.array([side or 0 for side in scored.sides], dtype=np.int8)
    opposes = {point.id: point.opposes for point in answers.related(points)}
    return _packed({"scopes": scopes, "opposes": opposes}, arrays)


def packed_run(summary: SummaryData, model: ModelName) -> tuple[bytes, bytes]:
    """A run's matches and near misses, as its passages and scores."""
    run = _Run([replace(r, status="unmatched") if r.answered else r for r in summary.responses], model, None)
    scores = run.scores(summary.key_points)
    passages = {scope: (scored.owners, scored.spans) for scope, scored in scores.items()}
    return packed_passages(run, passages), packed_scores(run, summary.key_points, scores)


class StoredScores(ScoredAnswers):
    """Points can be deleted, merged and nested, and decisions override. A new wording needs a model."""

    def __init__(
        self, rows: Sequence[Response], packed: tuple[bytes, bytes], model: ModelName, kind: TopicKind | None
    ) -> None:
        screening, passages = _unpacked(packed[0])
        responses = []
        for row, values in zip(rows, screening, strict=True):
            theirs = dict(zip(_SCREENED, values, strict=True))
            theirs["options"] = {column: tuple(ticked) for column, ticked in theirs["options"].items()}
            responses.append(replace(row, **theirs))
        super().__init__(responses, model, kind)
        tables = (passages[str(number)] for number in range(len(self.rows)))
        self._passages = [(table[:, 0], [Passage(*row) for row in table[:, 1:].tolist()]) for table in tables]
        self._ratings = {scope: passages.get(f"{number}.sentiments") for number, scope in enumerate(self.rows)}
        self.packed, (self._about, self._arrays) = packed, _unpacked(packed[1])
        self._last: tuple[str, dict[Scope, ScopeScores]] = "", {}

    def scores(
        self, points: Sequence[KeyPoint], decisions: DecisionsOf | None = None, labels: Labels | None = None
    ) -> dict[Scope, ScopeScores]:
        if self._last[0] != (key := wordings_key(points)):
            self._last = key, dict(self._for(points))
        found = self._last[1].items()
        return {at: rolled_up(replace(s, decisions=self._decisions(at, s.points, decisions))) for at, s in found}

    def related(self, points: Sequence[KeyPoint]) -> list[KeyPoint]:
        opposes, ids = self._about["opposes"], {point.id for point in points}
        return [replace(p, opposes=tuple(id_ for id_ in opposes.get(p.id, ()) if id_ in ids)) for p in points]

    def _rated(self, scope: Scope) -> np.ndarray:
        rated = self._ratings[scope]
        return np.full(len(self._passages[list(self.rows).index(scope)][1]), -1) if rated is None else rated

    def _for(self, points: Sequence[KeyPoint]) -> Iterator[tuple[Scope, ScopeScores]]:
        scopes, arrays = self._about["scopes"], self._arrays
        for number, (scope, met) in enumerate(points_by_scope(in_scoring_order(points), self.rows).items()):
            owners, spans = self._passages[number]
            if met and spans:
                columns = [_columns(point, scopes[number]) for point in met]
                if not all(columns):
                    raise StaleScoresError(self.model)
                stored = np.zeros((len(spans), len(scopes[number])))
                stored.flat[arrays[f"{number}.steps"].cumsum(dtype=int)] = (arrays[f"{number}.scores"] / 1e4).round(4)
                scores = np.column_stack([stored[:, theirs].max(axis=1) for theirs in columns])
                sides = [side or None for side in arrays[f"{number}.sides"].tolist()]
                yield scope, ScopeScores(self.rows[scope], owners, spans, met, scores, {}, sides)


class _Run(ScoredAnswers):
    def scores(
        self, points: Sequence[KeyPoint], decisions: DecisionsOf | None = None, labels: Labels | None = None
    ) -> dict[Scope, ScopeScores]:
        found = {}
        for scope, met in points_by_scope(in_scoring_order(points), self.rows).items():
            matches = self._matches(scope)
            columns, scores = {point.id: n for n, point in enumerate(met)}, np.zeros((len(matches) + 1, len(met)))
            for row, (_, match) in enumerate(matches, start=1):
                scores[row, columns[match.key_point]] = match.score
            owners = np.array([0, *(answer for answer, _ in matches)])
            spans = [Passage(0, 0), *(Passage(match.start, match.end) for _, match in matches)]
            found[scope] = ScopeScores(self.rows[scope], owners, spans, met, scores, self._decisions(scope, met, None))
        return found

    def related(self, points: Sequence[KeyPoint]) -> list[KeyPoint]:
        return list(points)

    def _rated(self, scope: Scope) -> np.ndarray:
        return np.array([-1, *(SENTIMENTS.index(m.sentiment) if m.sentiment else -1 for _, m in self._matches(scope))])

    def _matches(self, scope: Scope) -> list[tuple[int, Match]]:
        """With their answers. Each is a passage, after one that scores nothing, so that no scope is without."""
        theirs = (self.responses[row] for row in self.rows[scope].tolist())
        return [(n, match) for n, r in enumerate(theirs) for match in (*r.matches, *r.near_misses)]


def _columns(point: KeyPoint, stored: Sequence[list[str]]) -> list[int]:
    """Its own, and those of the points that have been merged into it. Empty if a wording was never scored."""
    wordings = set(point._wordings)
    within = [column for column, (_, *theirs) in enumerate(stored) if wordings.issuperset(theirs)]
    if wordings - {text for column in within for text in stored[column][1:]}:
        return []
    return [column for column in within if stored[column] == [point.id, *point._wordings]] or within


def wordings_key(points: Sequence[KeyPoint]) -> str:
    """Of all that shapes their scores."""
    ordered, above = in_scoring_order(points), themes_above(points)
    themes = [[p.id, p.kind, above[p.id]] for p in ordered if p.kind == "theme" or above[p.id]]
    rules = [[p.id, p.must_contain, p.never_contain, repr(p._lesson)] for p in ordered if p._has_rules or p._lesson]
    return short_digest(json_bytes([[p.id, p.topic, p.stance, *p._wordings] for p in ordered] + themes + rules))


def _packed(about: object, arrays: Mapping[str, np.ndarray]) -> bytes:
    named = {**arrays, "about": np.frombuffer(json_bytes(about), dtype=np.uint8)}
    return zlib.compress(safetensors.numpy.save(named), 1)


def _unpacked(content: bytes) -> tuple[Any, dict[str, np.ndarray]]:
    arrays = safetensors.numpy.load(zlib.decompress(content))
    return json.loads(arrays.pop("about").tobytes()), arrays
