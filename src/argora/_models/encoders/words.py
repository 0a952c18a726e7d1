"""A text's words, compact enough to keep for every passage: a byte for each of a few numbers to a token."""

import zlib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

WORD_WIDTH = 96
"""A word's last number is the logarithm of its weight in a key point. The others are its direction."""
TOPIC_DISCOUNT = 2.0
"""A key point's word loses this much of that logarithm if the topic has it, since answers need not repeat it."""
_DIRECTION_STEPS, _WEIGHT_STEPS = 255, 16
_STEM_LETTERS = 4
_WORD = np.dtype([("numbers", "i1", WORD_WIDTH), ("stem", "<u2")])
_COSINES_AT_ONCE = 200_000


def packed_words(numbers: np.ndarray, stems: np.ndarray) -> np.ndarray:
    """From the numbers and stems of some texts' own tokens, (texts, tokens, ...), to a row of bytes for each text."""
    directions, words = numbers[..., :-1], np.empty(stems.shape, dtype=_WORD)
    steps = _DIRECTION_STEPS / np.maximum(np.sqrt(np.einsum("...i,...i", directions, directions)), 1e-9)
    scaled = numbers * steps[..., None]
    scaled[..., -1] = numbers[..., -1] * _WEIGHT_STEPS
    words["numbers"], words["stem"] = np.rint(scaled, out=scaled).clip(-127, 127, out=scaled), stems
    return words.view(np.uint8)


def stems_of(vocabulary: Mapping[str, int]) -> np.ndarray:
    """For each token id, a hash of how it begins."""
    stems = np.zeros(max(vocabulary.values()) + 1, dtype=np.uint16)
    spellings = (token.removeprefix("##").lstrip("▁Ġ")[:_STEM_LETTERS].casefold() for token in vocabulary)
    stems[list(vocabulary.values())] = [zlib.crc32(spelling.encode()) & 0xFFFF for spelling in spellings]
    return stems


class Words:
    """Of several texts, end to end. Either each text has at least one, or the encoder gives none at all."""

    def __init__(self, texts: Sequence[bytes]) -> None:
        self.lengths = np.array(list(map(len, texts)), dtype=int) // _WORD.itemsize
        self.starts = np.cumsum(self.lengths) - self.lengths
        self._words = words = np.frombuffer(b"".join(texts), dtype=_WORD)
        self._packed, self.stems = words["numbers"], words["stem"]
        self.remembered: dict[bytes, np.ndarray] | None = None
        """If these texts are scored again and again: how they cover each key point so far."""

    def each(self) -> list[bytes]:
        return [self._words[start : start + n].tobytes() for start, n in zip(self.starts, self.lengths, strict=True)]

    def __len__(self) -> int:
        return len(self._packed)

    @property
    def log_weights(self) -> np.ndarray:
        return self._packed[:, -1].astype(np.float32) / _WEIGHT_STEPS

    def cosines(self, others: "Words", some: slice = slice(None)) -> np.ndarray:
        """(its words, `some` of their words)"""
        return self._directions(slice(None)) @ others._directions(some).T / _DIRECTION_STEPS**2

    def windows(self) -> np.ndarray:
        """Each word's numbers between its neighbours', which are 0 at a text's ends."""
        own = self._packed.astype(np.float32) / _DIRECTION_STEPS
        before, after = np.roll(own, 1, axis=0), np.roll(own, -1, axis=0)
        before[self.starts], after[self.starts + self.lengths - 1] = 0, 0
        return np.hstack([before, own, after])

    def strongest(self, weight: np.ndarray) -> np.ndarray:
        """The most that `windows() @ weight.T` reaches in each text, without forming the windows."""
        taps = np.vstack(np.split(weight.astype(np.float32) / _DIRECTION_STEPS, 3, axis=1))
        before, own, after = np.split(taps @ self._packed.astype(np.float32).T, 3)
        before[:, self.starts - 1], after[:, self.starts] = 0, 0
        own[:, 1:] += before[:, :-1]
        own[:, :-1] += after[:, 1:]
        return np.maximum.reduceat(own, self.starts, axis=1).T

    def nearest(self, others: "Words") -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Some of its texts at a time, with each one's best cosine to each other word, and whether it has its stem.

        Both are (other words, texts). Sums of such small integers are exact, so no text's result depends on another.
        """
        theirs, places = others._directions(slice(None)).T, np.full(1 << 16, -1, dtype=np.int32)
        places[others.stems] = np.arange(len(others))
        size = max(1, _COSINES_AT_ONCE // len(others))
        for first in range(0, len(self.lengths), size):
            starts, lengths = self.starts[first : first + size], self.lengths[first : first + size]
            order = np.argsort(-lengths, kind="stable")
            best = self._directions(starts[order]) @ theirs
            for step, n_longer in enumerate(len(lengths) - np.bincount(lengths).cumsum()[1:-1], start=1):
                np.maximum(
                    best[:n_longer], self._directions(starts[order[:n_longer]] + step) @ theirs, out=best[:n_longer]
                )
            has_stem = np.zeros((len(others) + 1, len(lengths)), dtype=bool)
            stems = self.stems[starts[0] : starts[-1] + lengths[-1]]
            has_stem[places[stems], np.repeat(np.arange(len(lengths)), lengths)] = True
            cosines = np.ascontiguousarray(best[np.argsort(order)].T) / _DIRECTION_STEPS**2
            yield slice(first, first + size), cosines, has_stem[places[others.stems]]

    def _directions(self, rows: np.ndarray | slice) -> np.ndarray:
        return self._packed[rows, :-1].astype(np.float32)
