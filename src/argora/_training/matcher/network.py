"""Argora's own siamese network: an encoder and a few small heads."""

import random
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from argora._models.encoders.words import TOPIC_DISCOUNT, WORD_WIDTH
from argora._training.matcher.batches import Chunk
from argora._training.matcher.steps import Lesson
from argora._training.matcher.weights import Weights, as_arrays
from argora._training.transformer import Transformer

_POLARITY_WIDTH = 16
HEAD_GAIN = 8.0
"""Vectors have length 1, so the heads read them magnified; otherwise their weights take long to grow."""
_HEADS = ("polarity", "traits", "roles")


class Frozen(nn.Module):
    """Stands in for an encoder that has read every text already."""

    def __init__(self, vectors: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.vectors, self.width = vectors, len(next(iter(vectors.values())))


class MatcherNetwork(nn.Module):
    """For an answer's and a point's unit vectors u and v, their token states h and q, and a context c that holds what
    all texts of the topic share:

    similarity  s = cos(u - (u.c) c, v - (v.c) c)
    coverage    k = sum over j of w_j max over i of cos(W h_i, W q_j), where w = softmax(m . q_j)
    agreement   a = (P u + p) . (P v + p)
    P(match)      = sigmoid(scale (s + k) / 2 + bias + breadth) sigmoid(a), and without the last factor for a theme
    traits        = sigmoid(T u + t)
    roles         = R u + r: three log odds, and a point's breadth

    Coverage is the late interaction of ColBERT (Khattab and Zaharia 2020). A frozen encoder has none, so k = s.
    Breadth takes up how common a training code happens to be. That does not carry over, so no run uses it.
    """

    def __init__(self, encoder: Transformer | Frozen, start: Weights | None = None, anchor: float = 0.0) -> None:
        """The loss pulls each text towards its vector in `anchors`, with the weight `anchor`."""
        super().__init__()
        self.encoder, self.width, self.anchor = encoder, encoder.width, anchor
        self.anchors: dict[str, Tensor] = {}
        self.polarity = nn.Linear(self.width, _POLARITY_WIDTH)
        self.traits = nn.Linear(self.width, 3)
        self.roles = nn.Linear(self.width, 4)
        self.words = nn.Linear(self.width, WORD_WIDTH, bias=False)
        # A scale and a bias for each of: answers against points, answers against answers; with a context, without.
        self.scale = nn.Parameter(torch.full((2, 2), 10.0))
        self.bias = nn.Parameter(torch.tensor([[-4.5, -6.0], [-3.0, -5.5]]))
        if start:
            heads = {name: torch.tensor(start[name]) for name in start if not name.startswith("adapter.")}
            gains = {f"{head}.weight": HEAD_GAIN for head in _HEADS}
            self.load_state_dict({name: heads[name] / gains.get(name, 1) for name in heads}, strict=False)

    @torch.no_grad()
    def begin_words(self, states: Tensor) -> None:
        """Words begin as the principal components of these token states, and all weigh the same."""
        directions = torch.linalg.eigh(F.normalize(states).T.cov().cpu()).eigenvectors.T.flip(0)
        self.words.weight.zero_()[: min(WORD_WIDTH - 1, self.width)] = directions[: WORD_WIDTH - 1]

    def lesson(self, batches: Sequence[Sequence[Chunk]], rng: random.Random) -> Lesson:
        steps = [partial(self.loss, batch, random.Random(rng.random())) for batch in batches]
        return Lesson(self, steps, [self.scale, self.bias])

    def loss(self, batch: Sequence[Chunk], rng: random.Random) -> Tensor:
        vectors, words = self([text for chunk in batch for text in chunk.texts])
        losses, first = [], 0
        for chunk in batch:
            own = slice(first, first := first + len(chunk.texts))
            losses.append(len(chunk.texts) * self._chunk_loss(chunk, vectors[own], words[own], rng))
        return torch.stack(losses).sum() / first

    def forward(self, texts: Sequence[str]) -> tuple[Tensor, Sequence[Tensor]]:
        """Unit vectors (texts, width), and each text's words (tokens, WORD_WIDTH) if it has any. No dropout."""
        if isinstance(self.encoder, Frozen):
            return torch.stack([self.encoder.vectors[text] for text in texts]).to(self.scale), ()
        states = self.encoder.eval().states(texts)
        inner = [own[1:-1] if len(own) > 2 else own for own in states]
        words = self.words(torch.cat(inner)).to(self.scale).split(list(map(len, inner)))
        return F.normalize(torch.stack([own.mean(dim=0) for own in states]).to(self.scale), dim=-1), words

    def _chunk_loss(self, chunk: Chunk, vectors: Tensor, words: Sequence[Tensor], rng: random.Random) -> Tensor:
        n_answers, n_points = chunk.match.shape
        answers, points = slice(n_answers), slice(n_answers, n_answers + n_points)
        context, knows_topic = _draw_context(chunk, vectors, rng)
        residuals = F.normalize(vectors - torch.outer(vectors @ context, context), dim=-1)
        similarity = residuals @ residuals.T
        polarity, roles = self.polarity(HEAD_GAIN * vectors), self.roles(HEAD_GAIN * vectors)
        agreement = polarity @ polarity.T
        bare, fit = int(not context.any()), similarity[answers, points]
        if words and n_points:
            fit = (fit + _coverage(words[answers], words[points], words[-1] if knows_topic else None)) / 2
        is_point = torch.as_tensor(chunk.roles[points, 0] != 1, device=vectors.device)
        matches = _both(
            self.scale[0, bare] * fit + self.bias[0, bare] + roles[points, 3],
            torch.where(is_point, agreement[answers, points], 20),
        )
        peers = _both(
            self.scale[1, bare] * similarity[answers, answers] + self.bias[1, bare], agreement[answers, answers]
        )
        # Pairs with a key point or the topic are few, and they are the ones that the product asks about.
        anchors = torch.stack([self.anchors[text] for text in chunk.texts]).to(vectors) if self.anchor else vectors
        return (
            self.anchor * (1 - (anchors * vectors).sum(dim=1).mean())
            + 2.0 * _cross_entropy(matches, chunk.match)
            + 0.5 * _rank_loss(matches, chunk.match)
            + 1.0 * _cross_entropy(peers, chunk.peers)
            + 0.4 * _cross_entropy(agreement[:, answers], chunk.agree[:, answers])
            + 0.8 * _cross_entropy(agreement[:, n_answers:], chunk.agree[:, n_answers:])
            + 0.3 * _cross_entropy(self.traits(HEAD_GAIN * vectors), chunk.traits)
            + 1.0 * _cross_entropy(roles[:, :3], chunk.roles)
        )

    def export(self) -> Weights:
        """The heads, named as `Matcher` reads them."""
        tensors: dict[str, Tensor] = {"scale": self.scale, "bias": self.bias}
        for name in _HEADS:
            head = getattr(self, name)
            tensors[f"{name}.weight"], tensors[f"{name}.bias"] = HEAD_GAIN * head.weight, head.bias
        return as_arrays(tensors | ({} if isinstance(self.encoder, Frozen) else {"words.weight": self.words.weight}))


def _coverage(answers: Sequence[Tensor], points: Sequence[Tensor], topic: Tensor | None) -> Tensor:
    """(answers, points). A word's last number is its weight's logarithm, and the others are its direction."""
    asked = torch.cat(list(points))
    directions, weights = F.normalize(asked[:, :-1]), asked[:, -1]
    if topic is not None:
        given = (directions @ F.normalize(topic[:, :-1]).T).amax(dim=1)
        weights = weights - TOPIC_DISCOUNT * given.clamp(min=0) ** 2
    cosines = F.normalize(torch.cat(list(answers))[:, :-1]) @ directions.T
    best = pad_sequence(list(cosines.split(list(map(len, answers)))), padding_value=-1).amax(dim=0)
    return best @ torch.block_diag(*(own.softmax(dim=0) for own in weights.split(list(map(len, points))))).T


def _both(first: Tensor, second: Tensor) -> Tensor:
    """From the log odds of two independent events to those of both."""
    log_p = (F.logsigmoid(first) + F.logsigmoid(second)).clamp(max=-1e-6)
    return log_p - torch.log(-torch.expm1(log_p))


def _draw_context(chunk: Chunk, vectors: Tensor, rng: random.Random) -> tuple[Tensor, bool]:
    """What a run may know of its topic: the topic's text, the mean answer, both, or nothing; and whether the text."""
    mean = F.normalize(vectors[: len(chunk.match)].mean(dim=0), dim=0)
    choices = [0 * mean, mean]
    if chunk.has_topic:
        choices += [mean, vectors[-1], mean + vectors[-1], mean + vectors[-1]]
    return 0.95 * F.normalize(choices[choice := rng.randrange(len(choices))], dim=0), choice > 2


def _cross_entropy(logits: Tensor, targets: np.ndarray) -> Tensor:
    """The mean over the entries that have a target."""
    wanted = torch.as_tensor(targets, device=logits.device)
    known = ~wanted.isnan()
    return F.binary_cross_entropy_with_logits(logits[known], wanted[known], reduction="sum") / known.sum().clamp(min=1)


def _rank_loss(logits: Tensor, targets: np.ndarray) -> Tensor:
    """A true pair should beat the false pairs of its answer, and those of its point."""
    wanted = torch.as_tensor(targets, device=logits.device)
    false = torch.where(wanted == 0, logits, -1e4)
    losses = [F.softplus(false.logsumexp(dim=axis, keepdim=True) - logits)[wanted == 1].sum() for axis in (0, 1)]
    return (losses[0] + 2 * losses[1]) / (3 * (wanted == 1).sum().clamp(min=1))
