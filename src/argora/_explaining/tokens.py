"""The exact split of a similarity over words. A mean-pooled vector is a sum over tokens, so any linear score is too."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from argora._keypoints.matching.context import without_context
from argora._keypoints.matching.scoring import Scorer
from argora._models.encoders.encoder import Tokens


def split_over_words(spans: Sequence[tuple[int, int]], tokens: Tokens, direction: np.ndarray) -> np.ndarray:
    """Each word's share of `vector . direction`. What is left over belongs to punctuation and the end markers."""
    starts = [start for start, _ in spans]
    weights = [0.0] * len(spans)
    for (start, end), share in zip(tokens.spans, (tokens.vectors @ direction).tolist(), strict=True):
        word = bisect_right(starts, end - 1) - 1
        if end > start and word >= 0 and start < spans[word][1]:
            weights[word] += share
    return np.array(weights)


def similarity_direction(scorer: Scorer, column: int, vector: np.ndarray) -> np.ndarray:
    """The direction whose product with `vector` is that passage's similarity to one of the scorer's points."""
    context = scorer.state.context
    return without_context(scorer.targets[column], context) / np.linalg.norm(without_context(vector, context))
