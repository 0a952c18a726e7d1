"""The one store of a run's vectors. It encodes each text once, as bytes: its vector, then its words."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np

from argora._models.encoders.encoder import Encoder, States, Tokens
from argora._models.encoders.vector_store import VectorStore
from argora._models.encoders.words import Words
from argora._progress import Progress, silent
from argora._ray_cluster import is_on_ray, on_cluster

_CHUNK = 2048
"""So many texts are encoded at a time, and at most so many are lost to an interruption."""
_MARKERS = 10
"""The characters that would take as much room as a text's start and end markers do."""


class LastingVectors(Protocol):
    """Where vectors outlast the process: the cache, or a project's file. It is not asked about under `fewest` texts."""

    fewest: int

    def find(self, encoder: str, texts: Iterable[str]) -> Iterator[Mapping[str, bytes]]: ...

    def keep(self, encoder: str, encodings: Mapping[str, bytes]) -> None: ...


class Vectors:
    """The first texts, up to `shading_room` characters, are `shadeable`.

    Their tokens are kept if they are at hand, which they are not for a vector from the cache or from a cluster.
    """

    def __init__(self, encoder: Encoder, shading_room: int = 0, *, cache: LastingVectors | None = None) -> None:
        self.encoder, self._room, self.cache = encoder, shading_room, cache
        self.known = VectorStore()
        self._states: dict[str, States | None] = {}

    @property
    def shadeable(self) -> Container[str]:
        return self._states

    def add(self, texts: Iterable[str], progress: Progress = silent) -> None:
        """The bulk of a run's texts, which are worth the cache or a cluster."""
        new = self._new(texts)
        cache = self.cache if self.cache and len(new) >= self.cache.fewest else None
        for found in cache.find(self.encoder.key, new) if cache else ():
            self.known.add(found)
        missing = sorted((text for text in new if text not in self.known), key=len)
        chunks = [missing[first : first + _CHUNK] for first in range(0, len(missing), _CHUNK)]
        encoded = on_cluster(self.encoder.encodings, chunks) if is_on_ray() else map(self._encode, chunks)
        whole, left = sum(map(len, new)) or 1, sum(map(len, missing))
        progress("Reading", len(new) - len(missing), len(new))
        for chunk, encodings in zip(chunks, encoded, strict=True):
            self.known.add(found := dict(zip(chunk, encodings, strict=True)))
            if cache:
                cache.keep(self.encoder.key, found)
            left -= sum(map(len, chunk))
            progress("Reading", len(new) - len(new) * left // whole, len(new))

    def read(self, texts: Sequence[str]) -> None:
        """Texts that are worth neither. Once they are known, any thread can ask for them."""
        if new := self._new(texts):
            self.known.add(dict(zip(new, self._encode(new), strict=True)))

    def of(self, texts: Sequence[str]) -> np.ndarray:
        return self._vectors(self._encodings(texts))

    def with_words(self, texts: Sequence[str]) -> tuple[np.ndarray, Words]:
        encodings = self._encodings(texts)
        return self._vectors(encodings), Words([encoding[4 * self.encoder.width :] for encoding in encodings])

    def of_topic(self, topic: str | None) -> np.ndarray | None:
        return self.of([topic])[0] if topic else None

    def tokens(self, texts: Sequence[str]) -> Iterator[Tokens]:
        """The same whether they were kept or are read again."""
        for first in range(0, len(texts), _CHUNK):
            chunk = texts[first : first + _CHUNK]
            if self.encoder.has_dense_layer:
                yield from self.encoder.tokens(chunk)
                continue
            states = {text: self._states.get(text) for text in chunk}
            self.encoder.encodings([text for text, own in states.items() if own is None], states)
            yield from self.encoder.tokens_from(chunk, filter(None, map(states.get, chunk)))

    def _encodings(self, texts: Sequence[str]) -> list[bytes]:
        self.read(texts)
        return [self.known[text] for text in texts]

    def _vectors(self, encodings: Sequence[bytes]) -> np.ndarray:
        width = self.encoder.width
        return np.frombuffer(bytearray().join(own[: 4 * width] for own in encodings), dtype="<f4").reshape(-1, width)

    def _new(self, texts: Iterable[str]) -> list[str]:
        new = list(dict.fromkeys(text for text in texts if text not in self.known))
        for text in new:
            if self._room <= 0:
                break
            self._room -= len(text) + _MARKERS
            self._states[text] = None
        return new

    def _encode(self, texts: Sequence[str]) -> list[bytes]:
        return self.encoder.encodings(texts, self._states)
