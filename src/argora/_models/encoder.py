"""Turn texts into vectors."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Encoding, Tokenizer

from argora._errors import ArgoraError
from argora._models.adapter import merged_encoder, merged_model
from argora._models.hub import encoder_file
from argora._models.runtime import open_session, workers
from argora._progress import Progress, silent

WIDTH = 384
WINDOW_TOKENS = 256
_BATCH_TOKENS = 384
_TEXTS_AT_ONCE = 8192


def encoder_input(text: str) -> str:
    """What the encoder reads. A closing full stop says nothing, so it must not move a score."""
    return text.rstrip(" \t\r\n.!")


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def tokenizer() -> Tokenizer:
    return _read_tokenizer(encoder_file("tokenizer.json"))


@cache
def _read_tokenizer(path: Path) -> Tokenizer:
    try:
        loaded = Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises a bare Exception.
        raise ArgoraError(f"{path} is damaged. Delete it and download it again.") from error
    loaded.no_padding()
    loaded.no_truncation()
    return loaded


@dataclass(frozen=True)
class Tokens:
    """A text's vector, taken apart: the rows of `vectors` add up to it. Start and end markers have empty spans."""

    spans: list[tuple[int, int]]
    vectors: np.ndarray


class Encoder:
    """The mean-pooled, adapted encoder. A text of any length is read whole, through windows.

    A batch holds texts of one length and runs on one thread, so a text's vector depends neither on the other texts
    nor on the number of cores.
    """

    def __init__(self, adapter: Mapping[str, np.ndarray], *, passing: bool = False) -> None:
        """A `passing` adapter, such as one epoch's, is merged in memory and leaves nothing in the cache."""
        self._adapter, self._passing = adapter, passing

    def encode(
        self, texts: Sequence[str], progress: Progress = silent, on_tokens: Callable[[str, Tokens], None] | None = None
    ) -> np.ndarray:
        """Vectors of length 1, shaped (texts, WIDTH). Each distinct text is encoded once.

        `on_tokens` is handed the tokens of each text that fits one window, which saves reading it again.
        """
        distinct = list(dict.fromkeys(texts))
        sums = np.zeros((len(distinct), WIDTH), dtype=np.float32)
        for first in range(0, len(distinct), _TEXTS_AT_ONCE):
            owners, windows = self._windows(distinct[first : first + _TEXTS_AT_ONCE])
            pooled = np.zeros((len(windows), WIDTH), dtype=np.float32)
            n_tokens, seen, n_windows = sum(map(len, windows)), 0, Counter(owners)
            for index, states in self.token_states([window.ids for window in windows]):
                pooled[index] = states.sum(axis=0)
                if on_tokens and n_windows[owners[index]] == 1:
                    shares = states / np.linalg.norm(pooled[index])
                    on_tokens(distinct[first + owners[index]], Tokens(windows[index].offsets, shares))
                seen += len(states)
                progress("Reading", first + (owners[-1] + 1) * seen // n_tokens, len(distinct))
            np.add.at(sums, first + np.array(owners), pooled)
        row = {text: index for index, text in enumerate(distinct)}
        return unit_length(sums)[[row[text] for text in texts]]

    def tokens(self, texts: Sequence[str]) -> list[Tokens]:
        owners, windows = self._windows(texts)
        states = dict(self.token_states([window.ids for window in windows]))
        parts = defaultdict(list)
        for index, owner in enumerate(owners):
            parts[owner].append(index)
        result = []
        for indices in parts.values():
            vectors = np.concatenate([states[index] for index in indices])
            spans = [span for index in indices for span in windows[index].offsets]
            result.append(Tokens(spans, vectors / np.linalg.norm(vectors.sum(axis=0))))
        return result

    def _windows(self, texts: Sequence[str]) -> tuple[list[int], list[Encoding]]:
        """Every window of every text, and the index of the text that each comes from."""
        owners, windows = [], []
        for owner, text in enumerate(texts):
            whole = self._tokenizer.encode(encoder_input(text), add_special_tokens=False)
            whole.truncate(WINDOW_TOKENS - 2)
            marked = self._tokenizer.post_process(whole)
            for window in (marked, *marked.overflowing):
                owners.append(owner)
                windows.append(window)
        return owners, windows

    def token_states(self, windows: Sequence[Sequence[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """The states (tokens, WIDTH) of each window of token ids, with its index, in any order."""
        by_length = defaultdict(list)
        for index, window in enumerate(windows):
            by_length[len(window)].append(index)
        batches = []
        for length, indices in by_length.items():
            size = max(1, _BATCH_TOKENS // length)
            batches += [indices[start : start + size] for start in range(0, len(indices), size)]
        session = self._session

        def run(batch: list[int]) -> np.ndarray:
            ids = np.array([windows[index] for index in batch], dtype=np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            return session.run(None, feed)[0]

        for batch, states in zip(batches, (workers().map if len(batches) > 1 else map)(run, batches), strict=True):
            yield from zip(batch, states, strict=True)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return tokenizer()

    @cached_property
    def _session(self) -> Any:
        if self._passing:
            return open_session(merged_model(self._adapter))
        try:
            return open_session(str(merged_encoder(self._adapter)))
        except ArgoraError:
            raise
        except Exception:  # A damaged cache entry. ONNX Runtime's errors share no base class.
            return open_session(str(merged_encoder(self._adapter, rebuild=True)))
