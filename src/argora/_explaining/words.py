"""What is left of a text when some of its words are deleted."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from argora._errors import ArgoraError
from argora._records.explanations import Word
from argora._text.words import word_spans

ScoreTexts = Callable[[list[str]], Iterable[float]]
"""Any model at all: a score for each text."""


def weighted_words(text: str, weights: Iterable[float]) -> tuple[Word, ...]:
    spans = word_spans(text)
    return tuple(Word(text[a:b], a, b, float(weight)) for (a, b), weight in zip(spans, weights, strict=True))


def keep_words(text: str, spans: Sequence[tuple[int, int]], kept: Iterable[bool]) -> str:
    """The text without the other words and the spaces that they leave. With no word kept it is empty."""
    deleted = [span for span, keep in zip(spans, kept, strict=True) if not keep]
    if not deleted:
        return text
    if len(deleted) == len(spans):
        return ""
    edges = [0, *(edge for span in deleted for edge in span), len(text)]
    left = ""
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        piece = text[start:end]
        left = (left.rstrip(" ") if piece[:1] in " \n.,;:!?" and piece else left) + piece
    return left.strip()


class Game:
    """The score of a text as a function of which of its words are kept."""

    def __init__(self, text: str, score: ScoreTexts) -> None:
        self._text, self._score, self._spans = text, score, word_spans(text)
        self.n_words = len(self._spans)

    def __call__(self, kept: np.ndarray) -> np.ndarray:
        """Scores (variants,) for masks (variants, words). The model sees each distinct text once."""
        texts = [keep_words(self._text, self._spans, mask) for mask in kept.tolist()]
        distinct = list(dict.fromkeys(texts))
        returned = self._score(distinct)
        try:
            scores = np.array(list(returned), dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise ArgoraError(f"The score function must return one number for each text: {error}.") from error
        if scores.shape != (len(distinct),) or not np.isfinite(scores).all():
            raise ArgoraError(
                f"The score function must return one finite number for each text. Given {len(distinct)} texts, it "
                f"returned {'NaN or infinity' if scores.shape == (len(distinct),) else f'the shape {scores.shape}'}."
            )
        by_text = dict(zip(distinct, scores, strict=True))
        return np.array([by_text[text] for text in texts])
