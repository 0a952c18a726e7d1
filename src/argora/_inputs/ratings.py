"""Read the ratings that people gave beside their answers."""

import re
from collections import Counter
from collections.abc import Sequence, Sized
from itertools import pairwise
from math import inf
from pathlib import Path

from argora._errors import ArgoraError
from argora._inputs.reading_log import warn
from argora._records.responses import Response
from argora._text.non_answers import is_non_answer, says_none

OUTSIDE_THE_SCALE = "Ratings outside the scale are left out"
_NUMBER = r"[-+]?\d{1,9}(?:[.,]\d+)?"
_RATING = re.compile(rf"({_NUMBER})(?: ?(?:/|out of) ?\d+|%|\W+[^\W\d]\D*| = .*)?|[^\W\d]\D*?[(=:] ?({_NUMBER})\)?")
_LONGEST_SCALE = 11
_CODE_FOR_NONE = re.compile(r"-\d+|9|(\d)\1+|9+[78]")
"""Such as -1, 88, 98 and 999, which statistical packages put where there is no rating."""


def parse_ratings(cells: Sequence[str], where: str) -> list[float | None]:
    """A number can come with its label, as in "5 - Very good". Words alone are no rating.

    Nor is a label such as "Don't know" at an end of the scale. In the middle it is a step like any other.
    """
    counts = Counter(cell.replace("−", "-") for cell in cells if cell)
    found = {cell: _RATING.fullmatch(cell) for cell in counts}
    numbers = {cell: float((own[1] or own[2]).replace(",", ".")) for cell, own in found.items() if own}
    steps = [number for cell, number in numbers.items() if not _declines(cell)]
    lowest, highest = min(steps, default=inf), max(steps, default=-inf)
    numbers = {cell: number for cell, number in numbers.items() if lowest <= number <= highest}
    others = Counter({cell: n for cell, n in counts.items() if cell not in numbers})
    if not numbers or 2 * others.total() > counts.total():
        example = f", not {others.most_common(1)[0][0][:40]!r}" if others else ", and there are none"
        raise ArgoraError(f'{where}: ratings must be numbers, such as 4 or "4 - Good"{example}.')
    if others:
        warn(Path(where).name, f"Ratings that are no number are left out: {others.total():,}.")
    return [numbers.get(cell.replace("−", "-")) for cell in cells]


def _declines(cell: str) -> bool:
    words = re.sub(r"\d", "", cell)
    return any(map(str.isalpha, words)) and is_non_answer(words) and not says_none(words)


def within_scale(rows: Sequence[Response], scale: Sequence[float] | None) -> list[Response]:
    """Without a `scale`, only a code that lies apart from a short scale is taken for no rating."""
    counts = Counter(row.rating for row in rows if row.rating is not None)
    if scale is None:
        outside = _codes_for_none(counts)
    elif (
        not isinstance(scale, Sized)
        or len(scale) != 2
        or not any(min(scale) <= rating <= max(scale) for rating in counts)
    ):
        raise ArgoraError(f"The scale must be the lowest and the highest of some ratings, not {scale!r}.")
    else:
        outside = {rating for rating in counts if not min(scale) <= rating <= max(scale)}
    if outside:
        listed = ", ".join(f"{rating:g}" for rating in sorted(outside)[:5])
        warn(
            "The input",
            f"{OUTSIDE_THE_SCALE}: {sum(map(counts.__getitem__, outside)):,}, such as {listed}.",
        )
    return [row._with(rating=None) if row.rating in outside else row for row in rows]


def _codes_for_none(counts: Counter[float]) -> set[float]:
    usual = sorted(rating for rating in counts if not _CODE_FOR_NONE.fullmatch(f"{rating:g}"))
    if not usual[1:] or usual[-1] - usual[0] >= _LONGEST_SCALE:
        return set()
    values = sorted(counts)
    gaps = [(low, high) for low, high in pairwise(values) if high - low > 1]
    lowest = max((high for _, high in gaps if high <= usual[0]), default=values[0])
    highest = min((low for low, _ in gaps if low >= usual[-1]), default=values[-1])
    return {rating for rating in values if not lowest <= rating <= highest}
