"""Find a table's header among title rows, blank rows, and the extra rows of Qualtrics and SurveyMonkey."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._reading.cells import name_key, stored

ROWS_TO_INSPECT = 200
TEXT_NAMES = {"text", "answer", "answers", "response", "responses", "comment", "comments", "argument", "feedback"}
_USUAL_NAMES = {*TEXT_NAMES, "id", "key_point", "key_points"}
_TITLE_ROWS = 8
_IMPORT_ID = re.compile(r'\s*\{\s*"ImportId"')
_QUALTRICS_FIELDS = {"startdate", "enddate", "responseid", "recordeddate", "ipaddress"}
_MONKEY_FIELDS = {"respondentid", "collectorid"}
_MONKEY_OPEN, _MONKEY_CHOICE = "open-ended response", "response"


class Headed(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    questions: dict[str, str]
    open_ended: list[str]


class Wanted(NamedTuple):
    """If the table has all of `names`, only those columns and any of the `optional` ones are kept."""

    names: Sequence[str] = ()
    optional: Sequence[str] = ()

    def among(self, spellings: Sequence[Sequence[str]]) -> list[int]:
        """Their places, among columns that go by these spellings."""
        keys, needed = [set(map(name_key, theirs)) for theirs in spellings], set(map(name_key, self.names))
        if not needed or needed - set().union(*keys):
            return list(range(len(keys)))
        return [place for place, theirs in enumerate(keys) if theirs & {*needed, *map(name_key, self.optional)}]


class _Column(NamedTuple):
    name: str
    question: str = ""
    is_open: bool = False


def with_header(path: Path, rows: Iterator[list[str]], wanted: Wanted) -> Headed:
    """A blank row is dropped, unless it may be a lone column's blank answer. The rows are gone through once."""
    numbered = dropwhile(lambda pair: not _n_filled(pair[1]), enumerate(rows, start=1))
    if not (opening := list(islice(numbered, ROWS_TO_INSPECT))):
        return Headed([], [], {}, [])
    columns, n_above = _header([row for _, row in opening], wanted)
    kept = wanted.among([(column.name, column.question) for column in columns])
    is_lone, width = all(_n_filled(row) < 2 for _, row in opening), len(columns)

    def body_rows() -> Iterator[list[str]]:
        n_blank = 0
        for number, row in chain(opening[n_above:], numbered):
            if _n_filled(row[width:]):
                raise ArgoraError(
                    f"{path}, row {number}, has {len(row)} cells but the header has {width}. "
                    "Put quotes around cells that contain the separator."
                )
            if not any(map(str.strip, row)):
                n_blank += is_lone
                continue
            yield from ([""] * len(kept) for _ in range(n_blank))
            n_blank = 0
            yield [row[index] if index < len(row) else "" for index in kept]

    body = stored(path, body_rows())
    used = [place for place, index in enumerate(kept) if columns[index].name or any(row[place].strip() for row in body)]
    named: dict[str, _Column] = {}
    for index in map(kept.__getitem__, used):
        name = columns[index].name or f"column {index + 1}"
        named[f"{name} (column {index + 1})" if name in named else name] = columns[index]
    return Headed(
        list(named),
        body if len(used) == len(kept) else [[row[place] for place in used] for row in body],
        {name: column.question for name, column in named.items() if column.question},
        [name for name, column in named.items() if column.is_open],
    )


def _header(rows: list[list[str]], wanted: Wanted) -> tuple[list[_Column], int]:
    """The columns, and the number of rows above the data."""
    n_filled = list(map(_n_filled, rows))
    widest, top = max(n_filled), [index for index, n in enumerate(n_filled) if n]
    first = next(index for index, n in enumerate(n_filled) if n >= min(widest, max(2, 0.6 * widest)))
    for place in range(top.index(first) + 1):
        width = max(len(rows[index]) for index in top[place : place + 3])
        if found := _survey_columns(*(_tidy(rows[index], width) for index in top[place : place + 3])):
            return found[0], top[place + found[1] - 1] + 1
    usual = {*_USUAL_NAMES, *map(name_key, wanted.names)}
    has_name = [index for index in top[:_TITLE_ROWS] if usual & set(map(name_key, rows[index]))]
    later = has_name[0] if len(has_name) == 1 and has_name[0] > first else None
    if later and (n_filled[later] > max(n_filled[:later]) or not n_filled[later - 1]):
        first = later
    elif first and rows[first][0].isdecimal() and list(map(bool, rows[first - 1])) == [False, True]:
        first -= 1  # A data frame's index has no name.
    return [_Column(name) for name in _tidy(rows[first], 0)], first + 1


def _n_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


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
    is_marked = _MONKEY_OPEN in kinds and set(kinds) <= {"", _MONKEY_OPEN, _MONKEY_CHOICE}
    has_parts = bool({_MONKEY_OPEN, _MONKEY_CHOICE} & set(kinds)) or not all(names)
    if not (is_marked or (metadata and not any(metadata) and has_parts)):
        return None
    columns, question = [], ""
    for name, part, kind in zip(names, second, kinds, strict=True):
        question = name or question  # A question with several columns is named above the first.
        whole = name if kind in ("", _MONKEY_OPEN, _MONKEY_CHOICE) else f"{question} - {part}"
        columns.append(_Column(whole, is_open=kind == _MONKEY_OPEN))
    return columns, 2
