"""Look inside a packed file before a library unpacks it, since a small one can hold more than any memory."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from argora._errors import ArgoraError
from argora._reading.limits import LIMITS, MARKUP, ROWS, TEXT, UNPACKED, check_limit, check_shape

_BLOCK = 1 << 22
_CELL = re.compile(rb"""c\s(?:[^>]*?\s)?r=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
_SHARED_STRING = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_ROW_END = re.compile(rb"</(?:\w+:)?row>|<(?:\w+:)?row\s[^>]*/>")
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_PICTURE = re.compile(rb"/Subtype\s*/Image")


def check_workbook(path: Path, file: BinaryIO) -> None:
    """A sheet takes memory for the whole rectangle around its cells, and for every use of a shared string."""
    if not zipfile.is_zipfile(file):
        return
    with _archive(path, file) as archive:
        lengths, n_characters = [], 0
        for member in sorted(archive.infolist(), key=lambda member: "sharedstrings" not in member.filename.lower()):
            name = member.filename.lower() * (not member.filename.lower().endswith(".bin"))
            if "sharedstrings" in name:
                pieces = _pieces(path, archive, member, _SHARED_STRING)
                lengths += [len(string) for piece in pieces for string in _SHARED_STRING.split(piece)[:-1]]
                continue
            columns, last_row, n_rows = {b"A"}, 0, 0
            is_sheet = "sheets/" in name
            for piece in _pieces(path, archive, member, _ROW_END if is_sheet else None):
                if is_sheet and (cells := _CELL.findall(piece)):
                    letters, numbers = zip(*cells, strict=True)
                    columns, last_row = columns.union(letters), max(last_row, *map(int, set(numbers)))
                    check_shape(path, last_row, max(map(_column_number, columns)))
                if is_sheet:
                    check_limit(path, ROWS, n_rows := n_rows + piece.count(b"row>"))
                    n_characters += sum(lengths[n] for n in map(int, _SHARED_CELL.findall(piece)) if n < len(lengths))
                    check_limit(path, UNPACKED, n_characters)


def check_word(path: Path, file: BinaryIO) -> None:
    if zipfile.is_zipfile(file):
        with _archive(path, file) as archive:
            markup = [member for member in archive.infolist() if "/media/" not in member.filename]
            check_limit(path, MARKUP, sum(member.file_size for member in markup))


def check_pdf(path: Path, content: bytes) -> None:
    """Pictures are left out, since only the text is read."""
    total, view = 0, memoryview(content)
    for found in _STREAM.finditer(content):
        about = content[max(0, found.start() - 2000) : found.start()].rpartition(b" obj")[2]
        if not _PICTURE.search(about):
            stream = bytes(view[found.end() : content.find(b"endstream", found.end())])
            for _ in range(about.count(b"/Fl")):
                try:
                    stream = zlib.decompressobj().decompress(stream, LIMITS[MARKUP] + 1)
                except zlib.error:
                    break
                check_limit(path, MARKUP, len(stream))
            check_limit(path, UNPACKED, total := total + len(stream))


def _archive(path: Path, file: BinaryIO) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ArgoraError(f"{path} is damaged: {error}.") from error
    check_limit(path, UNPACKED, sum(member.file_size for member in archive.infolist()))
    return archive


def _pieces(
    path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo, end: re.Pattern[bytes] | None
) -> Iterator[bytes]:
    """The member's content, cut after an `end`. Reading it all also shows whether its stated size is true."""
    rest = b""
    try:
        with archive.open(member) as content:
            for block in iter(partial(content.read, _BLOCK), b""):
                if end:
                    rest += block
                    cut = max((found.end() for found in end.finditer(rest)), default=0)
                    yield rest[:cut]
                    check_limit(path, TEXT, len(rest := rest[cut:]))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError) as error:
        raise ArgoraError(f"{path} is damaged: {error}.") from error
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters[:5])))
