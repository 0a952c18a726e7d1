"""Where training stood after its last whole epoch."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from argora._training.checkpoints import Checkpoint, restoring, save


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
    trained = {name: tensor for name, tensor in network.state_dict().items() if name not in frozen}
    groups = {"network": trained, "best": {name: torch.from_numpy(array) for name, array in history.best.items()}}
    save(path, Checkpoint(groups, {"losses": history.losses, "dev_scores": history.dev_scores}), optimizer)


def restore_checkpoint(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> History:
    """An empty history if there is no checkpoint."""
    if not path.is_file():
        return History()
    with restoring(path, optimizer) as (groups, series):
        network.load_state_dict({**groups["network"], **_frozen(network)})
        best = {name: tensor.numpy() for name, tensor in groups["best"].items()}
        return History(series["losses"], series["dev_scores"], best)


def _frozen(network: nn.Module) -> dict[str, Tensor]:
    return {name: weight for name, weight in network.named_parameters() if not weight.requires_grad}
