"""A table's cells and column names, as text."""

import json
import re
from collections.abc import Iterable
from datetime import datetime, time
from pathlib import Path

from argora._inputs.limits import TEXT, UNPACKED, check_limit, check_shape
from argora._text.characters import valid_text

_MOST_SHARED = 100_000
_QUESTION = re.compile(
    r"\w ?[?？؟]|^(?:\w{1,4}[.):] )?(?:please )?(?:tell us|describe|explain|(?:give|share|provide) (?:us|your|any)) ",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*(?:T[\W\d]+Z?| ?[AP]M)?(?: [A-Z]{3,4}[\W\d]*)?|\S+@\S+|[A-Za-z]{1,4}[_-]?\d{2,}")
_FORMULA = re.compile(r"'*\s*[=+@-]|'*[\t\r]")


def name_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def is_question(heading: str) -> bool:
    return bool(_QUESTION.search(heading))


def is_figure(cell: str) -> bool:
    """A number, a date, a code or an e-mail address: nothing that anyone would call a column."""
    return len(cell) < 100 and bool(_FIGURE.fullmatch(cell))


def is_spreadsheet_error(cell: str) -> bool:
    """What a spreadsheet makes of an answer that begins with a minus or an equals sign."""
    return cell.startswith("#") and bool(re.fullmatch(r"#(?:NAME\?|(?:VALUE|REF|DIV/0|NUM|NULL|ERROR|SPILL)!)", cell))


def guarded(cell: str) -> str:
    """For a CSV file that we write: an apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def cell_text(value: object) -> str:
    """Any cell as text: a missing value is blank, 7.0 is "7", and line breaks are "\\n"."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, str):
        if value.isprintable() and "_x000D_" not in value:
            return value
        return valid_text(re.sub(r"(?:_x000D_|\r)+\n?", "\n", value).replace("\0", ""))
    if value is None or str(value) in {"nan", "NaN", "<NA>", "NaT"}:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, list | dict):
        return valid_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)


def stored(path: Path, rows: Iterable[list[str]]) -> list[list[str]]:
    """All the rows, if they are within the limits. Cells that repeat, as a group's name does, share their memory."""
    shared: dict[str, str] = {}
    table, n_characters = [], 0
    for row in rows:
        table.append([shared.setdefault(cell, cell) for cell in row])
        lengths = list(map(len, row))
        check_shape(path, len(table), len(row))
        check_limit(path, TEXT, max(lengths, default=0))
        check_limit(path, UNPACKED, n_characters := n_characters + sum(lengths))
        if len(shared) > _MOST_SHARED:
            shared.clear()
    return table
