"""A code's rules: words that a sentence must contain, or must not."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from argora._keypoints.matching.passages import Passages, sentence_of
from argora._records.key_points import KeyPoint, lineage
from argora._text.words import is_unspaced


def allowed(points: Sequence[KeyPoint], passages: Passages) -> dict[int, np.ndarray]:
    """By the column of each point that any rule binds, which passages keep the rules. A clause goes by its sentence."""
    bound = {n: own for n, point in enumerate(points) if (own := binding(points, point))}
    sentences = [
        _folded(passages.texts[sentence_of(passages.spans, n)]) for n in range(len(passages.texts) * bool(bound))
    ]
    return {column: np.array([_broken(own, text) is None for text in sentences]) for column, own in bound.items()}


def binding(points: Sequence[KeyPoint], point: KeyPoint) -> list[KeyPoint]:
    """Those whose rules hold for it: itself, and the themes that count whoever it counts."""
    above = lineage(points, point.parent)
    return [p for p in points if p._has_rules and (p.id == point.id or (p.id in above and p.kind == "theme"))]


def broken_rule(points: Sequence[KeyPoint], sentence: str) -> str | None:
    """Why the rules of these points bar the sentence, if they do."""
    return _broken(points, _folded(sentence))


def _broken(points: Sequence[KeyPoint], text: str) -> str | None:
    for point in points:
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
