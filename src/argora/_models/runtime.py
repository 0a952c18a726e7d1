"""Open an ONNX model so that its results do not depend on the number of cores."""

from typing import Any


def open_session(model: str | bytes) -> Any:
    """`model` is a path, or the file's content."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    providers = [
        name
        for name in ("CUDAExecutionProvider", "CPUExecutionProvider")
        if name in onnxruntime.get_available_providers()
    ]
    return onnxruntime.InferenceSession(model, options, providers=providers)
