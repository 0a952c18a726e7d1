"""Where training stood after its last whole epoch."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from argora._errors import ArgoraError
from argora._storage import replacing


@dataclass
class History:
    """One loss and one dev score for each epoch, and the exported weights of the best, which may be the last."""

    losses: list[float] = field(default_factory=list)
    dev_scores: list[float] = field(default_factory=list)
    best: dict[str, np.ndarray] = field(default_factory=dict)
    keeps_last: bool = False

    @property
    def best_epoch(self) -> int:
        """Counted from 1, and 0 before any."""
        if self.keeps_last or not self.dev_scores:
            return len(self.dev_scores)
        return self.dev_scores.index(max(self.dev_scores)) + 1

    @property
    def note(self) -> str:
        """For a progress bar."""
        return f"\t (dev F1 {self.dev_scores[self.best_epoch - 1]:.3f})" if self.dev_scores else "\t"

    def add(self, loss: float, dev_score: float, weights: dict[str, np.ndarray]) -> None:
        self.losses.append(round(loss, 5))
        self.dev_scores.append(round(dev_score, 5))
        if self.best_epoch == len(self.losses):
            self.best = weights


def save_checkpoint(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, history: History) -> None:
    frozen = _frozen(network)
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items() if name not in frozen}
    tensors |= {f"best/{name}": torch.from_numpy(array) for name, array in history.best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    scores = {"format": "1", "losses": json.dumps(history.losses), "dev_scores": json.dumps(history.dev_scores)}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save({n: t.cpu().contiguous() for n, t in tensors.items()}, scores))


def restore_checkpoint(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> History:
    """An empty history if there is no checkpoint."""
    if not path.is_file():
        return History()
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, framework="pt") as file:
            scores = file.metadata()
            for key in list(file.keys()):
                group, _, name = key.partition("/")
                groups[group][name] = file.get_tensor(key).clone()
        network.load_state_dict(groups.pop("network") | _frozen(network))
        best = {name: tensor.numpy() for name, tensor in groups.pop("best").items()}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(i): state for i, state in groups.items()}})
        return History(json.loads(scores["losses"]), json.loads(scores["dev_scores"]), best)
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ArgoraError(f"{path} is damaged. Delete it to train from the start.") from error


def _frozen(network: nn.Module) -> dict[str, Tensor]:
    return {name: weight for name, weight in network.named_parameters() if not weight.requires_grad}
