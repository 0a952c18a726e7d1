"""A matcher around an encoder that the user brings: any object with `encode`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from argora._errors import ArgoraError
from argora._models.encoders.encoder import Encoder, unit_length
from argora._models.matcher import Matcher
from argora._models.weights_file import digest_of
from argora._progress import Progress, silent

_SLIGHT = 1e-3
_PROBES = ["The buses are always late.", "Rent is far too high.", "Die Miete ist zu hoch."]


class TextEncoder(Protocol):
    def encode(self, texts: list[str], /) -> Any:
        """A vector for each text."""


class _Joined(Encoder):
    """The user's vector, which alone decides similarity, with a trace of a bundled encoder's behind it.

    The heads that tell sides and opinions were trained on the bundled one, and read the trace.
    """

    has_tokens = False

    def __init__(self, own: TextEncoder, bundled: Encoder) -> None:
        super().__init__(bundled.network)
        self._own, self._bundled = own, bundled
        self._probed = self._own_vectors(_PROBES)
        self.width = self._probed.shape[1] + bundled.width

    @property
    def key(self) -> str:
        return digest_of(self._bundled.key, {"probes": self._probed.round(3) + 0})

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        if not texts:
            return np.zeros((0, self.width), dtype=np.float32)
        return np.hstack([self._own_vectors(texts), _SLIGHT * self._bundled.encode(texts, progress)])

    def _own_vectors(self, texts: Sequence[str]) -> np.ndarray:
        returned = self._own.encode(list(texts))
        try:
            vectors = np.asarray(returned, dtype=np.float32)
        except (TypeError, ValueError) as error:
            raise ArgoraError(f"The model's `encode` must return a vector of numbers for each text: {error}") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ArgoraError(
                f"The model's `encode` must return a finite vector for each text. Given {len(texts)} texts, it "
                f"returned the shape {vectors.shape}."
            )
        return unit_length(vectors)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Joined, (self._own, self._bundled)


def with_own_encoder(bundled: Matcher, own: TextEncoder) -> Matcher:
    encoder = _Joined(own, bundled.encoder)
    padding = (0, 0), (encoder.width - bundled.encoder.width, 0)
    names = "polarity.weight", "traits.weight", "roles.weight"
    heads = {name: np.pad(bundled.weights[name] / _SLIGHT, padding) for name in names}
    return replace(bundled, weights={**bundled.weights, **heads}, name=type(own).__name__, given_encoder=encoder)
