"""The training loop."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from argora._keypoints.propositions import is_proposition
from argora._models.encoder import Encoder
from argora._progress import Progress, silent
from argora._reading.labelled import LabelledTopic
from argora._training.matcher.batches import epoch
from argora._training.matcher.network import MatcherNetwork
from argora._training.matcher.recipe import Recipe
from argora._training.matcher.weights import Weights, stacked

_WARM_UP = 0.06


def fit(
    topics: Sequence[LabelledTopic], recipe: Recipe, start: Weights | None = None, progress: Progress = silent
) -> tuple[Weights, list[float]]:
    """The trained weights, and the loss at each step."""
    torch.manual_seed(recipe.seed)
    rng = random.Random(recipe.seed)
    network = MatcherNetwork(recipe, start).to("cuda" if torch.cuda.is_available() else "cpu")
    batches = [batch for _ in range(recipe.epochs) for batch in epoch(topics, recipe, rng)]
    if recipe.anchor:
        network.drop_anchors(sorted({text for batch in batches for chunk in batch for text in chunk.texts}, key=len))
    if recipe.anchor and recipe.restore:
        _restore(network, topics, recipe.restore)
    losses = optimise(network, [partial(network.loss, batch, rng) for batch in batches], recipe.learning_rate, progress)
    return stacked(start, network.export()) if start else network.export(), losses


def optimise(
    network: MatcherNetwork, steps: Sequence[Callable[[], torch.Tensor]], learning_rate: float, progress: Progress
) -> list[float]:
    """Each step gives a loss. The rate warms up and then falls to zero."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    scalars = [network.scale, network.bias]
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in weights if all(weight is not scalar for scalar in scalars)]},
        {"params": scalars, "lr": 20 * learning_rate, "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=learning_rate, fused=True)
    n_steps = len(steps)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min((done + 1) / (_WARM_UP * n_steps), 1 - done / n_steps)
    )
    losses = []
    for step in steps:
        loss = step()
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        progress("Training", len(losses), n_steps)
    return losses


def _restore(network: MatcherNetwork, topics: Sequence[LabelledTopic], share: float) -> None:
    """Move the anchors of answers to open questions back towards the base encoder's vectors.

    Training on debates teaches a model to look past the subject, which is what tells a survey's answers apart.
    """
    open_topics = [topic for topic in topics if not is_proposition(topic.topic)]
    said = {a.text for t in open_topics for a in t.answers} | {p.text for t in open_topics for p in t.points}
    texts = sorted(said & network.anchors.keys())
    for text, base in zip(texts, Encoder({}).encode(texts), strict=True):
        anchor = network.anchors[text]
        network.anchors[text] = torch.nn.functional.normalize(
            anchor.lerp(torch.from_numpy(base).to(anchor), share), dim=0
        )
