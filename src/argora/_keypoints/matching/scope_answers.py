"""The answers of one scope, cut into passages and ready to be scored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, Protocol

import numpy as np

from argora._keypoints.matching.context import residual_products
from argora._keypoints.matching.passages import Passages, split_passages
from argora._keypoints.matching.scoring import Scorer, build_scorer
from argora._keypoints.matching.space import space_of
from argora._keypoints.matching.subject import common_name
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Matcher
from argora._models.runtime import workers
from argora._ray_cluster import is_on_ray, on_cluster
from argora._records.documents import Range
from argora._records.key_points import KeyPoint, is_one_sided
from argora._records.responses import NOT_GIVEN, Scope, TopicKind
from argora._statistics.tally import numbered
from argora._text.edited import Edited
from argora._text.hashing import distinct
from argora._text.passages import Passage
from argora._text.propositions import is_proposition

_BLOCK = 2048
_MOST_ADAPTED = 12_000
"""A scorer learns its context from a fair sample of so many passages."""


def best_wording(scores: np.ndarray, points: Sequence[KeyPoint]) -> np.ndarray:
    """From a column for each wording to one for each point."""
    if scores.shape[1] == len(points):
        return scores
    return np.maximum.reduceat(scores, np.cumsum([0, *(1 + len(point.also) for point in points[:-1])]), axis=1)


class PairScorer(Protocol):
    """Made for one scope's answers and wordings."""

    def probabilities(self, vectors: np.ndarray, is_part: np.ndarray, texts: Sequence[str] = ()) -> np.ndarray:
        """That each passage makes each wording, shaped (passages, wordings)."""


class _Batch(NamedTuple):
    vectors: np.ndarray
    is_part: np.ndarray
    texts: Sequence[str]


def _score(scorer: PairScorer, digits: int, batch: _Batch) -> np.ndarray:
    return scorer.probabilities(*batch).round(digits)


class ScopeAnswers:
    """The answers of one scope, cut into passages. ScopeAnswers with no author are each by another person.

    `texts` and `passages` are of their content. Only `spans` and `within` have offsets into the texts as given.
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
        topic_kind: TopicKind | None = None,
    ) -> None:
        self.matcher, self.vectors, self.scope, self.contents = matcher, vectors, scope, contents
        self.texts = texts = [content.text for content in contents]
        parts = [theirs and [c.own(*part) for part in theirs] for c, theirs in zip(contents, within, strict=False)]
        self.passages = split_passages(texts, parts, english=matcher.reads_only_english)
        self.is_proposition = is_proposition(scope.topic, topic_kind)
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
        name = None if self.is_proposition else common_name(self._distinct[:_MOST_ADAPTED])
        known = [text for text in (self.scope.topic, name) if text and text != NOT_GIVEN]
        return self.vectors.of(known).sum(axis=0) if known else None

    @cached_property
    def spans(self) -> list[Passage]:
        """Where each passage lies in its answer as that was given."""
        owners = map(self.contents.__getitem__, self.passages.owners.tolist())
        pairs = zip(self.passages.spans, owners, strict=True)
        return [Passage(*own.original(*span[:2]), span.is_part) if own.starts else span for span, own in pairs]

    def among(self, passages: Mapping[int, Sequence[int]]) -> "ScopeAnswers":
        """Some of these answers, by index, each taken to consist of the given passages."""
        rows = [row for theirs in passages.values() for row in theirs]
        some = ScopeAnswers(self.matcher, self.vectors, self.scope, [])
        some.is_proposition = self.is_proposition
        some.texts, some.authors = [self.texts[n] for n in passages], numbered(self.authors[list(passages)].tolist())
        some.passages = Passages(
            [self.passages.texts[row] for row in rows],
            [self.passages.spans[row] for row in rows],
            np.repeat(np.arange(len(passages)), list(map(len, passages.values()))),
            self.passages.is_part[rows],
        )
        return some

    def scorer(self, points: Sequence[KeyPoint]) -> Scorer:
        scorer = build_scorer(
            self.matcher,
            self.vectors.of([point.text for point in points]),
            [point.stance for point in points],
            self.sample,
            topic=self.subject,
            is_proposition=self.is_proposition,
            one_side=is_one_sided(self.scope, points),
        )
        return replace(scorer, wordings=[point.text for point in points], topic=self.scope.topic)

    def scores(self, scorer: PairScorer, digits: int = 4) -> np.ndarray:
        """(passages, points). Each distinct passage is scored once, in an order that the rows' order cannot change."""
        kinds, places = np.unique(2 * self._rows + self.passages.is_part.astype(int), return_inverse=True)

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
        result = np.empty((len(places), 0))
        for rows, block in zip(passages, scored, strict=True):
            result = result if result.size else np.empty((len(places), block.shape[1]))
            result[rows] = block[places[rows] % _BLOCK]
        return result

    def vectors_at(self, passages: np.ndarray) -> np.ndarray:
        return self.vectors.of([self.passages.texts[row] for row in passages.tolist()])

    def products(self, directions: np.ndarray, context: np.ndarray) -> np.ndarray:
        """Of each passage, without the context, with each column of `directions`."""
        others = directions.T.astype(np.float32)
        return self._of_each(lambda vectors: residual_products(vectors, context, others))

    def stances(self, scorer: Scorer) -> list[int | None]:
        """The side that each answer takes, on the balance of its sentences."""
        balance = np.zeros(len(self.texts))
        logits = self._of_each(scorer.stance_logits)
        np.add.at(balance, self.passages.owners, logits * (1 - self.passages.is_part))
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
        return distinct(self.passages.texts)

    @cached_property
    def _rows(self) -> np.ndarray:
        """Each passage's row in `passages`."""
        row = {text: index for index, text in enumerate(self._distinct)}
        return np.array([row[text] for text in self.passages.texts], dtype=int)
