"""The one engine. Summaries, tables of scores, evaluations, explanations and the workbench all score through it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from argora._keypoints.discovery.search import Request, discover
from argora._keypoints.matching.kinds import rolled_up, with_kinds
from argora._keypoints.matching.passages import best_of_each
from argora._keypoints.matching.ranking import for_ranking
from argora._keypoints.matching.scope_answers import PairScorer, ScopeAnswers, best_wording
from argora._keypoints.matching.scope_scores import Decisions, ScopeScores
from argora._keypoints.matching.scoring import Scorer
from argora._keypoints.matching.space import space_of
from argora._keypoints.opposites import with_opposites
from argora._keypoints.rating import Rating
from argora._keypoints.scored_answers import ModelName, ScoredAnswers
from argora._keypoints.stored_scores import wordings_key
from argora._keypoints.teaching.labels import DecisionsOf, labelled_answers
from argora._keypoints.teaching.rules import allowed
from argora._keypoints.teaching.teacher import Teacher, Untaught
from argora._keypoints.topics import with_spelled_topics
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Matcher
from argora._progress import Progress, silent
from argora._records.key_points import KeyPoint, by_wording, free_ids, in_scoring_order, points_by_scope
from argora._records.responses import Response, Scope, TopicKind
from argora._statistics.shares import FEWEST_AUDITED
from argora._statistics.tally import Labels
from argora._text.edited import Edited
from argora._text.hashing import distinct
from argora._text.screening import screened

TABLE_DIGITS = 8
"""A table of scores is also used to rank the lowest of them."""


class _Scored(NamedTuple):
    scorer: PairScorer
    plain: ScopeScores
    unruled: ScopeScores
    allowed: Mapping[int, np.ndarray]
    """For each column that has rules, the passages that keep them."""


def _ruled(last: _Scored, scored: ScopeScores) -> ScopeScores:
    scores = scored.scores.copy() if last.allowed else scored.scores
    for column, is_allowed in last.allowed.items():
        scores[:, column] *= is_allowed
    return rolled_up(replace(scored, scores=scores))


class Analysis(ScoredAnswers):
    """Rows that have been screened, cut into passages and encoded.

    Two parts can be replaced: the encoder of `vectors`, and the `scorer` that is made for each scope and its wordings.
    Scores are rounded to `digits`. Rows that come with their `contents` have been screened already.
    """

    def __init__(
        self,
        rows: Sequence[Response],
        matcher: Matcher,
        vectors: Vectors,
        progress: Progress = silent,
        *,
        topic_kind: TopicKind | None = None,
        scorer: Callable[[ScopeAnswers, Sequence[KeyPoint]], PairScorer] = ScopeAnswers.scorer,
        digits: int = 4,
        contents: Sequence[Edited] | None = None,
    ) -> None:
        self.matcher, self.vectors = matcher, vectors
        self._scorer_for, self._digits = scorer, digits
        responses, self.contents = screened(rows, topic_kind) if contents is None else (list(rows), contents)
        super().__init__(responses, ModelName.of(matcher), topic_kind)
        self.scopes = {scope: self._answers(scope) for scope in self.rows}
        vectors.add(distinct(text for answers in self.scopes.values() for text in answers.passages.texts), progress)
        self.rating = Rating(matcher, vectors, [text for answers in self.scopes.values() for text in answers.texts])
        self._last: dict[Scope, _Scored] = {}
        self.teacher = Teacher(matcher, {}, ())
        """Of the latest scores."""
        self._basis: object = None
        self._taught: dict[Scope, ScopeScores] = {}

    def key_points(
        self, given: Sequence[KeyPoint], request: Request | None = None, progress: Progress = silent
    ) -> list[KeyPoint]:
        """Those given and, with a `request`, those discovered beside them; each `completed`.

        Discovery yields only texts, which are then matched as given points are. So passing them back changes nothing.
        """
        points = with_kinds(with_spelled_topics(given, self.scopes), self.matcher, self.vectors)
        return self.completed(points + (self.discovered(points, request, progress) if request else []))

    def discovered(self, given: Sequence[KeyPoint], request: Request, progress: Progress) -> list[KeyPoint]:
        """Each is made by two people or more."""
        ids, found = free_ids({point.id for point in given}), list[KeyPoint]()
        topics = list(dict.fromkeys(scope.topic for scope in self.scopes))
        for done, topic in enumerate(topics):
            progress("Finding key points", done, len(topics))
            new = discover([own for at, own in self.scopes.items() if at.topic == topic], given, self.rating, request)
            names: dict[str | None, str] = {point.id: next(ids) for point in new}
            found += [replace(p, id=names[p.id], parent=names.get(p.parent, p.parent)) for p in new]
        while found:
            counted = self.counts(self.completed([*given, *found]), request.strictness, lambda _: {})
            lone = {point.id for point in counted if point.people < 2} & {point.id for point in found}
            if not lone:
                break
            found = [replace(p, parent=None) if p.parent in lone else p for p in found if p.id not in lone]
        return found

    def completed(self, points: Sequence[KeyPoint]) -> list[KeyPoint]:
        """With kinds, and with sides if the rows have none. A point that serves several topics takes no side."""
        points = with_kinds(points, self.matcher, self.vectors)
        met = {} if self.stances_given else points_by_scope(in_scoring_order(points), self.scopes)
        n_scopes = Counter(point.id for theirs in met.values() for point in theirs)
        sided: dict[str, KeyPoint] = {}
        for scope, theirs in met.items():
            if self.scopes[scope].is_proposition and (own := [point for point in theirs if n_scopes[point.id] == 1]):
                sided |= {point.id: point for point in self.scopes[scope].with_stances(own)}
        return [sided.get(point.id, point) for point in points]

    def untaught(self, points: Sequence[KeyPoint]) -> dict[Scope, ScopeScores]:
        """By the model and the rules alone. A scope is scored again only if its wordings have changed."""
        current = {}
        for scope, met in points_by_scope(in_scoring_order(points), self.scopes).items():
            if met and self.scopes[scope].passages.texts:
                last = self._last.get(scope)
                is_same = last and wordings_key(last.plain.points) == wordings_key(met)
                current[scope] = last if last and is_same else self._scored(scope, met)
        self._last = current
        return {
            scope: _ruled(scored, scored.plain) if scored.allowed else scored.unruled
            for scope, scored in current.items()
        }

    def scores(
        self, points: Sequence[KeyPoint], decisions: DecisionsOf | None = None, labels: Labels | None = None
    ) -> dict[Scope, ScopeScores]:
        untaught = self.untaught(points)
        decided = {scope: self._decisions(scope, own.points, decisions) for scope, own in untaught.items()}
        audit = {id_: own for id_, own in (labels or {}).items() if len(own) >= FEWEST_AUDITED}
        labelled = labelled_answers(self.responses, untaught, decisions or self._own_decisions, audit, self.sample)
        if (basis := (wordings_key(points), list(untaught), decided, labelled)) != self._basis:
            scopes = {scope: Untaught(self.scopes[scope], own.unruled) for scope, own in self._last.items()}
            self.teacher = Teacher(self.matcher, scopes, labelled)
            self._basis, self._taught = basis, {scope: self._final(scope, own) for scope, own in decided.items()}
        return self._taught

    @property
    def scorers(self) -> dict[Scope, Scorer]:
        """Those of Argora's own kind that gave the latest scores."""
        return {scope: last.scorer for scope, last in self._last.items() if isinstance(last.scorer, Scorer)}

    def table(self, points: Sequence[KeyPoint], *, ranking: bool = False) -> list[dict[str, float]]:
        """Each row's probability for every point that it meets, however low, or its score for `ranking`."""
        listed = points_by_scope(points, {response._scope for response in self.responses})
        table = [dict.fromkeys((point.id for point in listed[r._scope]), 0.0) for r in self.responses]
        for scope, scored in self.scores(points).items():
            best, scorer = scored.best, self.scorers.get(scope)
            if ranking and scorer and scorer.setting.one_side:
                # Every wording is ranked by itself.
                by_wordings = best_of_each(self.scopes[scope].scores(scorer, self._digits), scored.owners, len(best))
                ranked = best_wording(for_ranking(self.scopes[scope], scorer, by_wordings), scored.points)
                best = np.where([point.kind == "theme" for point in scored.points], best, ranked)
            for index, theirs in zip(scored.rows.tolist(), best.tolist(), strict=True):
                table[index].update(zip((point.id for point in scored.points), theirs, strict=True))
        return table

    def related(self, points: Sequence[KeyPoint]) -> list[KeyPoint]:
        by_topic: dict[str | None, list[KeyPoint]] = defaultdict(list)
        for point in in_scoring_order(points):
            by_topic[point.topic].append(point)
        related = []
        for topic, theirs in by_topic.items() if self.scopes else ():
            vectors = self.vectors.of([point.text for point in theirs])
            space = space_of(self.matcher, self.vectors.of_topic(topic), vectors)
            related += with_opposites(space, theirs, vectors)
        return related or list(points)

    def _rated(self, scope: Scope) -> np.ndarray:
        if rater := self.matcher.rater:
            return self.scopes[scope].sentiments(rater).argmax(axis=1)
        texts = self.scopes[scope].passages.texts
        places = {text: place for place, text in enumerate(distinct(texts))}
        return self.rating.sentiments(list(places)).argmax(axis=1)[[places[text] for text in texts]]

    def _answers(self, scope: Scope) -> ScopeAnswers:
        rows = self.rows[scope].tolist()
        responses, contents = [self.responses[row] for row in rows], [self.contents[row] for row in rows]
        authors, claims, campaigns = (
            [getattr(r, name) for r in responses] for name in ("author", "_claims", "campaign")
        )
        return ScopeAnswers(self.matcher, self.vectors, scope, contents, authors, claims, campaigns, self.topic_kind)

    def _scored(self, scope: Scope, points: Sequence[KeyPoint]) -> _Scored:
        answers = self.scopes[scope]
        scorer = self._scorer_for(answers, by_wording(points))
        scores = best_wording(answers.scores(scorer, self._digits), points)
        sides: Sequence[int | None] = ()
        if isinstance(scorer, Scorer) and scorer.kind == "two_sides" and not self.stances_given:
            sides = answers.stances(scorer)
        plain = ScopeScores(self.rows[scope], answers.passages.owners, answers.spans, points, scores, {}, sides)
        return _Scored(scorer, plain, rolled_up(plain), allowed(points, answers.passages))

    def _final(self, scope: Scope, decisions: Decisions) -> ScopeScores:
        last = self._last[scope]
        scores = last.plain.scores
        if taught := [n for n, point in enumerate(last.plain.points) if point.id in self.teacher.lessons]:
            scores = scores.copy()
            scores[:, taught] = self.teacher.scores(scope, taught)
        if not (taught or decisions or last.allowed):
            return last.unruled
        return _ruled(last, replace(last.plain, scores=scores, decisions=decisions))
