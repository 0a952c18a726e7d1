"""Texts cut into passages, with a vector for each distinct passage."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from argora._models.encoder import Encoder, Tokens
from argora._progress import Progress, silent
from argora._reading.documents import Range
from argora._reading.passages import Passage, passages, passages_within


class Pieces(NamedTuple):
    """The passages of several texts, end to end. `owners` gives the index of the text that each comes from."""

    texts: list[str]
    spans: list[Passage]
    owners: np.ndarray
    is_part: np.ndarray


def cut(texts: Sequence[str], within: Sequence[Sequence[Range] | None] = ()) -> Pieces:
    """`within` can name the parts of each text that are to be read."""
    found = [
        (owner, passage)
        for owner, (text, parts) in enumerate(zip_longest(texts, within))
        for passage in (passages(text) if parts is None else passages_within(text, parts))
    ]
    return Pieces(
        [texts[owner][passage.start : passage.end] for owner, passage in found],
        [passage for _, passage in found],
        np.array([owner for owner, _ in found], dtype=np.intp),
        np.array([passage.is_part for _, passage in found], dtype=np.float32),
    )


def best_of_each(scores: np.ndarray, pieces: Pieces, n_texts: int) -> np.ndarray:
    """A text scores as its best passage does, and 0 without any."""
    best = np.zeros((n_texts, *scores.shape[1:]))
    owners, firsts = np.unique(pieces.owners, return_index=True)
    if len(owners):
        best[owners] = np.maximum.reduceat(scores, firsts)
    return best


def distinct(texts: Iterable[str]) -> list[str]:
    """In an order that depends only on the texts, and in which any stretch is a fair sample."""
    return sorted(set(texts), key=lambda text: hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())


class Vectors:
    """Encodes each text once, and keeps the first `token_room` tokens for shading."""

    def __init__(self, encoder: Encoder, token_room: int = 0) -> None:
        self._encoder, self._token_room = encoder, token_room
        self.kept_tokens: dict[str, Tokens] = {}
        self.known: dict[str, np.ndarray] = {}

    def add(self, texts: Iterable[str], progress: Progress = silent) -> None:
        if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
            self.known.update(zip(new, self._encoder.encode(new, progress, self._keep), strict=True))

    def of(self, texts: Sequence[str]) -> np.ndarray:
        self.add(texts)
        return np.array([self.known[text] for text in texts], dtype=np.float32).reshape(len(texts), self._encoder.width)

    def of_topic(self, topic: str | None) -> np.ndarray | None:
        return self.of([topic])[0] if topic else None

    def _keep(self, text: str, tokens: Tokens) -> None:
        self._token_room -= len(tokens.spans)
        if self._token_room >= 0:
            self.kept_tokens[text] = Tokens(tokens.spans, tokens.vectors.astype(np.float16))
