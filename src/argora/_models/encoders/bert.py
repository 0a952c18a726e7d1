"""A BERT encoder's layers as an ONNX graph, with a LoRA adapter merged in."""

from collections.abc import Mapping
from itertools import count, takewhile

import numpy as np

from argora._errors import ArgoraError
from argora._models.encoders.graphs import RUNTIME_OPERATIONS, Graph

Arrays = Mapping[str, np.ndarray]

_N_HEADS = 12


def adapter_in(weights: Arrays) -> dict[str, np.ndarray]:
    return {name.removeprefix("adapter."): weights[name] for name in weights if name.startswith("adapter.")}


def with_adapter(weights: Arrays, adapter: Arrays) -> Arrays:
    """`adapter` holds "<layer>.down" (rank, inputs) and "<layer>.up" (outputs, rank)."""
    merged = dict(weights)
    for layer in {name.rpartition(".")[0] for name in adapter}:
        if f"{layer}.weight" not in weights:
            raise ArgoraError(f"The adapter changes the layer {layer}, which the encoder does not have.")
        change = adapter[f"{layer}.up"].astype(np.float64) @ adapter[f"{layer}.down"].astype(np.float64)
        merged[f"{layer}.weight"] = (weights[f"{layer}.weight"] + change).astype(np.float32)
    return merged


def embedding_tables(weights: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """By token id, and by position."""
    words, places, types = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    return words, places + types[0]


def bert_layers(graph: Graph, embedded: str, weights: Arrays, *, int8: bool) -> str:
    """From summed embeddings to token states (Devlin et al. 2019). No text is padded, so nothing is masked."""

    def linear(inputs: str, *layers: str) -> str:
        weight, bias = (np.concatenate([weights[f"{one}.{part}"] for one in layers]) for part in ("weight", "bias"))
        return (graph.int8_linear if int8 else graph.linear)(inputs, weight, bias)

    def normalised(inputs: str, layer: str) -> str:
        scale, shift = (weights[f"{layer}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return graph("LayerNormalization", inputs, scale, shift, epsilon=1e-12)

    def added(inputs: str, before: str, layer: str) -> str:
        return normalised(graph("Add", linear(inputs, f"{layer}.dense"), before), layer)

    def attended(inputs: str, layer: str) -> str:
        together = linear(inputs, *(f"{layer}.{name}" for name in ("query", "key", "value")))
        by_head = graph(
            "Transpose", graph("Reshape", together, np.array([0, 0, 3, _N_HEADS, -1])), perm=[2, 0, 3, 1, 4]
        )
        queries, keys, values = (graph("Gather", by_head, np.array(part)) for part in range(3))
        scores = graph("MatMul", queries, graph("Transpose", keys, perm=[0, 1, 3, 2]))
        attention = graph("Softmax", graph("Mul", scores, np.array((width / _N_HEADS) ** -0.5)))
        mixed = graph("Transpose", graph("MatMul", attention, values), perm=[0, 2, 1, 3])
        return graph("Reshape", mixed, np.array([0, 0, width]))

    width, states = len(weights["embeddings.LayerNorm.bias"]), normalised(embedded, "embeddings")
    for layer in takewhile(
        lambda name: f"{name}.output.dense.bias" in weights, map("encoder.layer.{}".format, count())
    ):
        states = added(attended(states, f"{layer}.attention.self"), states, f"{layer}.attention.output")
        inner = graph("Gelu", linear(states, f"{layer}.intermediate.dense"), domain=RUNTIME_OPERATIONS)
        states = added(inner, states, f"{layer}.output")
    return states
