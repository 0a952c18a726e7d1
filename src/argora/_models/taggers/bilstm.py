"""Run a trained attention BiLSTM without PyTorch. The equations are beside the layers in `_training.tagger`."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.special import expit

from argora._models.taggers.bilstm_inputs import FILTER_WIDTH, Architecture, casing, character_ids
from argora._models.taggers.layers import Recurrent, linear
from argora._models.taggers.word_vectors import WordVectors

_ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {"linear": np.asarray, "sigmoid": expit, "tanh": np.tanh}


class BiLSTM:
    def __init__(
        self, architecture: Architecture, weights: Mapping[str, np.ndarray], vectors: WordVectors, alphabet: str
    ) -> None:
        self._architecture, self._weights, self._vectors, self._alphabet = architecture, weights, vectors, alphabet
        names = ["layers.0", "layers.1"] + ["characters.lstm"] * (architecture.characters == "lstm")
        self._recurrent = {name: Recurrent(weights, name) for name in names}

    def read(self, sequences: Sequence[Sequence[str]]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For sequences no longer than the context: each tag's score (tokens, tags), and the attention (tokens,)."""
        row = {word: index for index, word in enumerate(dict.fromkeys(w for words in sequences for w in words))}
        features = self._features(list(row))
        lengths = np.array([len(words) for words in sequences], dtype=np.int32)
        states = np.zeros((lengths.max(), len(sequences), features.shape[1]), dtype=np.float32)
        attention = []
        for index, words in enumerate(sequences):
            inputs = features[[row[word] for word in words]]
            attention.append(self._attention(inputs))
            states[: len(words), index] = inputs * attention[-1][:, None]
        for layer in ("layers.0", "layers.1"):
            both, _ = self._recurrent[layer](states, lengths)
            states = np.concatenate([both[:, 0], both[:, 1]], axis=-1)
        scores = linear(self._weights, "classifier", states)
        return [(scores[:length, index], attention[index]) for index, length in enumerate(lengths)]

    def _features(self, words: Sequence[str]) -> np.ndarray:
        parts = [self._vectors.of(words), self._weights["casing.weight"][[casing(word) for word in words]]]
        if self._architecture.characters == "none":
            return np.concatenate(parts, axis=1)
        ids = character_ids(words, self._alphabet)
        letters = self._weights["characters.embedding.weight"][ids] * (ids > 0)[..., None]
        if self._architecture.characters == "cnn":
            padded = np.pad(letters, ((0, 0), (FILTER_WIDTH // 2,) * 2, (0, 0)))
            views = np.lib.stride_tricks.sliding_window_view(padded, FILTER_WIDTH, axis=1)
            filtered = linear(self._weights, "characters.convolution", views.reshape(*ids.shape, -1))
            parts.append(np.where(ids[..., None] > 0, filtered, -np.inf).max(axis=1))
        else:
            lengths = (ids > 0).sum(axis=1, dtype=np.int32)
            parts += list(self._recurrent["characters.lstm"](letters.transpose(1, 0, 2), lengths)[1])
        return np.concatenate(parts, axis=1)

    def _attention(self, inputs: np.ndarray) -> np.ndarray:
        kind, activation, n = self._architecture.attention, _ACTIVATIONS[self._architecture.activation], len(inputs)
        if kind == "none":
            return np.ones(n, dtype=np.float32)
        weight, bias = self._weights["attention.weight"], self._weights["attention.bias"]
        if kind == "word":
            return activation(inputs @ weight + bias).mean(axis=1)
        return activation(inputs.T @ weight[-n:, -n:] + bias[-n:]).mean(axis=0)
