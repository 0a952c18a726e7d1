"""Arithmetic on saved weights: add an adapter to another, and average models."""

from collections.abc import Mapping, Sequence

import numpy as np
from torch import Tensor

Weights = Mapping[str, np.ndarray]

_HIGHEST_RANK = 64


def as_arrays(tensors: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def weight_changes(weights: Weights) -> dict[str, np.ndarray]:
    """What the adapter adds to each layer of the encoder."""
    return {
        layer: weights[f"adapter.{layer}.up"].astype(np.float32) @ weights[f"adapter.{layer}.down"].astype(np.float32)
        for layer in _layers(weights)
    }


def stacked(start: Weights, trained: Weights) -> Weights:
    """Both adapters together, with the later heads."""
    return {**trained, **_summed([start, trained], 1.0)}


def averaged(models: Sequence[Weights]) -> Weights:
    """A model soup (Wortsman et al. 2022). The heads agree only if the models were trained on from one start."""
    if len(models) == 1:
        return models[0]
    heads = [name for name in models[0] if not name.startswith("adapter.")]
    means = {name: np.mean([model[name] for model in models], axis=0) for name in heads}
    return {**means, **_summed(models, 1 / len(models))}


def _layers(weights: Weights) -> list[str]:
    return [name.removeprefix("adapter.").removesuffix(".up") for name in weights if name.endswith(".up")]


def _summed(models: Sequence[Weights], factor: float) -> dict[str, np.ndarray]:
    """The adapters' sum, cut to its strongest directions so that the file does not grow."""
    changes = [weight_changes(model) for model in models]
    adapter = {}
    for layer in changes[0]:
        left, sizes, right = np.linalg.svd(factor * np.sum([c[layer] for c in changes], axis=0), full_matrices=False)
        rank = min(_HIGHEST_RANK, sum(len(model[f"adapter.{layer}.down"]) for model in models))
        roots = np.sqrt(sizes[:rank])
        adapter[f"adapter.{layer}.up"] = np.ascontiguousarray(left[:, :rank] * roots, dtype=np.float16)
        adapter[f"adapter.{layer}.down"] = np.ascontiguousarray(roots[:, None] * right[:rank], dtype=np.float16)
    return adapter
