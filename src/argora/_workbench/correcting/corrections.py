"""One file of corrections, and the folder of them. Each is a project file that holds facts of other kinds."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from argora._api.arguments import Arguments
from argora._errors import ArgoraError
from argora._models.taggers.loading import Tagger, load_tagger
from argora._storage import reading, short_digest, writing
from argora._storage.projects import Changes, ProjectFile, create_project, make_private
from argora._workbench.correcting.texts import Text, states_in, text_from, text_in
from argora._workbench.project_folder import MissingError

SUFFIX = ".corrections"
_FORMAT = 1
_MOST_OPEN = 3


class About(BaseModel):
    """`origin` is a digest of the mined documents that it began with. The model made the marks that no one touched."""

    format: int = _FORMAT
    origin: str
    model: str
    model_digest: str
    types: list[str]
    warnings: list[str]

    def as_fact(self) -> Changes:
        return {("about", "corrections"): self.model_dump()}


class Standing(NamedTuple):
    """How far a document has been checked."""

    number: int
    id: str
    n_paragraphs: int
    n_checked: int


class Corrections:
    def __init__(self, path: Path) -> None:
        self.name, self.store, self.lock = path.stem, ProjectFile(path), threading.Lock()

    @property
    def about(self) -> About:
        with reading(self.store.path) as path:
            stored = self.store.facts["about"]["corrections"]
            if stored["format"] > _FORMAT:
                raise ArgoraError(
                    f"{path} has format {stored['format']}, and this release reads up to {_FORMAT}. Upgrade argora."
                )
            return About(**stored)

    def text(self, number: int) -> Text:
        with reading(self.store.path):
            if str(number) not in self.store.facts["texts"]:
                raise MissingError(f"{self.name} has no document {number}.")
            return text_in(self.store.facts, number)

    def texts(self) -> list[Text]:
        return [self.text(standing.number) for standing in self.standings()]

    def checked(self, number: int) -> set[int]:
        return {paragraph for paragraph, state in states_in(self.store.facts, number).items() if state == "checked"}

    def standings(self) -> list[Standing]:
        with reading(self.store.path):
            stored = self.store.facts["texts"].items()
            return sorted(Standing(int(n), t["id"], len(t["paragraphs"]), len(self.checked(int(n)))) for n, t in stored)


class CorrectionsFolder:
    """`tagger` mines uploads and ranks passages. Without one, the bundled tagger does."""

    def __init__(self, folder: Path, tagger: str | None) -> None:
        self.folder, self.tagger_name = folder, tagger
        self._tagger = load_tagger(tagger) if tagger else None  # So that a wrong name is known at once.
        self._open: dict[str, Corrections] = {}
        self._lock = threading.RLock()
        for name in self.listed():
            make_private(self._path(name))

    @property
    def tagger(self) -> Tagger:
        return self._tagger or load_tagger(None)

    def listed(self) -> dict[str, datetime]:
        """When each was last changed, the latest first. No file is opened, so a damaged one does no harm."""
        times = {file.stem: file.stat().st_mtime for file in self.folder.glob(f"[!.]*{SUFFIX}") if file.is_file()}
        return {name: datetime.fromtimestamp(times[name]) for name in sorted(times, key=lambda name: -times[name])}

    @contextmanager
    def current(self, name: str) -> Iterator[Corrections]:
        """Up to date with the disk, and for this thread alone."""
        with self._lock:
            path = self._existing(name)
            opened = self._open.pop(name) if name in self._open else Corrections(path)
            self._open[name] = opened
            for old in list(self._open)[:-_MOST_OPEN]:
                del self._open[old]
        with opened.lock:
            opened.store.refresh()
            _ = opened.about  # A later format is refused before anything else is read.
            yield opened

    def delete(self, name: str) -> None:
        with self._lock, writing(path := self._existing(name)):
            self._open.pop(name, None)
            path.unlink()

    def adopt(self, source: Path) -> str:
        """The name for what the command line points to: a file of corrections, or a mined folder."""
        if source.suffix != SUFFIX or source.is_dir():
            return self.begin(Arguments.load(source), source.resolve().name)
        if source.resolve().parent != self.folder.resolve():
            raise ArgoraError(f"{source} is not in {self.folder}. Leave out --projects.")
        with self.current(source.stem) as opened:
            return opened.name

    def begin(self, mined: Arguments, title: str) -> str:
        """If a file began with these very documents, mined by the same model, that is the one."""
        readable = [document for document in mined.documents if document.text.strip("\ufeff").strip()]
        texts = [text_from(document, n) for n, document in enumerate(d for d in readable if not d.excluded)]
        if not texts:
            reasons = [document.excluded for document in mined.documents if document.excluded]
            raise ArgoraError(f"{title} holds no text to correct{f' ({reasons[0]})' if reasons else ''}.")
        facts = {key: value for text in texts for key, value in text.as_facts().items()}
        found = {mark.type for text in texts for mark in text.components.values()}
        about = About(
            origin=short_digest(repr([(text.id, text.text) for text in texts]).encode() + mined.model_digest.encode()),
            model=mined.model,
            model_digest=mined.model_digest,
            types=list(dict.fromkeys(["claim", "premise", *sorted(found)])),
            warnings=list(mined.warnings),
        )
        stem = re.sub(r"[^\w-]+", "-", title).strip("-")[:50] or "documents"
        with self._lock:
            for name in (name for name in self.listed() if name.startswith(stem)):
                with suppress(ArgoraError):
                    if Corrections(self._path(name)).about.origin == about.origin:
                        return name
            names = (stem + f"-{n}" * (n > 1) for n in count(1))
            name = next(name for name in names if not self._path(name).exists())
            create_project(self._path(name), f"Began with {title}", {**about.as_fact(), **facts}, {}, "", {})
        return name

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}{SUFFIX}"

    def _existing(self, name: str) -> Path:
        """Only a name that is listed leads to a file."""
        if name not in self.listed():
            raise MissingError(f"There are no corrections named {name!r}.")
        return self._path(name)


def is_for_correcting(source: Path) -> bool:
    return source.suffix == SUFFIX or (source / "mining.json").is_file()
