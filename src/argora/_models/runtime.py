"""Open an ONNX model so that its results do not depend on the number of cores."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from argora._processes import n_cores

Reader = Callable[[np.ndarray], np.ndarray]
"""From token ids (texts, tokens), with no padding, to their states (texts, tokens, width)."""


def open_reader(model: str | bytes) -> Reader:
    session = open_session(model)
    first, *others = (tensor.name for tensor in session.get_inputs())

    def read(ids: np.ndarray) -> np.ndarray:
        constant = {name: np.full_like(ids, name == "attention_mask") for name in others}
        return session.run(None, {first: ids, **constant})[0]

    return read


def open_session(model: str | bytes) -> Any:
    """`model` is a path or the file's content, which the session would then hold a second time."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # For a program that imported it before Argora.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    providers = ["CUDAExecutionProvider"] * has_gpu() + ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(model, options, providers=providers)


@cache
def has_gpu() -> bool:
    import onnxruntime

    return "CUDAExecutionProvider" in onnxruntime.get_available_providers()


@contextmanager
def one_thread_each() -> Iterator[None]:
    """For matrix products. Argora's own threads fill the cores, and on a busy machine BLAS's would wait by spinning."""
    with threadpool_limits(1, "blas"):
        yield


def workers() -> ThreadPoolExecutor:
    """A thread for each core."""
    return _pool(n_cores(), os.getpid())


@cache
def _pool(n_threads: int, process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it gets a pool of its own."""
    return ThreadPoolExecutor(n_threads)
