"""PyTorch's layers without PyTorch. Each takes a model's weights, and the name that the layer has in them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from argora._models.runtime import open_session

_ONNX_GATE_ORDER = [0, 3, 1, 2]
"""PyTorch has input, forget, cell, output. ONNX has input, output, forget, cell."""


def linear(weights: Mapping[str, np.ndarray], name: str, inputs: np.ndarray) -> np.ndarray:
    weight = weights[f"{name}.weight"]
    return inputs @ weight.reshape(len(weight), -1).T + weights[f"{name}.bias"]


def bilstm(weights: Mapping[str, np.ndarray], name: str, inputs: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """For inputs (steps, batch, width): the states (steps, 2, batch, units), and each way's last (2, batch, units)."""

    def both_ways(part: str) -> np.ndarray:
        ways = np.stack([weights[f"{name}.{way}.{part}_l0"] for way in ("ahead", "back")])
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
