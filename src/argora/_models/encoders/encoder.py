"""Turn texts into vectors."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from tokenizers import Tokenizer

from argora._errors import ArgoraError
from argora._models.encoders.features import Dense
from argora._models.hub import ENGLISH
from argora._models.runtime import Reader, workers
from argora._models.weights_file import digest_of
from argora._progress import Progress, silent

_NO_SPAN = (0, 0)
_BATCH_TOKENS = 384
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


OnTokens = Callable[[str, Callable[[], Tokens]], None]


def _tokens(spans: list[tuple[int, int]], vectors: np.ndarray) -> Tokens:
    return Tokens(spans, vectors / np.linalg.norm(vectors.sum(axis=0)))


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

    def __init__(self, network: Network, dense: Dense | None = None) -> None:
        self.network, self._dense = network, dense
        self.width = len(dense.bias) if dense else network.width

    @property
    def key(self) -> str:
        dense = self._dense
        layer = {"weight": dense.weight, "bias": dense.bias} if dense else {}
        return digest_of(f"{self.network.key} {dense.features if dense else ''}", layer)

    def encode(
        self, texts: Sequence[str], progress: Progress = silent, on_tokens: OnTokens | None = None
    ) -> np.ndarray:
        """Vectors of length 1, shaped (texts, width).

        `on_tokens` may be handed a way to get a text's tokens, which saves reading it again.
        """
        if self._dense:
            return unit_length(np.tanh(self._dense.of(self.means(texts, progress), list(map(encoder_input, texts)))))
        return unit_length(self.means(texts, progress, on_tokens))

    def means(self, texts: Sequence[str], progress: Progress = silent, on_tokens: OnTokens | None = None) -> np.ndarray:
        """Of each text's token states. Each distinct text is read once."""
        distinct = list(dict.fromkeys(texts))
        means = np.zeros((len(distinct), self.network.width), dtype=np.float32)
        for first in range(0, len(distinct), _TEXTS_AT_ONCE):
            owners, windows = self._windows(distinct[first : first + _TEXTS_AT_ONCE])
            pooled = np.zeros((len(windows), self.network.width), dtype=np.float32)
            lengths = np.bincount(owners, [len(window.ids) for window in windows]).astype(np.float32)
            n_tokens, seen, n_windows = int(lengths.sum()), 0, Counter(owners)
            for index, states in self.token_states([window.ids for window in windows]):
                pooled[index] = states.sum(axis=0)
                if on_tokens and n_windows[owners[index]] == 1:
                    on_tokens(distinct[first + owners[index]], partial(_tokens, windows[index].spans, states))
                seen += len(states)
                progress("Reading", first + len(lengths) * seen // n_tokens, len(distinct))
            np.add.at(means, first + np.array(owners), pooled / lengths[owners, None])
        row = {text: index for index, text in enumerate(distinct)}
        return means[[row[text] for text in texts]]

    def tokens(self, texts: Sequence[str]) -> list[Tokens]:
        owners, windows = self._windows(texts)
        states = dict(self.token_states([window.ids for window in windows]))
        parts = defaultdict(list)
        for index, owner in enumerate(owners):
            parts[owner].append(index)
        result = []
        for text, indices in zip(texts, parts.values(), strict=True):
            vectors = np.concatenate([states[index] for index in indices])
            spans = [span for index in indices for span in windows[index].spans]
            if self._dense:
                vectors, spans = self._dense.split_tanh(vectors, encoder_input(text)), [*spans, _NO_SPAN]
            result.append(_tokens(spans, vectors))
        return result

    def _windows(self, texts: Sequence[str]) -> tuple[list[int], list[_Window]]:
        """Every window of every text, between its markers, and the index of the text that each comes from."""
        owners, windows, (opening, closing) = [], [], self.markers
        room = self.network.window - len(opening) - len(closing)
        for owner, text in enumerate(texts):
            whole = self.tokenizer.encode(encoder_input(text), add_special_tokens=False)
            ids, spans = whole.ids, whole.offsets
            for first in range(0, max(len(ids), 1), room):
                marked = [_NO_SPAN] * len(opening) + spans[first : first + room] + [_NO_SPAN] * len(closing)
                owners.append(owner)
                windows.append(_Window(opening + ids[first : first + room] + closing, marked))
        return owners, windows

    def token_states(self, windows: Sequence[Sequence[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """The states (tokens, width) of each window of token ids, with its index, in any order."""
        by_length = defaultdict(list)
        for index, window in enumerate(windows):
            by_length[len(window)].append(index)
        batches = []
        for length, indices in by_length.items():
            size = max(1, _BATCH_TOKENS // length)
            batches += [indices[start : start + size] for start in range(0, len(indices), size)]
        read = self._read

        def run(batch: list[int]) -> np.ndarray:
            return read(np.array([windows[index] for index in batch], dtype=np.int64))

        for batch, states in zip(batches, (workers().map if len(batches) > 1 else map)(run, batches), strict=True):
            yield from zip(batch, states, strict=True)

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
    def _read(self) -> Reader:
        return self.network.open()

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to a Ray worker unopened."""
        return Encoder, (self.network, self._dense)
