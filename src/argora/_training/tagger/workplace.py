"""A folder that one experiment writes to. Several processes may share it, and any of them may die."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from argora._errors import ArgoraError
from argora._models.encoder_tagger import EncoderArchitecture
from argora._storage import read_versioned, write_text
from argora._training.tagger.recipe import Recipe
from argora._training.tagger.splits import Split

_PLAN = "plan.json"
_VECTOR_BYTES = 1 << 20


def settle_plan(folder: Path, recipe: Recipe, split: Split, **more: Any) -> None:
    """Record what the folder is for. If it is for something else already, refuse: that work would be lost."""
    content: list[Any] = [[(d.text, [(s.label, s.fragments) for s in d.spans]) for d in part] for part in split]
    if isinstance(recipe.architecture, EncoderArchitecture):
        content += [
            ([(s.id, dict(s.attributes)) for s in d.spans], [(r.label, r.source, r.target) for r in d.relations])
            for part in split
            for d in part
        ]
    plan = {"format": 1, **recipe.to_dict(), **more, "data": _digest(json.dumps(content).encode())}
    if recipe.vectors:
        with recipe.vectors.open("rb") as file:
            plan["vectors"] = _digest(file.read(_VECTOR_BYTES))
    used = folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir())
    if not (folder / _PLAN).is_file():
        if used:
            raise ArgoraError(f"{folder} holds other files. Give an empty or new --out folder.")
        write_text(folder / _PLAN, json.dumps(plan, indent=1) + "\n")
    earlier = read_versioned(folder / _PLAN, newest=1, written_by="argora train tagger")
    if changed := [name for name in {**earlier, **plan} if earlier.get(name) != plan.get(name)]:
        raise ArgoraError(
            f"{folder} holds a run that differs from this one in: {', '.join(changed)}. Give another --out folder."
        )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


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
