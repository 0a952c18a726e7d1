"""Turn texts into vectors."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from tokenizers import Tokenizer

from argora._errors import ArgoraError
from argora._models.encoders.features import Dense
from argora._models.encoders.words import packed_words, stems_of
from argora._models.hub import ENGLISH
from argora._models.runtime import Reader, has_gpu, workers
from argora._models.weights_file import digest_of
from argora._progress import Progress, silent

_T = TypeVar("_T")

_ENCODING_FORMAT = 2
"""Part of the key under which encodings are stored."""
_NO_SPAN = (0, 0)
_GPU_BATCH_TOKENS = 32_768
_TEXTS_AT_ONCE = 8192


def encoder_input(text: str) -> str:
    """What the encoder reads. A closing full stop says nothing, so it must not move a score."""
    return text.rstrip(" \t\r\n.!")


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def tokenizer() -> Tokenizer:
    """The base encoder's."""
    return _read_tokenizer(ENGLISH.file("tokenizer.json"))


@cache
def _read_tokenizer(path: Path) -> Tokenizer:
    try:
        loaded = Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises a bare Exception.
        raise ArgoraError(f"{path} is missing or damaged. Delete it and download it again.") from error
    loaded.no_padding()
    loaded.no_truncation()
    return loaded


class Network(Protocol):
    """Where an encoder comes from. It reads `window` tokens at a time, and gives each a state of `width` numbers."""

    @property
    def width(self) -> int: ...

    @property
    def window(self) -> int: ...

    @property
    def key(self) -> str:
        """Hexadecimal, and different for any two networks."""

    def tokenizer_file(self) -> Path: ...

    def open(self) -> Reader: ...


@dataclass(frozen=True)
class Tokens:
    """A text's vector, taken apart: the rows of `vectors` add up to it. What is no word has an empty span."""

    spans: list[tuple[int, int]]
    vectors: np.ndarray


class States(NamedTuple):
    """A text's token states in a byte each, from which its `Tokens` follow. `steps` has each token's scale."""

    numbers: np.ndarray
    steps: np.ndarray


def _compact(states: np.ndarray) -> States:
    steps = np.maximum(states.max(axis=-1, keepdims=True), -states.min(axis=-1, keepdims=True)) / 127
    return States(np.rint(states / steps).astype(np.int8), steps)


def _tokens(spans: list[tuple[int, int]], vectors: np.ndarray) -> Tokens:
    return Tokens(spans, vectors / np.linalg.norm(vectors.sum(axis=0)))


def word_rows(spans: Sequence[tuple[int, int]]) -> list[int]:
    """The tokens that are kept as a text's words: all but the markers, unless it has nothing else."""
    return [row for row, span in enumerate(spans) if span != _NO_SPAN] or [0]


class Pooled(NamedTuple):
    """For a batch: the sum of each text's token states, each token's numbers as a word, and the states themselves."""

    sums: np.ndarray
    words: np.ndarray | None
    states: Callable[[], np.ndarray]


class _Window(NamedTuple):
    ids: list[int]
    spans: list[tuple[int, int]]


class Encoder:
    """A mean-pooled network, with a dense tanh layer on top if it has one. A text of any length is read whole.

    A batch holds texts of one length and runs on one thread, so a text's vector depends neither on the other texts
    nor on the number of cores.
    """

    has_tokens = True
    """Whether a vector can be taken apart into those of its tokens."""
    is_quick = False
    """Whether to encode a text takes less than to fetch it from a cache, or to cut and score it."""
    _batch_tokens = 384
    """A processor is fastest while a batch fits in its cache."""

    def __init__(self, network: Network, dense: Dense | None = None, projection: np.ndarray | None = None) -> None:
        """`projection` leads from token states to words. Without it, texts have none."""
        self.network, self._dense, self._projection = network, dense, projection
        self.width, self.has_dense_layer = len(dense.bias) if dense else network.width, dense is not None

    @property
    def key(self) -> str:
        dense = self._dense
        layer = {"weight": dense.weight, "bias": dense.bias} if dense else {}
        layer |= {} if self._projection is None else {"words": self._projection}
        return digest_of(f"{_ENCODING_FORMAT} {self.network.key} {dense.features if dense else ''}", layer)

    def encodings(self, texts: Sequence[str], kept: dict[str, States | None] | None = None) -> list[bytes]:
        """Each text's vector, followed by its words. The states of those that are keys of `kept` are put there."""
        if self._dense or not self.has_tokens:
            return [vector.tobytes() for vector in self.encode(texts).astype("<f4")]
        (opening, closing), kept = self.markers, {} if kept is None else kept
        windows = [opening + ids + closing for ids in self._token_ids(list(map(encoder_input, texts)))]
        own_rows, stems = slice(len(opening), -len(closing) or None), self._stems
        encodings = [b""] * len(texts)

        def pack(batch: Sequence[int], ids: np.ndarray, read: Pooled, rows: slice | list[int] = own_rows) -> None:
            parts = [unit_length(read.sums).astype("<f4").view(np.uint8)]
            if read.words is not None:
                parts.append(packed_words(read.words[:, rows], stems[ids[:, rows]]))
            for index, row in zip(batch, np.hstack(parts), strict=True):
                encodings[index] = row.tobytes()
            if kept and (wanted := [place for place, index in enumerate(batch) if texts[index] in kept]):
                for place, numbers, steps in zip(wanted, *_compact(read.states()[wanted]), strict=True):
                    kept[texts[batch[place]]] = States(numbers, steps)

        n_markers = len(opening) + len(closing)
        usual = {index: ids for index, ids in enumerate(windows) if n_markers < len(ids) <= self.network.window}
        list(self._in_batches(usual, lambda batch, ids: pack(batch, ids, self._pooled(ids))))
        others = [index for index in range(len(texts)) if index not in usual]
        for place, spans, states in self.states([texts[index] for index in others]):
            ids, rows = np.zeros((1, len(spans)), dtype=int), word_rows(spans)
            ids[0, rows] = windows[others[place]][own_rows][: len(rows)] or 0
            pack([others[place]], ids, self._of_states(states[None]), rows)
        return encodings

    def _token_ids(self, texts: list[str]) -> Iterator[list[int]]:
        return (own.ids for own in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False))

    def _pooled(self, ids: np.ndarray) -> Pooled:
        return self._of_states(self._read(ids))

    def _of_states(self, states: np.ndarray) -> Pooled:
        words = None if self._projection is None else states @ self._projection.T
        return Pooled(states.sum(axis=1), words, lambda: states)

    def tokens_from(self, texts: Sequence[str], states: Iterable[States]) -> Iterator[Tokens]:
        """From states that `encodings` has kept."""
        spans: list[list[tuple[int, int]]] = [[] for _ in texts]
        for owner, window in zip(*self._windows(texts), strict=True):
            spans[owner] += window.spans
        return (_tokens(own, numbers * steps) for own, (numbers, steps) in zip(spans, states, strict=True))

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Vectors of length 1, shaped (texts, width)."""
        if self._dense:
            return unit_length(np.tanh(self._dense.of(self.means(texts, progress), list(map(encoder_input, texts)))))
        return unit_length(self.means(texts, progress))

    def means(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Of each text's token states. Each distinct text is read once."""
        row = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        means = np.zeros((len(row), self.network.width), dtype=np.float32)
        for done, (index, _, states) in enumerate(self.states(list(row)), start=1):
            means[index] = states.mean(axis=0)
            progress("Reading", done, len(row))
        return means[[row[text] for text in texts]]

    def tokens(self, texts: Sequence[str]) -> list[Tokens]:
        found = {}
        for index, spans, states in self.states(texts):
            if self._dense:
                found[index] = _tokens([*spans, _NO_SPAN], self._dense.split_tanh(states, encoder_input(texts[index])))
            else:
                found[index] = _tokens(spans, states)
        return [found[index] for index in range(len(texts))]

    def states(self, texts: Sequence[str]) -> Iterator[tuple[int, list[tuple[int, int]], np.ndarray]]:
        """Each text's index, with the spans and states of all its windows, in any order."""
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            owners, windows = self._windows(texts[first : first + _TEXTS_AT_ONCE])
            n_windows, waiting = Counter(owners), defaultdict[int, dict[int, np.ndarray]](dict)
            for index, states in self.token_states([window.ids for window in windows]):
                waiting[owner := owners[index]][index] = states
                if len(waiting[owner]) == n_windows[owner]:
                    parts = sorted(waiting.pop(owner).items())
                    spans = [span for part, _ in parts for span in windows[part].spans]
                    yield first + owner, spans, np.concatenate([states for _, states in parts])

    def _windows(self, texts: Sequence[str]) -> tuple[list[int], list[_Window]]:
        """Every window of every text, between its markers, and the index of the text that each comes from."""
        owners, windows, (opening, closing) = [], [], self.markers
        room = self.network.window - len(opening) - len(closing)
        for owner, whole in enumerate(
            self.tokenizer.encode_batch(list(map(encoder_input, texts)), add_special_tokens=False)
        ):
            ids, spans = whole.ids, whole.offsets
            for first in range(0, max(len(ids), 1), room):
                marked = [_NO_SPAN] * len(opening) + spans[first : first + room] + [_NO_SPAN] * len(closing)
                owners.append(owner)
                windows.append(_Window(opening + ids[first : first + room] + closing, marked))
        return owners, windows

    def token_states(self, windows: Sequence[Sequence[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """The states (tokens, width) of each window of token ids, with its index, in any order."""
        numbered = dict(enumerate(windows))
        for pairs in self._in_batches(numbered, lambda batch, ids: zip(batch, self._read(ids), strict=True)):
            yield from pairs

    def _in_batches(
        self, windows: Mapping[int, Sequence[int]], then: Callable[[list[int], np.ndarray], _T]
    ) -> Iterator[_T]:
        """`then` gets the indices and ids of each batch, on a thread of its own."""
        by_length = defaultdict(list)
        for index, window in windows.items():
            by_length[len(window)].append(index)
        batches, room = [], _GPU_BATCH_TOKENS if has_gpu() else self._batch_tokens
        for length, indices in by_length.items():
            size = max(1, room // length)
            batches += [indices[start : start + size] for start in range(0, len(indices), size)]
        _ = self._read  # It is opened once, before the threads need it.

        def run(batch: list[int]) -> _T:
            return then(batch, np.array([windows[index] for index in batch], dtype=np.int64))

        return (workers().map if len(batches) > 1 else map)(run, batches)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return _read_tokenizer(self.network.tokenizer_file())

    @cached_property
    def markers(self) -> tuple[list[int], list[int]]:
        """The tokens that the network expects before a text, and after it."""
        sample = self.tokenizer.encode("a")
        own = [place for place, is_marker in enumerate(sample.special_tokens_mask) if not is_marker]
        return sample.ids[: own[0]], sample.ids[own[-1] + 1 :]

    @cached_property
    def _stems(self) -> np.ndarray:
        return stems_of(self.tokenizer.get_vocab())

    @cached_property
    def _read(self) -> Reader:
        return self.network.open()

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to a Ray worker unopened."""
        return Encoder, (self.network, self._dense, self._projection)
