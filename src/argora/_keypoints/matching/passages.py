"""The passages of many texts together."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from argora._records.documents import Range
from argora._text.passages import Passage, passages, passages_within


class Passages(NamedTuple):
    """The passages of several texts, end to end. `owners` gives the index of the text that each comes from."""

    texts: list[str]
    spans: list[Passage]
    owners: np.ndarray
    is_part: np.ndarray


def sentence_of(spans: Sequence[Passage], row: int) -> int:
    """The passage that this one is a part of, or itself."""
    while spans[row].is_part:
        row -= 1
    return row


def split_passages(
    texts: Sequence[str], within: Sequence[Sequence[Range] | None] = (), *, english: bool = True
) -> Passages:
    """`within` can name the parts of each text that are to be read. Not all need be `english`."""
    of_text = cache(partial(passages, english=english))
    found = [
        of_text(text) if parts is None else list(passages_within(text, parts, english=english))
        for text, parts in zip_longest(texts, within)
    ]
    spans = [passage for theirs in found for passage in theirs]
    return Passages(
        [text[start:end] for text, theirs in zip(texts, found, strict=True) for start, end, _ in theirs],
        spans,
        np.repeat(np.arange(len(texts)), list(map(len, found))),
        np.array([passage.is_part for passage in spans], dtype=np.float32),
    )


def best_of_each(scores: np.ndarray, owners: np.ndarray, n_texts: int) -> np.ndarray:
    """A text scores as its best passage does, and 0 without any."""
    best = np.zeros((n_texts, *scores.shape[1:]))
    found, firsts = np.unique(owners, return_index=True)
    if len(found):
        best[found] = np.maximum.reduceat(scores, firsts)
    return best
