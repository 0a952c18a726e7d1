"""A command's results replace its own earlier ones, and no other file."""

import hashlib
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from argora._errors import ArgoraError
from argora._storage import json_bytes, read_versioned, reading, writing

Content = bytes | Iterable[bytes]
_DESKTOP_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


def _listing(folder: Path, command: str) -> Path:
    """It names the files that the command wrote there, with their digests."""
    return folder / f".argora-{command}.json"


def write_results(folder: Path, command: str, files: Mapping[str, Content], adopted: Collection[str] = ()) -> None:
    """All or nothing: if one file cannot take its place, the earlier result is put back.

    The `adopted` files count as the earlier result's if its listing is gone.
    """
    earlier = check_replaceable(folder, command, files, adopted)
    listing = _listing(folder, command).name
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in _leftovers(folder, command):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    with writing(folder), TemporaryDirectory(prefix=f".argora-{command}-", dir=folder) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        digests = {name: [_write(new / name, content, folder / name)] for name, content in files.items()}
        _write(new / listing, json_bytes({"format": 1, "files": dict(sorted(digests.items()))}), folder / listing)
        # The old files all leave before a new one comes, so that not even a kill leaves a mixture.
        leaving = [name for name in (*reversed(earlier), listing) if (folder / name).exists()]
        _move([(folder, old, name) for name in leaving] + [(new, folder, name) for name in (listing, *files)], folder)
    for name in earlier.keys() - files.keys():
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def _write(path: Path, content: Content, known_as: Path) -> str:
    """Returns its digest."""
    digest = hashlib.sha256()
    with writing(known_as):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb", buffering=1 << 20) as file:
            for piece in [content] if isinstance(content, bytes) else content:
                digest.update(piece)
                file.write(piece)
    return digest.hexdigest()[:16]


def _move(moves: Iterable[tuple[Path, Path, str]], folder: Path) -> None:
    """Each named file from one folder to another, or none of them."""
    with ExitStack() as undoing:
        for source, target, name in moves:
            try:
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                (source / name).replace(target / name)
            except OSError as error:
                raise ArgoraError(
                    f"Cannot write {folder / name}: {error.strerror or error}. If another program has it open, "
                    "close it and try again. Nothing was changed."
                ) from error
            undoing.callback((target / name).replace, source / name)
        undoing.pop_all()


def _leftovers(folder: Path, command: str) -> list[Path]:
    """What a killed run left half-written."""
    scratch = re.compile(rf"\.argora-{command}-\w+|\.[0-9a-f]{{32}}-.+\.(?:html|xlsx|jsonl?|safetensors)")
    return [path for path in folder.iterdir() if scratch.fullmatch(path.name)]


def strangers_in(folder: Path, command: str, adopted: Collection[str] = ()) -> list[Path]:
    """What would still be there after the command had written its results."""
    if not folder.is_dir():
        return []
    listing = _listing(folder, command)
    own = {listing.name, *(_listed(listing) if listing.is_file() else adopted), *_DESKTOP_FILES}
    return sorted({path for path in folder.iterdir() if path.name not in own} - set(_leftovers(folder, command)))


def check_replaceable(
    folder: Path, command: str, names: Iterable[str], adopted: Collection[str] = ()
) -> dict[str, list[str]]:
    """The earlier result's files, if none has been edited and no stranger has one of these `names`."""
    listing = _listing(folder, command)
    earlier = _listed(listing) if listing.is_file() else {name: [file_digest(folder / name)] for name in adopted}
    for name, digests in earlier.items():
        if (folder / name).is_file() and file_digest(folder / name) not in digests:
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


def file_digest(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
