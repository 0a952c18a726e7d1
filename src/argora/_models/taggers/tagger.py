"""What every trained tagger has, whichever its network, and how it is saved."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from argora._models.weights_file import digest_of, save_weights
from argora._storage import write_text

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Task:
    """Which spans are tagged, and what is read as one sequence. `renamed` maps a label to another, or to "O"."""

    name: Literal["claim", "claim-premise", "own"] = "claim-premise"
    renamed: Mapping[str, str] = field(default_factory=dict)
    sequences: Literal["lines", "sentences"] = "lines"


class Tagged(NamedTuple):
    """For each token of a sequence. `confidence` is the probability that the token is in a span of its label."""

    tags: list[str]
    confidence: np.ndarray
    attention: np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True)
class TaggerParts:
    """`seen` has the digests of the documents that it was trained on ("train") and stopped on ("dev").

    `cue_words` are the words of its training data that get most attention. `learned` names the field in which a
    network keeps what else it needs from that data.
    """

    network: ClassVar[str]
    learned: ClassVar[str]

    name: str
    architecture: Any
    task: Task
    tags: Sequence[str]
    weights: Mapping[str, np.ndarray]
    seen: Mapping[str, Sequence[str]] = field(default_factory=dict)
    cue_words: Sequence[str] = ()

    @cached_property
    def digest(self) -> str:
        settings = [asdict(self.architecture), list(self.tags), getattr(self, self.learned)]
        return digest_of(json.dumps(settings), self.weights)

    @property
    def labels(self) -> list[str]:
        return [tag[2:] for tag in self.tags if tag.startswith("B-")]

    def save(self, folder: Path) -> None:
        save_weights(self.weights, folder)
        settings = {"format": FORMAT, "name": self.name, "digest": self.digest, "network": self.network}
        parts = {"architecture": asdict(self.architecture), "task": asdict(self.task), "tags": list(self.tags)}
        learned = {
            self.learned: getattr(self, self.learned),
            "cue_words": list(self.cue_words),
            "seen": dict(self.seen),
        }
        write_text(folder / "tagger.json", json.dumps(settings | parts | learned, indent=1) + "\n")
