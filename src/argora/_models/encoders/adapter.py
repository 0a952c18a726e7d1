"""The English encoder, with an adapter. Its graph is built once and kept in the cache."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from argora._models.encoders.bert import Arrays, bert_layers, embedding_tables, with_adapter
from argora._models.encoders.graphs import Graph
from argora._models.hub import ENGLISH, WIDTH, WINDOW_TOKENS
from argora._models.runtime import Reader, open_reader
from argora._models.weights_file import digest_of
from argora._storage.cache import cached


@dataclass(frozen=True)
class Adapted:
    """A `passing` adapter, such as one epoch's, is merged in memory and not kept in the cache."""

    adapter: Arrays
    passing: bool = False
    int8: bool = False
    width: int = WIDTH
    window: int = WINDOW_TOKENS

    @property
    def key(self) -> str:
        return digest_of(ENGLISH.revision + " int8" * self.int8, self.adapter)

    def tokenizer_file(self) -> Path:
        return ENGLISH.file("tokenizer.json")

    def open(self) -> Reader:
        return open_reader(self._graph() if self.passing else cached("encoders", self.key, self._graph))

    def _graph(self) -> bytes:
        graph, weights = Graph(), with_adapter(published_weights(), self.adapter)
        embedded = graph.embedded(*embedding_tables(weights))
        return graph.to_bytes(np.int64, bert_layers(graph, embedded, weights, int8=self.int8))


def published_weights() -> Arrays:
    """Under PyTorch's names. The node "/encoder/layer.0/output/dense/MatMul" is "encoder.layer.0.output.dense"."""
    import onnx
    from onnx import numpy_helper

    graph = onnx.load(ENGLISH.file("onnx/model.onnx"), load_external_data=False).graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights:
            weights[node.name.strip("/").replace("/", ".").replace("MatMul", "weight")] = weights.pop(node.input[1]).T
    return weights
