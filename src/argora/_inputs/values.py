"""Make rows from plain values."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from argora._errors import ArgoraError
from argora._inputs.ratings import parse_ratings
from argora._inputs.stances import parse_stances
from argora._inputs.tables.cells import cell_text, is_spreadsheet_error
from argora._records.responses import NOT_GIVEN, WAVE, Response, Shared
from argora._text.non_answers import is_non_answer

_WEIGHT = re.compile(r"\+?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_HEAVIEST = 1e12


def as_strings(values: Iterable[Any], name: str) -> list[str]:
    """A list, an array or a data frame column as strings, with missing values blank."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) > 1:
        raise ArgoraError(f"`{name}` must be a list or one column of a data frame, not {type(values).__name__}.")
    return [cell_text(value) for value in values]


def rows_from_values(
    texts: Iterable[Any],
    *,
    ids: Iterable[Any] | None = None,
    authors: Iterable[Any] | None = None,
    topics: Iterable[Any] | None = None,
    stances: Iterable[Any] | None = None,
    groups: Mapping[str, Iterable[Any]] | None = None,
    weights: Iterable[Any] | None = None,
    waves: Iterable[Any] | None = None,
    ratings: Iterable[Any] | None = None,
    source: str = "stances",
    first_number: int = 1,
) -> list[Response]:
    """Rows from parallel columns. A row without an id gets its number."""
    cells = as_strings(texts, "texts")

    def column(values: Iterable[Any] | None, name: str) -> list[str]:
        strings = [""] * len(cells) if values is None else [cell.strip() for cell in as_strings(values, name)]
        if len(strings) != len(cells):
            raise ArgoraError(f"There are {len(cells)} texts but {len(strings)} `{name}`. Give one for each text.")
        return strings

    if groups is not None and not hasattr(groups, "items"):
        raise ArgoraError('`groups` must map a name to its values, such as {"age": frame["age"]}.')
    by_group = {
        cell_text(name): column(values, str(name)) for name, values in ({} if groups is None else groups).items()
    }
    if waves is not None and by_group.setdefault(WAVE, own := column(waves, "waves")) != own:
        raise ArgoraError(f"A group is called {WAVE!r}, which is the name for the waves. Rename it, or leave it out.")
    rated = ratings is not None and parse_ratings(
        column(ratings, "ratings"), "ratings" if source == "stances" else source
    )
    sides = parse_stances(column(stances, "stances"), source)
    columns = column(ids, "ids"), column(authors, "authors"), column(topics, "topics"), sides
    weight_cells, where = column(weights, "weights"), "weights" if source == "stances" else source
    if (commas := [cell for cell in weight_cells if "," in cell]) and all(map(_THOUSANDS.fullmatch, commas)):
        raise ArgoraError(
            f"{where}: the comma in the weight {commas[0]!r} could mark thousands or decimals. Use a point, or none."
        )

    @cache
    def groups_of(*values: str) -> Shared:
        return Shared((name, value or NOT_GIVEN) for name, value in zip(by_group, values, strict=True))

    return [
        Response(
            id=id_ or str(first_number + index),
            text=text,
            author=author or None,
            topic=topic or None,
            stance=stance,
            groups=groups_of(*(values[index] for values in by_group.values())),
            weight=None if weights is None else _weight(weight_cells[index], text, f"{where}, data row {index + 1}"),
            rating=rated[index] if rated else None,
        )
        for index, (text, id_, author, topic, stance) in enumerate(zip(cells, *columns, strict=True))
    ]


def _weight(cell: str, text: str, where: str) -> float | None:
    if not cell and (is_non_answer(text) or is_spreadsheet_error(text)):
        return None
    if not _WEIGHT.fullmatch(cell) or not (weight := float(cell.replace(",", "."))) < _HEAVIEST:
        raise ArgoraError(f"{where}: the weight is {cell!r}. Every answer needs a number, 0 or more, such as 1.25.")
    return weight
