"""Merge a LoRA adapter into the ONNX encoder, once."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from argora._errors import ArgoraError
from argora._models.hub import ONNX_REVISION, WIDTH, WINDOW_TOKENS, encoder_file
from argora._models.runtime import open_session
from argora._storage import cache_folder, replacing


@dataclass(frozen=True)
class Adapted:
    """The base encoder. A `passing` adapter, such as one epoch's, is merged in memory and not kept in the cache."""

    adapter: Mapping[str, np.ndarray]
    passing: bool = False
    width: int = WIDTH
    window: int = WINDOW_TOKENS

    def tokenizer_file(self) -> Path:
        return encoder_file("tokenizer.json")

    def session(self) -> Any:
        if self.passing:
            return open_session(merged_model(self.adapter))
        try:
            return open_session(str(merged_encoder(self.adapter)))
        except ArgoraError:
            raise
        except Exception:  # A damaged cache entry. ONNX Runtime's errors share no base class.
            return open_session(str(merged_encoder(self.adapter, rebuild=True)))


def adapter_in(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix("adapter."): weights[name] for name in weights if name.startswith("adapter.")}


def merged_encoder(adapter: Mapping[str, np.ndarray], *, rebuild: bool = False) -> Path:
    """The cached ONNX file in which each adapted layer's weight W is W + up @ down.

    `adapter` holds "<layer>.down" (rank, inputs) and "<layer>.up" (outputs, rank) for each adapted layer.
    """
    digest = hashlib.sha256(ONNX_REVISION.encode())
    for name in sorted(adapter):
        digest.update(name.encode() + adapter[name].tobytes())
    path = cache_folder() / "encoders" / f"{digest.hexdigest()[:24]}.onnx"
    if rebuild or not path.is_file():
        content = merged_model(adapter)
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return path


def merged_model(adapter: Mapping[str, np.ndarray]) -> bytes:
    import onnx
    from onnx import numpy_helper

    source = encoder_file("onnx/model.onnx")
    try:
        model = onnx.load(source, load_external_data=False)
    except Exception as error:  # protobuf's DecodeError
        raise ArgoraError(f"{source} is damaged. Delete it and download it again.") from error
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
        change = adapter[f"{layer}.up"].astype(np.float64) @ adapter[f"{layer}.down"].astype(np.float64)
        merged = (numpy_helper.to_array(layers[layer]) + change.T).astype(np.float32)
        layers[layer].CopyFrom(numpy_helper.from_array(merged, layers[layer].name))
    return model.SerializeToString()
