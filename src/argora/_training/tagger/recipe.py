"""The settings of one training run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from argora._errors import ArgoraError
from argora._models.taggers.bilstm_inputs import Architecture
from argora._models.taggers.encoder_tagger import EncoderArchitecture, EncoderTagger
from argora._models.taggers.loading import Tagger
from argora._models.taggers.tagger import Task


@dataclass(frozen=True, kw_only=True)
class TaggerRecipe:
    """`vectors` is a file of word vectors. Without one they are derived from the hub encoder.

    An encoder tagger can `start` from another.
    """

    architecture: Architecture | EncoderArchitecture = field(default_factory=Architecture)
    task: Task = field(default_factory=Task)
    vectors: Path | None = None
    start: EncoderTagger | None = None
    dropout: float = 0.3
    batch_size: int = 16
    learning_rate: float = 5e-3
    epochs: int = 50
    patience: int = 10
    seed: int = 0

    def changed(self, settings: Mapping[str, Any]) -> "TaggerRecipe":
        """`settings` may name the architecture's fields too."""
        inner = {field.name for field in fields(self.architecture)}
        architecture = replace(self.architecture, **{name: settings[name] for name in settings.keys() & inner})
        return replace(self, architecture=architecture, **{name: settings[name] for name in settings.keys() - inner})

    def starting_from(self, tagger: Tagger, settings: Mapping[str, Any]) -> "TaggerRecipe":
        """With its sizes, which `settings` must not contradict."""
        if not isinstance(tagger, EncoderTagger):
            raise ArgoraError(f"{tagger.name} is a BiLSTM. Training can start only from an encoder tagger.")
        for name, size in asdict(tagger.architecture).items():
            if settings.get(name, size) != size:
                raise ArgoraError(f"{tagger.name} has {name} {size}, and a model that starts from it must too.")
        return replace(self, architecture=tagger.architecture, start=tagger)

    def to_dict(self) -> dict[str, Any]:
        """Flat, and without the folders of the user's machine."""
        record: dict[str, Any] = asdict(replace(self, start=None)) | {
            "vectors": self.vectors.name if self.vectors else None
        }
        del record["start"]
        record |= {"start": f"{self.start.name} ({self.start.digest})"} if self.start else {}
        architecture, task = record.pop("architecture"), record.pop("task")
        return {"task": task.pop("name"), **task, **architecture, **record}


ENCODER_RECIPE = TaggerRecipe(
    architecture=EncoderArchitecture(), dropout=0.2, batch_size=500, learning_rate=1e-3, epochs=8
)
"""Its batches are counted in words."""
