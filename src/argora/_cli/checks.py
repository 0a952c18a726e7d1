"""What a command checks before it starts on its work."""

import os
from collections.abc import Sequence
from pathlib import Path

from argora import ArgoraError

_OUTPUTS = ("summary.json", "responses.jsonl", "results.xlsx", "coded.csv", "report.html", "arguments.jsonl")


def check_destination(folder: Path, inputs: Sequence[Path] = ()) -> None:
    """Fail before the work, not after it."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise ArgoraError(f"Cannot write to the folder {folder}: {existing} is a file.")
    if not os.access(existing, os.W_OK):
        raise ArgoraError(f"Cannot write to {existing}: permission denied.")
    for path in inputs:
        if path.resolve() in [(folder / name).resolve() for name in _OUTPUTS]:
            raise ArgoraError(f"The results would replace the input {path}. Give another --out folder.")


def check_empty(folder: Path) -> None:
    """For files that people go on to edit, which must never be replaced."""
    check_destination(folder)
    if folder.is_dir() and any(folder.iterdir()):
        raise ArgoraError(f"{folder} is not empty, and its files could be overwritten. Give a new --out folder.")
