"""A code's rules: words that a passage must contain, or must not."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from argora._records.key_points import KeyPoint
from argora._text.words import is_unspaced


def allowed(point: KeyPoint, passages: Sequence[str]) -> np.ndarray:
    return np.array([broken_rule(point, passage) is None for passage in passages], dtype=bool)


def broken_rule(point: KeyPoint, passage: str) -> str | None:
    """Why the passage may not count for the point, if it may not."""
    text = _folded(passage)
    if barred := next((term for term in point.never_contain if _pattern(term).search(text)), None):
        return f"contains “{barred}”"
    if point.must_contain and not any(_pattern(term).search(text) for term in point.must_contain):
        return "does not contain " + " or ".join(f"“{term}”" for term in point.must_contain)
    return None


@cache
def _pattern(term: str) -> re.Pattern[str]:
    """Whole words, in which * stands for any letters."""
    folded = re.sub(r"\*+", "*", _folded(term))
    opening, closing = (
        edge * (not is_unspaced(end)) for edge, end in ((r"(?<!\w)", folded[0]), (r"(?!\w)", folded[-1]))
    )
    return re.compile(opening + r"\w{0,40}".join(map(re.escape, folded.split("*"))) + closing)


def _folded(text: str) -> str:
    """Without case or accents, and with one kind of space and of apostrophe."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(plain.replace("’", "'").split()) or " "
