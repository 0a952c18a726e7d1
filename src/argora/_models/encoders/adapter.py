"""Merge a LoRA adapter into the ONNX encoder, once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from argora._errors import ArgoraError
from argora._models.hub import ENGLISH, WIDTH, WINDOW_TOKENS
from argora._models.runtime import Reader, open_reader
from argora._models.weights_file import digest_of
from argora._storage.cache import cached


@dataclass(frozen=True)
class Adapted:
    """The base encoder. A `passing` adapter, such as one epoch's, is merged in memory and not kept in the cache."""

    adapter: Mapping[str, np.ndarray]
    passing: bool = False
    width: int = WIDTH
    window: int = WINDOW_TOKENS

    @property
    def key(self) -> str:
        return digest_of(ENGLISH.revision, self.adapter)

    def tokenizer_file(self) -> Path:
        return ENGLISH.file("tokenizer.json")

    def open(self) -> Reader:
        merge = partial(_merged, self.adapter)
        return open_reader(merge() if self.passing else cached("encoders", self.key, merge))


def adapter_in(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix("adapter."): weights[name] for name in weights if name.startswith("adapter.")}


def change_to(layer: str, adapter: Mapping[str, np.ndarray]) -> np.ndarray:
    """What is added to its weight. `adapter` holds "<layer>.down" (rank, inputs) and "<layer>.up" (outputs, rank)."""
    return adapter[f"{layer}.up"].astype(np.float64) @ adapter[f"{layer}.down"].astype(np.float64)


def _merged(adapter: Mapping[str, np.ndarray]) -> bytes:
    import onnx
    from onnx import numpy_helper

    model = onnx.load(source := ENGLISH.file("onnx/model.onnx"), load_external_data=False)
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    # The node "/encoder/layer.0/output/dense/MatMul" is PyTorch's layer "encoder.layer.0.output.dense".
    layers = {
        node.name.removesuffix("/MatMul").strip("/").replace("/", "."): weights[node.input[1]]
        for node in model.graph.node
        if node.op_type == "MatMul" and node.input[1] in weights
    }
    for layer in {name.rpartition(".")[0] for name in adapter}:
        if layer not in layers:
            raise ArgoraError(f"The adapter changes the layer {layer}, which {source} does not have.")
        merged = (numpy_helper.to_array(layers[layer]) + change_to(layer, adapter).T).astype(np.float32)
        layers[layer].CopyFrom(numpy_helper.from_array(merged, layers[layer].name))
    return model.SerializeToString()
