"""Look inside a packed file before a library unpacks it, since a small one can hold more than any memory."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from argora._errors import ArgoraError
from argora._inputs.limits import LIMITS, MARKUP, TEXT, UNPACKED, check_limit

_BLOCK = 1 << 22
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_PICTURE = re.compile(rb"/Subtype\s*/Image")


def check_word(path: Path, file: BinaryIO) -> None:
    if zipfile.is_zipfile(file):
        with open_archive(path, file) as archive:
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


def open_archive(path: Path, file: BinaryIO) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ArgoraError(f"{path} is damaged: {error}.") from error
    check_limit(path, UNPACKED, sum(member.file_size for member in archive.infolist()))
    return archive


def unpacked(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more than its stated size, which `open_archive` has checked."""
    with _unpacking(path), archive.open(member) as content:
        return content.read(member.file_size + 1)


@contextmanager
def _unpacking(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, NotImplementedError) as error:
        cause = "is locked with a password" if "password" in str(error) else f"is damaged: {error}"
        raise ArgoraError(f"{path} {cause}.") from error


def pieces_of(
    path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo, end: re.Pattern[bytes] | None
) -> Iterator[bytes]:
    """The member's content, cut after an `end`. Reading it all also shows whether its stated size is true."""
    rest = b""
    with _unpacking(path), archive.open(member) as content:
        for block in iter(partial(content.read, _BLOCK), b""):
            if end:
                rest += block
                cut = max((found.end() for found in end.finditer(rest)), default=0)
                yield rest[:cut]
                check_limit(path, TEXT, len(rest := rest[cut:]))
    yield rest
