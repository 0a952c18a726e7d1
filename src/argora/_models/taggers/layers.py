"""PyTorch's layers without PyTorch. Each takes a model's weights, and the name that the layer has in them."""

from collections.abc import Mapping

import numpy as np

from argora._models.runtime import open_session

_ONNX_GATE_ORDER = [0, 3, 1, 2]
"""PyTorch has input, forget, cell, output. ONNX has input, output, forget, cell."""


def linear(weights: Mapping[str, np.ndarray], name: str, inputs: np.ndarray) -> np.ndarray:
    weight = weights[f"{name}.weight"]
    return inputs @ weight.reshape(len(weight), -1).T + weights[f"{name}.bias"]


class Recurrent:
    """A BiLSTM. Its weights are laid out for the processor once."""

    def __init__(self, weights: Mapping[str, np.ndarray], name: str) -> None:
        from onnx import TensorProto, helper, numpy_helper

        def both_ways(part: str) -> np.ndarray:
            ways = np.stack([weights[f"{name}.{way}.{part}_l0"] for way in ("ahead", "back")], dtype=np.float32)
            return ways.reshape(2, 4, -1)[:, _ONNX_GATE_ORDER].reshape(ways.shape)

        parts = {"W": both_ways("weight_ih"), "R": both_ways("weight_hh")}
        parts["B"] = np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1)
        outputs, units = ["states", "last"], parts["R"].shape[-1]
        node = helper.make_node("LSTM", ["X", *parts, "lengths"], outputs, hidden_size=units, direction="bidirectional")
        typed = [
            helper.make_tensor_value_info(end, TensorProto.INT32 if end == "lengths" else TensorProto.FLOAT, None)
            for end in ("X", "lengths", *outputs)
        ]
        constants = [numpy_helper.from_array(array, part) for part, array in parts.items()]
        graph = helper.make_graph([node], "bilstm", typed[:2], typed[2:], constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        self._session = open_session(model.SerializeToString())

    def __call__(self, inputs: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        """For inputs (steps, batch, width): states (steps, 2, batch, units), and each way's last (2, batch, units)."""
        return list(self._session.run(None, {"X": np.ascontiguousarray(inputs), "lengths": lengths}))

    def read(self, inputs: np.ndarray) -> np.ndarray:
        """One sequence (steps, width), to its states (steps, 2 * units)."""
        return self(inputs[:, None], np.array([len(inputs)], dtype=np.int32))[0].reshape(len(inputs), -1)
