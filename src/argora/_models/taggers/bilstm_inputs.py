"""The shape of the attention BiLSTM of Frau et al. (2019), and what it is given of each word besides its vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

Attention = Literal["none", "word", "context"]
Activation = Literal["linear", "sigmoid", "tanh"]

CASINGS = ("numeric", "mostly numeric", "lower", "upper", "capitalised", "has a digit", "other")
CASING_WIDTH = 10
MOST_CHARACTERS = 25
CHARACTER_FILTERS, FILTER_WIDTH = 30, 3
CHARACTER_UNITS = 25
N_SPECIAL_CHARACTERS = 2
"""0 pads, and 1 is any character outside the alphabet."""


@dataclass(frozen=True, kw_only=True)
class Architecture:
    attention: Attention = "word"
    activation: Activation = "sigmoid"
    output: Literal["softmax", "crf"] = "crf"
    characters: Literal["none", "cnn", "lstm"] = "cnn"
    character_width: int = 32
    units: int = 50
    context_length: int = 200

    @property
    def variant(self) -> str:
        """As the rows of the paper's tables are named."""
        return "No attention" if self.attention == "none" else f"{self.attention.capitalize()} + {self.activation}"


@lru_cache(maxsize=20_000)
def casing(word: str) -> int:
    digits = sum(map(str.isdigit, word))
    tests = (word.isdigit(), 2 * digits > len(word), word.islower(), word.isupper(), word[0].isupper(), digits, True)
    return next(index for index, holds in enumerate(tests) if holds)


def character_ids(words: Sequence[str], alphabet: str) -> np.ndarray:
    """Shaped (words, MOST_CHARACTERS), padded on the right."""
    known = {character: N_SPECIAL_CHARACTERS + index for index, character in enumerate(alphabet)}
    ids = np.zeros((len(words), MOST_CHARACTERS), dtype=np.int64)
    for row, word in zip(ids, words, strict=True):
        row[: len(word)] = [known.get(character, 1) for character in word[:MOST_CHARACTERS]]
    return ids
