"""Turn the files and folders that a user names into rows: one for each document, and for each row of a table."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from argora._errors import ArgoraError, ScanError
from argora._progress import Progress, silent
from argora._reading.brat import read_brat
from argora._reading.corpora import files_in
from argora._reading.documents import Document
from argora._reading.files import read_text
from argora._reading.responses import Columns, Row, rows_from_table, rows_from_values
from argora._reading.tables import PLAIN, TABLES, read_table
from argora._storage.results import results_within

_log = logging.getLogger(__name__)

DOCUMENTS = (".txt", ".text", ".md", ".markdown", ".docx", ".pdf")
_NAMED = ".txt, .md, .docx or .pdf"


def read_inputs(
    paths: Sequence[Path], columns: Columns, *, sheet: str | None = None, by_line: bool, progress: Progress = silent
) -> list[Row]:
    """With `by_line`, a plain text file that is named itself holds an answer on each line.

    A file in a folder that cannot be read gets an excluded row and a warning, so one scan does not stop a thousand.
    """
    rows: list[Row] = []
    names: dict[int, Path] = {}
    n_read = 0
    for path in paths:
        suffix = path.suffix.lower()
        if not path.exists() and str(path) != "-":
            raise ArgoraError(f"Cannot read {path}: there is no such file or folder.")
        if not path.is_dir() and (suffix in TABLES or (by_line and suffix in PLAIN)):
            table = read_table(path, sheet=sheet, wanted=columns.wanted)
            rows += rows_from_table(table, columns, first_number=n_read + 1)
            n_read += len(table.rows)
            continue
        if sheet or columns != Columns():
            raise ArgoraError(f"{path} is no table, so it has no columns or sheets to name.")
        found = _folder(path, progress) if path.is_dir() else {Path(path.name): _document(path)}
        names |= dict(enumerate(found, start=len(rows)))
        rows += found.values()
        n_read += len(found)
    return _named(rows, names)


def read_unannotated(paths: Sequence[Path], column: str | None = None, sheet: str | None = None) -> list[Document]:
    """Without the texts that have an .ann file with something in it."""
    files = [file for path in paths for file in (files_in(path, (".txt",)) if path.is_dir() else [path])]
    marks = [file.with_suffix(".ann") for file in files if file.with_suffix(".ann").is_file()]
    done = {document.digest for document in (read_brat(file, "") for file in marks) if document.spans}
    rows = read_inputs(paths, Columns(texts=(column,) if column else ()), sheet=sheet, by_line=False)
    documents = (Document(row.id, row.text) for row in rows)
    return [document for document in documents if document.digest not in done]


def rows_from_texts(texts: Any, **columns: Any) -> list[Row]:
    """As `rows_from_values`, but a `Path` stands for the documents in that file or folder."""
    if isinstance(texts, PathLike):
        texts = [texts]
    elif isinstance(texts, Iterator):
        texts = list(texts)
    are_paths = {isinstance(text, PathLike) for text in texts} if isinstance(texts, Iterable) else set()
    if True not in are_paths:
        return rows_from_values(texts, **columns)
    if False in are_paths:
        raise ArgoraError("Give either texts or paths, not a mixture.")
    read = read_inputs(list(map(Path, texts)), Columns(), by_line=False)
    own = {"ids": [row.id for row in read], "authors": [row.author for row in read]}
    columns |= {name: values for name, values in own.items() if columns.get(name) is None}
    kept = ("text", "pages", "excluded", "votes")
    rows = zip(rows_from_values([row.text for row in read], **columns), read, strict=True)
    return [replace(row, **{name: getattr(theirs, name) for name in kept}) for row, theirs in rows]


def _folder(folder: Path, progress: Progress) -> dict[Path, Row]:
    results = set(results_within(folder))
    files = [file for file in files_in(folder) if not (file.name.startswith("~$") or file in results)]
    documents = [file for file in files if file.suffix.lower() in DOCUMENTS]
    if not documents:
        raise ArgoraError(f"{folder} holds no {_NAMED} files." + " Name a table itself, not its folder." * bool(files))
    if others := [file for file in files if file.suffix.lower() not in (*DOCUMENTS, ".ann", ".conf")]:
        _log.warning("Files that are not %s are left out: %d, such as %s.", _NAMED, len(others), others[0])
    rows, errors = {}, []
    for done, file in enumerate(documents):
        progress("Opening", done, len(documents))
        try:
            row = _document(file)
        except ArgoraError as error:
            errors.append(error)
            row = Row("", "", excluded="a scan without text" if isinstance(error, ScanError) else "unreadable file")
        rows[file.relative_to(folder)] = row
    if len(errors) == len(documents):
        raise errors[0]
    for fault in errors:
        _log.warning("%s It is left out.", fault)
    return rows


def _document(path: Path) -> Row:
    """Each reader is imported only for its own files, since their libraries are slow to load."""
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        from argora._reading.pdf import read_pdf

        text, pages = read_pdf(path)
        return Row("", text, pages=pages)
    if suffix == ".docx":
        from argora._reading.word import read_word

        return Row("", read_word(path))
    if suffix in (".md", ".markdown"):
        from argora._reading.markdown import read_markdown

        return Row("", read_markdown(path))
    if suffix in PLAIN:
        return Row("", read_text(path))
    raise ArgoraError(
        f"Cannot read {suffix} files such as {path}. Save it as {_NAMED}, or as .csv, .xlsx, .parquet or .jsonl."
    )


def _named(rows: list[Row], names: dict[int, Path]) -> list[Row]:
    """A document's id is its file's name, with the ending and a number only where that tells two apart."""
    stems = Counter(name.with_suffix("") for name in names.values())
    uses: Counter[Path] = Counter()
    for index, name in names.items():
        uses[name] += 1
        id_ = (name if stems[name.with_suffix("")] > 1 else name.with_suffix("")).as_posix()
        id_ = ("stdin" if id_ == "-" else id_) + f"-{uses[name]}" * (uses[name] > 1)
        rows[index] = replace(rows[index], id=id_.encode(errors="replace").decode())
    return rows
