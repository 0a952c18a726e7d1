"""The fast encoder: the published encoder's vector for each token, corrected for its neighbours by a small network."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial, reduce
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from argora._models.encoders.adapter import Adapted
from argora._models.encoders.encoder import Encoder, Pooled, unit_length
from argora._models.encoders.graphs import RUNTIME_OPERATIONS, Graph
from argora._models.hub import WIDTH, WINDOW_TOKENS
from argora._models.runtime import Reader, open_session
from argora._models.weights_file import digest_of
from argora._storage.cache import cached

_BASE = Adapted({}, int8=True)
_WORDS_KEPT = 1 << 16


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
        return digest_of(f"{_BASE.key} by tables", self.weights)

    def tokenizer_file(self) -> Path:
        return _BASE.tokenizer_file()

    def open(self) -> Reader:
        _ = self._session
        return lambda ids: self.pooled(ids).states()

    def pooled(self, ids: np.ndarray) -> Pooled:
        """The last line is linear, so a text's sum and its words can be had without its states."""
        rows, words, hidden, last = self._session.run(None, {Graph.INPUT: ids})
        gates, (up, bias) = np.logaddexp(0, last[..., :1]), self._up
        words *= gates
        words += last[..., 1:]
        sums = gates.transpose(0, 2, 1) @ rows + hidden.sum(axis=1, keepdims=True) @ up
        return Pooled(sums[:, 0] + ids.shape[1] * bias, words, lambda: gates * rows + hidden @ up + bias)

    @cached_property
    def _up(self) -> tuple[np.ndarray, np.ndarray]:
        return self.weights["up.weight"].T.astype(np.float32, order="C"), self.weights["up.bias"].astype(np.float32)

    @cached_property
    def _session(self) -> Any:
        return open_session(cached("encoders", self.key, self._graph))

    def _graph(self) -> bytes:
        """Whatever depends on a single token is worked out beforehand, for the whole vocabulary."""
        graph, table = Graph(), token_table()
        weights = {name: weight.astype(np.float32) for name, weight in self.weights.items()}

        def product(inputs: str, weight: np.ndarray) -> str:
            """In integers, which also keeps a text's result from depending on its batch."""
            return graph.by_text(graph.int8_product(graph.by_token(inputs, weight.shape[1]), weight), len(weight))

        def added(first: str, *others: str | np.ndarray) -> str:
            return reduce(partial(graph, "Add"), others, first)

        def gelu(*terms: str) -> str:
            return graph("Gelu", added(*terms), domain=RUNTIME_OPERATIONS)

        lowered = table @ weights["down.weight"].T + weights["down.bias"]
        own, *others = (lowered @ part.T for part in np.split(weights["near.weight"], 3, axis=1))
        taps = [graph.looked_up(own + weights["near.bias"], Graph.INPUT)]
        for tap, step in zip(others, (1, -1), strict=True):
            neighbours = graph("Pad", Graph.INPUT, np.array([0, step, 0, -step]), np.array(len(table)))
            taps.append(graph.looked_up(np.pad(tap, ((0, 1), (0, 0))), neighbours))
        hidden = added(graph.looked_up(lowered, Graph.INPUT), gelu(*taps))
        shifted = (graph("Pad", hidden, np.array([0, step, 0, 0, -step, 0])) for step in (1, -1))
        far = product(graph("Concat", hidden, *shifted, axis=2), weights["far.weight"])
        # ReduceMean adds in an order that depends on the batch.
        total = graph("Gather", graph("CumSum", hidden, np.array(1)), np.array(-1), axis=1)
        mean = graph("Div", total, graph("CastLike", graph("Shape", Graph.INPUT, start=1), total))
        whole = graph.int8_product(mean, weights["whole.weight"])
        whole = graph("Unsqueeze", added(whole, weights["whole.bias"] + weights["far.bias"]), np.array([1]))
        hidden, projection = added(hidden, gelu(far, whole)), weights["words.weight"]
        last = np.vstack([weights["gate.weight"], projection @ weights["up.weight"]])
        last_bias = np.append(weights["gate.bias"], projection @ weights["up.bias"])
        rows, words = (graph.looked_up(own, Graph.INPUT) for own in (table, table @ projection.T))
        return graph.to_bytes(np.int64, rows, words, hidden, added(product(hidden, last), last_bias))


class ShallowEncoder(Encoder):
    is_quick, _batch_tokens = True, 768

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._shallow = Shallow(weights)
        super().__init__(self._shallow, projection=weights["words.weight"])
        self._ids_of_word = lru_cache(_WORDS_KEPT)(lambda w: self.tokenizer.encode(w, add_special_tokens=False).ids)

    def _token_ids(self, texts: list[str]) -> Iterator[list[int]]:
        """No token of this tokenizer spans a space, so a word needs cutting only once."""
        return (list(chain.from_iterable(map(self._ids_of_word, text.split(" ")))) for text in texts)

    def _pooled(self, ids: np.ndarray) -> Pooled:
        return self._shallow.pooled(ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return ShallowEncoder, (self._shallow.weights,)


def token_table() -> np.ndarray:
    """(vocabulary, width), with entries of about 1. It would be too large to ship, so it is made on first use."""
    encoder = Encoder(_BASE)
    opening, closing = encoder.markers
    table = np.zeros((encoder.tokenizer.get_vocab_size(), WIDTH), dtype=np.float32)
    for token, states in encoder.token_states([[*opening, token, *closing] for token in range(len(table))]):
        table[token] = states.sum(axis=0)
    return unit_length(table) * WIDTH**0.5
