"""A command's results replace its own earlier ones, and no other file."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from argora._errors import ArgoraError
from argora._storage import json_bytes, read_versioned, reading, replacing, write_bytes

Content = bytes | Iterable[bytes]


def _listing(folder: Path, command: str) -> Path:
    """It names the files that the command wrote there, with their digests."""
    return folder / f".argora-{command}.json"


def write_results(folder: Path, command: str, files: Mapping[str, Content], adopted: Collection[str] = ()) -> None:
    """No file takes its place until all are written. What is left of the earlier result is removed.

    The `adopted` files count as the earlier result's if its listing is gone.
    """
    earlier = check_replaceable(folder, command, files, adopted)
    digests = {}
    with ExitStack() as stack:
        for name, content in reversed(list(files.items())):
            digest = hashlib.sha256()
            with stack.enter_context(replacing(folder / name)).open("wb") as file:
                for piece in [content] if isinstance(content, bytes) else content:
                    digest.update(piece)
                    file.write(piece)
            digests[name] = [digest.hexdigest()[:16]]
        # Until all have been moved, a file may be from either run.
        either = {name: earlier.get(name, []) + digests.get(name, []) for name in {**earlier, **digests}}
        write_bytes(_listing(folder, command), json_bytes({"format": 1, "files": either}))
    for name in earlier.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
    write_bytes(_listing(folder, command), json_bytes({"format": 1, "files": dict(sorted(digests.items()))}))


def check_replaceable(
    folder: Path, command: str, names: Iterable[str], adopted: Collection[str] = ()
) -> dict[str, list[str]]:
    """The earlier result's files, if none has been edited and no stranger has one of these `names`."""
    listing = _listing(folder, command)
    earlier = _listed(listing) if listing.is_file() else {name: [_digest(folder / name)] for name in adopted}
    for name, digests in earlier.items():
        if (folder / name).is_file() and _digest(folder / name) not in digests:
            raise ArgoraError(f"{folder / name} has been edited, and would be lost. Move it, or give another folder.")
    if strangers := sorted(name for name in names if name not in earlier and (folder / name).exists()):
        raise ArgoraError(
            f"{folder / strangers[0]} exists, and is not from an earlier run. Move it, or give another folder."
        )
    return earlier


def check_own_file(path: Path, is_own: Callable[[str], object]) -> None:
    """For a single file that the user names. `is_own` judges the opening of one that is there already."""
    if path.is_file() and path.stat().st_size:
        with reading(path), path.open(encoding="utf-8", errors="replace") as file:
            if not is_own(file.read(2000)):
                raise ArgoraError(f"{path} exists, and Argora did not write it. Move it, or give another name.")


def results_within(folder: Path) -> Iterator[Path]:
    for listing in folder.rglob(_listing(folder, "*").name):
        yield from (listing.parent / name for name in _listed(listing))


def _listed(listing: Path) -> dict[str, list[str]]:
    with reading(listing):
        files, folder = read_versioned(listing, newest=1, written_by="argora")["files"], listing.parent.resolve()
        return {name: list(files[name]) for name in files if (folder / name).resolve().is_relative_to(folder)}


def _digest(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
