"""The file from which interrupted training goes on, format 1."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from argora._errors import ArgoraError
from argora._storage import replacing

_FORMAT = "1"


class Checkpoint(NamedTuple):
    """Named groups of tensors, and named series of figures."""

    groups: Mapping[str, Mapping[str, Tensor]]
    series: Mapping[str, list[float]]


def save(path: Path, checkpoint: Checkpoint, optimizer: torch.optim.Optimizer) -> None:
    groups = {**checkpoint.groups, **optimizer.state_dict()["state"]}
    tensors = {f"{g}/{name}": t.detach().cpu().contiguous() for g, own in groups.items() for name, t in own.items()}
    series = {name: json.dumps(values) for name, values in checkpoint.series.items()}
    with replacing(path) as scratch:
        safetensors.torch.save_file(tensors, scratch, {"format": _FORMAT, **series})


@contextmanager
def restoring(path: Path, optimizer: torch.optim.Optimizer) -> Iterator[Checkpoint]:
    """The optimizer is put back as it was. If the block cannot use the rest, the file counts as damaged."""
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, framework="pt") as file:
            notes = dict(file.metadata())
            if notes.pop("format") != _FORMAT:
                raise ArgoraError(f"{path} is from a later release. Upgrade argora, or delete it to train again.")
            for key in list(file.keys()):
                group, _, name = key.partition("/")
                groups[group][name] = file.get_tensor(key).clone()
        state = {int(group): groups.pop(group) for group in list(groups) if group.isdigit()}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        yield Checkpoint(dict(groups), {name: json.loads(values) for name, values in notes.items()})
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ArgoraError(f"{path} is damaged. Delete it to train again.") from error
