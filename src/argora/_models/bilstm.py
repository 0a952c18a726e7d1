"""Run a trained attention BiLSTM without PyTorch. The equations are beside the layers in `_training.tagger`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit

from argora._models.bilstm_inputs import FILTER_WIDTH, Architecture, casing, character_ids
from argora._models.runtime import open_session
from argora._models.word_vectors import WordVectors

_ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {"linear": np.asarray, "sigmoid": expit, "tanh": np.tanh}
_ONNX_GATE_ORDER = [0, 3, 1, 2]
"""PyTorch has input, forget, cell, output. ONNX has input, output, forget, cell."""


class BiLSTM:
    def __init__(
        self, architecture: Architecture, weights: Mapping[str, np.ndarray], vectors: WordVectors, alphabet: str
    ) -> None:
        self._architecture, self._weights, self._vectors, self._alphabet = architecture, weights, vectors, alphabet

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
            both, _ = self._lstm(layer, states, lengths)
            states = np.concatenate([both[:, 0], both[:, 1]], axis=-1)
        scores = self._linear("classifier", states)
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
            filtered = self._linear("characters.convolution", views.reshape(*ids.shape, -1))
            parts.append(np.where(ids[..., None] > 0, filtered, -np.inf).max(axis=1))
        else:
            lengths = (ids > 0).sum(axis=1, dtype=np.int32)
            parts += list(self._lstm("characters.lstm", letters.transpose(1, 0, 2), lengths)[1])
        return np.concatenate(parts, axis=1)

    def _attention(self, inputs: np.ndarray) -> np.ndarray:
        kind, activation, n = self._architecture.attention, _ACTIVATIONS[self._architecture.activation], len(inputs)
        if kind == "none":
            return np.ones(n, dtype=np.float32)
        weight, bias = self._weights["attention.weight"], self._weights["attention.bias"]
        if kind == "word":
            return activation(inputs @ weight + bias).mean(axis=1)
        return activation(inputs.T @ weight[-n:, -n:] + bias[-n:]).mean(axis=0)

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        weight = self._weights[f"{name}.weight"]
        return inputs @ weight.reshape(len(weight), -1).T + self._weights[f"{name}.bias"]

    def _lstm(self, name: str, inputs: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        """The states (steps, 2, batch, units), and each direction's last (2, batch, units)."""

        def both_ways(part: str) -> np.ndarray:
            ways = np.stack([self._weights[f"{name}.{way}.{part}_l0"] for way in ("ahead", "back")])
            return ways.reshape(2, 4, -1)[:, _ONNX_GATE_ORDER].reshape(ways.shape)

        feed = {"X": np.ascontiguousarray(inputs), "W": both_ways("weight_ih"), "R": both_ways("weight_hh")}
        feed |= {"B": np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1), "lengths": lengths}
        return _lstm_session(feed["R"].shape[-1]).run(None, feed)


@cache
def _lstm_session(units: int) -> Any:
    from onnx import TensorProto, helper

    inputs, outputs = ["X", "W", "R", "B", "lengths"], ["states", "last"]
    node = helper.make_node("LSTM", inputs, outputs, hidden_size=units, direction="bidirectional")
    typed = [
        helper.make_tensor_value_info(name, TensorProto.INT32 if name == "lengths" else TensorProto.FLOAT, None)
        for name in inputs + outputs
    ]
    graph = helper.make_graph([node], "bilstm", typed[: len(inputs)], typed[len(inputs) :])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return open_session(model.SerializeToString())
