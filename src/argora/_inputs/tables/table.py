"""Read any file of rows and columns as a table of strings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from argora._errors import ArgoraError
from argora._inputs.files import File, load
from argora._inputs.reading_log import AS_FOUND, FileOptions
from argora._inputs.tables.cells import cell_text, name_key
from argora._inputs.tables.delimited import delimited_rows, opening_rows
from argora._inputs.tables.headers import Headed, Wanted, is_headed_table, with_header
from argora._inputs.tables.named_values import JSON, PARQUET, STATISTICAL, read_json, read_parquet, read_statistical
from argora._inputs.tables.workbooks import WORKBOOKS, workbook_rows
from argora._records.sources import Source

_DELIMITED = {".csv", ".tsv", ".tab"}
TABLES = WORKBOOKS | _DELIMITED | JSON | PARQUET | STATISTICAL
PLAIN = {".txt", ".text", ""}
_EVERYTHING = Wanted()


@dataclass(frozen=True)
class Table:
    """Rows of equal width. A plain text file is one column called "text", with `plain` set.

    An export can give the `questions` that its columns stand for, and say of each whether it `is_open`. A header
    `is_doubtful` if it may as well be the first answer. `origin` says how it was read, with the columns not kept.
    """

    source: str
    origin: Source
    header: list[str]
    rows: list[list[str]]
    plain: bool = False
    questions: Mapping[str, str] = field(default_factory=dict)
    is_open: Mapping[str, bool | None] = field(default_factory=dict)
    is_doubtful: bool = False
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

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

    def numbered(self, name: str) -> list[str]:
        """A column's cells, each label after the number that a statistics package keeps for it."""
        cells, codes = self.column(name), self.codes.get(self.find(name) or "", {})
        return [f"{codes[cell]} = {cell}" if cell in codes else cell for cell in cells]

    def optional(self, *names: str) -> list[str]:
        """A column's cells without surrounding space; all blank if there is no such column."""
        return [cell.strip() for cell in self.column(*names)] if self.find(*names) else [""] * len(self.rows)

    def list_columns(self) -> str:
        return ", ".join(map(repr, self.header)) or "none"


def read_table(path: Path, options: FileOptions = AS_FOUND, *, usual_sheet: str | None = None) -> Table:
    if path.is_dir():
        raise ArgoraError(f"{path} is a folder. Give the files in it.")
    return table_in(load(path, options.encoding), options, usual_sheet=usual_sheet)


def table_in(
    file: File, options: FileOptions = AS_FOUND, *, usual_sheet: str | None = None, wanted: Wanted = _EVERYTHING
) -> Table:
    """Read a file by its extension. Plain text has an answer on each line, unless it begins with a table's header.

    Of a workbook it reads the sheet that is named, else `usual_sheet` if that exists, else the only one with a table.
    """
    suffix, sheet, encoding = file.suffix, None, None
    if suffix in WORKBOOKS:
        sheet, rows = workbook_rows(file, options.sheet, usual_sheet)
        headed = with_header(file, (list(map(cell_text, row)) for row in rows), wanted, options.header_row)
    elif suffix in _DELIMITED or (suffix in PLAIN and (options.header_row or is_headed_table(opening_rows(file)))):
        cells, encoding = (list(map(cell_text, row)) for row in delimited_rows(file)), file.encoding
        headed = with_header(file, cells, wanted, options.header_row)
    elif suffix in PLAIN:
        lines = (line for _, raw in file.numbered_lines() for line in cell_text(raw).split("\n"))
        origin = Source(file=file.name, encoding=file.encoding)
        return Table(str(file), origin, ["text"], [[line] for line in lines if line.strip()], plain=True)
    else:
        headed = _named_values(file, wanted)
    return Table(
        str(file),
        Source(file=file.name, sheet=sheet, encoding=encoding, header_row=headed.header_row, unread=headed.dropped),
        list(headed.columns),
        headed.rows,
        questions={name: column.question for name, column in headed.columns.items() if column.question},
        is_open={name: column.is_open for name, column in headed.columns.items()},
        is_doubtful=headed.is_doubtful,
        codes={name: column.codes for name, column in headed.columns.items() if column.codes},
    )


def _named_values(file: File, wanted: Wanted) -> Headed:
    if file.suffix in JSON:
        return read_json(file)
    if file.suffix in PARQUET | STATISTICAL:
        return (read_parquet if file.suffix in PARQUET else read_statistical)(file, wanted)
    raise ArgoraError(f"Cannot read {file.suffix} files such as {file}. Save it as .csv, .xlsx, .json or .txt.")
