"""A trained tagger: tokens in; tags, their probabilities and attention out."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import softmax

from argora._errors import ArgoraError
from argora._models.bilstm import BiLSTM
from argora._models.bilstm_inputs import Architecture, windows
from argora._models.paths import Chain
from argora._models.weights_file import digest_of, load_model, save_weights
from argora._models.word_vectors import stored_vectors
from argora._progress import Progress, silent
from argora._storage import read_versioned, write_text

_FORMAT = 1
_WINDOWS_AT_ONCE = 32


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
class Tagger:
    """`seen` has the digests of the documents that it was trained on ("train") and stopped on ("dev").

    `cue_words` are the words of its training data that get most attention.
    """

    name: str
    architecture: Architecture
    task: Task
    tags: Sequence[str]
    alphabet: str
    weights: Mapping[str, np.ndarray]
    seen: Mapping[str, Sequence[str]] = field(default_factory=dict)
    cue_words: Sequence[str] = ()

    @cached_property
    def digest(self) -> str:
        return digest_of(json.dumps([asdict(self.architecture), list(self.tags), self.alphabet]), self.weights)

    @property
    def labels(self) -> list[str]:
        return [tag[2:] for tag in self.tags if tag.startswith("B-")]

    def tag(self, sequences: Sequence[Sequence[str]], progress: Progress = silent) -> list[Tagged]:
        """A sequence longer than the context is read through windows, and then decoded whole."""
        scores = [np.empty((len(words), len(self.tags)), dtype=np.float32) for words in sequences]
        attention = [np.empty(len(words), dtype=np.float32) for words in sequences]
        length = self.architecture.context_length
        parts = [(i, window) for i, words in enumerate(sequences) for window in windows(len(words), length)]
        parts.sort(key=lambda part: part[1].end - part[1].start)
        for first in range(0, len(parts), _WINDOWS_AT_ONCE):
            progress("Tagging", first, len(parts))
            batch = parts[first : first + _WINDOWS_AT_ONCE]
            read = self._network.read([sequences[i][window.start : window.end] for i, window in batch])
            for (i, window), (its_scores, its_attention) in zip(batch, read, strict=True):
                kept = slice(window.keep_start - window.start, window.keep_end - window.start)
                scores[i][window.keep_start : window.keep_end] = its_scores[kept]
                attention[i][window.keep_start : window.keep_end] = its_attention[kept]
        return [Tagged(*self._decode(theirs), attention[i]) for i, theirs in enumerate(scores)]

    def save(self, folder: Path) -> None:
        save_weights(self.weights, folder)
        settings = {"format": _FORMAT, "name": self.name, "digest": self.digest, "network": "bilstm"}
        parts = {"architecture": asdict(self.architecture), "task": asdict(self.task), "tags": list(self.tags)}
        learned = {"alphabet": self.alphabet, "cue_words": list(self.cue_words), "seen": dict(self.seen)}
        write_text(folder / "tagger.json", json.dumps(settings | parts | learned, indent=1) + "\n")

    @cached_property
    def _network(self) -> BiLSTM:
        return BiLSTM(self.architecture, self.weights, stored_vectors(self.weights), self.alphabet)

    def _decode(self, scores: np.ndarray) -> tuple[list[str], np.ndarray]:
        if self.architecture.output == "crf":
            chain = Chain(*(self.weights[f"crf.{name}"] for name in Chain._fields))
            path, marginals = chain.best_path(scores), chain.marginals(scores)
        else:
            path, marginals = scores.argmax(axis=1).tolist(), softmax(scores, axis=1)
        labels = np.array([tag[2:] for tag in self.tags])
        return [self.tags[index] for index in path], (marginals * (labels[path, None] == labels)).sum(axis=1)


def load_tagger(folder: Path) -> Tagger:
    if not (folder / "tagger.json").is_file():
        inner = sorted(path.parent for path in folder.glob("*/tagger.json"))
        hint = f", such as {inner[0]}" if inner else ""
        raise ArgoraError(f"{folder} holds no tagger.json. Give a folder that `argora train tagger` wrote{hint}.")
    settings = read_versioned(folder / "tagger.json", newest=_FORMAT, written_by="argora train tagger")

    def build(weights: Mapping[str, np.ndarray]) -> Tagger:
        return Tagger(
            architecture=Architecture(**settings["architecture"]),
            task=Task(**settings["task"]),
            weights=weights,
            **{name: settings[name] for name in ("name", "tags", "alphabet", "seen", "cue_words")},
        )

    return load_model(folder / "tagger.json", build, lambda tagger: tagger.digest == settings["digest"])
