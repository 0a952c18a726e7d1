"""The passages that are kept for each answer and key point, as arrays; and from those, each row's matches."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from argora._keypoints.matching.scope_scores import ScopeScores
from argora._records.matches import PACKED_FIELDS, SENTIMENTS, PackedMatches
from argora._records.responses import Response
from argora._statistics.counting import LOWEST_STRICTNESS, decide, is_match

_MENTION = np.dtype(list(PACKED_FIELDS.items()))


class Mentions(NamedTuple):
    """Of one scope's `rows`. `answers` says whose each line of the `table` is. An answer's best come first."""

    ids: tuple[str, ...]
    rows: np.ndarray
    sides: Sequence[int | None]
    answers: np.ndarray
    table: np.ndarray

    def each(self, is_kept: np.ndarray | slice = slice(None)) -> Iterator[PackedMatches]:
        """For each row."""
        content = self.table[is_kept].tobytes()
        ends = (np.bincount(self.answers[is_kept], minlength=len(self.rows)).cumsum() * _MENTION.itemsize).tolist()
        return (PackedMatches(self.ids, content[start:end]) for start, end in zip([0, *ends], ends, strict=False))

    def enter(self, responses: list[Response], strictness: float) -> None:
        """Each of its rows is replaced by one with its matches, as `decide` gives them."""
        is_made = is_match(self.table["score"], np.int8(0), strictness)
        sides = self.sides or [None] * len(self.rows)
        for row, made, near, side in zip(self.rows.tolist(), *map(self.each, (is_made, ~is_made)), sides, strict=True):
            if (response := responses[row]).decisions:
                responses[row] = decide(response, strictness, (*made.unpacked(), *near.unpacked()), side)
                continue
            inferred: dict[str, Any] = {"stance": side, "_stance_is_inferred": True} if side else {}
            responses[row] = response._with(
                status="matched" if made.content else "unmatched",
                matches=made.unpacked(),
                near_misses=near if near.content else (),
                **inferred,
            )


def mentions_in(scored: ScopeScores, responses: Sequence[Response], sentiments: np.ndarray) -> Mentions:
    """An answer and point that a reviewer has confirmed get their best passage however low it scores."""
    spans = np.fromiter(chain.from_iterable(scored.spans), dtype=int).reshape(-1, 3)
    rows, columns = _separate(scored, spans)
    table = np.rec.fromarrays([columns, *spans[rows, :2].T, scored.scores[rows, columns], sentiments[rows]], _MENTION)
    answers, added = scored.owners[rows], []
    confirmed = [cell for cell, label in scored.decisions.items() if label and scored.best[cell] < LOWEST_STRICTNESS]
    for answer, column in confirmed:
        best = scored.best_match(answer, column, responses[scored.rows[answer]].text)
        row = scored.best_passage(answer, column)
        sentiment = SENTIMENTS.index("neutral") if row is None else sentiments[row]
        added.append((column, best.start, best.end, best.score, sentiment))
    answers = np.append(answers, np.array([answer for answer, _ in confirmed], dtype=int))
    whole, ids = np.append(table, np.array(added, dtype=_MENTION)), tuple(point.id for point in scored.points)
    ranks = np.argsort(sorted(range(len(ids)), key=ids.__getitem__))
    order = np.lexsort((ranks[whole["point"]], whole["start"], -whole["score"], answers))
    return Mentions(ids, scored.rows, scored.sides, answers[order], whole[order])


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
