"""A trained attention BiLSTM: tokens in; tags, their probabilities and attention out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import softmax

from argora._models.taggers.bilstm import BiLSTM
from argora._models.taggers.bilstm_inputs import Architecture
from argora._models.taggers.tagger import Tagged, TaggerParts
from argora._models.taggers.viterbi import chain_in
from argora._models.taggers.windows import windows
from argora._models.taggers.word_vectors import stored_vectors
from argora._progress import Progress, silent

_WINDOWS_AT_ONCE = 32


@dataclass(frozen=True, eq=False, kw_only=True)
class BiLSTMTagger(TaggerParts):
    network: ClassVar[str] = "bilstm"
    learned: ClassVar[str] = "alphabet"

    architecture: Architecture
    alphabet: str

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

    @cached_property
    def _network(self) -> BiLSTM:
        return BiLSTM(self.architecture, self.weights, stored_vectors(self.weights), self.alphabet)

    def _decode(self, scores: np.ndarray) -> tuple[list[str], np.ndarray]:
        if self.architecture.output == "crf":
            chain = chain_in(self.weights)
            path, marginals = chain.best_path(scores), chain.marginals(scores)
        else:
            path, marginals = scores.argmax(axis=1).tolist(), softmax(scores, axis=1)
        labels = np.array([tag[2:] for tag in self.tags])
        return [self.tags[index] for index in path], (marginals * (labels[path, None] == labels)).sum(axis=1)
