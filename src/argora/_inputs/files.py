"""A file's content, and its text. "-" is standard input."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from argora._errors import ArgoraError
from argora._inputs.limits import LIMITS, ROWS, TEXT, UNPACKED, check_limit
from argora._storage import stored_json
from argora._text.characters import valid_text

_BLOCK = 1 << 22
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "mac_roman"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949, 950)),
]
"""What spreadsheets and editors save in."""


@dataclass(frozen=True)
class File:
    """`path` is how messages call it, and `name` how results do. `stated_encoding` is the user's."""

    path: Path
    name: str
    content: bytes
    stated_encoding: str | None = None

    def __str__(self) -> str:
        return str(self.path)

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @cached_property
    def encoding(self) -> str:
        import chardet

        found = self.stated_encoding or chardet.detect(
            self.content, max_bytes=len(self.content) + 1, include_encodings=_ENCODINGS, no_match_encoding="cp1252"
        ).get("encoding")
        if found is None:
            raise ArgoraError(f"{self} is not plain text. If it is, name its encoding with --encoding.")
        try:
            "".encode(found)
        except LookupError as error:
            raise ArgoraError(f"There is no encoding {found!r}. Give one such as utf-8 or cp1250.") from error
        return "utf-8-sig" if (name := codecs.lookup(found).name) in ("utf-8", "ascii") else name

    def lines(self) -> Iterator[str]:
        """With their endings."""
        reader = io.TextIOWrapper(io.BytesIO(self.content), self.encoding, newline="")
        try:
            for line in iter(partial(reader.readline, LIMITS[TEXT] + 1), ""):
                check_limit(self, TEXT, len(line))
                yield line.replace("\0", "")
        except UnicodeError as error:
            raise self._not_in_its_encoding() from error

    def text(self, limit: str = TEXT) -> str:
        reader = io.TextIOWrapper(io.BytesIO(self.content), self.encoding, newline="")
        try:
            check_limit(self, limit, len(text := reader.read(min(LIMITS[limit], len(self.content)) + 1)))
        except UnicodeError as error:
            raise self._not_in_its_encoding() from error
        return valid_text(text.rstrip("\0"))

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        """Without their endings."""
        check_limit(self, ROWS, sum(1 for _ in zip(self.lines(), range(LIMITS[ROWS] + 1), strict=False)))
        for number, line in enumerate(self.lines(), start=1):
            yield number, line.rstrip("\r\n")

    def json_lines(self) -> Iterator[tuple[int, Any]]:
        """Each value of JSON Lines, with its line number."""
        return ((number, parsed_json(self, line, number)) for number, line in self.numbered_lines() if line.strip())

    def _not_in_its_encoding(self) -> ArgoraError:
        return ArgoraError(
            f"{self} is not all in {self.encoding}. Name its encoding with --encoding, or save it again."
        )


def suffix_of(path: Path) -> str:
    """That of what is inside, for a .gz file."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def load(path: Path, encoding: str | None = None) -> File:
    """A .gz file is unpacked, but first measured, since a small one can hold more than any memory."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as stream:
            check_limit(path, UNPACKED, path.stat().st_size if path.is_file() else 0)
            content = io.BytesIO()
            for block in iter(partial(stream.read, _BLOCK), b""):
                check_limit(path, UNPACKED, content.write(block) and content.tell())
        if path.suffix.lower() == ".gz":
            content.seek(0)
            with gzip.open(content) as packed:
                check_limit(path, UNPACKED, packed.seek(LIMITS[UNPACKED] + 1))
            content = io.BytesIO(gzip.decompress(content.getvalue()))
    except (OSError, EOFError, zlib.error) as error:
        raise ArgoraError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    return File(path, "stdin" if str(path) == "-" else valid_text(path.name), content.getvalue(), encoding)


def parsed_json(file: File, text: str, first_line: int = 1) -> Any:
    try:
        return stored_json(text)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise ArgoraError(f"{file}, line {line}, is not JSON: {getattr(error, 'msg', error)}.") from error
