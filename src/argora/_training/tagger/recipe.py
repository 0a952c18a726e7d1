"""The settings of one training run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from argora._models.bilstm_inputs import Architecture
from argora._models.tagger import Task


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`vectors` is a file of word vectors. Without one they are derived from the hub encoder."""

    architecture: Architecture = field(default_factory=Architecture)
    task: Task = field(default_factory=Task)
    vectors: Path | None = None
    dropout: float = 0.3
    batch_size: int = 16
    learning_rate: float = 5e-3
    epochs: int = 50
    patience: int = 10
    seed: int = 0

    def changed(self, settings: Mapping[str, Any]) -> "Recipe":
        """`settings` may name the architecture's fields too."""
        inner = {field.name for field in fields(Architecture)}
        architecture = replace(self.architecture, **{name: settings[name] for name in settings.keys() & inner})
        return replace(self, architecture=architecture, **{name: settings[name] for name in settings.keys() - inner})

    def to_dict(self) -> dict[str, Any]:
        """Flat, and without the folders of the user's machine."""
        record: dict[str, Any] = asdict(self) | {"vectors": self.vectors.name if self.vectors else None}
        architecture, task = record.pop("architecture"), record.pop("task")
        return {"task": task.pop("name"), **task, **architecture, **record}
