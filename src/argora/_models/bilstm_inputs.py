"""The shape of the attention BiLSTM of Frau et al. (2019), and what it is given of each word besides its vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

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


class Window(NamedTuple):
    """The network reads the tokens `start:end`, and is believed for `keep_start:keep_end`."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def windows(n_tokens: int, length: int) -> list[Window]:
    """Windows that overlap by a quarter or more. Each token is kept from the window in which it is most central."""
    if n_tokens <= length:
        return [Window(0, n_tokens, 0, n_tokens)]
    n_steps = -(-(n_tokens - length) // (length - length // 4))
    starts = [step * (n_tokens - length) // n_steps for step in range(n_steps + 1)]
    seams = [0, *((starts[i] + starts[i + 1] + length) // 2 for i in range(n_steps)), n_tokens]
    return [Window(start, start + length, seams[i], seams[i + 1]) for i, start in enumerate(starts)]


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
