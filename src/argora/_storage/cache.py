"""What is kept to save work. An entry is a file that is never changed, and that has its own digest in its name.

So runs can share the cache without locks, and a damaged entry is found, dropped and made again.
"""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from argora._errors import ArgoraError
from argora._storage import short_digest, write_bytes, writing

_log = logging.getLogger(__name__)

KINDS = {"vectors": "vectors of your texts", "encoders": "encoders, ready to run"}
_KEPT_DAYS = 30
_ENTRY = re.compile(r"[.0-9a-f-]+\.[0-9a-f]{16}")


def cache_folder() -> Path:
    return Path(os.environ.get("ARGORA_CACHE") or user_cache_path("argora"))


def entries(kind: str, key: str) -> list[Path]:
    with suppress(OSError):
        return sorted(path for path in (cache_folder() / kind).glob(f"{key}.*") if not path.name.startswith("."))
    return []


def read_entry(path: Path) -> bytes | None:
    """None if it is gone or damaged."""
    with suppress(OSError):
        content = path.read_bytes()
        if path.suffix == f".{short_digest(content)}":
            with suppress(OSError):
                os.utime(path)
            return content
        path.unlink()
    return None


def write_entry(kind: str, key: str, content: bytes) -> Path | None:
    """None if it could not be written. A run can do without."""
    path = cache_folder() / kind / f"{key}.{short_digest(content)}"
    try:
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True)
        write_bytes(path, content)
    except ArgoraError as error:
        _log.warning("%s Going on without the cache.", error)
        return None
    return path


def cached(kind: str, key: str, make: Callable[[], bytes]) -> str | bytes:
    """The path of a sound entry. Or its content, if it is new or ONNX Runtime could not take the path."""
    for path in entries(kind, key):
        if content := read_entry(path):
            return str(path) if str(path).isprintable() else content
    write_entry(kind, key, content := make())
    drop_unused(kind)
    return content


def files_of(kind: str) -> Iterator[tuple[Path, os.stat_result]]:
    """Also those that a killed run left half-written."""
    for path in filter(lambda path: _ENTRY.fullmatch(path.name), (cache_folder() / kind).glob("*")):
        with suppress(OSError):
            yield path, path.stat()


def drop_unused(kind: str, prefix: str = "", days: int = _KEPT_DAYS) -> None:
    with suppress(OSError):
        for path, about in files_of(kind):
            if path.name.startswith(prefix) and about.st_mtime <= time.time() - days * 86400:
                path.unlink(missing_ok=True)


def clear_cache() -> None:
    for kind in KINDS:
        for path, _ in files_of(kind):
            with writing(path):
                path.unlink(missing_ok=True)
