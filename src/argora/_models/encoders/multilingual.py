"""The multilingual encoder. Its publisher's weights are put into an ONNX graph here, so it needs no PyTorch."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open

from argora._models.encoders.bert import bert_layers, embedding_tables, with_adapter
from argora._models.encoders.graphs import Graph
from argora._models.hub import MULTILINGUAL, WIDTH
from argora._models.runtime import Reader, open_reader
from argora._models.weights_file import digest_of


@dataclass(frozen=True)
class Multilingual:
    adapter: Mapping[str, np.ndarray]
    int8: bool = False
    width: int = WIDTH
    window: int = 128

    @property
    def key(self) -> str:
        return digest_of(MULTILINGUAL.revision + " int8" * self.int8, self.adapter)

    def tokenizer_file(self) -> Path:
        return MULTILINGUAL.file("tokenizer.json")

    def open(self) -> Reader:
        """The table of 250,000 words is most of the model, and is looked up outside the graph to spare copies of it."""
        with safe_open(MULTILINGUAL.file("model.safetensors"), framework="np") as file:
            weights = {name: file.get_tensor(name) for name in list(file.keys())}
        graph, (words, places) = Graph(), embedding_tables(weights)
        states = bert_layers(graph, Graph.INPUT, with_adapter(weights, self.adapter), int8=self.int8)
        read = open_reader(graph.to_bytes(np.float32, states))
        return lambda ids: read(words[ids] + places[: ids.shape[1]])
