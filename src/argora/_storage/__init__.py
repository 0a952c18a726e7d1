"""Write files whole or not at all, and read them back."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from safetensors import SafetensorError

from argora._errors import ArgoraError

_LINE_ENDS = "\x85\u2028\u2029"
"""Some readers of JSON Lines end a line at these."""
_HALF_PAIR = re.compile(r"(?<!\\)((?:\\\\)*)(?:\\ud[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..)\\ud[c-f]..)")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block ends without an error."""
    if path.is_dir():
        raise ArgoraError(f"Cannot write {path}: it is a folder.")
    scratch = path.with_name(f".{uuid.uuid4().hex}-{path.name}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError) as error:
        raise ArgoraError(f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.") from error


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def short_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def json_bytes(value: object, indent: int | None = None) -> bytes:
    text = json.dumps(value, ensure_ascii=False, check_circular=False, indent=indent)
    for separator in _LINE_ENDS:
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode() + b"\n"


def json_line(value: object) -> bytes:
    """Several times as fast, for the files that have a line for each row."""
    line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)
    for separator in "" if line.isascii() else _LINE_ENDS:
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


def stored_json(text: str) -> Any:
    """Format 1 can hold half of a surrogate pair, which no page or workbook can. It is replaced."""
    return json.loads(_HALF_PAIR.sub(r"\1\\ufffd", text) if "\\ud" in text else text)


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Whatever goes wrong in the block is put down to this file."""
    try:
        yield path
    except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
        raise ArgoraError(f"{path} is missing or damaged ({type(error).__name__}: {error}).") from error


def read_versioned(path: Path, *, newest: int, written_by: str) -> dict[str, Any]:
    """Read a JSON object whose "format" this release understands."""
    try:
        content = stored_json(path.read_text(encoding="utf-8"))
        version = int(content["format"])
    except OSError as error:
        raise ArgoraError(f"Cannot read {path}: {error.strerror}. Give a folder that `{written_by}` wrote.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ArgoraError(f"{path} is damaged, or `{written_by}` did not write it.") from error
    if version > newest:
        raise ArgoraError(f"{path} has format {version}, and this release reads up to {newest}. Upgrade argora.")
    return content
