"""The passages that are kept for each answer and key point, as arrays; and from those, each row's matches."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from argora._keypoints.matching.scope_scores import ScopeScores
from argora._records.matches import PACKED, SENTIMENTS, HeldMatches, PackedMatches
from argora._records.responses import Response
from argora._statistics.counting import LOWEST_STRICTNESS, decide, is_match


class _Lines(NamedTuple):
    """The packed matches of several rows. `ends` has the offset after each row's last one."""

    content: bytes
    ends: np.ndarray

    def each(self, ids: tuple[str, ...]) -> Iterator[HeldMatches]:
        edges = pairwise(chain([0], self.ends.data))
        return (PackedMatches(ids, self.content[start:end]) if end > start else () for start, end in edges)


class Mentions(NamedTuple):
    """For some `rows` of one scope, in order: those that reach the `strictness` and the others, the best first."""

    ids: tuple[str, ...]
    rows: np.ndarray
    sides: Sequence[int | None]
    strictness: float
    made: _Lines
    near: _Lines

    def among(self, rows: np.ndarray) -> "Mentions":
        """If its own rows are places among these. A copy, since glibc keeps what a thread allocated for that thread."""
        made, near = (_Lines(bytes(memoryview(own.content)), own.ends.copy()) for own in (self.made, self.near))
        return self._replace(rows=rows[self.rows], made=made, near=near)

    def matched(self, responses: Sequence[Response]) -> Iterator[tuple[int, Response]]:
        """Each of its rows, with the response that has these matches, as `decide` would give it."""
        sides = self.sides or repeat(None, len(self.rows))
        for row, made, near, side in zip(
            self.rows.data, self.made.each(self.ids), self.near.each(self.ids), sides, strict=True
        ):
            status = "matched" if made else "unmatched"
            response = responses[row]._with(status=status, matches=made, near_misses=near)
            if response.decisions:
                response = decide(response, self.strictness, (*response.matches, *response.near_misses))
            yield row, response._with(stance=side, _stance_is_inferred=True) if side else response


def enter(mentions: Iterable[Mentions], responses: list[Response]) -> None:
    """Give the `responses` their matches. In the order of the rows, since that keeps later passes over them quick."""
    for row, response in merge(*(own.matched(responses) for own in mentions)):
        responses[row] = response


def mentions_in(
    scored: ScopeScores, responses: Sequence[Response], sentiments: np.ndarray, strictness: float
) -> Mentions:
    """An answer and point that a reviewer has confirmed get their best passage however low it scores."""
    spans = np.fromiter(chain.from_iterable(scored.spans), dtype=int).reshape(-1, 3)
    rows, columns = _separate(scored, spans)
    table = np.rec.fromarrays([columns, *spans[rows, :2].T, scored.scores[rows, columns], sentiments[rows]], PACKED)
    answers, added = scored.owners[rows], []
    confirmed = [cell for cell, label in scored.decisions.items() if label and scored.best[cell] < LOWEST_STRICTNESS]
    for answer, column in confirmed:
        best = scored.best_match(answer, column, responses[scored.rows[answer]].text)
        row = scored.best_passage(answer, column)
        sentiment = SENTIMENTS.index("neutral") if row is None else sentiments[row]
        added.append((column, best.start, best.end, best.score, sentiment))
    answers = np.append(answers, np.array([answer for answer, _ in confirmed], dtype=int))
    whole, ids = np.append(table, np.array(added, dtype=PACKED)), tuple(point.id for point in scored.points)
    ranks = np.argsort(sorted(range(len(ids)), key=ids.__getitem__))
    order = np.lexsort((ranks[whole["point"]], whole["start"], -whole["score"], answers))
    is_made = is_match(whole["score"][order], np.int8(0), strictness)
    made, near = (
        _Lines(whole[own].tobytes(), np.bincount(answers[own], minlength=len(scored.rows)).cumsum() * PACKED.itemsize)
        for own in (order[is_made], order[~is_made])
    )
    return Mentions(ids, scored.rows, scored.sides, strictness, made, near)


def _separate(scored: ScopeScores, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the scores to keep. A passage whose sentence overlaps a better one is no new mention."""
    rows, columns = np.nonzero(scored.scores >= LOWEST_STRICTNESS)
    pairs = scored.owners[rows] * len(scored.points) + columns
    left = np.lexsort((-scored.scores[rows, columns], pairs))
    starts, ends, is_part = spans.T
    sentences, kept = np.maximum.accumulate(np.where(is_part, 0, np.arange(len(spans)))), [left[:0]]
    while len(left):
        is_best = np.diff(pairs[left], prepend=-1) > 0
        kept.append(left[is_best])
        best, own = rows[kept[-1]][is_best.cumsum() - 1], sentences[rows[left]]
        left = left[~is_best & ((starts[own] >= ends[best]) | (starts[best] >= ends[own]))]
    return rows[found := np.concatenate(kept)], columns[found]
