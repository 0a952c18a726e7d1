"""An adapter's weights (LoRA, Hu et al. 2022), between PyTorch and the form in which they are saved."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

LORA_SCALE = 2


def adapter_of(encoder: Any) -> dict[str, Tensor]:
    return {name: (factor * weight).half() for name, factor, weight in _adapter_weights(encoder)}


@torch.no_grad()
def load_adapter(encoder: Any, weights: Mapping[str, np.ndarray]) -> None:
    for name, factor, weight in _adapter_weights(encoder):
        weight.copy_(torch.from_numpy(weights[name].astype(np.float32)) / factor)


def _adapter_weights(encoder: Any) -> Iterator[tuple[str, int, Tensor]]:
    """Each with the name that `_models.adapter` reads, and the factor by which it is saved."""
    for name, weight in encoder.named_parameters():
        layer, _, part = name.partition(".lora_")
        if part:
            half, factor = ("down", 1) if part.startswith("A") else ("up", LORA_SCALE)
            yield f"adapter.{layer}.{half}", factor, weight
