"""The siamese network: the hub encoder with LoRA, and three small heads."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from argora._models.encoder import encoder_input
from argora._training.encoder import adapted_encoder, adapter_of, packed, token_states
from argora._training.matcher.batches import Chunk
from argora._training.matcher.recipe import Recipe
from argora._training.matcher.weights import Weights, weight_changes

_POLARITY_WIDTH = 16
HEAD_GAIN = 8.0
"""Vectors have length 1, so the heads read them magnified; otherwise their weights take long to grow."""


class MatcherNetwork(nn.Module):
    """For unit vectors u and v, and a context c that holds what all texts of the topic share:

    similarity  s = cos(u - (u.c) c, v - (v.c) c)
    agreement   a = (P u + p) . (P v + p)
    P(match)      = sigmoid(scale s + bias) sigmoid(a)
    traits        = sigmoid(T u + t)
    """

    def __init__(self, recipe: Recipe, start: Weights | None = None) -> None:
        super().__init__()
        self.max_tokens, self.anchor = recipe.max_tokens, recipe.anchor
        self.anchors: dict[str, Tensor] = {}
        self.tokenizer, self.encoder = self.adapted_encoder(recipe, start)
        self.width = self.encoder.config.hidden_size
        self.polarity = nn.Linear(self.width, _POLARITY_WIDTH)
        self.traits = nn.Linear(self.width, 3)
        # A scale and a bias for each of: answers against points, answers against answers; with a context, without.
        self.scale = nn.Parameter(torch.full((2, 2), 10.0))
        self.bias = nn.Parameter(torch.tensor([[-3.5, -6.0], [-3.0, -5.5]]))
        if start:
            heads = {name: torch.tensor(start[name]) for name in start if not name.startswith("adapter.")}
            gains = {name: HEAD_GAIN if name.endswith(".weight") else 1 for name in heads}
            self.load_state_dict({name: heads[name] / gains[name] for name in heads}, strict=False)

    def adapted_encoder(self, recipe: Recipe, start: Weights | None) -> tuple[Any, Any]:
        """The tokenizer, and the encoder with a new adapter on top of the one in `start`."""
        return adapted_encoder(recipe.rank, weight_changes(start or {}))

    def token_states(self, tokens: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
        return token_states(self.encoder, tokens, positions, mask)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """Unit vectors (texts, width). Texts share rows, masked from each other, so little is spent on padding."""
        ids = self.tokenizer(list(map(encoder_input, texts)), truncation=True, max_length=self.max_tokens)["input_ids"]
        tokens, positions, owners, mask = packed(ids, self.scale.device)
        states = self.token_states(tokens, positions, mask)
        sums = states.new_zeros(len(ids) + 1, self.width).index_add(0, owners.flatten(), states.flatten(end_dim=1))
        return F.normalize(sums[:-1], dim=-1)

    @torch.no_grad()
    def drop_anchors(self, texts: Sequence[str]) -> None:
        """Remember where these texts lie now. The loss pulls them back there."""
        for first in range(0, len(texts), 64):
            self.anchors.update(zip(texts[first : first + 64], self(texts[first : first + 64]), strict=True))

    def loss(self, batch: Sequence[Chunk], rng: random.Random) -> Tensor:
        sizes = [len(chunk.texts) for chunk in batch]
        vectors = self([text for chunk in batch for text in chunk.texts]).split(sizes)
        losses = [len(part) * self._chunk_loss(chunk, part, rng) for chunk, part in zip(batch, vectors, strict=True)]
        return torch.stack(losses).sum() / sum(sizes)

    def _chunk_loss(self, chunk: Chunk, vectors: Tensor, rng: random.Random) -> Tensor:
        n_answers, n_points = chunk.match.shape
        answers, points = slice(n_answers), slice(n_answers, n_answers + n_points)
        context = _draw_context(chunk, vectors, rng)
        residuals = F.normalize(vectors - torch.outer(vectors @ context, context), dim=-1)
        similarity = residuals @ residuals.T
        polarity = self.polarity(HEAD_GAIN * vectors)
        agreement = polarity @ polarity.T
        bare = int(not context.any())

        def match_logits(kind: int, columns: slice) -> Tensor:
            similar = self.scale[kind, bare] * similarity[answers, columns] + self.bias[kind, bare]
            log_p = (F.logsigmoid(similar) + F.logsigmoid(agreement[answers, columns])).clamp(max=-1e-6)
            return log_p - torch.log(-torch.expm1(log_p))

        # Pairs with a key point or the topic are few, and they are the ones that the product asks about.
        anchors = torch.stack([self.anchors[text] for text in chunk.texts]) if self.anchor else vectors
        return (
            self.anchor * (1 - (anchors * vectors).sum(dim=1).mean())
            + 2.0 * _cross_entropy(match_logits(0, points), chunk.match)
            + 1.0 * _cross_entropy(match_logits(1, answers), chunk.peers)
            + 0.4 * _cross_entropy(agreement[:, answers], chunk.agree[:, answers])
            + 0.8 * _cross_entropy(agreement[:, n_answers:], chunk.agree[:, n_answers:])
            + 0.3 * _cross_entropy(self.traits(HEAD_GAIN * vectors), chunk.traits)
        )

    def export(self) -> Weights:
        """The heads, and what this run has added to the encoder, named as `Matcher` reads them."""
        tensors: dict[str, Tensor] = {"scale": self.scale, "bias": self.bias, **adapter_of(self.encoder)}
        for name, head in (("polarity", self.polarity), ("traits", self.traits)):
            tensors[f"{name}.weight"], tensors[f"{name}.bias"] = HEAD_GAIN * head.weight, head.bias
        return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def _draw_context(chunk: Chunk, vectors: Tensor, rng: random.Random) -> Tensor:
    """What a run may know of its topic: the topic's text, the mean answer, both, or nothing."""
    mean = F.normalize(vectors[: len(chunk.match)].mean(dim=0), dim=0)
    choices = [0 * mean, mean]
    if chunk.has_topic:
        choices += [mean, vectors[-1], mean + vectors[-1], mean + vectors[-1]]
    return 0.95 * F.normalize(rng.choice(choices), dim=0)


def _cross_entropy(logits: Tensor, targets: np.ndarray) -> Tensor:
    """The mean over the entries that have a target."""
    wanted = torch.as_tensor(targets, device=logits.device)
    known = ~wanted.isnan()
    return F.binary_cross_entropy_with_logits(logits[known], wanted[known], reduction="sum") / known.sum().clamp(min=1)
