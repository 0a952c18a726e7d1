"""What all the texts of a run share. Two answers about one topic are alike for that reason, which says nothing."""

import numpy as np

from argora._models.encoders.encoder import unit_length
from argora._models.matcher import sigmoid

_FULL_LENGTH = 0.9
_PARAPHRASE_COSINE = 0.7
_MOST_TEXTS = 2000


def shared_context(topic: np.ndarray | None, texts: np.ndarray) -> np.ndarray:
    """The direction common to the topic and to the texts. It is shorter the less is known."""
    total = _common_direction(texts) + (0 if topic is None else topic)
    return (_FULL_LENGTH * total / max(1.0, float(np.linalg.norm(total)))).astype(np.float32)


def bareness(context: np.ndarray) -> float:
    """1 if nothing is known of the context, and 0 if it is at full length."""
    return max(0.0, 1 - float(context @ context) / _FULL_LENGTH**2)


def without_context(vectors: np.ndarray, context: np.ndarray) -> np.ndarray:
    """Not yet of length 1."""
    return vectors - (vectors @ context)[..., None] * context


def residuals(vectors: np.ndarray, context: np.ndarray) -> np.ndarray:
    return unit_length(without_context(vectors, context))


def residual_products(vectors: np.ndarray, context: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`residuals(vectors, context) @ others.T`, without the cost of forming them."""
    along = vectors @ context
    squares = np.einsum("ij,ij->i", vectors, vectors) - (2 - context @ context) * along**2
    return (vectors @ without_context(others, context).T) / np.sqrt(np.maximum(squares, 1e-18))[:, None]


def _common_direction(vectors: np.ndarray) -> np.ndarray:
    """The mean over points made, not over texts: else a point that most people make would pass for the context.

    A text counts for less the more paraphrases it has. The weights then add up to the number of different things
    said, and with only two or three of those there is no telling context from content.
    """
    vectors = vectors[:: len(vectors) // _MOST_TEXTS + 1]
    weights = 1 / sigmoid(15 * (vectors @ vectors.T - _PARAPHRASE_COSINE)).sum(axis=1)
    return np.clip((weights.sum() - 2.5) / 3, 0, 1) * unit_length(weights @ vectors)
