"""The exact split of a similarity over words.

A mean-pooled vector is a sum over tokens, so a cosine is too. Coverage is a sum over the key point's tokens, and each
term belongs to the one token of the passage that covers it.
"""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from argora._keypoints.matching.context import residuals, without_context
from argora._keypoints.matching.scoring import Scorer
from argora._models.encoders.encoder import Tokens, word_rows
from argora._models.encoders.words import Words

Spans = Sequence[tuple[int, int]]


class PassageShares:
    """Each of a passage's tokens' share of its similarity to a scorer's wordings."""

    def __init__(self, tokens: Tokens, vector: np.ndarray, words: Words, scorer: Scorer) -> None:
        self._vectors = tokens.vectors / np.linalg.norm(without_context(vector, scorer.state.context))
        self._scorer, self._words, self._rows = scorer, words, np.array(word_rows(tokens.spans))

    def of(self, column: int) -> np.ndarray:
        shares = self._vectors @ self._scorer.directions[column]
        if not len(self._words):
            return np.asarray(shares)
        weights, nearest, cosines = self._scorer.coverage.alignment(self._words, column)
        return np.asarray(shares + np.bincount(self._rows[nearest], weights * cosines, len(shares))) / 2


def key_point_shares(scorer: Scorer, column: int, tokens: Tokens, vector: np.ndarray, words: Words) -> np.ndarray:
    """The same for the wording's `tokens`. `vector` and `words` are the passage's."""
    context, own = scorer.state.context, without_context(scorer.points[column], scorer.state.context)
    length = np.linalg.norm(own) * np.linalg.norm(own / np.linalg.norm(own) + scorer.state.pull[column])
    shares = tokens.vectors @ (without_context(residuals(vector, context), context) / length)
    if not len(words):
        return shares
    weights, _, cosines = scorer.coverage.alignment(words, column)
    shares[word_rows(tokens.spans)] += weights * cosines
    return shares / 2


def words_of_tokens(words: Spans, tokens: Spans) -> list[int]:
    """The word that each token belongs to, or -1 for punctuation and the end markers."""
    starts = [start for start, _ in words]
    found = [bisect_right(starts, end - 1) - 1 for _, end in tokens]
    return [
        n if end > start and n >= 0 and start < words[n][1] else -1
        for n, (start, end) in zip(found, tokens, strict=True)
    ]


def split_over_words(words: Spans, tokens: Spans, shares: np.ndarray) -> np.ndarray:
    """From a share for each token to one for each word."""
    return np.bincount(np.array(words_of_tokens(words, tokens), dtype=int) + 1, shares, minlength=len(words) + 1)[1:]
