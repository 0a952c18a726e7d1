"""Read a file as text, a line at a time or whole, in whatever encoding it was saved. "-" is standard input."""

import codecs
import io
import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from charset_normalizer import from_bytes

from argora._errors import ArgoraError
from argora._reading.limits import LIMITS, ROWS, TEXT, UNPACKED, check_limit

_log = logging.getLogger(__name__)

_BLOCK = 1 << 20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WESTERN = "cp1252"
_LEGACY = [*(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949, 950)), "gb18030", "mac_roman"]
"""What spreadsheets save in, other than Unicode."""
_GARBLED = re.compile(r"[À-ÿ]{4}|[^\x00-\x7f]{6}|\ufffd|[a-z][À-ÞŠŒŽŸƒ†‡ˆ‰¹³¼½¾¿]|[¹³¿ˆ‰][a-z]{2}(?<!¿..)")
_GARBLED_SHARE = 0.2


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """A pipe is read whole, so that what is opened can always be rewound."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            if file.seekable():
                yield file
                return
            copy = io.BytesIO()
            for block in iter(partial(file.read, _BLOCK), b""):
                check_limit(path, UNPACKED, copy.write(block) and copy.tell())
            copy.seek(0)
            yield copy
    except OSError as error:
        raise ArgoraError(f"Cannot read {path}: {error.strerror or error}.") from error


class Lines:
    """The lines of an open file, with their endings. They can be gone through more than once."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self._file, self._encoding = path, file, _encoding(path, file)

    def __iter__(self) -> Iterator[str]:
        self._file.seek(0)
        reader = io.TextIOWrapper(self._file, self._encoding, newline="")
        try:
            for line in iter(partial(reader.readline, LIMITS[TEXT] + 1), ""):
                if len(line) > LIMITS[TEXT] or "\0" in line:
                    if "\0" in (line := line.rstrip("\0")):
                        raise ArgoraError(
                            f"{self.path} holds NUL characters, so it is not plain text. Save it as UTF-8."
                        )
                    check_limit(self.path, TEXT, len(line))
                yield line
        except UnicodeError as error:
            raise _not_text(self.path) from error
        finally:
            with suppress(ValueError):  # The file may have been closed first.
                reader.detach()


@contextmanager
def lines_of(path: Path) -> Iterator[Lines]:
    with opened(path) as file:
        yield Lines(path, file)


def read_text(path: Path) -> str:
    """One document."""
    text = io.StringIO(newline="")
    with lines_of(path) as lines:
        for line in lines:
            check_limit(path, TEXT, text.write(line) and text.tell())
    return text.getvalue()


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Without their endings."""
    with lines_of(path) as lines:
        check_limit(path, ROWS, sum(1 for _ in zip(lines, range(LIMITS[ROWS] + 1), strict=False)))
        for number, line in enumerate(lines, start=1):
            yield number, line.rstrip("\r\n")


def json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value in a JSON Lines file, with its line number."""
    for number, line in numbered_lines(path):
        if line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                raise ArgoraError(f"{path}, line {number}, is not JSON: {getattr(error, 'msg', error)}.") from error


def _encoding(path: Path, file: BinaryIO) -> str:
    """Unicode if the file is. Otherwise Windows-1252, unless that garbles it."""
    opening = file.read(4)
    if marked := next((name for mark, name in _MARKS.items() if opening.startswith(mark)), None):
        return marked
    file.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8")()
    with suppress(UnicodeDecodeError):
        for block in iter(partial(file.read, _BLOCK), b""):
            decoder.decode(block)
        decoder.decode(b"", final=True)
        return "utf-8-sig"
    file.seek(max(0, file.tell() - 2 * _BLOCK))
    telling = [line for line in file.read(3 * _BLOCK).splitlines() if not line.isascii()]
    broken = [line for line in telling if "\ufffd" in line.decode(errors="replace")]
    if any(b"\0" in line for line in telling):
        raise _not_text(path)
    if broken and 2 * len(broken) <= len(telling):
        shown = re.sub(r"(?s)^.*?(.{0,30}\ufffd.{0,30}).*", r"\1", broken[0].decode(errors="replace"), count=1)
        raise ArgoraError(f"{path} is in UTF-8, but for some characters, as in {shown!r}. Mend those, and save it.")
    sample = b"\n".join(telling[:2000])
    western, encoding = sample.decode(_WESTERN, errors="replace"), _WESTERN
    words = [word for word in western.split() if not word.isascii()]
    if sum(map(_is_garbled, words)) > _GARBLED_SHARE * len(words):
        best = from_bytes(sample, cp_isolation=_LEGACY, preemptive_behaviour=False).best()
        encoding = best.encoding if best else _WESTERN
    example = next((word for word in sample.decode(encoding, errors="replace").split() if not word.isascii()), "")
    _log.warning(
        "%s is not in UTF-8, and was read as %s. If %r looks wrong, save it as UTF-8.", path, encoding, example[:30]
    )
    return encoding


def _is_garbled(word: str) -> bool:
    """Letters of another alphabet come out as runs of accents, or as signs and capitals within a word."""
    return bool(_GARBLED.search(word)) and any(map(str.isalpha, word))


def _not_text(path: Path) -> ArgoraError:
    return ArgoraError(f"{path} is not text in an encoding that can be recognised. Save it as UTF-8.")
