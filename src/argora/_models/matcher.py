"""A trained matcher: the adapted encoder, its two small heads, and the calibration that makes scores probabilities."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from argora._errors import ArgoraError
from argora._models.adapter import adapter_in
from argora._models.encoder import Encoder
from argora._models.weights_file import digest_of, load_model, save_weights
from argora._storage import read_versioned, write_text

BUNDLED = Path(__file__).parent / "bundled"
_FORMAT = 1
_HEADS = ("polarity.weight", "polarity.bias", "traits.weight", "traits.bias", "scale", "bias")

Coefficients = Mapping[str, float]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(log_sigmoid(logits))


def log_sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.minimum(logits, 0) - np.log1p(np.exp(-np.abs(logits)))


@dataclass(frozen=True)
class Calibration:
    """Logistic coefficients by feature name. `point` and `side` hold a set for each kind of run."""

    point: Mapping[str, Coefficients]
    side: Mapping[str, Coefficients]
    stance: Coefficients
    strictness: float


class Traits(NamedTuple):
    """Probabilities for each text: it is well argued, it reads like a key point, it states an opinion."""

    quality: np.ndarray
    concision: np.ndarray
    opinion: np.ndarray


@dataclass(frozen=True, eq=False)
class Matcher:
    weights: Mapping[str, np.ndarray]
    calibration: Calibration
    name: str

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(adapter_in(self.weights))

    @cached_property
    def digest(self) -> str:
        """The same for two matchers only if they give the same scores."""
        return digest_of(json.dumps(asdict(self.calibration), sort_keys=True), self.weights)

    def polarity(self, vectors: np.ndarray) -> np.ndarray:
        """The product of two texts' polarities is the log-odds that they agree rather than contradict."""
        return vectors @ self.weights["polarity.weight"].T + self.weights["polarity.bias"]

    def traits(self, vectors: np.ndarray) -> Traits:
        return Traits(*sigmoid(vectors @ self.weights["traits.weight"].T + self.weights["traits.bias"]).T)

    def save(self, folder: Path) -> None:
        save_weights(self.weights, folder)
        settings = {"format": _FORMAT, "name": self.name, "digest": self.digest, **asdict(self.calibration)}
        write_text(folder / "matcher.json", json.dumps(settings, indent=2) + "\n")


def load_matcher(folder: str | PathLike[str] | None) -> Matcher:
    """The matcher in a folder, or the bundled one."""
    return _bundled() if folder is None else _read(Path(folder))


@cache
def _bundled() -> Matcher:
    return _read(BUNDLED)


def _read(folder: Path) -> Matcher:
    if not (folder / "matcher.json").is_file():
        raise ArgoraError(f"{folder} holds no matcher.json. Give a folder that `argora train matcher` wrote.")
    settings = read_versioned(folder / "matcher.json", newest=_FORMAT, written_by="argora train matcher")

    def build(weights: Mapping[str, np.ndarray]) -> Matcher:
        calibration = Calibration(settings["point"], settings["side"], settings["stance"], settings["strictness"])
        return Matcher(weights, calibration, settings["name"])

    def is_whole(matcher: Matcher) -> bool:
        return matcher.digest == settings["digest"] and all(name in matcher.weights for name in _HEADS)

    return load_model(folder / "matcher.json", build, is_whole)
