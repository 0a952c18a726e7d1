"""The public data sets: where each comes from, and fetching one with its checksums."""

import hashlib
import io
import json
import urllib.parse
import urllib.request
import zipfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path
from typing import Any

from argora._errors import ArgoraError
from argora._evaluation.preparing import PREPARATIONS
from argora._progress import Progress
from argora._storage import replacing

_TIMEOUT_SECONDS = 60
_MOST_BYTES = 100_000_000
_AT_ONCE = 8


@dataclass(frozen=True)
class PublicFile:
    """`path` is its place in the repository, or that of the zip archive that holds it as `member`."""

    name: str
    path: str
    sha256: str
    member: str | None = None


@dataclass(frozen=True)
class PublicSet:
    name: str
    about: str
    credit: str
    licence: str
    repository: str
    commit: str
    files: tuple[PublicFile, ...]

    @property
    def address(self) -> str:
        return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}"


def public_sets() -> dict[str, PublicSet]:
    listed: Mapping[str, Any] = json.loads((files(__package__) / "public_data.json").read_text(encoding="utf-8"))
    return {name: PublicSet(name=name, **entry | {"files": _files(entry["files"])}) for name, entry in listed.items()}


def _files(listed: Any) -> tuple[PublicFile, ...]:
    """A set of very many files names a list of checksums instead."""
    if isinstance(listed, list):
        return tuple(PublicFile(*file) for file in listed)
    lines = (files(__package__) / listed["checksums"]).read_text(encoding="utf-8").splitlines()
    return tuple(PublicFile(name, f"{listed['folder']}/{name}", digest) for digest, name in map(str.split, lines))


def fetch(data: PublicSet, out: Path, source: str | None, progress: Progress) -> Path:
    """Where the data is, ready for use. `source` is a folder or a mirror's address. No file is fetched twice."""
    missing = []
    for file in data.files:
        if not (target := out / file.name).is_file():
            missing.append(file)
        elif not _is_whole(file, target.read_bytes()):
            raise ArgoraError(f"{target} exists and is not the published file. Move it, or give another --out.")
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        contents = pool.map(lambda file: _content(file, source or data.address), missing)
        for done, file in enumerate(missing):
            progress("Fetching", done, len(missing))
            content = next(contents)
            with replacing(out / file.name) as scratch:
                scratch.write_bytes(content)
    finally:
        pool.shutdown(cancel_futures=True)
    return PREPARATIONS[data.name](out) if data.name in PREPARATIONS else out


def _is_whole(file: PublicFile, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == file.sha256


def _content(file: PublicFile, source: str) -> bytes:
    if source.startswith(("http://", "https://")):
        where = f"{source.rstrip('/')}/{urllib.parse.quote(file.path)}"
        content = _download(where)
    else:
        places = [Path(source) / name for name in (file.name, file.path)]
        if (found := next((place for place in places if place.is_file()), None)) is None:
            raise ArgoraError(f"{source} has no {file.path}. Give a copy of the repository, or of an earlier download.")
        where, content = str(found), found.read_bytes()
    if file.member and zipfile.is_zipfile(io.BytesIO(content)):
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open(file.member) as member:
                content = member.read(_MOST_BYTES)
        except (KeyError, zipfile.BadZipFile) as error:
            raise ArgoraError(f"{where} is not the published archive: {error}") from error
    if not _is_whole(file, content):
        raise ArgoraError(f"{where} is not the published file: its checksum differs. It was not saved.")
    return content


def _download(address: str) -> bytes:
    try:
        with urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as response:
            return response.read(_MOST_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise ArgoraError(
            f"Cannot download {address}: {getattr(error, 'reason', error)}. Without a network, copy the repository "
            "here and give it to `argora data` as --from FOLDER."
        ) from error
