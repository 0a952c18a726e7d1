"""Load a tagger of either network."""

from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from argora._errors import ArgoraError
from argora._models.taggers.bilstm_inputs import Architecture
from argora._models.taggers.bilstm_tagger import BiLSTMTagger
from argora._models.taggers.encoder_tagger import EncoderArchitecture, EncoderTagger
from argora._models.taggers.tagger import FORMAT, Task
from argora._models.weights_file import load_model
from argora._storage import read_versioned
from argora._storage.serialising import built

Tagger = BiLSTMTagger | EncoderTagger

_BUNDLED = Path(__file__).parent.parent / "bundled" / "tagger"
_NETWORKS: dict[str, tuple[Any, Any]] = {
    "bilstm": (BiLSTMTagger, Architecture),
    "encoder": (EncoderTagger, EncoderArchitecture),
}


def load_tagger(name: str | PathLike[str] | None) -> Tagger:
    """A folder's. Without one, or as "default", the bundled one."""
    if name is None or name == "default":
        return _bundled()
    folder = Path(name)
    if not (folder / "tagger.json").is_file():
        inner = sorted(path.parent for path in folder.glob("*/tagger.json"))
        hint = f", such as {inner[0]}" if inner else ""
        raise ArgoraError(f"{folder} holds no tagger.json. Give a folder that `argora train tagger` wrote{hint}.")
    settings = read_versioned(folder / "tagger.json", newest=FORMAT, written_by="argora train tagger")

    def build(weights: Mapping[str, np.ndarray]) -> Tagger:
        if settings["network"] not in _NETWORKS:
            raise ArgoraError(
                f"{folder} holds a network that this release lacks: {settings['network']}. Upgrade argora."
            )
        kind, architecture = _NETWORKS[settings["network"]]
        return kind(
            architecture=built(architecture, settings["architecture"]),
            task=built(Task, settings["task"]),
            weights=weights,
            **{name: settings[name] for name in ("name", "tags", kind.learned, "seen", "cue_words")},
        )

    return load_model(folder / "tagger.json", build, lambda tagger: tagger.digest == settings["digest"])


@cache
def _bundled() -> Tagger:
    return load_tagger(_BUNDLED)
