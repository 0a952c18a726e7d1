"""The weights in a model's folder, and the digest that ties them to its settings."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from argora._errors import ArgoraError
from argora._storage import write_bytes

_Model = TypeVar("_Model")

_NAME = "weights.safetensors"


def digest_of(settings: str, weights: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256(settings.encode())
    for name in sorted(weights):
        digest.update(weights[name].tobytes())
    return digest.hexdigest()[:16]


def save_weights(weights: Mapping[str, np.ndarray], folder: Path) -> None:
    write_bytes(folder / _NAME, safetensors.numpy.save(dict(weights)))


def load_model(
    settings_file: Path, build: Callable[[Mapping[str, np.ndarray]], _Model], is_whole: Callable[[_Model], bool]
) -> _Model:
    """The model that `build` makes of the weights beside `settings_file`."""
    folder = settings_file.parent
    try:
        model = build(safetensors.numpy.load_file(folder / _NAME))
        if is_whole(model):
            return model
    except (OSError, KeyError, TypeError, SafetensorError) as error:
        raise ArgoraError(f"The model in {folder} is damaged or incomplete: {error}.") from error
    raise ArgoraError(f"The model in {folder} is damaged: its weights and {settings_file.name} do not belong together.")
