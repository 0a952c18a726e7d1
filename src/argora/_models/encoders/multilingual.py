"""The multilingual encoder. Its publisher's weights are put into an ONNX graph here, so it needs no PyTorch."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open

from argora._models.encoders.adapter import change_to
from argora._models.encoders.graphs import Graph
from argora._models.hub import MULTILINGUAL, WIDTH
from argora._models.runtime import Reader, open_reader
from argora._models.weights_file import digest_of

_N_LAYERS, _N_HEADS = 12, 12


@dataclass(frozen=True)
class Multilingual:
    adapter: Mapping[str, np.ndarray]
    width: int = WIDTH
    window: int = 128

    @property
    def key(self) -> str:
        return digest_of(MULTILINGUAL.revision, self.adapter)

    def tokenizer_file(self) -> Path:
        return MULTILINGUAL.file("tokenizer.json")

    def open(self) -> Reader:
        """The table of 250,000 words is most of the model, and is looked up outside the graph to spare copies of it."""
        with safe_open(MULTILINGUAL.file("model.safetensors"), framework="np") as file:
            weights = {name: file.get_tensor(name) for name in list(file.keys())}
        words, places, types = (
            weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
        )
        read = open_reader(_bert(weights, self.adapter))
        return lambda ids: read(words[ids] + types[0] + places[: ids.shape[1]])


def _bert(weights: Mapping[str, np.ndarray], adapter: Mapping[str, np.ndarray]) -> bytes:
    """From summed embeddings to token states (Devlin et al. 2019). No text is padded, so nothing is masked."""
    graph = Graph()

    def linear(inputs: str, layer: str) -> str:
        change = change_to(layer, adapter) if f"{layer}.up" in adapter else 0
        return graph.linear(inputs, weights[f"{layer}.weight"] + change, weights[f"{layer}.bias"])

    def normalised(inputs: str, layer: str) -> str:
        scale, shift = (weights[f"{layer}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return graph("LayerNormalization", inputs, scale, shift, epsilon=1e-12)

    def by_head(inputs: str, layer: str, order: list[int]) -> str:
        return graph("Transpose", graph("Reshape", linear(inputs, layer), np.array([0, 0, _N_HEADS, -1])), perm=order)

    def added(inputs: str, before: str, layer: str) -> str:
        return normalised(graph("Add", linear(inputs, f"{layer}.dense"), before), layer)

    states = normalised(Graph.INPUT, "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(_N_LAYERS)):
        queries, values = (by_head(states, f"{layer}.attention.self.{n}", [0, 2, 1, 3]) for n in ("query", "value"))
        scores = graph("MatMul", queries, by_head(states, f"{layer}.attention.self.key", [0, 2, 3, 1]))
        attention = graph("Softmax", graph("Mul", scores, np.array((WIDTH / _N_HEADS) ** -0.5)))
        mixed = graph("Transpose", graph("MatMul", attention, values), perm=[0, 2, 1, 3])
        states = added(graph("Reshape", mixed, np.array([0, 0, WIDTH])), states, f"{layer}.attention.output")
        states = added(graph("Gelu", linear(states, f"{layer}.intermediate.dense")), states, f"{layer}.output")
    return graph.to_bytes(np.float32, states)
