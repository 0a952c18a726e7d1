"""Texts cut into passages, with a vector for each distinct passage."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from argora._keypoints.vector_store import VectorStore
from argora._models.encoder import Encoder, Tokens
from argora._models.vector_cache import VectorCache
from argora._progress import Progress, silent
from argora._reading.documents import Range
from argora._spreading import is_on_ray, on_cluster
from argora._text.passages import Passage, passages, passages_within

_CHUNK = 1024
"""So many texts are encoded at a time, and at most so many are lost to an interruption."""
_FEWEST_CACHED = 100
_MARKERS = 10
"""The characters that would take as much room as a text's start and end markers do."""


class Pieces(NamedTuple):
    """The passages of several texts, end to end. `owners` gives the index of the text that each comes from."""

    texts: list[str]
    spans: list[Passage]
    owners: np.ndarray
    is_part: np.ndarray


def cut(texts: Sequence[str], within: Sequence[Sequence[Range] | None] = (), *, english: bool = True) -> Pieces:
    """`within` can name the parts of each text that are to be read. Not all need be `english`."""
    of_text = cache(partial(passages, english=english))
    found = [
        of_text(text) if parts is None else list(passages_within(text, parts, english=english))
        for text, parts in zip_longest(texts, within)
    ]
    spans = [passage for theirs in found for passage in theirs]
    return Pieces(
        [text[start:end] for text, theirs in zip(texts, found, strict=True) for start, end, _ in theirs],
        spans,
        np.repeat(np.arange(len(texts)), list(map(len, found))),
        np.array([passage.is_part for passage in spans], dtype=np.float32),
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
    return sorted(set(texts), key=lot)


def lot(text: str) -> int:
    """A number below 2 ** 64 that is as good as drawn at random, and always the same for this text."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


class Vectors:
    """Encodes each text once. The first texts, up to `shading_room` characters, are `shadeable`.

    Their tokens are kept if they are at hand, which they are not for a vector from the cache or from a cluster.
    """

    def __init__(self, encoder: Encoder, shading_room: int = 0, *, cache: VectorCache | None = None) -> None:
        self.encoder, self._room, self._cache = encoder, shading_room, cache
        self.shadeable: set[str] = set()
        self.known = VectorStore(encoder.width)
        self._kept_tokens: dict[str, Tokens] = {}

    def add(self, texts: Iterable[str], progress: Progress = silent) -> None:
        """The bulk of a run's texts, which are worth the cache or a cluster."""
        new = self._new(texts)
        cache = self._cache if len(new) >= _FEWEST_CACHED else None
        for found in cache.find(self.encoder.key, new) if cache else ():
            self.known.add(*found)
        missing = sorted((text for text in new if text not in self.known), key=len)
        chunks = [missing[first : first + _CHUNK] for first in range(0, len(missing), _CHUNK)]
        encoded = on_cluster(self.encoder.encode, chunks) if is_on_ray() else map(self._encode, chunks)
        whole, left = sum(map(len, new)) or 1, sum(map(len, missing))
        progress("Reading", len(new) - len(missing), len(new))
        for chunk, vectors in zip(chunks, encoded, strict=True):
            self.known.add(chunk, vectors)
            if cache:
                cache.keep(self.encoder.key, chunk, vectors)
            left -= sum(map(len, chunk))
            progress("Reading", len(new) - len(new) * left // whole, len(new))

    def of(self, texts: Sequence[str]) -> np.ndarray:
        if new := self._new(texts):
            self.known.add(new, self._encode(new))
        return np.array([self.known[text] for text in texts], dtype=np.float32).reshape(len(texts), self.encoder.width)

    def of_topic(self, topic: str | None) -> np.ndarray | None:
        return self.of([topic])[0] if topic else None

    def tokens(self, texts: Sequence[str]) -> Iterator[Tokens]:
        """The same whether they were kept or are read again."""
        for first in range(0, len(texts), _CHUNK):
            chunk = texts[first : first + _CHUNK]
            missing = [text for text in chunk if text not in self._kept_tokens]
            read = dict(zip(missing, map(_compact, self.encoder.tokens(missing)), strict=True))
            yield from (self._kept_tokens.get(text) or read[text] for text in chunk)

    def _new(self, texts: Iterable[str]) -> list[str]:
        new = list(dict.fromkeys(text for text in texts if text not in self.known))
        for text in new:
            if self._room <= 0:
                break
            self._room -= len(text) + _MARKERS
            self.shadeable.add(text)
        return new

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        return self.encoder.encode(texts, on_tokens=self._keep if self.shadeable else None)

    def _keep(self, text: str, tokens: Callable[[], Tokens]) -> None:
        if text in self.shadeable:
            self._kept_tokens[text] = _compact(tokens())


def _compact(tokens: Tokens) -> Tokens:
    return Tokens(tokens.spans, tokens.vectors.astype(np.float16))
