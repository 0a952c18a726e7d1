"""Write files whole or not at all, and read versioned JSON back."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from argora._errors import ArgoraError


def cache_folder() -> Path:
    return Path(os.environ.get("ARGORA_CACHE") or user_cache_path("argora"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block ends without an error."""
    if path.is_dir():
        raise ArgoraError(f"Cannot write {path}: it is a folder.")
    scratch = path.with_name(f".{uuid.uuid4().hex}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise ArgoraError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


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
