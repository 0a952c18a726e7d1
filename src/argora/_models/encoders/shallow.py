"""The fast encoder: the published encoder's vector for each token, corrected for its neighbours by a small network."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from argora._models.encoders.adapter import Adapted
from argora._models.encoders.encoder import Encoder, unit_length
from argora._models.encoders.graphs import RUNTIME_OPERATIONS, Graph
from argora._models.hub import WIDTH, WINDOW_TOKENS
from argora._models.runtime import Reader, open_reader
from argora._models.weights_file import digest_of
from argora._storage.cache import cached

_BASE = Adapted({}, int8=True)


@dataclass(frozen=True)
class Shallow:
    """For a text's table rows x (tokens, width), and convolutions over three tokens:

    h = down(x)
    h = h + gelu(near(h))
    h = h + gelu(far(h) + whole(mean of h))
    states = softplus(gate(h)) x + up(h)
    """

    weights: Mapping[str, np.ndarray]
    width: int = WIDTH
    window: int = WINDOW_TOKENS

    @property
    def key(self) -> str:
        return digest_of(f"{_BASE.key} int8", self.weights)

    def tokenizer_file(self) -> Path:
        return _BASE.tokenizer_file()

    def open(self) -> Reader:
        return open_reader(cached("encoders", self.key, self._graph))

    def _graph(self) -> bytes:
        graph = Graph()

        def linear(inputs: str, layer: str) -> str:
            weight, bias = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
            if layer in ("whole", "gate"):
                return graph.linear(inputs, weight, bias)
            product = graph.int8_product(graph.by_token(inputs, weight.shape[1]), weight)
            return graph.by_text(graph("Add", product, bias), len(bias))

        def with_neighbours(inputs: str) -> str:
            shifted = (graph("Pad", inputs, np.array([0, step, 0, 0, -step, 0])) for step in (1, -1))
            return graph("Concat", inputs, *shifted, axis=2)

        lowered = (table := token_table()) @ self.weights["down.weight"].T + self.weights["down.bias"]
        rows, hidden = (graph("Gather", own, Graph.INPUT) for own in (table, lowered))
        hidden = graph("Add", hidden, graph("Gelu", linear(with_neighbours(hidden), "near"), domain=RUNTIME_OPERATIONS))
        whole = linear(graph("ReduceMean", hidden, np.array([1])), "whole")
        hidden = graph(
            "Add",
            hidden,
            graph("Gelu", graph("Add", linear(with_neighbours(hidden), "far"), whole), domain=RUNTIME_OPERATIONS),
        )
        gated = graph("Mul", graph("Softplus", linear(hidden, "gate")), rows)
        return graph.to_bytes(np.int64, graph("Add", gated, linear(hidden, "up")))


def token_table() -> np.ndarray:
    """(vocabulary, width), with entries of about 1. It would be too large to ship, so it is made on first use."""
    encoder = Encoder(_BASE)
    opening, closing = encoder.markers
    table = np.zeros((encoder.tokenizer.get_vocab_size(), WIDTH), dtype=np.float32)
    for token, states in encoder.token_states([[*opening, token, *closing] for token in range(len(table))]):
        table[token] = states.sum(axis=0)
    return unit_length(table) * WIDTH**0.5
