"""Small networks that rate a text from its encoding: its sentiment, and how well it would serve as a label."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax

from argora._models.encoders.words import Words
from argora._models.weights_file import digest_of, load_model, save_weights
from argora._storage import read_versioned, write_text

_FORMAT = 1


@dataclass(frozen=True)
class DiscoverySettings:
    """The hand-set numbers that shape discovery. docs/method.md says where each comes in."""

    most_passages: int
    """In the sample."""
    most_phrases: int
    """The commonest, which are rated as themes."""
    most_tried: int
    """Labels of one kind that are tried against the sample."""
    least_grade: float
    """Of a label, by the rater."""
    common_answer: float
    """A whole answer that this share of people give can be a label, whatever its grade."""
    least_novelty: float
    """Under a proposition, a label needs this much substance. Otherwise a theme is less like the subject than this."""
    cut_merit: float
    """The merit of a piece of a sentence, against that of a whole one."""
    least_chance: float
    """From this score up, a label begins to cover a passage."""
    unnamed_cover: float
    """How far a theme can cover a passage that lacks its words."""
    most_overlap: float
    """Two labels are the same if the cosine of their covers is higher, and one is within another by this share."""
    usual_number: int
    """Of themes, and of points."""
    theme_gain: float
    """What a theme must newly cover, in people for each cube root of their number."""
    point_gain: float
    """The same for a point."""
    small_gain: float
    """This share of the people takes the cube root's place if it is less."""
    sure_gain: float
    """What a label must newly cover beyond the usual number, in people."""
    detail_step: float
    """Each step of detail multiplies the usual number by this, and divides the gains by its square."""
    theme_fit: float
    """The least mean of a theme's typicality and of its matches' clarity."""
    point_fit: float
    """The same for a point, with its matches' mean cosine added."""


@dataclass(frozen=True, eq=False)
class Rater:
    """Each bundled matcher has one, for the vectors of its encoder."""

    weights: Mapping[str, np.ndarray]
    discovery: DiscoverySettings

    def sentiments(self, vectors: np.ndarray, words: Words) -> np.ndarray:
        """Probabilities, with a column for each of `SENTIMENTS`."""
        return np.asarray(softmax(self._outputs("sentiment", vectors, words), axis=1))

    def grades(self, vectors: np.ndarray, words: Words, kind: str) -> np.ndarray:
        """From 0 to 1, as the label of a "theme" or of a "point"."""
        return np.asarray(expit(self._outputs(kind, vectors, words)[:, 0]))

    @cached_property
    def digest(self) -> str:
        return digest_of(json.dumps(asdict(self.discovery), sort_keys=True), self.weights)

    def save(self, folder: Path) -> None:
        save_weights(self.weights, folder)
        settings = {"format": _FORMAT, "digest": self.digest, "discovery": asdict(self.discovery)}
        write_text(folder / "rater.json", json.dumps(settings, indent=2) + "\n")

    def _outputs(self, name: str, vectors: np.ndarray, words: Words) -> np.ndarray:
        """out(relu([whole(vector); the most that window(word and its neighbours) reaches in the text]))"""

        def layer(part: str, inputs: np.ndarray) -> np.ndarray:
            return np.asarray(inputs @ self.weights[f"{name}.{part}.weight"].T + self.weights[f"{name}.{part}.bias"])

        strongest = words.strongest(self.weights[f"{name}.window.weight"]) + self.weights[f"{name}.window.bias"]
        return layer("out", np.maximum(np.hstack([layer("whole", vectors), strongest]), 0))


@cache
def load_rater(folder: Path) -> Rater:
    path = folder / "rater.json"
    settings = read_versioned(path, newest=_FORMAT, written_by="recipes/train_raters.py")
    discovery = DiscoverySettings(**settings["discovery"])
    return load_model(path, lambda weights: Rater(weights, discovery), lambda rater: rater.digest == settings["digest"])
