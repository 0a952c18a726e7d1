"""Whose view a span is, and the words that name them."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from argora._models.taggers.outline import Outline

AUTHOR, COURT, PARTY, LOWER_COURT, OTHER = "author", "court", "party", "lower-court", "other"
OWN = (AUTHOR, COURT)
"""The writer's voices. A court is the writer of its judgment."""
NAMED = (PARTY, LOWER_COURT)
"""The voices that the text gives a name. `OTHER` is a reported view that has none, as in "it is said that"."""

_LEAST_CHANCE = 0.2
"""That a word names a speaker. It is low, since a missed name gives a view to the speaker before."""


class Speaker(NamedTuple):
    """The words `first:last` name someone."""

    first: int
    last: int
    voice: str


def knows_voices(values: Iterable[str]) -> bool:
    """Whether a corpus's attribute "voice" is the one meant here."""
    return not set(NAMED).isdisjoint(values)


def voices_of(scores: np.ndarray) -> np.ndarray:
    """For each word, 0 or 1 + a place in `NAMED`, from its scores for those."""
    return (softmax(scores, axis=1)[:, 1:].sum(axis=1) > _LEAST_CHANCE) * (1 + scores[:, 1:].argmax(axis=1))


def speakers_in(voices: np.ndarray, text: Outline) -> list[Speaker]:
    """No name runs on into another paragraph."""
    cuts = np.union1d(np.flatnonzero(np.diff(voices > 0)) + 1, text.edges).tolist()
    return [Speaker(first, last, NAMED[voices[last - 1] - 1]) for first, last in pairwise(cuts) if voices[first]]
