"""The training loop of every stage. Interrupted and started again, it ends with the same weights."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from argora._errors import ArgoraError
from argora._progress import Progress
from argora._training.checkpoints import Checkpoint, restoring, save
from argora._training.matcher.stages import Schedule
from argora._training.transformer import best_device

T = TypeVar("T")

CHECKPOINT = "checkpoint.safetensors"
SECONDS_BETWEEN_CHECKPOINTS = 300.0
_QUICK_RATE = 20


class Lesson(NamedTuple):
    """Each step gives a loss. The `quick` weights, which start far from their goal, learn faster and do not decay."""

    network: nn.Module
    steps: Sequence[Callable[[], Tensor]]
    quick: Sequence[Tensor] = ()


class Bench(NamedTuple):
    """Where one stage is trained. Without a folder, it cannot resume."""

    seed: int
    folder: Path | None
    progress: Progress

    def rng(self) -> random.Random:
        """Also seeds PyTorch, for the weights that the stage is about to create."""
        torch.manual_seed(self.seed)
        return random.Random(self.seed)


def shuffled_batches(items: Sequence[T], schedule: Schedule, rng: random.Random) -> list[list[T]]:
    batches = []
    for _ in range(schedule.epochs):
        order, n_batches = rng.sample(items, len(items)), -(-len(items) // schedule.batch_size)
        batches += [order[start::n_batches] for start in range(n_batches)]
    return batches


def learn(lesson: Lesson, schedule: Schedule, bench: Bench) -> list[float]:
    """The loss at each step. Each step draws its own random numbers, so it does not matter where a run began."""
    seed, progress, checkpoint = bench.seed, bench.progress, bench.folder and bench.folder / CHECKPOINT
    network = lesson.network.to(best_device()).train()
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    others = [weight for weight in weights.values() if all(weight is not quick for quick in lesson.quick)]
    groups: list[dict[str, Any]] = [
        {"params": others, "factor": 1},
        {"params": list(lesson.quick), "factor": _QUICK_RATE, "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    losses = _restore(checkpoint, weights, optimizer) if checkpoint and checkpoint.is_file() else []
    n_steps, saved_at = len(lesson.steps), time.monotonic()
    for done in range(len(losses), n_steps):
        share = min((done + 1) / max(schedule.warm_up * n_steps, 1), 1 - done / n_steps)
        for group in optimizer.param_groups:
            group["lr"] = group["factor"] * share * schedule.learning_rate
        torch.manual_seed(seed * 1_000_003 + done)
        with torch.autocast(best_device().type, torch.bfloat16, enabled=schedule.bfloat16):
            loss = lesson.steps[done]()
        if not loss.isfinite():
            raise ArgoraError(f"The loss is {loss.item()} at step {done + 1}. Try a lower learning rate.")
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        losses.append(round(loss.item(), 5))
        if checkpoint and time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
            save(checkpoint, Checkpoint({"weights": weights}, {"losses": losses}), optimizer)
            saved_at = time.monotonic()
        progress("Training", len(losses), n_steps)
    network.eval().zero_grad()
    return losses


@torch.no_grad()
def _restore(path: Path, weights: dict[str, nn.Parameter], optimizer: torch.optim.Optimizer) -> list[float]:
    with restoring(path, optimizer) as (groups, series):
        for name, saved in groups["weights"].items():
            weights[name].copy_(saved)
        return series["losses"]
