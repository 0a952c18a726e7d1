"""Write tables as an Excel workbook in which every user's text stays text.

XlsxWriter makes the workbook with its headers and styles. The rows are streamed into its sheets here, since its own
calls for each cell would be most of a large run's time.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, zip_longest
from math import ceil
from typing import IO, Any, NamedTuple

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from argora._storage.runs import WORKBOOK_DATE

_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_ROWS_AT_ONCE = 4096
_SHORTENED = " [shortened: the whole text is in responses.jsonl]"
_SPECIAL = re.compile(r"[&<>_\x00-\x08\x0b-\x1f\ufffe\uffff](?:(?<!_)|(?=x[0-9a-fA-F]{4}_))")
_TEXT_START, _TEXT_END = ' t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}

Rows = Iterator[Sequence[object]]
_Piece = str | list[str]
"""Of each of some rows: the same for all, or one for each."""


class Sheet(NamedTuple):
    """The first of its `rows` is the header. If it can be very long, `n_rows` says how many follow."""

    name: str
    rows: Rows
    n_rows: int = 1


def write_sheets(file: IO[bytes], sheets: Iterable[Sheet], *, wide: set[str], percent: set[str], is_huge: bool) -> None:
    """Columns are `wide` or `percent` by their headings. A table goes on in further sheets when one is full.

    If a sheet `is_huge`, it can pass 2 GB, which needs a kind of ZIP file that not every program reads.
    """
    bodies: dict[str, Rows] = {}
    with xlsxwriter.Workbook(frame := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": WORKBOOK_DATE})
        for name, rows, n_rows in sheets:
            header = next(rows)
            for part in range(1, max(1, ceil(n_rows / (_SHEET_ROWS - 1))) + 1):
                _add_header(book, name + f" {part}" * (part > 1), header, wide, percent)
                bodies[f"xl/worksheets/sheet{len(bodies) + 1}.xml"] = islice(rows, _SHEET_ROWS - 1)
    with zipfile.ZipFile(frame) as empty, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as full:
        for name in empty.namelist():
            pieces: Iterable[bytes] = [content := empty.read(name)]
            if name in bodies:
                before, end, after = re.sub(rb"<dimension [^>]*>", b"", content, count=1).partition(b"</sheetData>")
                pieces = chain([before], _body(bodies[name], before.decode()), [end, after])
            with full.open(name, "w", force_zip64=is_huge) as member:
                _write_behind(member, pieces)


def _add_header(book: Any, name: str, header: Sequence[object], wide: set[str], percent: set[str]) -> None:
    sheet = book.add_worksheet(name)
    for column, title in enumerate(header):
        style = {"valign": "top", "text_wrap": title in wide}
        if title in percent:
            style["num_format"] = "0.0%"
        elif title == "value":
            style["align"] = "left"
        width = 56 if title in wide else min(40, max(12, len(str(title)) + 4))
        sheet.set_column(column, column, width, book.add_format(style))
    write_row(sheet, 0, header, book.add_format({"bold": True, "bg_color": "#E8EEF5", "bottom": 1}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, _SHEET_ROWS - 1, len(header) - 1)


def _body(rows: Rows, head: str) -> Iterator[bytes]:
    """Each cell has the style that the sheet's `head` gives its column."""
    spans = re.findall(r'<col min="(\d+)" max="(\d+)"[^>]* style="(\d+)"', head)
    columns = [(f'<c r="{xl_col_to_name(n)}', f'" s="{s}"') for a, b, s in spans for n in range(int(a) - 1, int(b))]
    first = 2
    while block := list(islice(rows, _ROWS_AT_ONCE)):
        numbers = list(map(str, range(first, first := first + len(block))))
        pieces: list[_Piece] = ['<row r="', numbers, '">']
        for (opening, style), cells in zip(columns, zip_longest(*block), strict=False):
            pieces += _column(opening, numbers, style, cells)
        yield _interleaved([*pieces, "</row>"], len(block)).encode()


def _interleaved(pieces: Iterable[_Piece], n_rows: int) -> str:
    merged: list[_Piece] = []
    for piece in pieces:
        if merged and isinstance(merged[-1], str) and isinstance(piece, str):
            merged[-1] += piece
        else:
            merged.append(piece)
    parts = [piece if isinstance(piece, str) else "" for piece in merged] * n_rows
    for place, piece in enumerate(merged):
        if not isinstance(piece, str):
            parts[place :: len(merged)] = piece
    return "".join(parts)


def _column(opening: str, numbers: list[str], style: str, cells: Sequence[Any]) -> list[_Piece]:
    """Most columns hold only numbers, only text or nothing, and need no look at each cell."""
    kinds = set(map(type, cells))
    if kinds in ({int}, {float}):
        return [opening, numbers, f"{style}><v>", _each(str, cells), "</v></c>"]
    if kinds == {str} and all(cells):
        return [opening, numbers, style + _TEXT_START, _each(_text, cells), _TEXT_END]
    if kinds <= {str, type(None)} and not any(cells):
        return []

    def whole(at: str, cell: object) -> str:
        if isinstance(cell, int | float):
            return f"{opening}{at}{style}><v>{cell + 0}</v></c>"
        return f"{opening}{at}{style}{_TEXT_START}{_text(str(cell))}{_TEXT_END}" if cell else ""

    return [list(map(whole, numbers, cells))]


def _each(written: Callable[[Any], str], cells: Sequence[Any]) -> list[str]:
    return list(map({cell: written(cell) for cell in set(cells)}.__getitem__, cells))


def _text(text: str) -> str:
    return _SPECIAL.sub(_escaped, fitted(text))


def _write_behind(member: IO[bytes], pieces: Iterable[bytes]) -> None:
    """One piece is compressed while the next is made."""
    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(int)
        for piece in pieces:
            written.result()
            written = pool.submit(member.write, piece)
        written.result()


def _escaped(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"


def write_row(sheet: Any, row: int, cells: Iterable[object], style: Any = None) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, int | float):
            sheet.write_number(row, column, cell, style)
        elif cell:
            text = fitted(str(cell))
            if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup.
                sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
            else:
                sheet.write_string(row, column, text, style)


def fitted(text: str) -> str:
    """Excel counts UTF-16 units."""
    if 2 * len(text) <= _CELL_CHARACTERS:
        return text
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _CELL_CHARACTERS:
        return text
    return units[: 2 * (_CELL_CHARACTERS - len(_SHORTENED))].decode("utf-16-le", "ignore") + _SHORTENED
