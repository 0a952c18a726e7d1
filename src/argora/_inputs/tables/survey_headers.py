"""The headers of Qualtrics and SurveyMonkey, which take several rows."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from argora._inputs.tables.cells import name_key

_IMPORT_ID = re.compile(r"""\s*\{\s*["']ImportId["']\s*:\s*["']([^"']*)""")
_QUALTRICS_FIELDS = {"startdate", "enddate", "responseid", "recordeddate", "ipaddress"}
_MONKEY_FIELDS = {"respondentid", "collectorid"}
_MONKEY_OPEN, _MONKEY_CHOICE = "open-ended response", "response"


class Column(NamedTuple):
    """`is_open` says whether people typed their answers, if the export tells. `codes` are the numbers of its labels."""

    name: str
    question: str = ""
    is_open: bool | None = None
    codes: Mapping[str, str] | None = None


def survey_columns(names: list[str], *below: list[str]) -> tuple[list[Column], int] | None:
    """If these rows open a survey tool's export: its columns, and the number of rows that its header takes."""
    if not below:
        return None
    second, third = below[0], below[1] if below[1:] else [""] * len(names)
    if any(map(_IMPORT_ID.match, third)):
        return list(map(Column, names, second, map(_is_open, third))), 3
    if any(map(_IMPORT_ID.match, second)):
        return list(map(Column, names, names, map(_is_open, second))), 2
    pairs = [(_bare(name), _bare(cell)) for name, cell in zip(names, second, strict=True)]
    if any(cell in _QUALTRICS_FIELDS and (name == cell or re.fullmatch(r"v\d+", name)) for name, cell in pairs):
        return list(map(Column, names, second)), 2
    kinds = [cell.casefold() for cell in second]
    metadata = [cell for name, cell in pairs if name in _MONKEY_FIELDS]
    is_marked = _MONKEY_OPEN in kinds and _MONKEY_OPEN not in map(str.casefold, third) and not second[0].isdecimal()
    has_parts = bool({_MONKEY_OPEN, _MONKEY_CHOICE} & set(kinds)) or not all(names)
    if not (is_marked or (metadata and not any(metadata) and has_parts)):
        return None
    columns, question = [], ""
    for name, part, kind in zip(names, second, kinds, strict=True):
        question = name or question  # A question with several columns is named above the first.
        whole = name if kind in ("", _MONKEY_OPEN, _MONKEY_CHOICE) else f"{question} - {part}"
        columns.append(Column(whole, whole, {_MONKEY_OPEN: True, _MONKEY_CHOICE: False, "": False}.get(kind)))
    return columns, 2


def _is_open(cell: str) -> bool | None:
    """A part of a question may be a form's field or an option. What is no question is the tool's own."""
    id_ = found[1] if (found := _IMPORT_ID.match(cell)) else ""
    return True if re.fullmatch(r"QID\d+[_-]TEXT", id_) else None if re.search(r"QID\d+[_#-]", id_) else False


def _bare(name: str) -> str:
    return name_key(name).replace("_", "")
