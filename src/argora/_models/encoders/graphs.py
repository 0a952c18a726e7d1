"""Write a small ONNX graph, one operation at a time."""

from typing import Any

import numpy as np

RUNTIME_OPERATIONS = "com.microsoft"
"""The domain of ONNX Runtime's own operations."""


class Graph:
    """An operand is the name of an earlier result, or an array. The input and the output are (texts, tokens, ...)."""

    INPUT = "input"

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operation: str, *operands: str | np.ndarray, **attributes: Any) -> str:
        from onnx import helper

        names = [
            own if isinstance(own, str) else self._constant(own.astype(np.float32) if own.dtype.kind == "f" else own)
            for own in operands
        ]
        self._nodes.append(helper.make_node(operation, names, [result := f"result{len(self._nodes)}"], **attributes))
        return result

    def embedded(self, words: np.ndarray, places: np.ndarray) -> str:
        """The input's token ids as the sums of their embeddings, by id and by position."""
        own_places = self("Slice", places, np.array([0]), self("Shape", self.INPUT, start=1))
        return self("Add", self("Gather", words, self.INPUT), own_places)

    def looked_up(self, table: np.ndarray, ids: str) -> str:
        """The table is held in half precision."""
        from onnx import TensorProto

        return self("Cast", self("Gather", self._constant(table.astype(np.float16)), ids), to=TensorProto.FLOAT)

    def linear(self, inputs: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """`weight` is (outputs, inputs), as PyTorch has it."""
        return self("Add", self("MatMul", inputs, weight.T), bias)

    def int8_product(self, inputs: str, weight: np.ndarray) -> str:
        """Of (tokens, inputs), in 8-bit integers. Each token and each output has a scale, so no token affects another.

        Weights get 7 bits: with 8, a processor without VNNI can overflow, and would give other results.
        """
        steps = np.maximum(np.abs(weight).max(axis=1), 1e-9) / 63
        whole = np.ascontiguousarray((weight / steps[:, None]).round().T, dtype=np.int8)
        zero, last = np.array(128, dtype=np.uint8), np.array([-1])
        extremes = self("ReduceMax", inputs, last), self("Neg", self("ReduceMin", inputs, last))
        step = self("Mul", self("Max", *extremes, np.array(1e-9)), np.array(1 / 127))
        zeros = self("Expand", zero, self("Shape", step, end=1))
        rounded = self("QuantizeLinear", inputs, self("Squeeze", step, last), zeros, axis=0)
        return self(
            "Mul",
            self("MatMulIntegerToFloat", rounded, whole, np.array(1.0), steps, zero, domain=RUNTIME_OPERATIONS),
            step,
        )

    def by_token(self, inputs: str, width: int) -> str:
        """From (texts, tokens, width) to (all tokens, width)."""
        return self("Reshape", inputs, np.array([-1, width]))

    def by_text(self, inputs: str, *rest: int) -> str:
        """Back to (texts, tokens, ...)."""
        return self("Reshape", inputs, self("Concat", self("Shape", self.INPUT, end=2), np.array(rest), axis=0))

    def to_bytes(self, input_type: type[np.generic], *outputs: str) -> bytes:
        from onnx import TensorProto, helper

        source = helper.make_tensor_value_info(self.INPUT, helper.np_dtype_to_tensor_dtype(np.dtype(input_type)), None)
        results = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None) for output in outputs]
        graph = helper.make_graph(self._nodes, "encoder", [source], results, self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME_OPERATIONS, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()

    def _constant(self, array: np.ndarray) -> str:
        from onnx import numpy_helper

        self._constants.append(numpy_helper.from_array(array, name := f"constant{len(self._constants)}"))
        return name
