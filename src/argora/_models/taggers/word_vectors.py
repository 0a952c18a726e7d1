"""Frozen word vectors: read from a file, or derived from the hub encoder."""

import gzip
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from argora._errors import ArgoraError
from argora._models.encoders.adapter import Adapted
from argora._models.encoders.encoder import Encoder
from argora._models.hub import WIDTH

_DERIVED_WIDTH = 128
_DERIVED_SPREAD = 0.7
_COMMON_WORDS = 50_000
"""A file lists common words first. So many are kept with a model, besides those of its corpus."""


class WordVectors(Protocol):
    @property
    def width(self) -> int: ...

    def of(self, words: Sequence[str]) -> np.ndarray:
        """Shaped (words, width)."""

    def tensors(self) -> dict[str, np.ndarray]:
        """What `stored_vectors` needs."""


@dataclass(frozen=True, eq=False)
class ListedVectors:
    """A word is looked up as written, then in lower case. The last row of `table` serves all unknown words."""

    words: Sequence[str]
    table: np.ndarray

    @property
    def width(self) -> int:
        return self.table.shape[1]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def rows(self, words: Sequence[str]) -> list[int]:
        return [self._rows.get(word, self._rows.get(word.lower(), -1)) for word in words]

    def of(self, words: Sequence[str]) -> np.ndarray:
        return self.table[self.rows(words)].astype(np.float32)

    def tensors(self) -> dict[str, np.ndarray]:
        return {"vectors.words": np.frombuffer("\n".join(self.words).encode(), np.uint8), "vectors.table": self.table}


@dataclass(frozen=True, eq=False)
class DerivedVectors:
    """Each word is encoded alone and projected on a few principal components, so no word is unknown."""

    mean: np.ndarray
    projection: np.ndarray

    @property
    def width(self) -> int:
        return self.projection.shape[1]

    def of(self, words: Sequence[str]) -> np.ndarray:
        return (_encoded(words) - self.mean) @ self.projection

    def tensors(self) -> dict[str, np.ndarray]:
        return {"vectors.mean": self.mean, "vectors.projection": self.projection}


def derived_vectors(words: Collection[str]) -> DerivedVectors:
    """Fitted to the running words of a training corpus. Common words weigh more, since they carry the argument."""
    distinct, counts = np.unique([word.lower() for word in words], return_counts=True)
    vectors, weights = _encoded(distinct.tolist()).astype(np.float64), np.sqrt(counts)
    mean = np.average(vectors, axis=0, weights=weights)
    covariance = (vectors - mean).T @ ((vectors - mean) * weights[:, None]) / weights.sum()
    variances, directions = (part[..., ::-1][..., :_DERIVED_WIDTH] for part in np.linalg.eigh(covariance))
    directions = directions * np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(_DERIVED_WIDTH)])
    projection = _DERIVED_SPREAD * directions / np.sqrt(max(variances.mean(), 1e-6))
    return DerivedVectors(mean.astype(np.float32), np.ascontiguousarray(projection, dtype=np.float32))


def read_vectors(path: Path, needed: Collection[str]) -> ListedVectors:
    """A GloVe, word2vec or fastText text file, which may be gzipped. The unknown vector is the mean."""
    wanted = {*needed, *map(str.lower, needed)}
    found: dict[str, np.ndarray] = {}
    width = 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            for number, raw in enumerate(file, start=1):
                line = raw.decode("utf-8", "replace").removeprefix("\ufeff").rstrip().replace("\t", " ")
                if not line or (number > _COMMON_WORDS and line.partition(" ")[0] not in wanted):
                    continue
                cells = [cell for cell in line.split(" ") if cell]
                if not width and len(cells) == 2 and all(map(str.isdecimal, cells)):
                    width = int(cells[1])
                    continue
                width = width or len(cells) - 1
                # A few of GloVe's words hold spaces, so the numbers are counted from the end.
                word = " ".join(cells[: len(cells) - width]) or " " * line.startswith(" ")
                found.setdefault(word, _numbers(word, cells[len(cells) - width :], width, f"{path}, line {number}"))
    except (OSError, EOFError, zlib.error) as error:
        raise ArgoraError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if not found.keys() & wanted:
        raise ArgoraError(f"{path} has a vector for no word of the corpus.")
    table = np.array(list(found.values()))
    return ListedVectors(list(found), np.vstack([table, table.mean(axis=0)]).astype(np.float16))


def stored_vectors(tensors: Mapping[str, np.ndarray]) -> WordVectors:
    if "vectors.table" in tensors:
        return ListedVectors(tensors["vectors.words"].tobytes().decode().split("\n"), tensors["vectors.table"])
    return DerivedVectors(tensors["vectors.mean"], tensors["vectors.projection"])


def _numbers(word: str, cells: Sequence[str], width: int, where: str) -> np.ndarray:
    try:
        numbers = np.array(cells, dtype=np.float32)
    except ValueError:
        numbers = np.zeros(0, dtype=np.float32)
    too_long = " " in word and "." in word.rpartition(" ")[2] and word[-1].isdigit()
    if not word or too_long or not 0 < len(numbers) == width or not (np.abs(numbers) < 6e4).all():
        raise ArgoraError(
            f"{where}, is not a word followed by {width or 'its'} numbers. Word vectors must be in the text format of "
            "GloVe, word2vec or fastText (.txt or .vec, not .bin)."
        )
    return numbers


@cache
def _encoder_and_memory() -> tuple[Encoder, dict[str, np.ndarray]]:
    return Encoder(Adapted({})), {}


def _encoded(words: Sequence[str]) -> np.ndarray:
    encoder, known = _encoder_and_memory()
    if new := sorted({word.lower() for word in words} - known.keys()):
        known.update(zip(new, encoder.encode(new), strict=True))
    return np.array([known[word.lower()] for word in words], dtype=np.float32).reshape(len(words), WIDTH)
