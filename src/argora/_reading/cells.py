"""A table's cells and column names, as text."""

import json
import re
from datetime import datetime, time

_FORMULA = re.compile(r"'*\s*[=+@-]|'*[\t\r]")


def name_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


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
        text = re.sub(r"(?:_x000D_|\r)+\n?", "\n", value).replace("\0", "")
        return text.encode("utf-8", "replace").decode("utf-8")
    if value is None or str(value) in {"nan", "NaN", "<NA>", "NaT"}:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
