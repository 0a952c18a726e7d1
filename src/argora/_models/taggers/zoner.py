"""Divide a Strasbourg judgment into zones: runs of sentences with one actor and one legal type of argument.

The network is small and needs no encoder. Its equations are beside its layers in `recipes/train_zoner.py`.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from argora._models.taggers.layers import Recurrent, linear
from argora._models.taggers.outline import Outline
from argora._models.weights_file import digest_of, load_model, save_weights
from argora._storage import read_versioned, write_text

SENTENCE_FEATURES = 4
OPENING_WORDS = 6
"""A sentence's first words often say who speaks, so they are also read apart."""

_FORMAT = 1
_BUNDLED = Path(__file__).parent.parent / "bundled" / "zoner"
_WORDS_AT_ONCE = 8192


class Sentences(NamedTuple):
    """A text as the network reads it. Sentence n has the `words` from `edges[n]` to `edges[n + 1]`."""

    words: np.ndarray
    edges: np.ndarray
    features: np.ndarray


class Zones(NamedTuple):
    """For each sentence: whose it would be as argument, whether it is any, its legal type, and if it opens a zone."""

    edges: np.ndarray
    actors: list[str]
    is_argument: np.ndarray
    types: list[str]
    opens: np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True)
class Zoner:
    """Row 0 of the word table is for words outside the `vocabulary`."""

    vocabulary: Sequence[str]
    actors: Sequence[str]
    types: Sequence[str]
    weights: Mapping[str, np.ndarray]

    @cached_property
    def digest(self) -> str:
        return digest_of(json.dumps([self.vocabulary, self.actors, self.types]), self.weights)

    def sentences(self, text: Outline) -> Sentences:
        words = [self._rows.get(word_form(word), 0) for paragraph in text.paragraphs for word in paragraph.words]
        edges = np.append(text.sentences, len(words))
        features = [np.isin(edges[:-1], text.edges), np.isin(edges[1:], text.edges), np.log(np.diff(edges)) / 3]
        features.append(np.array([paragraph.words[0].isdigit() for paragraph in text.paragraphs])[_owners(text)])
        return Sentences(np.array(words), edges, np.stack(features, axis=1, dtype=np.float32))

    def zones(self, text: Outline) -> Zones:
        """The text must have a word."""
        layers, (words, edges, features) = self._layers, self.sentences(text)
        cuts = sorted({*np.searchsorted(edges, range(0, len(words), _WORDS_AT_ONCE)).tolist(), len(edges) - 1})
        pooled = np.concatenate([self._pooled(words, edges[first : last + 1]) for first, last in pairwise(cuts)])
        vectors = np.tanh(linear(layers, "sentence", np.concatenate([pooled, features], axis=1)))
        both = np.concatenate([vectors, self._document.read(vectors)], axis=1)
        return self._decoded(edges, *(linear(layers, head, both) for head in ("actors", "types", "opens")))

    def _decoded(self, edges: np.ndarray, actors: np.ndarray, types: np.ndarray, opens: np.ndarray) -> Zones:
        """From each sentence's scores. The first of `actors` is for no argument. Each zone votes on its type."""
        best = actors.argmax(axis=1)
        begins = (opens[:, 0] > 0) | (np.diff(best, prepend=-1) != 0)
        votes = np.add.reduceat(log_softmax(types, axis=1) * np.diff(edges)[:, None], np.flatnonzero(begins))
        kinds = [self.types[kind] for kind in votes.argmax(axis=1)[np.cumsum(begins) - 1]]
        return Zones(edges, [self.actors[actor] for actor in actors[:, 1:].argmax(axis=1)], best > 0, kinds, begins)

    def save(self, folder: Path) -> None:
        save_weights(self.weights, folder)
        settings = {"format": _FORMAT, "digest": self.digest, "actors": self.actors, "types": self.types}
        write_text(folder / "zoner.json", json.dumps(settings | {"vocabulary": self.vocabulary}) + "\n")

    def _pooled(self, words: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """For a run of sentences: each filter's peak, its mean, and its peak in the opening words."""
        table, own = self._layers["words.weight"], np.arange(edges[0], edges[-1])
        around = words[(own[:, None] + [-1, 0, 1]).clip(0, len(words) - 1)]
        found = np.maximum(linear(self._layers, "filters", table[around].reshape(len(own), -1)), 0)
        starts, lengths = edges[:-1] - edges[0], np.diff(edges)
        is_opening = own - np.repeat(edges[:-1], lengths) < OPENING_WORDS
        means = np.add.reduceat(found, starts) / lengths[:, None].astype(np.float32)
        peaks, early = (np.maximum.reduceat(part, starts) for part in (found, found * is_opening[:, None]))
        return np.concatenate([peaks, means, early], axis=1)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.vocabulary, start=1)}

    @cached_property
    def _document(self) -> Recurrent:
        return Recurrent(self.weights, "document")

    @cached_property
    def _layers(self) -> dict[str, np.ndarray]:
        return {name: weight.astype(np.float32) for name, weight in self.weights.items()}


def word_form(word: str) -> str:
    """Case is kept, since it tells "the Court" from "the court". Small numbers are kept for the Articles."""
    return "0" if word[0].isdigit() and len(word) > 2 else word.replace("'", "’")


def _owners(text: Outline) -> np.ndarray:
    return np.searchsorted(text.edges, text.sentences, side="right") - 1


@cache
def load_zoner(folder: Path = _BUNDLED) -> Zoner:
    settings = read_versioned(folder / "zoner.json", newest=_FORMAT, written_by="recipes/train_zoner.py")
    return load_model(
        folder / "zoner.json",
        lambda weights: Zoner(weights=weights, **{name: settings[name] for name in ("vocabulary", "actors", "types")}),
        lambda zoner: zoner.digest == settings["digest"],
    )
