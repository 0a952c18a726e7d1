"""A trained matcher: an encoder, its small heads, and the calibration that makes scores probabilities."""

import json
import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from argora._errors import ArgoraError
from argora._models.cross_encoder import CrossEncoder
from argora._models.encoders.adapter import Adapted
from argora._models.encoders.bert import adapter_in
from argora._models.encoders.encoder import Encoder
from argora._models.encoders.exported import FOLDER, Exported
from argora._models.encoders.features import Dense, TextFeatures
from argora._models.encoders.multilingual import Multilingual
from argora._models.encoders.shallow import ShallowEncoder
from argora._models.rater import Rater, load_rater
from argora._models.runtime import has_gpu
from argora._models.weights_file import digest_of, load_model, save_weights
from argora._storage import read_versioned, write_text
from argora._storage.serialising import built

_log = logging.getLogger(__name__)

_FOLDER = Path(__file__).parent / "bundled"
BUNDLED = {"default": _FOLDER, "multilingual": _FOLDER / "multilingual", "fast": _FOLDER / "fast"}
ENGINE_VERSION = 4
"""Raise it with any change to how answers are cleaned, screened, cut or scored. tests/api/test_golden.py holds it."""
_FORMAT = 1
_HEADS = ("polarity.weight", "polarity.bias", "traits.weight", "traits.bias", "scale", "bias")

Coefficients = Mapping[str, float]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(log_sigmoid(logits))


def log_sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.minimum(logits, 0) - np.log(1 + np.exp(-np.abs(logits)))  # Several times as fast as log1p.


@dataclass(frozen=True)
class Calibration:
    """Logistic coefficients by feature name. `point` and `side` hold a set for each kind of run, and `point` one for
    themes. A feature without a coefficient is not used.
    """

    point: Mapping[str, Coefficients]
    side: Mapping[str, Coefficients]
    stance: Coefficients
    strictness: float


class Traits(NamedTuple):
    """Probabilities for each text: it is well argued, it reads like a key point, it states an opinion."""

    quality: np.ndarray
    concision: np.ndarray
    opinion: np.ndarray


class Roles(NamedTuple):
    """Probabilities for each text: it names a theme, it reports a view, it rejects the view before it."""

    theme: np.ndarray
    reports: np.ndarray
    rejects: np.ndarray


@dataclass(frozen=True, eq=False)
class Matcher:
    """A `base` encoder with the adapter in `weights`, or its `own`, to which `features` may be joined.

    With a `separator`, its own encoder is a cross-encoder instead, which scores again what the base encoder finds.
    """

    weights: Mapping[str, np.ndarray]
    calibration: Calibration
    name: str
    own: Exported | None = None
    features: TextFeatures | None = None
    separator: str | None = None
    base: str = "default"
    given_encoder: Encoder | None = None

    @cached_property
    def encoder(self) -> Encoder:
        if self.given_encoder:
            return self.given_encoder
        projection = self.weights.get("words.weight")
        if self.own and self.separator is None:
            return Encoder(self.own, self._dense if self.features else None, projection)
        if self.base == "fast":
            own = {name: w for name, w in self.weights.items() if name.startswith(("shallow.", "words."))}
            return ShallowEncoder({name.removeprefix("shallow."): weight for name, weight in own.items()})
        network = (Multilingual if self.base == "multilingual" else Adapted)(
            adapter_in(self.weights), int8=not has_gpu()
        )
        return Encoder(network, None, projection)

    @cached_property
    def rater(self) -> Rater | None:
        """It reads only the vectors of a bundled encoder."""
        return bundled_rater(self.base) if self.encoder.key == _bundled(self.base).encoder.key else None

    @property
    def reads_only_english(self) -> bool:
        """Of an encoder that the user chose, it is not known."""
        is_bundled = not self.given_encoder and (self.own is None or self.separator is not None)
        return is_bundled and self.base != "multilingual"

    @cached_property
    def cross_encoder(self) -> CrossEncoder | None:
        if self.own and self.separator is not None:
            return CrossEncoder(Encoder(self.own), self.separator, self._dense)
        return None

    @property
    def _dense(self) -> Dense:
        return Dense(self.features, self.weights["dense.weight"], self.weights["dense.bias"])

    @property
    def _settings(self) -> dict[str, Any]:
        parts = {
            "encoder": self.own and self.own.settings,
            "features": self.features and asdict(self.features),
            "separator": self.separator,
            "base": None if self.base == "default" else self.base,
        }
        return asdict(self.calibration) | {name: part for name, part in parts.items() if part is not None}

    @cached_property
    def digest(self) -> str:
        """Of its own files."""
        return digest_of(json.dumps(self._settings, sort_keys=True), self.weights)

    @cached_property
    def identity(self) -> str:
        """Of all that shapes its scores: its files, whatever its encoder is built from, and the engine."""
        return digest_of(f"{ENGINE_VERSION} {self.digest} {self.encoder.key}", self.rater.weights if self.rater else {})

    @cached_property
    def space(self) -> str:
        """Of what its vectors mean, which neither the engine nor the processor changes."""
        own = (
            self.given_encoder.key if self.given_encoder else json.dumps(self._settings.get("encoder"), sort_keys=True)
        )
        return digest_of(own, self.weights)

    def polarity(self, vectors: np.ndarray) -> np.ndarray:
        """The product of two texts' polarities is the log-odds that they agree rather than contradict."""
        return vectors @ self.weights["polarity.weight"].T + self.weights["polarity.bias"]

    def traits(self, vectors: np.ndarray) -> Traits:
        return Traits(*sigmoid(vectors @ self.weights["traits.weight"].T + self.weights["traits.bias"]).T)

    def roles(self, vectors: np.ndarray) -> Roles:
        """A matcher without this head takes every text for a plain statement."""
        if "roles.weight" not in self.weights:
            return Roles(*np.zeros((3, len(vectors))))
        return Roles(*sigmoid(vectors @ self.weights["roles.weight"][:3].T + self.weights["roles.bias"][:3]).T)

    def save(self, folder: Path) -> None:
        save_weights(self.weights, folder)
        settings = {"format": _FORMAT, "name": self.name, "digest": self.digest, **self._settings}
        write_text(folder / "matcher.json", json.dumps(settings, indent=2) + "\n")


def bundled_rater(name: str) -> Rater:
    return load_rater(BUNDLED[name] / "rater")


def load_matcher(model: str | PathLike[str] | None) -> Matcher:
    """A string is a bundled model's name before it is a folder's."""
    if model is None or (isinstance(model, str) and model in BUNDLED):
        return _bundled(model or "default")
    return _read(Path(model))


def matcher_of_run(model: str | PathLike[str] | None, digest: str) -> Matcher:
    """If none is named, the bundled one that has this identity or digest, or else the default."""
    bundled = map(_bundled, BUNDLED if model is None else ())
    return next((matcher for matcher in bundled if digest in (matcher.identity, matcher.digest)), None) or load_matcher(
        model
    )


def successor_of(name: str) -> str | None:
    """The bundled model that has this name, but for the number at its end."""
    return next((own for own in BUNDLED if _bundled(own).name.rpartition("-")[0] == name.rpartition("-")[0]), None)


@cache
def _bundled(name: str) -> Matcher:
    return _read(BUNDLED[name])


def _read(folder: Path) -> Matcher:
    if not (folder / "matcher.json").is_file():
        raise ArgoraError(
            f"{folder} holds no matcher.json. Give {', '.join(BUNDLED)} or a folder that `argora train matcher` wrote."
        )
    settings = read_versioned(folder / "matcher.json", newest=_FORMAT, written_by="argora train matcher")

    def build(weights: Mapping[str, np.ndarray]) -> Matcher:
        calibration = Calibration(settings["point"], settings["side"], settings["stance"], settings["strictness"])
        if (base := settings.get("base", "default")) not in BUNDLED:
            raise ArgoraError(f"{folder} needs an encoder that this release lacks: {base}. Upgrade argora.")
        own = built(Exported, settings["encoder"], folder=folder.resolve() / FOLDER) if "encoder" in settings else None
        features = built(TextFeatures, settings["features"]) if "features" in settings else None
        return Matcher(weights, calibration, settings["name"], own, features, settings.get("separator"), base)

    def is_whole(matcher: Matcher) -> bool:
        return matcher.digest == settings["digest"] and all(name in matcher.weights for name in _HEADS)

    matcher = load_model(folder / "matcher.json", build, is_whole)
    if matcher.base == "fast" and "words.weight" not in matcher.weights:  # It rests on the first default's weights.
        _log.warning("%s was calibrated for an earlier fast model. Today's is used: calibrate it again.", folder)
        return replace(_bundled("fast"), name=matcher.name)
    return matcher
