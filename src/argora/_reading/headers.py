"""Find a table's header among title rows, blank rows, and the extra rows of Qualtrics and SurveyMonkey."""

import re
from pathlib import Path
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._reading.cells import name_key

ROWS_TO_INSPECT = 200
_IMPORT_ID = re.compile(r'\s*\{\s*"ImportId"')
_QUALTRICS_FIELDS = {"startdate", "enddate", "responseid", "recordeddate", "ipaddress"}
_MONKEY_FIELDS = {"respondentid", "collectorid"}
_MONKEY_OPEN, _MONKEY_CHOICE = "open-ended response", "response"


class Headed(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    questions: dict[str, str]
    open_ended: list[str]


class _Column(NamedTuple):
    name: str
    question: str = ""
    is_open: bool = False


def with_header(path: Path, rows: list[list[str]]) -> Headed:
    """A blank row is dropped, unless it may be a lone column's blank answer."""
    n_filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(n_filled):
        return Headed([], [], {}, [])
    widest = max(n_filled[:ROWS_TO_INSPECT]) or max(n_filled)
    first = next(index for index, n in enumerate(n_filled) if n >= min(widest, max(2, 0.6 * widest)))
    top = [index for index, n in enumerate(n_filled[: first + ROWS_TO_INSPECT]) if n]
    columns, start = [_Column(name) for name in _tidy(rows[first], 0)], first + 1
    for place in range(top.index(first) + 1):
        width = max(len(rows[index]) for index in top[place : place + 3])
        if found := _survey_columns(*(_tidy(rows[index], width) for index in top[place : place + 3])):
            columns, start = found[0], top[place + found[1] - 1] + 1
            break
    last = max(index for index, n in enumerate(n_filled) if n)
    body, width = [], len(columns)
    for number, row in enumerate(rows[start : last + 1], start=start + 1):
        if any(cell.strip() for cell in row[width:]):
            raise ArgoraError(
                f"{path}, row {number}, has {len(row)} cells but the header has {width}. "
                "Put quotes around cells that contain the separator."
            )
        if n_filled[number - 1] or widest == 1:
            body.append(row if len(row) == width else row[:width] + [""] * (width - len(row)))
    kept = [index for index, column in enumerate(columns) if column.name or any(row[index].strip() for row in body)]
    named: dict[str, _Column] = {}
    for index in kept:
        name = columns[index].name or f"column {index + 1}"
        named[f"{name} (column {index + 1})" if name in named else name] = columns[index]
    return Headed(
        list(named),
        body if len(kept) == width else [[row[index] for index in kept] for row in body],
        {name: column.question for name, column in named.items() if column.question},
        [name for name, column in named.items() if column.is_open],
    )


def _tidy(row: list[str], width: int) -> list[str]:
    return [" ".join(cell.split()) for cell in row] + [""] * (width - len(row))


def _bare(name: str) -> str:
    return name_key(name).replace("_", "")


def _survey_columns(names: list[str], *below: list[str]) -> tuple[list[_Column], int] | None:
    """If these rows open a survey tool's export: its columns, and the number of rows that its header takes."""
    if not below:
        return None
    second, third = below[0], below[1] if below[1:] else [""] * len(names)
    if any(map(_IMPORT_ID.match, third)):
        is_open = [bool(re.search(r'"QID\d+_TEXT"', cell)) for cell in third]
        return list(map(_Column, names, second, is_open)), 3
    if any(map(_IMPORT_ID.match, second)):
        return list(map(_Column, names)), 2
    pairs = [(_bare(name), _bare(cell)) for name, cell in zip(names, second, strict=True)]
    if any(name == cell and name in _QUALTRICS_FIELDS for name, cell in pairs):
        return list(map(_Column, names, second)), 2
    kinds = [cell.casefold() for cell in second]
    metadata = [cell for name, cell in pairs if name in _MONKEY_FIELDS]
    has_kinds = _MONKEY_OPEN in kinds or (_MONKEY_CHOICE in kinds and bool(metadata) and not any(metadata))
    if not has_kinds or not (metadata or sum(map(bool, names)) > 1 or len(names) == 1):
        return None
    columns, question = [], ""
    for name, part, kind in zip(names, second, kinds, strict=True):
        question = name or question  # A question with several columns is named above the first.
        whole = name if kind in ("", _MONKEY_OPEN, _MONKEY_CHOICE) else f"{question} - {part}"
        columns.append(_Column(whole, is_open=kind == _MONKEY_OPEN))
    return columns, 2
