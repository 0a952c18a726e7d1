"""Rate a run's texts with the rater of a bundled model."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np
from scipy.special import expit

from argora._keypoints.languages import matcher_for
from argora._keypoints.matching.coverage import Coverage
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Matcher, bundled_rater
from argora._models.rater import DiscoverySettings
from argora._models.runtime import workers
from argora._records.key_points import Kind
from argora._records.matches import SENTIMENTS

_BLOCK = 1024


class Rating:
    """A bundled encoder's `vectors` are rated as they are. Any other's texts are read again by the model that suits
    the run's `texts`.
    """

    def __init__(self, matcher: Matcher, vectors: Vectors, texts: Sequence[str]) -> None:
        self._matcher, self._own_vectors, self._texts = matcher, vectors, texts

    @property
    def settings(self) -> DiscoverySettings:
        return bundled_rater(self._reader[0]).discovery

    def sentiments(self, texts: Sequence[str]) -> np.ndarray:
        """Probabilities, with a column for each of `SENTIMENTS`."""
        return self._rated(texts, bundled_rater(self._reader[0]).sentiments, (len(SENTIMENTS),))

    def grades(self, texts: Sequence[str], kind: Kind) -> np.ndarray:
        """From 0 to 1, as labels of this kind. A phrase that is more likely praise than not is a poorer theme."""
        rater = bundled_rater(self._reader[0])
        grades = self._rated(texts, partial(rater.grades, kind=kind), ())
        if kind == "theme":
            grades *= np.minimum(1, 2 * (1 - self.sentiments(texts)[:, SENTIMENTS.index("positive")]))
        return grades.round(4)

    def substance(self, texts: Sequence[str], topic: str | None) -> np.ndarray:
        """From 0 to 1, by each text's weightiest word that the topic lacks. "We should not ban it" has little."""
        vectors = self._reader[1]
        words, asked = vectors.with_words(texts)[1], vectors.with_words([topic] if topic else [])[1]
        weights = expit(Coverage(words, asked).log_weights)
        for _, _, has_stem in asked.nearest(words):
            weights[has_stem[:, 0]] = 0
        return np.asarray(np.maximum.reduceat(weights, words.starts))

    def _rated(self, texts: Sequence[str], rate: Callable[..., np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
        vectors = self._reader[1]
        vectors.read(texts)
        blocks = [texts[first : first + _BLOCK] for first in range(0, len(texts), _BLOCK)]
        rated = workers().map(lambda block: rate(*vectors.with_words(block)), blocks)
        return np.concatenate([np.zeros((0, *shape), dtype=np.float32), *rated])

    @cached_property
    def _reader(self) -> tuple[str, Vectors]:
        if self._matcher.rater:
            return self._matcher.base, self._own_vectors
        other = matcher_for(self._texts, None)[0]
        return other.base, Vectors(other.encoder)
