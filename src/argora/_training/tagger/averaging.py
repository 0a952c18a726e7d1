"""Average a network's weights over its training steps. On a small corpus, one step's weights score erratically."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

_RECENCY = 4


class RunningAverage(nn.Module):
    """average += (weights - average) * 4 / (steps + 4), so later steps count for more (Shamir and Zhang 2013)."""

    n_steps: Tensor

    def __init__(self, weights: Sequence[Tensor]) -> None:
        super().__init__()
        self._weights = tuple(weights)
        self.register_buffer("n_steps", torch.zeros((), dtype=torch.int64))
        for number, weight in enumerate(weights):
            self.register_buffer(f"average_{number}", weight.detach().clone())

    @torch.no_grad()
    def update(self) -> None:
        for average, weight in self._pairs():
            average.lerp_(weight, _RECENCY / (int(self.n_steps) + _RECENCY))
        self.n_steps += 1

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Within the block, the network has the averaged weights."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        for average, weight in self._pairs():
            average.data, weight.data = weight.data, average.data

    def _pairs(self) -> Iterator[tuple[Tensor, Tensor]]:
        return ((self.get_buffer(f"average_{number}"), weight) for number, weight in enumerate(self._weights))
