"""Read CSV, TSV, Excel, Parquet, JSON Lines and plain text as a table of strings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from argora._errors import ArgoraError
from argora._reading.archives import check_workbook
from argora._reading.cells import cell_text, name_key, stored
from argora._reading.delimited import delimited_rows
from argora._reading.files import json_lines, numbered_lines, opened
from argora._reading.headers import Wanted, with_header
from argora._reading.limits import UNPACKED, check_limit, check_shape

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_DELIMITED = {".csv", ".tsv", ".tab"}
_JSON_LINES = {".jsonl", ".ndjson"}
_PARQUET = {".parquet", ".pq"}
TABLES = _WORKBOOKS | _DELIMITED | _JSON_LINES | _PARQUET
PLAIN = {".txt", ".text", ""}
_PARQUET_ROWS = 64
_EVERYTHING = Wanted()


@dataclass(frozen=True)
class Table:
    """Rows of equal width. A plain text file is one column called "text", with `plain` set.

    A survey tool's export can give the `questions` that its columns stand for, and which are `open_ended`.
    """

    source: str
    header: list[str]
    rows: list[list[str]]
    plain: bool = False
    questions: Mapping[str, str] = field(default_factory=dict)
    open_ended: Sequence[str] = ()

    def find(self, *names: str) -> str | None:
        """The column with the first of `names` that exists, whatever its case, spaces and hyphens."""
        for name in names:
            if name in self.header:
                return name
            for column, wording in (*zip(self.header, self.header, strict=True), *self.questions.items()):
                if name_key(wording) == name_key(name):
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
        return ", ".join(map(repr, self.header)) or "none"


def read_table(
    path: Path, *, sheet: str | None = None, usual_sheet: str | None = None, wanted: Wanted = _EVERYTHING
) -> Table:
    """Read a file by its extension. "-" is standard input, one answer a line.

    Of a workbook it reads `sheet`, else `usual_sheet` if that exists, else the only sheet with anything on it.
    """
    suffix = path.suffix.lower()
    if path.is_dir():
        raise ArgoraError(f"{path} is a folder. Give the files in it.")
    if suffix in _WORKBOOKS | _DELIMITED:
        rows = _workbook_rows(path, sheet, usual_sheet) if suffix in _WORKBOOKS else delimited_rows(path)
        header, body, questions, open_ended = with_header(path, (list(map(cell_text, row)) for row in rows), wanted)
        return Table(str(path), header, body, questions=questions, open_ended=open_ended)
    if suffix in _JSON_LINES:
        return _from_records(path, (v if isinstance(v, dict) else {"text": v} for _, v in json_lines(path)))
    if suffix in _PARQUET:
        return _from_records(path, _parquet_records(path, wanted))
    if suffix in PLAIN:
        lines = (line for _, raw in numbered_lines(path) for line in cell_text(raw).split("\n"))
        return Table(str(path), ["text"], [[line] for line in lines if line.strip()], plain=True)
    raise ArgoraError(f"Cannot read {suffix} files such as {path}. Save it as .csv, .xlsx, .parquet, .jsonl or .txt.")


def sheet_names(path: Path) -> list[str]:
    """Those with anything on them, if it is a workbook."""
    if path.suffix.lower() not in _WORKBOOKS:
        return []
    with _workbook(path) as book:
        return _filled(book)


def _from_records(path: Path, records: Iterable[Mapping[str, Any]]) -> Table:
    header: dict[str, None] = {}

    def cells() -> Iterator[list[str]]:
        for record in records:
            header.update(dict.fromkeys(record))
            yield [cell_text(record.get(name)) for name in header]

    rows = stored(path, cells())
    for row in rows:
        row += [""] * (len(header) - len(row))
    return Table(str(path), list(map(cell_text, header)), rows)


def _parquet_records(path: Path, wanted: Wanted) -> Iterator[Mapping[str, Any]]:
    import pyarrow.parquet

    with opened(path) as file:
        try:
            table = pyarrow.parquet.ParquetFile(file)
            about = table.metadata
            check_limit(path, UNPACKED, sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))
            names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
            names = [names[place] for place in wanted.among([[name] for name in names])]
            check_shape(path, about.num_rows, len(names))
            for batch in table.iter_batches(_PARQUET_ROWS, columns=names, use_threads=False):
                # Python's own times have no nanoseconds.
                fields = [
                    f.with_type(pyarrow.string()) if getattr(f.type, "unit", "") == "ns" else f for f in batch.schema
                ]
                yield from batch.cast(pyarrow.schema(fields)).to_pylist()
        except (pyarrow.ArrowException, ValueError, OverflowError) as error:
            raise ArgoraError(f"{path} is not a Parquet file that can be opened: {error}") from error


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    with opened(path) as file:
        check_workbook(path, file)
        file.seek(0)
        try:
            yield CalamineWorkbook.from_filelike(file)
        except CalamineError as error:
            raise ArgoraError(f"{path} is not a workbook that can be opened: {error}.") from error


def _filled(book: Any) -> list[str]:
    return [name for name in book.sheet_names if book.get_sheet_by_name(name).height]


def _workbook_rows(path: Path, sheet: str | None, usual_sheet: str | None) -> Iterator[list[Any]]:
    with _workbook(path) as book:
        names = book.sheet_names
        spelled = {name_key(name): name for name in names} | {name: name for name in names}
        if sheet is not None and not {sheet, name_key(sheet)} & spelled.keys():
            raise ArgoraError(f"{path} has no sheet {sheet!r}. Its sheets are: {', '.join(map(repr, names))}.")
        wanted = sheet or usual_sheet or ""
        chosen = spelled.get(wanted) or spelled.get(name_key(wanted))
        filled = [chosen] if chosen else names if len(names) == 1 else _filled(book)
        if len(filled) > 1:
            raise ArgoraError(f"{path} has several sheets: {', '.join(map(repr, filled))}. Choose one with --sheet.")
        for name in filled:
            yield from book.get_sheet_by_name(name).to_python()
