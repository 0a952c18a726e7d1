"""Whose view a span is, and the words that name them."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from argora._models.taggers.outline import Outline

AUTHOR, COURT, PARTY, LOWER_COURT, OTHER = "author", "court", "party", "lower-court", "other"
OWN = (AUTHOR, COURT)
"""The writer's voices. A court is the writer of its judgment."""
NAMED = (PARTY, LOWER_COURT)
"""The voices that the text gives a name. `OTHER` is a reported view that has none, as in "it is said that"."""


class Speaker(NamedTuple):
    """The words `first:last` name someone."""

    first: int
    last: int
    voice: str


def knows_voices(values: Iterable[str]) -> bool:
    """Whether a corpus's attribute "voice" is the one meant here."""
    return not set(NAMED).isdisjoint(values)


def speakers_in(voices: np.ndarray, text: Outline) -> list[Speaker]:
    """`voices` has, for each word, 0 or 1 + a place in `NAMED`. No name runs on into another paragraph."""
    cuts = np.union1d(np.flatnonzero(np.diff(voices > 0)) + 1, text.edges).tolist()
    return [Speaker(first, last, NAMED[voices[last - 1] - 1]) for first, last in pairwise(cuts) if voices[first]]
