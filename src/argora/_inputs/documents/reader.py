"""Read documents of any kind, alone or in a folder or a ZIP file. Each becomes one row."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from argora._errors import ArgoraError, ScanError
from argora._inputs.archives import open_archive, unpacked
from argora._inputs.corpora.reader import files_in
from argora._inputs.files import File, load, suffix_of
from argora._inputs.limits import DOCUMENTS_IN_ARCHIVE, TEXT, check_limit
from argora._inputs.reading_log import warn
from argora._inputs.tables.table import PLAIN
from argora._progress import Progress
from argora._records.responses import Origin, Response
from argora._storage.results import results_within
from argora._text.characters import valid_text

DOCUMENTS = (".txt", ".text", ".md", ".markdown", ".docx", ".pdf", ".html", ".htm", ".eml", ".rtf", ".odt")
_NAMED = ".txt, .md, .docx, .odt, .rtf, .pdf, .html or .eml"

Members = Mapping[Path, Callable[[], File]]
"""The files of a folder or an archive, by their paths within it. Each is loaded when it is called."""


def read_document(file: File) -> Response:
    text, pages = _text_and_pages(file)
    check_limit(file, TEXT, len(text))
    return Response(id="", text=valid_text(text), _origin=Origin(pages=pages))


def folder_members(folder: Path, encoding: str | None) -> Members:
    results = set(results_within(folder))
    return {f.relative_to(folder): partial(load, f, encoding) for f in files_in(folder) if f not in results}


def archive_members(file: File) -> Members:
    """Nothing is written to disk."""
    archive = open_archive(file.path, io.BytesIO(file.content))
    check_limit(file, DOCUMENTS_IN_ARCHIVE, len(archive.infolist()))

    def member(name: Path, index: int) -> File:
        content = unpacked(file.path / name, archive, archive.infolist()[index])
        return File(file.path / name, f"{file.name}/{name.as_posix()}", content, file.stated_encoding)

    found = {}
    for index, about in enumerate(archive.infolist()):
        parts = PurePosixPath(about.filename.replace("\\", "/").lstrip("/")).parts
        if parts and not about.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts):
            name = Path(*parts)
            name = name.with_stem(f"{name.stem}-{index}") if name in found else name
            found[name] = partial(member, name, index)
    return dict(sorted(found.items()))


def read_members(home: Path, members: Members, progress: Progress) -> dict[Path, Response]:
    """A file that cannot be read gets an excluded row and a warning, so that one scan does not stop a thousand."""
    files = [name for name in members if not name.name.startswith("~$")]
    if not (documents := [name for name in files if suffix_of(name) in DOCUMENTS]):
        raise ArgoraError(f"{home} holds no {_NAMED} files." + " Name a table itself, not its folder." * bool(files))
    if others := [name for name in files if suffix_of(name) not in (*DOCUMENTS, ".ann", ".conf")]:
        warn(others[0].as_posix(), f"Files that are not {_NAMED} are left out: {len(others):,}, such as this one.")
    rows, errors = {}, {}
    for done, name in enumerate(documents):
        progress("Opening", done, len(documents))
        try:
            rows[name] = read_document(replace(members[name](), name=name.as_posix()))
        except ArgoraError as error:
            errors[name] = error
            rows[name] = Response(
                id="", text="", reason="a scan without text" if isinstance(error, ScanError) else "unreadable file"
            )
    if len(errors) == len(documents):
        raise next(iter(errors.values()))
    for name, fault in errors.items():
        warn(name.as_posix(), f"{str(fault).replace(str(home / name), 'This file')} It is left out.")
    return rows


def _text_and_pages(file: File) -> tuple[str, tuple[int, ...]]:
    """Each reader is imported only for its own files, since their libraries are slow to load."""
    match file.suffix:
        case ".pdf":
            from argora._inputs.documents.pdf import read_pdf

            return read_pdf(file)
        case ".docx":
            from argora._inputs.documents.word import read_word

            return read_word(file), ()
        case ".md" | ".markdown":
            from argora._inputs.documents.markdown import read_markdown

            return read_markdown(file), ()
        case ".html" | ".htm":
            from argora._inputs.documents.web_pages import read_html

            return read_html(file), ()
        case ".odt" | ".rtf":
            from argora._inputs.documents.open_document import read_open_document, read_rich_text

            return (read_open_document if file.suffix == ".odt" else read_rich_text)(file), ()
        case ".eml":
            return _mail_with_attachments(file), ()
        case suffix if suffix in PLAIN:
            return file.text(), ()
    raise ArgoraError(
        f"Cannot read {file.suffix} files such as {file}. Save it as {_NAMED}, or as .csv, .xlsx, .parquet or .json."
    )


def _mail_with_attachments(file: File) -> str:
    """A response that is sent by e-mail is often all in the attachment."""
    from argora._inputs.documents.mail import read_mail

    text, attachments = read_mail(file)
    for attachment in attachments:
        try:
            if attachment.suffix in ("", ".eml"):
                raise ArgoraError("It is no document.")
            text += "\n" + read_document(attachment).text
        except ArgoraError:
            warn(attachment.name, "This attachment cannot be read as a document, and is left out.")
    return text
