"""The answers of one scope, cut into passages and ready to be scored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress, pairwise
from typing import Protocol

import numpy as np

from argora._keypoints.matching.context import shared_context
from argora._keypoints.matching.kinds import with_kinds
from argora._keypoints.matching.passages import split_passages, unsplit
from argora._keypoints.matching.people import are_sampled
from argora._keypoints.matching.reading import Reading, read
from argora._keypoints.matching.sample import PassageSample
from argora._keypoints.matching.scoring import Scorer, Setting, scorer_for
from argora._keypoints.matching.space import space_of
from argora._keypoints.matching.subject import common_name
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Matcher
from argora._models.rater import Rater
from argora._models.runtime import workers
from argora._ray_cluster import is_on_ray, on_cluster
from argora._records.documents import Range
from argora._records.key_points import KeyPoint, is_one_sided
from argora._records.responses import NOT_GIVEN, Scope, TopicKind
from argora._records.summary import ScorerState
from argora._statistics.tally import numbered
from argora._text.edited import Edited
from argora._text.hashing import distinct, stable_hash
from argora._text.passages import Passage
from argora._text.propositions import is_proposition

_BLOCK = 1024
_MOST_ADAPTED = 12_000
"""A scorer learns its context from a fair sample of so many passages."""
_LONG_ANSWER = 8
"""No one has more of them than so many times the usual number."""


def best_wording(scores: np.ndarray, points: Sequence[KeyPoint]) -> np.ndarray:
    """From a column for each wording to one for each point."""
    if scores.shape[1] == len(points):
        return scores
    return np.maximum.reduceat(scores, np.cumsum([0, *(len(point._wordings) for point in points[:-1])]), axis=1)


class PairScorer(Protocol):
    """Made for one scope's answers and wordings."""

    def probabilities(self, reading: Reading) -> np.ndarray:
        """That each passage makes each wording, shaped (passages, wordings)."""


def _score(scorer: PairScorer, digits: int, reading: Reading) -> np.ndarray:
    return scorer.probabilities(reading).astype(float).round(digits)


class ScopeAnswers:
    """The answers of one scope, cut into passages. Answers with no author are each by another person.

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
        self._readings: dict[int, Reading] | None = None
        self._rated = defaultdict[int, dict[Rater, np.ndarray]](dict)
        self.author_names = authors or [None] * len(texts)
        self.authors = numbered(author or index for index, author in enumerate(self.author_names))

    @cached_property
    def sample(self) -> np.ndarray:
        """The vectors of its distinct passages, or of a fair sample of them."""
        return self.vectors.of(self._sample_texts)

    @cached_property
    def subject(self) -> np.ndarray | None:
        """The topic's vector. An open question seldom names its subject, so the name that answers use is added."""
        name = None if self.is_proposition else common_name(self._sample_texts)
        known = [text for text in (self.scope.topic, name) if text and text != NOT_GIVEN]
        return self.vectors.of(known).sum(axis=0) if known else None

    @cached_property
    def context(self) -> np.ndarray:
        """The key points have no part in it, so that adding one does not move the others."""
        return shared_context(self.subject, self.sample)

    @cached_property
    def spans(self) -> list[Passage]:
        """Where each passage lies in its answer as that was given."""
        owners = map(self.contents.__getitem__, self.passages.owners.tolist())
        pairs = zip(self.passages.spans, owners, strict=True)
        return [Passage(*own.original(*span[:2]), span.is_part) if own.starts else span for span, own in pairs]

    @cached_property
    def is_fair(self) -> np.ndarray:
        """Of each passage, whether it may shape what is learned from the answers. One person has only so many."""
        people = self.authors[self.passages.owners]
        is_fair = are_sampled(self.texts, self.author_names, self.scope.stance)[self.passages.owners]
        sizes = np.bincount(people, is_fair)
        most = _LONG_ANSWER * int(np.median(sizes[sizes > 0])) if len(people) else 0
        by_person = defaultdict(list)
        for row in np.flatnonzero(sizes[people] > most).tolist():
            by_person[people[row]].append(row)
        for rows in by_person.values():
            kept = set(distinct(self.passages.texts[row] for row in rows)[:most])
            is_fair[rows] = [self.passages.texts[row] in kept for row in rows]
        return is_fair

    def of_passages(self, scope: Scope, texts: Sequence[str]) -> "ScopeAnswers":
        """Answers like these, each of which is one passage."""
        some = ScopeAnswers(self.matcher, self.vectors, scope, [])
        some.is_proposition, some.texts, some.passages = self.is_proposition, list(texts), unsplit(texts)
        some.authors, some.author_names = some.passages.owners, [None] * len(texts)
        return some

    def scorer(self, wordings: Sequence[KeyPoint]) -> Scorer:
        """Adapted to these answers."""
        return self._plain_scorer(wordings).adapted(self._passage_sample)

    def lone_scorer(self, wordings: Sequence[KeyPoint]) -> Scorer:
        """It scores each wording by its words alone, as if there were no other."""
        return replace(self._plain_scorer(wordings), has_rivals=False)

    def scores(self, scorer: PairScorer, digits: int = 4) -> np.ndarray:
        """(passages, wordings)"""
        return self.of_each(partial(_score, scorer, digits), is_heavy=True)

    def stances(self, scorer: Scorer) -> list[int | None]:
        """The side that each answer takes, on the balance of its sentences."""
        logits = self.of_each(scorer.stance_logits) * self.passages.is_sentence
        balance = np.bincount(self.passages.owners, logits, minlength=len(self.texts))
        return [int(sign) or None for sign in np.sign(balance.round(4))]

    def with_stances(self, points: Sequence[KeyPoint]) -> list[KeyPoint]:
        """Give a side to each point that has none, from its own words and those of the passages closest to it."""
        claim = self.vectors.of([self.scope.topic or ""])
        space = space_of(self.matcher, claim[0], self.sample)
        own = self.vectors.of([point.text for point in points])
        weights = np.maximum(space.closeness(own, self.sample) - 0.3 - space.slack, 0)
        theirs = weights @ space.agreement(self.sample, claim) / (weights.sum(axis=1, keepdims=True) + 0.2)
        sides = np.where(space.agreement(own, claim) + theirs >= 0, 1, -1)[:, 0]
        return [
            point if point.stance or point.kind == "theme" else replace(point, stance=int(side))
            for point, side in zip(points, sides, strict=True)
        ]

    def _plain_scorer(self, wordings: Sequence[KeyPoint]) -> Scorer:
        wordings = with_kinds(wordings, self.matcher, self.vectors)
        setting = Setting(self.scope.topic, self.is_proposition, is_one_sided(self.scope, wordings))
        nothing = np.zeros((len(wordings), len(self.context) + 1), dtype=np.float32)
        state = ScorerState(self.context, nothing[:, :-1], nothing)
        return scorer_for(self.matcher, self.vectors, wordings, setting, state)

    @cached_property
    def _passage_sample(self) -> PassageSample:
        return PassageSample(*self.vectors.with_words(self._sample_texts), self.context)

    def of_each(self, function: Callable[[Reading], np.ndarray], *, is_heavy: bool = False) -> np.ndarray:
        """A row for every passage. Each distinct answer is read once, in blocks that the rows' order cannot change."""
        blocks = self._blocks[0]
        if is_heavy and blocks[1:] and is_on_ray():
            found = on_cluster(function, map(self._reading, blocks))
        else:
            at_once = blocks[1:] and not self.matcher.cross_encoder  # That needs the workers itself.
            found = (workers().map if at_once else map)(lambda rows: function(self._reading(rows)), blocks)
        return self._gathered(found)

    def sentiments(self, rater: Rater) -> np.ndarray:
        """(passages, sentiments). What the scorer has rated is not read again."""

        def of_block(rows: np.ndarray) -> np.ndarray:
            rated = self._rated[int(rows[0])]
            return rated[rater] if rater in rated else self._reading(rows).sentiments(rater)

        return self._gathered(workers().map(of_block, self._blocks[0]))

    def _gathered(self, found: Iterable[np.ndarray]) -> np.ndarray:
        (blocks, places), result = self._blocks, np.empty(0)
        for rows, block in zip(blocks, found, strict=True):
            result = result if result.size else np.empty((len(places), *block.shape[1:]))
            result[rows] = block
        copies = np.flatnonzero(places != np.arange(len(places)))
        result[copies] = result[places[copies]]
        return result

    def remember(self) -> None:
        """From now on keep what an edit to the key points leaves as it was. That takes as much room as the vectors."""
        self._readings = {}
        self._passage_sample.words.remembered = {}

    def _reading(self, rows: np.ndarray) -> Reading:
        if self._readings and (kept := self._readings.get(int(rows[0]))):
            return kept
        owners = np.cumsum(np.diff(self.passages.owners[rows], prepend=-1) != 0) - 1
        rated = self._rated[int(rows[0])] if len(rows) else {}
        reading = replace(read(self.passages.at(rows, owners), self.vectors), rows=rows, rated=rated)
        if self._readings is not None and len(rows):
            self._readings[int(rows[0])], reading.words.remembered = reading, {}
        return reading

    @cached_property
    def _blocks(self) -> tuple[list[np.ndarray], np.ndarray]:
        """The rows of the distinct answers, whole answers to a block; and the row that stands for each passage."""
        texts, n_passages = self.passages.texts, len(self.passages.texts)
        starts = np.flatnonzero(np.diff(self.passages.owners, prepend=-1))
        sizes = np.diff(starts, append=n_passages)
        hashes = [stable_hash("\0".join(texts[a:b])) for a, b in pairwise([*starts.tolist(), n_passages])]
        _, firsts, copy_of = np.unique(np.array(hashes, dtype=np.uint64), return_index=True, return_inverse=True)
        places = np.arange(n_passages) + np.repeat(starts[firsts][copy_of] - starts, sizes)
        offsets = np.cumsum(sizes[firsts]) - sizes[firsts]
        rows = np.arange(sizes[firsts].sum()) + np.repeat(starts[firsts] - offsets, sizes[firsts])
        return np.split(rows, offsets[np.flatnonzero(np.diff(offsets // _BLOCK)) + 1]), places

    @cached_property
    def _sample_texts(self) -> list[str]:
        return distinct(compress(self.passages.texts, self.is_fair & ~self.passages.is_joined))[:_MOST_ADAPTED]
