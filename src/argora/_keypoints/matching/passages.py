"""The passages of many texts together."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from argora._records.documents import Range
from argora._text.passages import Passage, leans_back, passages, passages_within

_MOST_JOINED_WORDS = 40
_SHORT_RUN = 16
_Marked = tuple[Passage, bool]
"""With whether it is joined."""


class Passages(NamedTuple):
    """The passages of several texts, end to end. `owners` gives the index of the text that each comes from.

    A sentence is followed by its parts. If it leans on the sentence before, the two then follow as a joined passage.
    """

    texts: list[str]
    spans: list[Passage]
    owners: np.ndarray
    is_part: np.ndarray
    is_joined: np.ndarray

    @property
    def is_sentence(self) -> np.ndarray:
        return ~(self.is_part | self.is_joined)

    @property
    def is_split(self) -> np.ndarray:
        """Whether it is a sentence that has parts."""
        return self.is_sentence & np.append(self.is_part[1:], False)

    def at(self, rows: np.ndarray, owners: np.ndarray) -> "Passages":
        """These rows, as the passages of other texts."""
        texts, spans = ([own[row] for row in rows.tolist()] for own in (self.texts, self.spans))
        return Passages(texts, spans, owners, self.is_part[rows], self.is_joined[rows])


def unsplit(texts: Sequence[str]) -> Passages:
    """Each text as its own only passage."""
    neither = np.zeros(len(texts), dtype=bool)
    return Passages(list(texts), [Passage(0, len(text)) for text in texts], np.arange(len(texts)), neither, neither)


def sentence_of(spans: Sequence[Passage], row: int) -> int:
    """The passage that this one is a part of, or itself."""
    while spans[row].is_part:
        row -= 1
    return row


def split_passages(
    texts: Sequence[str], within: Sequence[Sequence[Range] | None] = (), *, english: bool = True
) -> Passages:
    """`within` can name the parts of each text that are to be read. Not all need be `english`."""

    @cache
    def of_text(text: str) -> list[_Marked]:
        return list(_with_joined(text, passages(text, english=english)))

    def of_parts(text: str, parts: Sequence[Range]) -> list[_Marked]:
        return [
            one for part in parts for one in _with_joined(text, list(passages_within(text, [part], english=english)))
        ]

    found = [of_text(text) if parts is None else of_parts(text, parts) for text, parts in zip_longest(texts, within)]
    spans = [passage for theirs in found for passage, _ in theirs]
    return Passages(
        [text[span.start : span.end] for text, theirs in zip(texts, found, strict=True) for span, _ in theirs],
        spans,
        np.repeat(np.arange(len(texts)), list(map(len, found))),
        np.array([passage.is_part for passage in spans], dtype=bool),
        np.array([is_joined for theirs in found for _, is_joined in theirs], dtype=bool),
    )


def _with_joined(text: str, found: Sequence[Passage]) -> Iterator[_Marked]:
    """A sentence is not joined to one in another paragraph, nor is a window to one that it overlaps."""
    firsts = [row for row, passage in enumerate(found) if not passage.is_part]
    for before, row, end in zip([None, *firsts], firsts, [*firsts[1:], len(found)], strict=False):
        yield from ((passage, False) for passage in found[row:end])
        if before is not None and found[before].end <= found[row].start and leans_back(text, found[row].start):
            joined, gap = Passage(found[before].start, found[row].end), text[found[before].end : found[row].start]
            if gap.count("\n") < 2 and len(text[joined.start : joined.end].split()) <= _MOST_JOINED_WORDS:
                yield joined, True


def best_of_each(scores: np.ndarray, owners: np.ndarray, n_texts: int) -> np.ndarray:
    """A text scores as its best passage does, and 0 without any."""
    best, firsts = np.zeros((n_texts, *scores.shape[1:])), np.flatnonzero(np.diff(owners, prepend=-1))
    best[owners[firsts]] = reduced_runs(np.maximum, scores, firsts)
    return best


def reduced_runs(operation: np.ufunc, values: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """As `operation.reduceat`, which is slow on many short runs of rows."""
    sizes, found = np.diff(firsts, append=len(values)), values[firsts]
    for step in range(1, min(_SHORT_RUN, sizes.max(initial=0))):
        longer = np.flatnonzero(sizes > step)
        found[longer] = operation(found[longer], values[firsts[longer] + step])
    for run in np.flatnonzero(sizes > _SHORT_RUN).tolist():
        found[run] = operation.accumulate(values[firsts[run] : firsts[run] + sizes[run]])[-1]
    return np.asarray(found)
