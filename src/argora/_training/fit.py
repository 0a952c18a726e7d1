"""The training loop."""

import random
from collections.abc import Sequence
from typing import Any

import torch

from argora._progress import Progress, silent
from argora._reading.labelled import LabelledTopic
from argora._training.batches import epoch
from argora._training.network import MatcherNetwork
from argora._training.recipe import Recipe
from argora._training.weights import Weights, stacked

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
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    scalars = [network.scale, network.bias]
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in weights if all(weight is not scalar for scalar in scalars)]},
        {"params": scalars, "lr": 20 * recipe.learning_rate, "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=recipe.learning_rate, fused=True)
    n_steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * n_steps), 1 - step / n_steps)
    )
    losses = []
    for batch in batches:
        loss = network.loss(batch, rng)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        progress("Training", len(losses), n_steps)
    return stacked(start, network.export()) if start else network.export(), losses
