"""Read CSV, TSV, Excel, JSON Lines and plain text as a table of strings."""

import csv
import io
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from argora._errors import ArgoraError

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_DELIMITED = {".csv", ".tsv", ".tab"}
_JSON_LINES = {".jsonl", ".ndjson"}
TABLES = _WORKBOOKS | _DELIMITED | _JSON_LINES
PLAIN = {".txt", ".text", ""}
_FORMULA = re.compile(r"'*\s*[=+@-]|'*[\t\r]")
_ROWS_TO_INSPECT = 200
_LONGEST_CELL = 2**31 - 1


@dataclass(frozen=True)
class Table:
    """Rows of equal width. A plain text file is one column called "text", with `plain` set."""

    source: str
    header: list[str]
    rows: list[list[str]]
    plain: bool = False

    def find(self, *names: str) -> str | None:
        """The column with the first of `names` that exists, whatever its case, spaces and hyphens."""
        for name in names:
            if name in self.header:
                return name
            for column in self.header:
                if name_key(column) == name_key(name):
                    return column
        return None

    def column(self, *names: str) -> list[str]:
        found = self.find(*names)
        if found is None:
            raise ArgoraError(f"{self.source} has no column {names[0]!r}. Its columns are: {self.list_columns()}.")
        index = self.header.index(found)
        return [row[index] for row in self.rows]

    def optional(self, *names: str) -> list[str]:
        """A column's cells without surrounding space; all blank if there is no such column."""
        return [cell.strip() for cell in self.column(*names)] if self.find(*names) else [""] * len(self.rows)

    def list_columns(self) -> str:
        return ", ".join(map(repr, self.header))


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
        text = re.sub(r"(?:_x000D_|\r)+\n?", "\n", value).replace("\0", "")
        return text.encode("utf-8", "replace").decode("utf-8")
    if value is None or str(value) in {"nan", "NaN", "<NA>", "NaT"}:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


def read_table(path: Path, *, sheet: str | None = None, usual_sheet: str | None = None) -> Table:
    """Read a file by its extension. "-" is standard input, one answer a line.

    Of a workbook it reads `sheet`, else `usual_sheet` if that exists, else the only sheet with anything on it.
    """
    suffix = path.suffix.lower()
    if path.is_dir():
        raise ArgoraError(f"{path} is a folder. Give the files in it.")
    if suffix in _WORKBOOKS:
        return _with_header(path, _workbook_rows(path, sheet, usual_sheet))
    if suffix in _DELIMITED:
        return _with_header(path, _delimited_rows(path))
    if suffix in _JSON_LINES:
        records = [value if isinstance(value, dict) else {"text": value} for _, value in json_lines(path)]
        header = list(dict.fromkeys(key for record in records for key in record))
        return Table(str(path), header, [[cell_text(record.get(key)) for key in header] for record in records])
    if suffix in PLAIN:
        lines = cell_text(read_text(path)).split("\n")
        return Table(str(path), ["text"], [[line] for line in lines if line.strip()], plain=True)
    raise ArgoraError(f"Cannot read {suffix} files such as {path}. Save it as .csv, .tsv, .xlsx, .jsonl or .txt.")


def read_text(path: Path) -> str:
    content = read_bytes(path)
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "utf_32"], threshold=1.0, preemptive_behaviour=False)
    best = next((m for m in match if m.bom or m.encoding == "utf_8"), None)
    try:
        text = str(best) if best is not None else content.decode("cp1252")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text.rstrip("\0") or text == "\0":
        raise ArgoraError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return text.removeprefix("\ufeff")


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    return list(enumerate(re.split(r"\r\n?|\n", read_text(path)), start=1))


def json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value in a JSON Lines file, with its line number."""
    for number, line in numbered_lines(path):
        if line.strip():
            try:
                yield number, json.loads(line)
            except json.JSONDecodeError as error:
                raise ArgoraError(f"{path}, line {number}, is not JSON: {error.msg}.") from error


def read_bytes(path: Path) -> bytes:
    try:
        return sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise ArgoraError(f"Cannot read {path}: {error.strerror}.") from error


def sheet_names(path: Path) -> list[str]:
    """Those with anything on them, if it is a workbook."""
    return [name for name, rows in _sheets(path).items() if rows] if path.suffix.lower() in _WORKBOOKS else []


def _sheets(path: Path) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    except CalamineError as error:
        raise ArgoraError(f"{path} is not a workbook that can be opened: {error}.") from error


def _workbook_rows(path: Path, sheet: str | None, usual_sheet: str | None) -> list[list[str]]:
    sheets = _sheets(path)
    filled = [name for name, rows in sheets.items() if rows]
    if sheet is None and usual_sheet in sheets:
        sheet = usual_sheet
    if sheet is None and len(filled) > 1:
        raise ArgoraError(f"{path} has several sheets: {', '.join(map(repr, filled))}. Choose one with --sheet.")
    if sheet is not None and sheet not in sheets:
        raise ArgoraError(f"{path} has no sheet {sheet!r}. Its sheets are: {', '.join(map(repr, sheets))}.")
    return [[cell_text(cell) for cell in row] for name in ([sheet] if sheet else filled) for row in sheets[name]]


def _delimited_rows(path: Path) -> list[list[str]]:
    csv.field_size_limit(_LONGEST_CELL)
    text = read_text(path)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\r?\n', text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        candidates = ",;\t|" if path.suffix.lower() == ".csv" else "\t,;|"
        fits = {candidate: _fit(text, candidate) for candidate in candidates}
        # With no delimiter that fits there is one column, and an unquoted comma belongs to the answer.
        delimiter = max(fits, key=fits.__getitem__) if any(fits.values()) else "\x1f"
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows, line = [], 1
    lines = io.StringIO(text, newline="").readlines()
    for row in reader:
        if reader.line_num > line:
            _check_quotes(path, lines[line - 1 : reader.line_num], line, delimiter)
        rows.append([cell_text(cell) for cell in row])
        line = reader.line_num + 1
    return rows


def _check_quotes(path: Path, lines: Sequence[str], first: int, delimiter: str) -> None:
    """Refuse a row that runs over several lines because of a stray quote: it has swallowed other rows."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True))
    except csv.Error as error:
        raise ArgoraError(
            f'{path}, line {first}: a cell opens with a quote (") that is not properly closed, so the rows after it '
            "would be lost. Close the quote or remove it."
        ) from error


def _fit(text: str, delimiter: str) -> float:
    """The share of the first rows that have the commonest width, or 0 if the delimiter gives no table."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    widths = [len(row) for row in islice(reader, _ROWS_TO_INSPECT) if row]
    several = Counter(width for width in widths if width > 1)
    if not several:
        return 0.0
    width, count = several.most_common(1)[0]
    if widths[0] == 1:
        # Either titles stand above a table, or this is one column of prose with commas in it.
        below = widths[widths.index(width) :]
        header = next(
            row for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if len(row) == width
        )
        if len(below) < 2 or 1 in below[:-2] or any(cell.startswith(" ") for cell in header):
            return 0.0
    return count / len(widths) + width * 1e-6


def _with_header(path: Path, rows: list[list[str]]) -> Table:
    """Find the header below any title rows. A blank row is dropped, unless it may be a lone column's blank answer."""
    n_filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(n_filled):
        return Table(str(path), [], [])
    widest = max(n_filled[:_ROWS_TO_INSPECT]) or max(n_filled)
    first = next(index for index, n in enumerate(n_filled) if n >= min(widest, max(2, 0.6 * widest)))
    last = max(index for index, n in enumerate(n_filled) if n)
    body = [row for row, n in zip(rows[first + 1 : last + 1], n_filled[first + 1 :], strict=False) if n or widest == 1]
    names = [" ".join(cell.split()) for cell in rows[first]]
    for number, row in enumerate(rows[first + 1 :], start=first + 2):
        if any(cell.strip() for cell in row[len(names) :]):
            raise ArgoraError(
                f"{path}, row {number}, has {len(row)} cells but the header has {len(names)}. "
                "Put quotes around cells that contain the separator."
            )
    body = [row[: len(names)] + [""] * (len(names) - len(row)) for row in body]
    kept = [index for index, name in enumerate(names) if name or any(row[index].strip() for row in body)]
    header: list[str] = []
    for index in kept:
        name = names[index] or f"column {index + 1}"
        header.append(f"{name} (column {index + 1})" if name in header else name)
    return Table(str(path), header, [[row[index] for index in kept] for row in body])
