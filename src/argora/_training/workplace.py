"""A folder that one experiment writes to. Several processes may share it, and any of them may die."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from argora._errors import ArgoraError
from argora._storage import read_versioned, write_text

_PLAN = "plan.json"


def settle(folder: Path, plan: dict[str, Any], command: str) -> None:
    """Record what the folder is for. If it is for something else already, refuse: that work would be lost."""
    plan = {"format": 1, **plan}
    used = folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir())
    if not (folder / _PLAN).is_file():
        if used:
            raise ArgoraError(f"{folder} holds other files. Give an empty or new --out folder.")
        write_text(folder / _PLAN, json.dumps(plan, indent=1) + "\n")
    earlier = read_versioned(folder / _PLAN, newest=1, written_by=command)
    if changed := [name for name in {**earlier, **plan} if earlier.get(name) != plan.get(name)]:
        raise ArgoraError(
            f"{folder} holds a run that differs from this one in: {', '.join(changed)}. Give another --out folder."
        )


@contextmanager
def dropping_failed_plan(folder: Path) -> Iterator[None]:
    """If the block fails before it has left any work, the folder is free for a corrected command."""
    try:
        yield
    except ArgoraError:
        if [path.name for path in folder.glob("[!.]*")] == [_PLAN]:
            (folder / _PLAN).unlink()
        raise


@contextmanager
def claimed(folder: Path, name: str, *, wait: bool) -> Iterator[bool]:
    """Whether this process now has `name` to itself. The system frees the claim of a process that dies."""
    lock = FileLock(folder / ".locks" / name)
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
