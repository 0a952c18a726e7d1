"""The settings of one training run."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Recipe:
    epochs: int = 1
    learning_rate: float = 6e-4
    rank: int = 32
    answers_per_batch: int = 36
    max_tokens: int = 80
    undecided_target: float = 0.3
    anchor: float = 0.0
    restore: float = 0.0
    held_out: float = 0.12
    seed: int = 0
