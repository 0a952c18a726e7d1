"""Match any number of answers while holding the passages, vectors and scores of only a few thousand."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from argora._keypoints.analysis import Analysis
from argora._keypoints.matching.mentions import Mentions, enter
from argora._keypoints.matching.people import are_sampled
from argora._keypoints.matching.scoring import Scorer
from argora._models.encoders.vectors import LastingVectors, Vectors
from argora._models.matcher import Matcher
from argora._processes import in_processes
from argora._progress import Progress
from argora._ray_cluster import is_on_ray, on_cluster
from argora._records.arguments import MinedText
from argora._records.key_points import KeyPoint
from argora._records.responses import Response, Scope, TopicKind
from argora._statistics.tally import by_scope
from argora._text.edited import Edited
from argora._text.hashing import stable_hash
from argora._text.screening import screened

_BATCH = 2048


class _Batch(NamedTuple):
    """No more of each row than is scored."""

    scopes: list[Scope]
    contents: list[Edited]
    mined: list[MinedText | None]


@dataclass(frozen=True)
class _Job:
    """All that is needed to match a batch, in any process."""

    matcher: Matcher
    scorers: Mapping[Scope, Scorer]
    points: Sequence[KeyPoint]
    strictness: float
    topic_kind: TopicKind | None
    stances_given: bool
    cache: LastingVectors | None

    def __call__(self, batch: _Batch) -> list[Mentions]:
        blank = {scope: Response(id="", text="", topic=scope.topic, stance=scope.stance) for scope in set(batch.scopes)}
        rows = [
            blank[at]._with(mined=own) if own else blank[at] for at, own in zip(batch.scopes, batch.mined, strict=True)
        ]
        part = Analysis(
            rows,
            self.matcher,
            Vectors(self.matcher.encoder, cache=self.cache),
            topic_kind=self.topic_kind,
            scorer=lambda answers, _: self.scorers[answers.scope],
            contents=batch.contents,
        )
        part.stances_given = self.stances_given
        return part.mentions(self.points, self.strictness)


class Stream:
    """The `sample` is an analysis of the people from whom the scorers learn. Those then score the rest in batches.

    An analysis of all the rows learns from the same people, so it gives the same scores. Only that can be taught.
    """

    def __init__(
        self, rows: Sequence[Response], matcher: Matcher, vectors: Vectors, progress: Progress, kind: TopicKind | None
    ) -> None:
        self._responses, self.contents = screened(rows, kind)
        is_sampled = np.array([not response._is_scored for response in self._responses], dtype=bool)
        members = by_scope(self._responses, np.flatnonzero(~is_sampled))
        self._scopes = list(members)
        self._scope_at = np.zeros(len(rows), dtype=np.int32)
        for number, (scope, theirs) in enumerate(members.items()):
            self._scope_at[theirs] = number
            texts, authors = (
                [self.contents[n].text for n in theirs.data],
                [self._responses[n].author for n in theirs.data],
            )
            is_sampled[theirs] = are_sampled(texts, authors, scope.stance)
        self._sampled, self._rest, self._progress = np.flatnonzero(is_sampled), np.flatnonzero(~is_sampled), progress
        responses, contents = list(compress(self._responses, is_sampled)), list(compress(self.contents, is_sampled))
        self.sample = Analysis(responses, matcher, vectors, progress, topic_kind=kind, contents=contents)

    def matched(self, points: Sequence[KeyPoint], strictness: float) -> list[Response]:
        """Once only: the matched rows take the others' place."""
        own, progress = self.sample, self._progress
        found = [part.among(self._sampled) for part in own.mentions(points, strictness)]
        cache = None if is_on_ray() else own.vectors.cache
        job = _Job(own.matcher, own.scorers, points, strictness, own.topic_kind, own.stances_given, cache)
        hashes = np.fromiter((stable_hash(self.contents[row].text) for row in self._rest.data), dtype=np.uint64)
        order = self._rest[np.argsort(hashes)]  # Copies are then read once, and the rows' order plays no part.
        batches = [np.sort(order[first : first + _BATCH]) for first in range(0, len(order), _BATCH)]
        for done, (rows, parts) in enumerate(zip(batches, self._run(job, batches), strict=True)):
            found += [part.among(rows) for part in parts]
            progress("Matching the rest", done * _BATCH + len(rows), len(order))
        enter(found, self._responses)
        return self._responses

    def _run(self, job: _Job, batches: Sequence[np.ndarray]) -> Iterator[list[Mentions]]:
        """A deep encoder fills the cores with its threads, if one batch is encoded while another is cut or tallied."""
        if is_on_ray():
            yield from on_cluster(job, map(self._batch, batches))
        elif job.matcher.encoder.is_quick:
            yield from in_processes(job, list(map(self._batch, batches)))
        else:
            pool = ThreadPoolExecutor(1 if job.matcher.given_encoder else 2)
            try:
                yield from pool.map(lambda rows: job(self._batch(rows)), batches)
            finally:
                pool.shutdown(cancel_futures=True)

    def _batch(self, rows: np.ndarray) -> _Batch:
        scopes, listed = [self._scopes[number] for number in self._scope_at[rows].tolist()], rows.tolist()
        return _Batch(scopes, [self.contents[row] for row in listed], [self._responses[row].mined for row in listed])
