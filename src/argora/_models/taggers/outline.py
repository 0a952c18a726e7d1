"""What the encoder tagger is told besides the words: where each word, span and pair of spans stands in its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from argora._models.taggers.bilstm_inputs import CASINGS, casing

REACH = 16
"""A span can be linked to so many spans on either side."""
OFFSETS = np.array([offset for offset in range(-REACH, REACH + 1) if offset])
WORD_FEATURES, SPAN_FEATURES, PAIR_FEATURES = len(CASINGS) + 10, 4, 21

_HEADING_WORDS = 25
_DISTANCES = [-7, -4, -2, -1, 0, 2, 3, 5, 8]


class Paragraph(NamedTuple):
    """`sentence_starts` are indices of words, the first being 0."""

    words: Sequence[str]
    sentence_starts: Sequence[int]


class Placed(NamedTuple):
    """Some spans of a text, in order. Each covers the words `first:last`, and the words `lead:first` introduce it.

    `targets` (spans, offsets) are the spans that each could be linked to, or -1.
    """

    lead: np.ndarray
    first: np.ndarray
    last: np.ndarray
    features: np.ndarray
    targets: np.ndarray
    pair_features: np.ndarray


@dataclass(frozen=True)
class Outline:
    """Words are numbered through the whole text. `places` (paragraphs, 7) says where each paragraph stands."""

    paragraphs: Sequence[Paragraph]
    places: np.ndarray

    def part(self, first: int, last: int) -> "Outline":
        return Outline(self.paragraphs[first:last], self.places[first:last])

    @cached_property
    def edges(self) -> np.ndarray:
        """The first word of each paragraph, and then the number of words."""
        return np.cumsum([0, *(len(paragraph.words) for paragraph in self.paragraphs)])

    def word_features(self, index: int) -> np.ndarray:
        """For one paragraph, shaped (words, WORD_FEATURES)."""
        words, starts = self.paragraphs[index]
        features = np.zeros((len(words), WORD_FEATURES), dtype=np.float32)
        features[np.arange(len(words)), list(map(casing, words))] = 1
        features[list(starts), len(CASINGS)] = 1
        features[: starts[1] if len(starts) > 1 else None, len(CASINGS) + 1] = 1
        features[starts[-1] :, len(CASINGS) + 2] = 1
        features[:, len(CASINGS) + 3 :] = self.places[index]
        return features

    def leads(self, spans: Sequence[tuple[int, int]]) -> list[int]:
        """Where the words that introduce each span begin: with its sentence, or after the span before it."""
        opens = self.sentences[np.searchsorted(self.sentences, [first for first, _ in spans], side="right") - 1]
        return [max(start, last) for start, (_, last) in zip(opens.tolist(), [(0, 0), *spans], strict=False)]

    def place(self, spans: Sequence[tuple[int, int]]) -> Placed:
        first, last = np.array(spans, dtype=np.int64).reshape(-1, 2).T
        paragraph = np.searchsorted(self.edges, first, side="right")
        opens, closes = (np.searchsorted(self.sentences, word, side="right") - 1 for word in (first, last - 1))
        is_first, is_last = np.diff(paragraph, prepend=-1) > 0, np.diff(paragraph, append=-1) != 0
        is_joined = np.append(False, opens[1:] == closes[:-1])
        features = np.stack([is_first, is_last, is_joined, np.roll(is_joined, -1)], axis=1)

        targets = np.arange(len(first))[:, None] + OFFSETS
        targets[(targets < 0) | (targets >= len(first))] = -1
        pair_features = [
            np.eye(len(_DISTANCES) + 1)[np.broadcast_to(np.digitize(OFFSETS, _DISTANCES), targets.shape)],
            np.eye(7)[(paragraph[targets] - paragraph[:, None]).clip(-3, 3) + 3],
            np.eye(4)[np.abs(opens[targets] - opens[:, None]).clip(max=3)],
        ]
        pairs = np.concatenate(pair_features, axis=-1, dtype=np.float32)
        return Placed(np.array(self.leads(spans)), first, last, features.astype(np.float32), targets, pairs)

    @cached_property
    def sentences(self) -> np.ndarray:
        """The first word of each sentence."""
        rows = zip(self.edges, self.paragraphs, strict=False)
        return np.array([edge + start for edge, paragraph in rows for start in paragraph.sentence_starts], dtype=int)


def outline_of(paragraphs: Sequence[Paragraph]) -> Outline:
    """A title, greeting or signature is not counted, so the first real paragraph is first with or without one."""
    is_short = np.array([len(p.sentence_starts) == 1 and len(p.words) < _HEADING_WORDS for p in paragraphs], dtype=bool)
    before, after = (np.cumsum(is_real) - is_real for is_real in (~is_short, ~is_short[::-1]))
    places = [is_short[:, None], np.eye(3)[before.clip(max=2)], np.eye(3)[after[::-1].clip(max=2)]]
    return Outline(paragraphs, np.concatenate(places, axis=1, dtype=np.float32))
