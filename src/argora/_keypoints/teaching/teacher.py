"""Teach a code frame from every label that a run has, and correct its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack
from scipy.special import expit, logit

from argora._keypoints.matching.passages import best_of_each
from argora._keypoints.matching.reading import read
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._keypoints.matching.scope_scores import ScopeScores
from argora._keypoints.teaching.features import Features, features_of
from argora._keypoints.teaching.fitting import FEWEST_WHOLE, Examples, fit, with_half
from argora._keypoints.teaching.labels import Labelled
from argora._keypoints.teaching.lessons import corrected, correction_of, lesson_of, log_odds
from argora._models.matcher import Matcher
from argora._records.key_points import KeyPoint
from argora._records.responses import Scope
from argora._records.teaching import Lesson, Taught, Teaching
from argora._text.hashing import stable_hash

_THRESHOLDS = 0.2, 0.6
"""A code's threshold stays between these chances."""
_FEWEST_YES = 3
_KNOWN_BY = 16


class Untaught(NamedTuple):
    """A scope's answers with the model's own scores. Themes have their points' scores, and no rule has been applied."""

    answers: ScopeAnswers
    scored: ScopeScores


class Teacher:
    """Each code goes on from the lesson that it came with, or from the one before if these answers taught that."""

    def __init__(self, matcher: Matcher, scopes: Mapping[Scope, Untaught], labelled: Sequence[Labelled]) -> None:
        self._matcher, self._scopes, self._labelled = matcher, scopes, labelled
        self._points = list({point.id: point for own in scopes.values() for point in own.scored.points}.values())
        self._columns = {point.id: column for column, point in enumerate(self._points)}
        self._given = [self._earlier(point) for point in self._points]
        self.lessons: dict[str, Lesson] = {p.id: g for p, g in zip(self._points, self._given, strict=True) if g}
        self._unseen: np.ndarray | None = None
        if labelled:
            self._learn()
        self._odds = {scope: self._corrected(scope) for scope in scopes} if self.lessons else {}
        self._set_thresholds()

    def scores(self, scope: Scope, taught: Sequence[int]) -> np.ndarray:
        """(passages, those points). Someone in the audit's sample is scored by what the others' labels taught."""
        scored = self._scopes[scope].scored
        ids, odds = [scored.points[column].id for column in taught], self._odds[scope][:, taught]
        columns = [self._columns[id_] for id_ in ids]
        for number, one in enumerate(self._labelled):
            if one.scope == scope and one.is_audited and self._unseen is not None:
                own = odds[slice(*np.searchsorted(scored.owners, [one.answer, one.answer + 1]))]
                own += self._unseen[number, columns] - own.max(axis=0)
        return np.asarray(expit(odds + [self.lessons[id_].shift for id_ in ids]).round(4))

    def taught(self, point: KeyPoint, strictness: float) -> KeyPoint:
        if not (lesson := self.lessons.get(point.id)):
            return point
        figures = Taught(lesson.labels, lesson.model_labels)
        if self._unseen is not None:
            is_used = self._measured[:, column := self._columns[point.id]]
            true, said = self._examples.labels[is_used, column], self._said(self._unseen, strictness)[is_used, column]
            hits, n_true, n_said = (int(part.sum()) for part in (true & said, true, said))
            precision, recall = (round(hits / n, 3) if n >= _FEWEST_YES else None for n in (n_said, n_true))
            figures = replace(figures, yes=n_true, precision=precision, recall=recall)
        return replace(point, taught=figures, _learned=lesson)

    def teaching(self, strictness: float) -> Teaching | None:
        """Each doubling of the labels adds about as much F1. Chance can hide that, so the whole gain has a say."""
        if self._unseen is None:
            return None
        true, halved = self._examples.labels[self._measured], with_half(self._examples, self._prior, self._centre)
        said = (
            expit(self._examples.odds) >= strictness,
            *(self._said(odds, strictness) for odds in (halved, self._unseen)),
        )
        before, half, now = (
            float(2 * (own[self._measured] & true).sum() / max(own[self._measured].sum() + true.sum(), 1))
            for own in said
        )
        gain = float(np.clip(((now - half) + (now - before) / 8) / 2, 0, (1 - now) / 4))
        is_used = self._measured.any(axis=1)
        is_models = bool((self._is_models & self._measured).any())
        return Teaching(int(is_used.sum()), is_models, round(before, 3), round(now, 3), round(now + gain, 3))

    def _earlier(self, point: KeyPoint) -> Lesson | None:
        """To learn from the same answers twice would overfit them, and their cross-validation would flatter."""
        lesson = point._lesson
        own = set(self._digests(point)) if lesson else set()
        while lesson and 2 * len(own.intersection(known := lesson.source.split())) > len(known):
            lesson = lesson.before
        return lesson if lesson and lesson.space == self._matcher.space else None

    def _digests(self, point: KeyPoint) -> list[str]:
        """Of the answers that are labelled for it, the longest first, since no one could guess those."""
        texts = {self._scopes[one.scope].answers.texts[one.answer] for one in self._labelled if point.id in one.labels}
        return [f"{stable_hash(text) >> 40:06x}" for text in sorted(texts, key=lambda text: (-len(text), text))]

    def _learn(self) -> None:
        self._prior = correction_of(self._given, self._matcher.encoder.width)
        correction, self._unseen = fit(self._examples, self._prior, self._centre)
        for column in np.flatnonzero(self._examples.is_labelled.any(axis=0)).tolist():
            given = self._given[column]
            self.lessons[self._points[column].id] = lesson_of(
                correction,
                column,
                space=self._matcher.space,
                shift=given.shift if given else 0.0,
                labels=int(self._examples.is_labelled[:, column].sum()) + (given.labels if given else 0),
                model_labels=int(self._is_models[:, column].sum()) + (given.model_labels if given else 0),
                source=" ".join(self._digests(self._points[column])[:_KNOWN_BY]),
                before=given and replace(given, before=None),
            )

    def _corrected(self, scope: Scope) -> np.ndarray:
        answers, scored = self._scopes[scope]
        lessons = [self.lessons.get(point.id) for point in scored.points]
        return corrected(answers, scored.scores, correction_of(lessons, self._matcher.encoder.width))

    def _set_thresholds(self) -> None:
        """So that each code counts as many answers as its chances add up to."""
        if self._unseen is None:
            return
        chances: dict[str, list[np.ndarray]] = {point.id: [] for point in self._points}
        for scope, (_, scored) in self._scopes.items():
            best = best_of_each(expit(self._odds[scope]), scored.owners, len(scored.rows))
            for point, own in zip(scored.points, best.T, strict=True):
                chances[point.id].append(own)
        n_whole = self._examples.is_labelled[self._examples.is_whole].sum(axis=0)
        for point in (point for point, n in zip(self._points, n_whole, strict=True) if n >= FEWEST_WHOLE):
            ranked = -np.sort(-np.concatenate([*chances[point.id], [1, 0]]))
            threshold = np.clip(ranked[round(ranked.sum()) - 1 :][:2].mean(), *_THRESHOLDS)
            shift = float(logit(self._matcher.calibration.strictness) - logit(threshold))
            self.lessons[point.id] = replace(self.lessons[point.id], shift=round(shift, 2) + 0)

    def _said(self, odds: np.ndarray, strictness: float) -> np.ndarray:
        shifts = [self.lessons[point.id].shift if point.id in self.lessons else 0 for point in self._points]
        return np.asarray(expit(odds + shifts) >= strictness)

    @cached_property
    def _examples(self) -> Examples:
        shape = len(self._labelled), len(self._points)
        odds, (meets, is_labelled, labels) = log_odds(np.zeros(shape)), np.zeros((3, *shape), dtype=bool)
        parts, order = [], list[int]()
        for scope, (answers, scored) in self._scopes.items():
            own = sorted((one.answer, number) for number, one in enumerate(self._labelled) if one.scope == scope)
            if own:
                theirs, numbers = map(list, zip(*own, strict=True))
                rows = np.flatnonzero(np.isin(scored.owners, theirs))
                parts.append(features_of(read(answers.passages.at(rows, scored.owners[rows]), answers.vectors)))
                cells = np.ix_(numbers, [self._columns[point.id] for point in scored.points])
                odds[cells], meets[cells], order = log_odds(scored.best[theirs]), True, order + numbers
        for number, one in enumerate(self._labelled):
            columns = [self._columns[id_] for id_ in one.labels]
            is_labelled[number, columns], labels[number, columns] = True, list(one.labels.values())
        features = Features(np.vstack([part.dense for part in parts]), vstack([part.words for part in parts]).tocsr())
        return Examples(features.at(np.argsort(order)), odds, meets, is_labelled, labels)

    @cached_property
    def _is_models(self) -> np.ndarray:
        return np.array([[point.id in one.by_model for point in self._points] for one in self._labelled])

    @cached_property
    def _measured(self) -> np.ndarray:
        """The labels of whole answers, and of those only people's if they are enough."""
        whole = self._examples.is_labelled & self._examples.is_whole[:, None]
        by_people = whole & ~self._is_models.any(axis=1, keepdims=True)
        return np.asarray(by_people if by_people.any(axis=1).sum() >= FEWEST_WHOLE else whole)

    @cached_property
    def _centre(self) -> np.ndarray:
        """What answers have in common, so that a label teaches only what is particular to its own."""
        means = [answers.sample.mean(axis=0) for answers, _ in self._scopes.values()]
        return np.append(np.mean(means, axis=0), self._examples.features.dense[:, -1].mean())
