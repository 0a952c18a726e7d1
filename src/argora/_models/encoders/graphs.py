"""Write a small ONNX graph, one operation at a time."""

from typing import Any

import numpy as np


class Graph:
    """An operand is the name of an earlier result, or an array. The input and the output are (texts, tokens, ...)."""

    INPUT = "input"

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operation: str, *operands: str | np.ndarray, **attributes: Any) -> str:
        from onnx import helper, numpy_helper

        names = []
        for operand in operands:
            if not isinstance(operand, str):
                array = operand.astype(np.float32 if operand.dtype.kind == "f" else np.int64)
                self._constants.append(numpy_helper.from_array(array, operand := f"constant{len(self._constants)}"))
            names.append(operand)
        self._nodes.append(helper.make_node(operation, names, [result := f"result{len(self._nodes)}"], **attributes))
        return result

    def linear(self, inputs: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """`weight` is (outputs, inputs), as PyTorch has it."""
        return self("Add", self("MatMul", inputs, weight.T), bias)

    def to_bytes(self, input_type: type[np.generic], output: str) -> bytes:
        from onnx import TensorProto, helper

        source = helper.make_tensor_value_info(self.INPUT, helper.np_dtype_to_tensor_dtype(np.dtype(input_type)), None)
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", [source], [result], self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9).SerializeToString()
