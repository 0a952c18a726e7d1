"""A classifier that reads a key point, a text and their topic as one sequence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from argora._models.encoders.encoder import Encoder, encoder_input
from argora._models.encoders.features import Dense


class Wording(NamedTuple):
    text: str
    key_point: str
    topic: str


def one_sequence(pair: Wording, separator: str) -> str:
    return separator.join(encoder_input(part) for part in (pair.key_point, pair.text, pair.topic) if part)


def for_features(pair: Wording) -> str:
    return one_sequence(pair, " ")


@dataclass(frozen=True)
class CrossEncoder:
    encoder: Encoder
    separator: str
    head: Dense

    def logits(self, pairs: Sequence[Wording]) -> np.ndarray:
        """The log-odds that each text makes its key point."""
        means = self.encoder.means([one_sequence(pair, self.separator) for pair in pairs])
        return self.head.of(means, list(map(for_features, pairs)))[:, 0]
