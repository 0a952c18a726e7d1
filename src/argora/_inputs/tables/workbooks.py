"""Read the rows of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from argora._errors import ArgoraError
from argora._inputs.archives import open_archive, pieces_of, unpacked
from argora._inputs.files import File
from argora._inputs.limits import ROWS, UNPACKED, check_limit, check_shape
from argora._inputs.reading_log import warn
from argora._inputs.tables.cells import is_question, name_key
from argora._inputs.tables.headers import TEXT_NAMES

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_CELL = re.compile(rb"""c\s(?:[^>]*?\s)?r=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
_SHARED_STRING = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_ROW_END = re.compile(rb"</(?:\w+:)?row>|<(?:\w+:)?row\s[^>]*/>")
_ERROR_TYPE = re.compile(rb"""\st=["']e["'](?=[^<>]*>)""")
_STYLE_OF_NO_DATE = re.compile(rb"""\ss=["']\d+["'](?=[^<>]*><(?:\w+:)?v>-(?:\d{10}|[\d.]+[eE]\+?\d\d))""")
_COVER_ROWS, _COVER_SHARE = 10, 0.25


def sheet_names(file: File) -> list[str]:
    """The visible ones with anything on them, those that may hold the answers first."""
    with _opened(file) as book:
        return [name for names in _sheets(book) for name in names]


def workbook_rows(file: File, sheet: str | None, usual_sheet: str | None) -> tuple[str | None, list[list[Any]]]:
    """The sheet that was read, if there was a choice, and its rows from the first on."""
    with _opened(file) as book:
        names = book.sheet_names
        spelled = {name_key(name): name for name in names} | {name: name for name in names}
        if sheet is not None and not {sheet, name_key(sheet)} & spelled.keys():
            raise ArgoraError(f"{file} has no sheet {sheet!r}. Its sheets are: {', '.join(map(repr, names))}.")
        wanted = sheet or usual_sheet or ""
        chosen = spelled.get(wanted) or spelled.get(name_key(wanted))
        tables, covers = ([chosen], []) if chosen else (names, []) if len(names) == 1 else _sheets(book)
        if len(tables) > 1:
            raise ArgoraError(f"{file} has several sheets: {', '.join(map(repr, tables))}. Choose one with --sheet.")
        if covers:
            warn(file.name, f"Sheets with only a few lines were not read: {', '.join(map(repr, covers))}.")
        if not tables:
            return None, []
        return tables[0] if names[1:] else None, book.get_sheet_by_name(tables[0]).to_python(skip_empty_area=False)


def _sheets(book: Any) -> tuple[list[str], list[str]]:
    """Those with a table, and covers: far shorter than the longest, and with no header of their own."""
    from python_calamine import SheetVisibleEnum

    visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
    sheets = {name: book.get_sheet_by_name(name) for name in visible}
    tops = {name: sheet.to_python(nrows=_COVER_ROWS) for name, sheet in sheets.items() if sheet.height}
    longest = max(tops, key=lambda name: sheets[name].height, default="")

    def is_cover(name: str) -> bool:
        height, most = sheets[name].height, sheets[longest].height
        is_short = height < most and height <= max(1, min(_COVER_ROWS, _COVER_SHARE * most))
        above = [[str(cell) for cell in row] for row in tops[name][:-1]]
        is_headed = any(is_question(cell) or name_key(cell) in TEXT_NAMES for row in above for cell in row)
        is_headed |= any(any(row) and row in tops[longest] for row in tops[name][:-1])
        return is_short and not is_headed and min(height, sheets[name].width) <= 2

    return [name for name in tops if not is_cover(name)], list(filter(is_cover, tops))


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    content = _checked(file.path, io.BytesIO(file.content))
    content.seek(0)
    try:
        yield CalamineWorkbook.from_filelike(content)
    except BaseException as error:  # A panic in the library's Rust is no ordinary exception.
        if isinstance(error, CalamineError | OverflowError) or type(error).__name__ == "PanicException":
            raise ArgoraError(f"{file} is not a workbook that can be opened: {error}.") from error
        raise


def _checked(path: Path, file: BinaryIO) -> BinaryIO:
    """A sheet takes memory for the whole rectangle around its cells, and for every use of a shared string."""
    if not zipfile.is_zipfile(file):
        return file
    with open_archive(path, file) as archive:
        lengths, n_characters, needs_mending = [], 0, False
        for member in sorted(archive.infolist(), key=lambda member: "sharedstrings" not in member.filename.lower()):
            name = member.filename.lower() * (not member.filename.lower().endswith(".bin"))
            if "sharedstrings" in name:
                pieces = pieces_of(path, archive, member, _SHARED_STRING)
                lengths += [len(string) for piece in pieces for string in _SHARED_STRING.split(piece)[:-1]]
                continue
            columns, last_row, n_rows = {b"A"}, 0, 0
            is_sheet = "sheets/" in name
            for piece in pieces_of(path, archive, member, _ROW_END if is_sheet else None):
                if is_sheet and (cells := _CELL.findall(piece)):
                    letters, numbers = zip(*cells, strict=True)
                    columns, last_row = columns.union(letters), max(last_row, *map(int, set(numbers)))
                    check_shape(path, last_row, max(map(_column_number, columns)))
                if is_sheet:
                    check_limit(path, ROWS, n_rows := n_rows + piece.count(b"row>"))
                    n_characters += sum(lengths[n] for n in map(int, _SHARED_CELL.findall(piece)) if n < len(lengths))
                    check_limit(path, UNPACKED, n_characters)
                    needs_mending |= _mended(piece) != piece
        return _mended_copy(path, archive) if needs_mending else file


def _mended(rows: bytes) -> bytes:
    """The library reads an error such as #NAME? as a blank, and fails on a date that lies before any calendar."""
    rows = _ERROR_TYPE.sub(b' t="str"', rows) if b">#" in rows else rows
    return _STYLE_OF_NO_DATE.sub(b"", rows) if b"v>-" in rows else rows


def _mended_copy(path: Path, archive: zipfile.ZipFile) -> BinaryIO:
    with zipfile.ZipFile(copy := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as mended:
        for member in archive.infolist():
            with mended.open(member.filename, "w", force_zip64=True) as content:
                if re.search(r"sheets/[^/]*\.xml$", member.filename.lower()):
                    content.writelines(map(_mended, pieces_of(path, archive, member, _ROW_END)))
                else:
                    content.write(unpacked(path, archive, member))
    return copy


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters[:5])))
