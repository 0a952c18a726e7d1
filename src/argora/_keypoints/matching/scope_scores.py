"""The scores of one scope's passages, and the matches that follow from them. This needs no model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from argora._keypoints.matching.passages import best_of_each, sentence_of
from argora._records.key_points import KeyPoint
from argora._records.responses import SENTIMENTS, Match, Response
from argora._statistics.counting import LOWEST_STRICTNESS, is_match
from argora._text.passages import Passage

Decisions = Mapping[tuple[int, int], bool]
"""By an answer's index and a point's column, whether a reviewer says that the one makes the other."""

LEAST_DOUBT = 0.02
"""A pair that scores less is clearly no match."""
_BLOCK = 2048
_NAMES = (*SENTIMENTS, None)


@dataclass(frozen=True, eq=False)
class ScopeScores:
    """`scores` is (passages, points). `owners` gives each passage's answer, and `rows` each answer's response.

    `sides` are the answers' own, where these were inferred. `before_themes` are the scores as they were before any
    theme took on those of its points.
    """

    rows: np.ndarray
    owners: np.ndarray
    spans: Sequence[Passage]
    points: Sequence[KeyPoint]
    scores: np.ndarray
    decisions: Decisions
    sides: Sequence[int | None] = ()
    before_themes: np.ndarray | None = None

    @cached_property
    def best(self) -> np.ndarray:
        """(answers, points)"""
        return best_of_each(self.scores, self.owners, len(self.rows))

    @cached_property
    def decided(self) -> np.ndarray:
        """(answers, points): 1 or -1 where a reviewer has decided, and otherwise 0."""
        signs = np.zeros(self.best.shape, dtype=np.int8)
        for cell, label in self.decisions.items():
            signs[cell] = 1 if label else -1
        return signs

    @cached_property
    def final(self) -> np.ndarray:
        """As `best`, but 1 or 0 where a reviewer has decided."""
        return np.where(self.decided == 0, self.best, self.decided > 0)

    def only(self, column: int) -> "ScopeScores":
        decisions = {(answer, 0): label for (answer, own), label in self.decisions.items() if own == column}
        return ScopeScores(
            self.rows, self.owners, self.spans, [self.points[column]], self.scores[:, [column]], decisions
        )

    def making(self, strictness: float) -> np.ndarray:
        return is_match(self.best, self.decided, strictness)

    def doubt(self, strictness: float) -> np.ndarray:
        """How far each pair is from the strictness, in log odds. Infinite if it is decided, or clearly no match."""
        distances = np.abs(logit(self.best.clip(1e-4, 1 - 1e-4)) - logit(min(strictness, 0.99)))
        return np.where((self.best < LEAST_DOUBT) | (self.decided != 0), np.inf, distances)

    def best_passage(self, answer: int, column: int) -> int | None:
        first, last = np.searchsorted(self.owners, [answer, answer + 1])
        return int(first + self.scores[first:last, column].argmax()) if last > first else None

    def best_match(self, answer: int, column: int, text: str) -> Match:
        """An answer without any passage matches as a whole."""
        if (row := self.best_passage(answer, column)) is None:
            return Match(self.points[column].id, 0, len(text), 0.0)
        return Match(self.points[column].id, *self.spans[row][:2], float(self.scores[row, column]))

    def matches(self, responses: Sequence[Response], sentiments: np.ndarray) -> Iterator[list[Match]]:
        """For each answer, its best passage for each point. Passages that overlap are one mention.

        An answer and point that a reviewer has confirmed get their best passage however low it scores.
        """
        confirmed = defaultdict(list)
        for answer, column in (cell for cell, label in self.decisions.items() if label):
            confirmed[answer].append(column)
        for first in range(0, len(self.rows), _BLOCK):
            answers = range(first, min(first + _BLOCK, len(self.rows)))
            for answer, matches in zip(answers, self._mentions(answers, sentiments), strict=True):
                for column in confirmed.get(answer, ()):
                    if all(match.key_point != self.points[column].id for match in matches):
                        best = self.best_match(answer, column, responses[self.rows[answer]].text)
                        row = self.best_passage(answer, column)
                        matches.append(replace(best, sentiment="neutral" if row is None else _NAMES[sentiments[row]]))
                yield matches

    def _mentions(self, answers: range, sentiments: np.ndarray) -> list[list[Match]]:
        scores, spans, owners = self.scores, self.spans, self.owners
        first, last = np.searchsorted(owners, [answers.start, answers.stop])
        rows, columns = np.nonzero(scores[first:last] >= LOWEST_STRICTNESS)
        rows += first
        order = np.lexsort((-scores[rows, columns], columns, owners[rows]))
        rows, columns = rows[order], columns[order]
        is_best = np.diff(owners[rows] * len(self.points) + columns, prepend=-1) > 0
        # One number for each value, and not for each match, since there can be millions.
        values, places = np.unique(scores[rows, columns], return_inverse=True)
        found = rows, columns, owners[rows] - answers.start, values.astype(object)[places], is_best, sentiments[rows]
        by_answer: list[list[Match]] = [[] for _ in answers]
        better: list[Match] = []
        for row, column, owner, score, best, sentiment in zip(*(part.tolist() for part in found), strict=True):
            if best:
                better.clear()
            else:
                start, end, _ = spans[sentence_of(spans, row)]
                if any(start < match.end and match.start < end for match in better):
                    continue
            better.append(Match(self.points[column].id, spans[row].start, spans[row].end, score, (), _NAMES[sentiment]))
            by_answer[owner].append(better[-1])
        return by_answer
