"""A project's scores and counts, kept up to date from its stored vectors."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from argora._keypoints.corpus import best_of_each
from argora._keypoints.counting import LOWEST_STRICTNESS
from argora._keypoints.matching import Answers, in_scoring_order
from argora._keypoints.pipeline import Reading
from argora._keypoints.records import KeyPoint, by_wording
from argora._keypoints.sampling import Sample, Sheets
from argora._keypoints.scopes import Scope, points_by_scope
from argora._keypoints.scoring import Scorer
from argora._keypoints.tally import Finding, Tally
from argora._keypoints.tuning import Decisions, by_column, tuned
from argora._workbench.facts import text_key

_LEAST_DOUBT = 0.02

Decided = Mapping[str, Mapping[str, bool]]
"""By the key of an answer's text, and then by key point id."""


@dataclass(frozen=True, eq=False)
class Scored:
    """One scope. `plain` and `scores` are (passages, points), before and after tuning. `rows` are its answers' rows."""

    answers: Answers
    rows: np.ndarray
    points: Sequence[KeyPoint]
    scorer: Scorer
    plain: np.ndarray
    decisions: Decisions

    @cached_property
    def scores(self) -> np.ndarray:
        return tuned(self.answers, self.plain, self.decisions, self.scorer.setting.context)

    @cached_property
    def best(self) -> np.ndarray:
        """(answers, points)"""
        return best_of_each(self.scores, self.answers.pieces, len(self.rows))

    @cached_property
    def final(self) -> np.ndarray:
        """As `best`, but 1 or 0 where a reviewer has decided."""
        final = self.best.copy()
        for cell, label in self.decisions.items():
            final[cell] = label
        return final

    def doubt(self, strictness: float) -> np.ndarray:
        """How far each pair is from the strictness, in log odds. Infinite if it is decided, or clearly no match."""
        distances = np.abs(logit(self.best.clip(1e-4, 1 - 1e-4)) - logit(min(strictness, 0.99)))
        distances[self.best < _LEAST_DOUBT] = np.inf
        for cell in self.decisions:
            distances[cell] = np.inf
        return distances


class Pair(NamedTuple):
    scored: Scored
    answer: int
    column: int


class Live:
    """A scope is scored again only if its wordings have changed, and tuned again only if its decisions have."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.tally = Tally(reading.responses, stances_given=reading.stances_given)
        self.sample = Sample(self.tally)
        self.keys = [text_key(response.text) for response in reading.responses]
        self._scored: dict[Scope, Scored] = {}

    @cached_property
    def copies(self) -> dict[str, list[int]]:
        """The rows that have each text."""
        rows = defaultdict(list)
        for row, key in enumerate(self.keys):
            rows[key].append(row)
        return dict(rows)

    def scored(self, points: Sequence[KeyPoint], decided: Decided) -> list[Scored]:
        current = {}
        for scope, met in points_by_scope(in_scoring_order(points), self.reading.scopes).items():
            answers, rows, last = self.reading.scopes[scope], self.reading.members[scope], self._scored.get(scope)
            if not met or not answers.pieces.texts:
                continue
            decisions = by_column((decided.get(self.keys[row], {}) for row in rows), met)
            if last is None or _wordings(last.points) != _wordings(met):
                current[scope] = Scored(answers, np.array(rows), met, *answers.scored(met), decisions)
            elif last.decisions != decisions:
                current[scope] = Scored(answers, last.rows, met, last.scorer, last.plain, decisions)
            else:
                current[scope] = last
        self._scored = current
        return list(current.values())

    def counts(self, points: Sequence[KeyPoint], decided: Decided, sheets: Sheets, strictness: float) -> list[KeyPoint]:
        """As a summary would give them, but for mentions and groups."""
        parts = defaultdict(list)
        for scored in self.scored(points, decided):
            for point, scores in zip(scored.points, scored.final.T, strict=True):
                is_kept = scores >= LOWEST_STRICTNESS
                parts[point.id].append(
                    Finding(scored.rows[scores >= strictness], scored.rows[is_kept], scores[is_kept])
                )
        findings = {id_: Finding(*map(np.concatenate, zip(*theirs, strict=True))) for id_, theirs in parts.items()}
        return self.tally.count(points, findings, self.sample.labels(sheets, points))


def _wordings(points: Sequence[KeyPoint]) -> list[tuple[str, str, int | None]]:
    return [(point.id, point.text, point.stance) for point in by_wording(points)]
