"""Score the answers of one scope against its key points."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from argora._keypoints.context import residual_products
from argora._keypoints.corpus import Pieces, Vectors, cut, distinct
from argora._keypoints.counting import LOWEST_STRICTNESS
from argora._keypoints.pairs import space_of
from argora._keypoints.propositions import is_proposition
from argora._keypoints.records import KeyPoint, Match, by_wording
from argora._keypoints.scopes import Scope, is_one_sided
from argora._keypoints.scoring import Scorer, build_scorer
from argora._keypoints.subject import common_name
from argora._keypoints.tally import numbered
from argora._models.matcher import Matcher
from argora._models.runtime import workers
from argora._reading.documents import Range
from argora._reading.responses import NOT_GIVEN
from argora._spreading import is_on_ray, on_cluster
from argora._text.edited import Edited
from argora._text.passages import Passage

_BLOCK = 2048
_MOST_ADAPTED = 12_000
"""A scorer learns its context from a fair sample of so many passages."""


def in_scoring_order(points: Sequence[KeyPoint]) -> list[KeyPoint]:
    """So that not even rounding depends on the order in which points were listed."""
    return sorted(points, key=lambda point: (point.text, point.stance or 0, point.id))


def best_wording(scores: np.ndarray, points: Sequence[KeyPoint]) -> np.ndarray:
    """From a column for each wording to one for each point."""
    if scores.shape[1] == len(points):
        return scores
    return np.maximum.reduceat(scores, np.cumsum([0, *(1 + len(point.also) for point in points[:-1])]), axis=1)


class _Batch(NamedTuple):
    vectors: np.ndarray
    is_part: np.ndarray
    texts: Sequence[str]


def _score(scorer: Scorer, digits: int, batch: _Batch) -> np.ndarray:
    return scorer.probabilities(*batch).round(digits)


class Answers:
    """The answers of one scope, cut into passages. Answers with no author are each by another person.

    `texts` and `pieces` are of their content. Only matches and `within` have offsets into the texts as they were given.
    """

    def __init__(
        self,
        matcher: Matcher,
        vectors: Vectors,
        scope: Scope,
        contents: Sequence[Edited],
        authors: Sequence[str | None] = (),
        within: Sequence[Sequence[Range] | None] = (),
        campaigns: Sequence[str | None] = (),
    ) -> None:
        self.matcher, self.vectors, self.scope, self.contents = matcher, vectors, scope, contents
        self.texts = texts = [content.text for content in contents]
        parts = [theirs and [c.own(*part) for part in theirs] for c, theirs in zip(contents, within, strict=False)]
        self.pieces = cut(texts, parts, english=matcher.reads_only_english)
        self.campaigns = campaigns or [None] * len(texts)
        self.author_names = authors or [None] * len(texts)
        self.authors = numbered(author or index for index, author in enumerate(self.author_names))

    @cached_property
    def sample(self) -> np.ndarray:
        """The vectors of its distinct passages, or of a fair sample of them."""
        return self.vectors.of(self._distinct[:_MOST_ADAPTED])

    @cached_property
    def subject(self) -> np.ndarray | None:
        """The topic's vector. An open question seldom names its subject, so the name that answers use is added."""
        name = None if is_proposition(self.scope.topic) else common_name(self._distinct[:_MOST_ADAPTED])
        known = [text for text in (self.scope.topic, name) if text and text != NOT_GIVEN]
        return self.vectors.of(known).sum(axis=0) if known else None

    def among(self, passages: Mapping[int, Sequence[int]]) -> "Answers":
        """Some of these answers, by index, each taken to consist of the given passages."""
        rows = [row for theirs in passages.values() for row in theirs]
        some = Answers(self.matcher, self.vectors, self.scope, [])
        some.texts, some.authors = [self.texts[n] for n in passages], numbered(self.authors[list(passages)].tolist())
        some.pieces = Pieces(
            [self.pieces.texts[row] for row in rows],
            [self.pieces.spans[row] for row in rows],
            np.repeat(np.arange(len(passages)), list(map(len, passages.values()))),
            self.pieces.is_part[rows],
        )
        return some

    def sentence_of(self, row: int) -> int:
        """The passage that this one is a part of, or itself."""
        while self.pieces.spans[row].is_part:
            row -= 1
        return row

    def scorer(self, points: Sequence[KeyPoint]) -> Scorer:
        scorer = build_scorer(
            self.matcher,
            self.vectors.of([point.text for point in points]),
            [point.stance for point in points],
            self.sample,
            topic=self.subject,
            is_proposition=is_proposition(self.scope.topic),
            one_side=is_one_sided(self.scope, points),
        )
        return replace(scorer, wordings=[point.text for point in points], topic=self.scope.topic)

    def scores(self, scorer: Scorer, digits: int = 4) -> np.ndarray:
        """(passages, points). Each distinct passage is scored once, in an order that the rows' order cannot change."""
        kinds, places = np.unique(2 * self._rows + self.pieces.is_part.astype(int), return_inverse=True)

        def batch(block: np.ndarray) -> _Batch:
            texts = [self._distinct[row] for row in (block // 2).tolist()]
            return _Batch(self.vectors.of(texts), (block % 2).astype(np.float32), texts)

        blocks, score = np.split(kinds, range(_BLOCK, len(kinds), _BLOCK)), partial(_score, scorer, digits)
        if blocks[1:] and is_on_ray():
            scored = on_cluster(score, map(batch, blocks))
        else:
            at_once = blocks[1:] and not self.matcher.cross_encoder  # That needs the workers itself.
            scored = (workers().map if at_once else map)(lambda block: score(batch(block)), blocks)
        order = np.argsort(places)
        passages = np.split(order, np.searchsorted(places[order], range(_BLOCK, len(kinds), _BLOCK)))
        result = np.empty((len(places), len(scorer.points)))
        for rows, block in zip(passages, scored, strict=True):
            result[rows] = block[places[rows] % _BLOCK]
        return result

    def scored(self, points: Sequence[KeyPoint]) -> tuple[Scorer, np.ndarray]:
        """The scorer for all the points' wordings, and each passage's score for each point, by its best wording."""
        scorer = self.scorer(by_wording(points))
        return scorer, best_wording(self.scores(scorer), points)

    def vectors_at(self, passages: np.ndarray) -> np.ndarray:
        return self.vectors.of([self.pieces.texts[row] for row in passages.tolist()])

    def products(self, directions: np.ndarray, context: np.ndarray) -> np.ndarray:
        """Of each passage, without the context, with each column of `directions`."""
        others = directions.T.astype(np.float32)
        return self._of_each(lambda vectors: residual_products(vectors, context, others))

    def best_passage(self, scores: np.ndarray, answer: int, column: int) -> int | None:
        first, last = np.searchsorted(self.pieces.owners, [answer, answer + 1])
        return int(first + scores[first:last, column].argmax()) if last > first else None

    def matches(
        self, scores: np.ndarray, points: Sequence[KeyPoint], confirmed: Iterable[tuple[int, int]] = ()
    ) -> Iterator[list[Match]]:
        """For each answer, its best passage for each point. Passages that overlap are one mention.

        An answer and column that are `confirmed` get their best passage however low it scores.
        """
        required = defaultdict(list)
        for answer, column in confirmed:
            required[answer].append(column)
        for first in range(0, len(self.texts), _BLOCK):
            answers = range(first, min(first + _BLOCK, len(self.texts)))
            for answer, matches in zip(answers, self._mentions(scores, points, answers), strict=True):
                for column in required.get(answer, ()):
                    if all(match.key_point != points[column].id for match in matches):
                        matches.append(self.best_match(scores, answer, column, points[column].id))
                yield matches

    def _mentions(self, scores: np.ndarray, points: Sequence[KeyPoint], answers: range) -> list[list[Match]]:
        spans, owners = self.pieces.spans, self.pieces.owners
        first, last = np.searchsorted(owners, [answers.start, answers.stop])
        rows, columns = np.nonzero(scores[first:last] >= LOWEST_STRICTNESS)
        rows += first
        order = np.lexsort((-scores[rows, columns], columns, owners[rows]))
        rows, columns = rows[order], columns[order]
        is_best = np.diff(owners[rows] * len(points) + columns, prepend=-1) > 0
        # One number for each value, and not for each match, since there can be millions.
        values, places = np.unique(scores[rows, columns], return_inverse=True)
        found = rows, columns, owners[rows] - answers.start, values.astype(object)[places], is_best
        by_answer: list[list[Match]] = [[] for _ in answers]
        better: list[Passage] = []
        for row, column, owner, score, best in zip(*(part.tolist() for part in found), strict=True):
            if best:
                better.clear()
            else:
                start, end, _ = spans[self.sentence_of(row)]
                if any(start < other.end and other.start < end for other in better):
                    continue
            better.append(spans[row])
            start, end = self.contents[answers.start + owner].original(*spans[row][:2])
            by_answer[owner].append(Match(points[column].id, start, end, score))
        return by_answer

    def best_match(self, scores: np.ndarray, answer: int, column: int, id_: str) -> Match:
        if (row := self.best_passage(scores, answer, column)) is None:
            return Match(id_, *self.contents[answer].original(0, len(self.texts[answer])), 0.0)
        return Match(id_, *self.contents[answer].original(*self.pieces.spans[row][:2]), float(scores[row, column]))

    def stances(self, scorer: Scorer) -> list[int | None]:
        """The side that each answer takes, on the balance of its sentences."""
        balance = np.zeros(len(self.texts))
        logits = self._of_each(scorer.stance_logits)
        np.add.at(balance, self.pieces.owners, logits * (1 - self.pieces.is_part))
        return [int(sign) or None for sign in np.sign(balance.round(4))]

    def with_stances(self, points: Sequence[KeyPoint]) -> list[KeyPoint]:
        """Give a side to each point that has none, from its own words and those of the passages closest to it."""
        claim = self.vectors.of([self.scope.topic or ""])
        space = space_of(self.matcher, claim[0], self.sample, one_side=False)
        own = self.vectors.of([point.text for point in points])
        weights = np.maximum(space.closeness(own, self.sample) - 0.3 - space.slack, 0)
        theirs = weights @ space.agreement(self.sample, claim) / (weights.sum(axis=1, keepdims=True) + 0.2)
        sides = np.where(space.agreement(own, claim) + theirs >= 0, 1, -1)[:, 0]
        return [replace(point, stance=point.stance or int(side)) for point, side in zip(points, sides, strict=True)]

    def _of_each(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """A function of vectors, for every passage, without a second copy of them all."""
        firsts = range(_MOST_ADAPTED, len(self._distinct), _MOST_ADAPTED)
        rest = (self.vectors.of(self._distinct[first : first + _MOST_ADAPTED]) for first in firsts)
        return np.concatenate([function(self.sample), *map(function, rest)])[self._rows]

    @cached_property
    def _distinct(self) -> list[str]:
        return distinct(self.pieces.texts)

    @cached_property
    def _rows(self) -> np.ndarray:
        """Each passage's row in `passages`."""
        row = {text: index for index, text in enumerate(self._distinct)}
        return np.array([row[text] for text in self.pieces.texts], dtype=int)
