"""The training loop of every stage. Interrupted and started again, it ends with the same weights."""

import json
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from argora._errors import ArgoraError
from argora._progress import Progress
from argora._storage import replacing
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
            _save(checkpoint, weights, optimizer, losses)
            saved_at = time.monotonic()
        progress("Training", len(losses), n_steps)
    network.eval().zero_grad()
    return losses


def _save(path: Path, weights: dict[str, nn.Parameter], optimizer: torch.optim.Optimizer, losses: list[float]) -> None:
    tensors = {f"weights/{name}": weight.detach() for name, weight in weights.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    with replacing(path) as scratch:
        on_cpu = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        safetensors.torch.save_file(on_cpu, scratch, {"format": "1", "losses": json.dumps(losses)})


@torch.no_grad()
def _restore(path: Path, weights: dict[str, nn.Parameter], optimizer: torch.optim.Optimizer) -> list[float]:
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, framework="pt") as file:
            losses = json.loads(file.metadata()["losses"])
            for key in list(file.keys()):
                group, _, name = key.partition("/")
                groups[group][name] = file.get_tensor(key).clone()
        for name, saved in groups.pop("weights").items():
            weights[name].copy_(saved)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(i): state for i, state in groups.items()}})
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ArgoraError(f"{path} is damaged. Delete it to train this stage from its start.") from error
    return losses
