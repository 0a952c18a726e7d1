"""Write files whole or not at all, and read them back."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from safetensors import SafetensorError

from argora._errors import ArgoraError

OWNED = ".argora-files.json"
"""Lists the files of a result with their digests, so that a later run knows which it may replace."""


def cache_folder() -> Path:
    return Path(os.environ.get("ARGORA_CACHE") or user_cache_path("argora"))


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
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_together(folder: Path, files: Mapping[str, bytes]) -> None:
    """No file takes its place until all have been written."""
    with ExitStack() as stack:
        for name, content in reversed(list(files.items())):
            stack.enter_context(replacing(folder / name)).write_bytes(content)


def write_owned(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Replace the result that is in the folder, and remove what is left of it. No other file is touched."""
    earlier, contents = check_unedited(folder), dict(files)
    for name in sorted(contents.keys() - earlier.keys()):
        if (folder / name).exists():
            raise ArgoraError(
                f"{folder / name} exists, and is not from an earlier run. Move it, or give another folder."
            )
    digests = {name: [short_digest(content)] for name, content in contents.items()}
    # Until all is written, a file may be from either run.
    either = {name: earlier.get(name, []) + digests.get(name, []) for name in {**earlier, **digests}}
    write_together(folder, {OWNED: json_bytes({"format": 1, "files": either}), **contents})
    for name in earlier.keys() - contents.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
    write_together(folder, {OWNED: json_bytes({"format": 1, "files": digests})})


def owned_in(folder: Path) -> dict[str, list[str]]:
    """The files that `write_owned` left in the folder, with their digests."""
    if not (folder / OWNED).is_file():
        return {}
    with reading(folder / OWNED) as path:
        listed, inside = read_versioned(path, newest=1, written_by="argora mine")["files"], folder.resolve()
        return {name: list(listed[name]) for name in listed if (folder / name).resolve().is_relative_to(inside)}


def check_unedited(folder: Path) -> dict[str, list[str]]:
    """As `owned_in`, if none has been changed since."""
    owned = owned_in(folder)
    for name, digests in owned.items():
        if (folder / name).is_file() and short_digest((folder / name).read_bytes()) not in digests:
            raise ArgoraError(f"{folder / name} has been edited, and would be lost. Move it, or give another folder.")
    return owned


def short_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def json_bytes(value: object, indent: int | None = None) -> bytes:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    for separator in "\x85\u2028\u2029":  # Some readers of JSON Lines end a line at these.
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="backslashreplace") + b"\n"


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
        content = json.loads(path.read_text(encoding="utf-8"))
        version = int(content["format"])
    except OSError as error:
        raise ArgoraError(f"Cannot read {path}: {error.strerror}. Give a folder that `{written_by}` wrote.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ArgoraError(f"{path} is damaged, or `{written_by}` did not write it.") from error
    if version > newest:
        raise ArgoraError(f"{path} has format {version}, and this release reads up to {newest}. Upgrade argora.")
    return content
