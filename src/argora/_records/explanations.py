"""The words behind a score."""

from dataclasses import dataclass

from argora._records.key_points import KeyPoint


@dataclass(frozen=True)
class Word:
    """One occurrence of a word. A positive weight raises the score."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Steps:
    """From a passage's similarity to its score. Each factor is the sigmoid of the sum of its terms."""

    similarity: float
    same_point: float
    same_side: float
    point_terms: dict[str, float]
    side_terms: dict[str, float]


@dataclass(frozen=True)
class Alignment:
    """A `word` of the key point, its `weight` there, the passage's `nearest` word, and the `cosine` of the two."""

    word: str
    weight: float
    nearest: str | None
    cosine: float


@dataclass(frozen=True)
class WordWeight:
    """`weight` is the word's mean over all the passages, counting 0 where it is absent. `passages` hold it."""

    text: str
    weight: float
    passages: int


@dataclass(frozen=True, kw_only=True)
class ExplanationData:
    text: str
    key_point: str
    topic: str | None
    method: str
    side: str
    score: float
    words: tuple[Word, ...]
    base: float | None = None
    passage: tuple[int, int] | None = None
    steps: Steps | None = None
    alignment: tuple[Alignment, ...] = ()
    matched: bool | None = None
    verdict: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class WordTableData:
    key_point: KeyPoint
    method: str
    passages: int
    words: tuple[WordWeight, ...]
