"""The two inner attentions of Frau et al. (2019). Each gives one score for each token, which multiplies its vector.

Inputs are x (batch, tokens, features), padded with zeros on the right, and the lengths (batch,).
The biases start at 1, so that an untrained layer passes every token on.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from argora._models.taggers.bilstm_inputs import Activation

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "linear": nn.Identity(),
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
}


class _Attention(nn.Module):
    def __init__(self, width: int, activation: Activation) -> None:
        super().__init__()
        self.activation = _ACTIVATIONS[activation]
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(width, width)))
        self.bias = nn.Parameter(torch.ones(width))


class WordAttention(_Attention):
    """s = mean over features of f(x W + b), with W (features, features). Equation 1."""

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        return self.activation(x @ self.weight + self.bias).mean(dim=-1)


class ContextAttention(_Attention):
    """s = mean over features of f(x' W + b)', with W (context length, context length). Equation 2.

    x counts as padded on the left to the context length, so a row of W stands for a distance from the end. Padding
    is zero and adds nothing, so only the last corner of W is computed.
    """

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        n = x.shape[1]
        places, padding = torch.arange(n, device=x.device), n - lengths[:, None]
        left_padded = x.gather(1, ((places - padding) % n)[..., None].expand_as(x))
        scores = self.activation(left_padded.transpose(1, 2) @ self.weight[-n:, -n:] + self.bias[-n:]).mean(dim=1)
        return scores.gather(1, (places + padding) % n)
