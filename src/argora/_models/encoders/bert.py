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

    def product(inputs: str, *layers: str) -> tuple[str, np.ndarray]:
        """And the bias, which is added by the operation that follows."""
        weight, bias = (np.concatenate([weights[f"{one}.{part}"] for one in layers]) for part in ("weight", "bias"))
        return graph.int8_product(inputs, weight) if int8 else graph("MatMul", inputs, weight.T), bias

    def norm_of(layer: str) -> list[np.ndarray]:
        return [weights[f"{layer}.LayerNorm.{part}"] for part in ("weight", "bias")]

    def added(inputs: str, before: str, layer: str) -> str:
        own, bias = product(inputs, f"{layer}.dense")
        # ONNX Runtime's own fusion of these three is four times as slow.
        return graph(
            "LayerNormalization", graph("Add", graph("Add", own, bias), before), *norm_of(layer), epsilon=1e-12
        )

    def attended(inputs: str, layer: str) -> str:
        together = graph("Add", *product(inputs, *(f"{layer}.{name}" for name in ("query", "key", "value"))))
        by_head = graph("Transpose", graph.by_text(together, 3, _N_HEADS, width // _N_HEADS), perm=[2, 0, 3, 1, 4])
        queries, keys, values = (graph("Gather", by_head, np.array(part)) for part in range(3))
        scores = graph("FusedMatMul", queries, keys, transB=1, alpha=(width / _N_HEADS) ** -0.5, **fused)
        mixed = graph("MatMul", graph("Softmax", scores), values)
        return graph.by_token(graph("Transpose", mixed, perm=[0, 2, 1, 3]), width)

    width, fused = len(weights["embeddings.LayerNorm.bias"]), {"domain": RUNTIME_OPERATIONS}
    states = graph("LayerNormalization", graph.by_token(embedded, width), *norm_of("embeddings"), epsilon=1e-12)
    for layer in takewhile(
        lambda name: f"{name}.output.dense.bias" in weights, map("encoder.layer.{}".format, count())
    ):
        states = added(attended(states, f"{layer}.attention.self"), states, f"{layer}.attention.output")
        states = added(
            graph("BiasGelu", *product(states, f"{layer}.intermediate.dense"), **fused), states, f"{layer}.output"
        )
    return graph.by_text(states, width)
