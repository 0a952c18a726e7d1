"""Turn the files and folders that a user names into rows: one for each document, and for each row of a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from argora._errors import ArgoraError
from argora._inputs.corpora.brat import read_brat
from argora._inputs.corpora.reader import files_in
from argora._inputs.documents.reader import Members, archive_members, folder_members, read_document, read_members
from argora._inputs.files import File, load, suffix_of
from argora._inputs.reading_log import AS_FOUND, FileOptions
from argora._inputs.tables.answers import Columns, rows_from_table
from argora._inputs.tables.table import PLAIN, TABLES, table_in
from argora._progress import Progress, silent
from argora._records.documents import Document
from argora._records.responses import Response
from argora._text.characters import valid_text


def read_inputs(
    paths: Sequence[Path],
    columns: Columns,
    options: FileOptions = AS_FOUND,
    *,
    by_line: bool,
    progress: Progress = silent,
) -> list[Response]:
    """With `by_line`, a plain text file that is named itself holds an answer on each line."""
    rows: list[Response] = []
    names: dict[int, Path] = {}
    n_read = 0
    for path in paths:
        opened = open_input(path, options.encoding)
        if isinstance(opened, File) and is_table(opened, by_line=by_line or bool(columns.texts)):
            table = table_in(opened, options, wanted=columns.wanted)
            rows += rows_from_table(table, columns, first_number=n_read + 1)
            n_read += len(table.rows)
            continue
        if options.sheet or options.header_row or columns != Columns():
            raise ArgoraError(f"{path} is no table, so it has no columns or sheets to name.")
        found = (
            {Path(opened.name): read_document(opened)}
            if isinstance(opened, File)
            else read_members(path, opened, progress)
        )
        names |= dict(enumerate(found, start=len(rows)))
        rows += found.values()
        n_read += len(found)
    return _named(rows, names)


def open_input(path: Path, encoding: str | None) -> File | Members:
    """A ZIP file with nothing but one table is that table, which is how survey tools send their exports."""
    if not path.exists() and str(path) != "-":
        raise ArgoraError(f"Cannot read {path}: there is no such file or folder.")
    if path.is_dir():
        return folder_members(path, encoding)
    if (file := load(path, encoding)).suffix != ".zip":
        return file
    members = archive_members(file)
    return next(iter(members.values()))() if [suffix_of(name) in TABLES for name in members] == [True] else members


def is_table(file: File, *, by_line: bool) -> bool:
    return file.suffix in TABLES or (by_line and file.suffix in PLAIN)


def read_unannotated(
    paths: Sequence[Path], column: str | None = None, options: FileOptions = AS_FOUND
) -> list[Document]:
    """Without the texts that have an .ann file with something in it."""
    files = [file for path in paths for file in (files_in(path, (".txt",)) if path.is_dir() else [path])]
    marks = [file.with_suffix(".ann") for file in files if file.with_suffix(".ann").is_file()]
    done = {document.digest for document in (read_brat(file, "") for file in marks) if document.spans}
    rows = read_inputs(paths, Columns(texts=(column,) if column else ()), options, by_line=False)
    documents = (Document(row.id, row.text) for row in rows)
    return [document for document in documents if document.digest not in done]


def _named(rows: list[Response], names: dict[int, Path]) -> list[Response]:
    """A document's id is its file's name, with the ending and a number only where that tells two apart."""
    stems = Counter(name.with_suffix("") for name in names.values())
    uses: Counter[Path] = Counter()
    for index, name in names.items():
        uses[name] += 1
        id_ = (name if stems[name.with_suffix("")] > 1 else name.with_suffix("")).as_posix()
        rows[index] = replace(rows[index], id=valid_text(id_) + f"-{uses[name]}" * (uses[name] > 1))
    return rows
