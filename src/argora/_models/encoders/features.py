"""Features that are counted rather than learned, and the layer that joins them to an encoder's vector."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from argora._errors import ArgoraError

Kind = Literal["pos", "tfidf"]

_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_SPACY_MODEL = "en_core_web_sm"
_VOCABULARY = 500


@dataclass(frozen=True)
class TextFeatures:
    """How often each of `names` occurs in a text, times its scale. They are parts of speech, or words."""

    kind: Kind
    names: Sequence[str]
    scales: Sequence[float]

    @classmethod
    def fitted(cls, kind: Kind, texts: Sequence[str]) -> "TextFeatures":
        """A tag's count is divided by its highest in these texts. A word's is weighted by its rarity in them."""
        counts = _counts(kind, texts)
        if kind == "pos":
            tags = _TAGS.split()
            return cls(kind, tags, [1 / max(1, *(theirs[tag] for theirs in counts)) for tag in tags])
        n_texts = Counter(word for theirs in counts for word in theirs)
        words = sorted(n_texts, key=lambda word: (-n_texts[word], word))[:_VOCABULARY]
        return cls(kind, words, [1 + math.log((1 + len(texts)) / (1 + n_texts[word])) for word in words])

    def of(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, names). TF-IDF rows have length 1."""
        counts = [[theirs[name] for name in self.names] for theirs in _counts(self.kind, texts)]
        values = np.array(counts).reshape(len(texts), len(self.names)) * self.scales
        if self.kind == "tfidf":
            values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-9)
        return values.astype(np.float32)


@dataclass(frozen=True)
class Dense:
    """W [mean; features] + b, for the mean of a text's token states. W: (outputs, the encoder's width + names)."""

    features: TextFeatures | None
    weight: np.ndarray
    bias: np.ndarray

    def of(self, means: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        """Row by row, so that not even rounding depends on the other texts."""
        inputs = np.hstack([means, self.features.of(texts)]) if self.features else means
        return np.einsum("ti,oi->to", inputs, self.weight) + self.bias

    def split_tanh(self, states: np.ndarray, text: str) -> np.ndarray:
        """Rows that add up to tanh(z) of the text: one for each token, and a last for the features and the bias.

        z is a sum over those rows, and tanh(z) is z times a factor for each output, which every row is given.
        """
        z = self.of(states.mean(axis=0)[None], [text])[0]
        shares = states @ self.weight[:, : states.shape[1]].T / len(states)
        return np.vstack([shares, z - shares.sum(axis=0)]) * np.divide(np.tanh(z), z, np.ones_like(z), where=z != 0)


def _counts(kind: Kind, texts: Sequence[str]) -> list[Counter[str]]:
    if kind == "pos":
        return [Counter(token.pos_ for token in tagged) for tagged in pos_tagger().pipe(texts)]
    return [Counter(re.findall(r"\w\w+", text.casefold())) for text in texts]


@cache
def pos_tagger() -> Any:
    try:
        import spacy

        return spacy.load(_SPACY_MODEL, exclude=["parser", "senter", "ner", "lemmatizer"])
    except (ImportError, OSError) as error:
        raise ArgoraError(
            f"Part-of-speech features need spaCy and its model {_SPACY_MODEL}. Run `pip install spacy` and "
            f"`python -m spacy download {_SPACY_MODEL}`, or `conda install -c conda-forge spacy-model-{_SPACY_MODEL}`."
        ) from error
