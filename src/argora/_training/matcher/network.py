"""Argora's own siamese network: an encoder and three small heads."""

import random
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from argora._training.matcher.batches import Chunk
from argora._training.matcher.steps import Lesson
from argora._training.matcher.weights import Weights, as_arrays
from argora._training.transformer import Transformer

_POLARITY_WIDTH = 16
HEAD_GAIN = 8.0
"""Vectors have length 1, so the heads read them magnified; otherwise their weights take long to grow."""


class Frozen(nn.Module):
    """Stands in for an encoder that has read every text already."""

    def __init__(self, vectors: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.vectors, self.width = vectors, len(next(iter(vectors.values())))

    def means(self, texts: Sequence[str]) -> Tensor:
        return torch.stack([self.vectors[text] for text in texts])


class MatcherNetwork(nn.Module):
    """For unit vectors u and v, and a context c that holds what all texts of the topic share:

    similarity  s = cos(u - (u.c) c, v - (v.c) c)
    agreement   a = (P u + p) . (P v + p)
    P(match)      = sigmoid(scale s + bias) sigmoid(a)
    traits        = sigmoid(T u + t)
    """

    def __init__(self, encoder: Transformer | Frozen, start: Weights | None = None, anchor: float = 0.0) -> None:
        """The loss pulls each text towards its vector in `anchors`, with the weight `anchor`."""
        super().__init__()
        self.encoder, self.width, self.anchor = encoder, encoder.width, anchor
        self.anchors: dict[str, Tensor] = {}
        self.polarity = nn.Linear(self.width, _POLARITY_WIDTH)
        self.traits = nn.Linear(self.width, 3)
        # A scale and a bias for each of: answers against points, answers against answers; with a context, without.
        self.scale = nn.Parameter(torch.full((2, 2), 10.0))
        self.bias = nn.Parameter(torch.tensor([[-3.5, -6.0], [-3.0, -5.5]]))
        if start:
            heads = {name: torch.tensor(start[name]) for name in start if not name.startswith("adapter.")}
            gains = {name: HEAD_GAIN if name.endswith(".weight") else 1 for name in heads}
            self.load_state_dict({name: heads[name] / gains[name] for name in heads}, strict=False)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """Unit vectors (texts, width), without dropout."""
        return F.normalize(self.encoder.eval().means(texts).to(self.scale), dim=-1)

    def lesson(self, batches: Sequence[Sequence[Chunk]], rng: random.Random) -> Lesson:
        steps = [partial(self.loss, batch, random.Random(rng.random())) for batch in batches]
        return Lesson(self, steps, [self.scale, self.bias])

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
        anchors = torch.stack([self.anchors[text] for text in chunk.texts]).to(vectors) if self.anchor else vectors
        return (
            self.anchor * (1 - (anchors * vectors).sum(dim=1).mean())
            + 2.0 * _cross_entropy(match_logits(0, points), chunk.match)
            + 1.0 * _cross_entropy(match_logits(1, answers), chunk.peers)
            + 0.4 * _cross_entropy(agreement[:, answers], chunk.agree[:, answers])
            + 0.8 * _cross_entropy(agreement[:, n_answers:], chunk.agree[:, n_answers:])
            + 0.3 * _cross_entropy(self.traits(HEAD_GAIN * vectors), chunk.traits)
        )

    def export(self) -> Weights:
        """The heads, named as `Matcher` reads them."""
        tensors: dict[str, Tensor] = {"scale": self.scale, "bias": self.bias}
        for name, head in (("polarity", self.polarity), ("traits", self.traits)):
            tensors[f"{name}.weight"], tensors[f"{name}.bias"] = HEAD_GAIN * head.weight, head.bias
        return as_arrays(tensors)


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
