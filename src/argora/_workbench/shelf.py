"""The folder of projects: list them, open one, and begin one from answers or from an earlier run."""

import logging
import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from argora._api.summary import Summary
from argora._errors import ArgoraError
from argora._keypoints.corpus import Vectors
from argora._keypoints.pipeline import analyse, read
from argora._models.matcher import Matcher, load_matcher, matcher_of_run
from argora._progress import Progress
from argora._reading.key_points import Point
from argora._reading.responses import Row
from argora._storage import short_digest
from argora._workbench import facts, store
from argora._workbench.project import Project

_log = logging.getLogger(__name__)

SUFFIX = ".argora"
_MOST_OPEN = 3


class MissingError(ArgoraError):
    """What a request names does not exist."""


class Shelf:
    def __init__(self, folder: Path, model: str | None) -> None:
        self.folder, self._model, self.matcher = folder, model, load_matcher(model)
        self._open: dict[str, Project] = {}
        self._lock = threading.Lock()

    def listed(self) -> dict[str, datetime]:
        """Each project's name and when it was last changed, the latest first."""
        files = [file for file in self.folder.glob(f"*{SUFFIX}") if file.is_file() and not file.name.startswith(".")]
        return dict(
            sorted(
                ((f.stem, datetime.fromtimestamp(f.stat().st_mtime)) for f in files), key=lambda p: p[1], reverse=True
            )
        )

    def open(self, name: str) -> Project:
        """Only a name that is listed leads to a file."""
        with self._lock:
            if name not in self.listed():
                raise MissingError(f"There is no project {name!r}.")
            project = self._open.pop(name, None) or Project(self.folder / f"{name}{SUFFIX}", self._model)
            self._open = dict([*self._open.items(), (name, project)][-_MOST_OPEN:])
            return project

    def adopt(self, source: Path, progress: Progress) -> str:
        """The name of the project that the command line points to. A run's folder becomes one."""
        if source.suffix != SUFFIX:
            if source.is_file():
                raise ArgoraError(
                    f"{source} is no run or project. Start `argora serve`, and drop the file on its page."
                )
            return self.from_run(Summary.load(source), source.resolve().name, progress)
        if source.resolve().parent != self.folder.resolve():
            raise ArgoraError(f"{source} is not in {self.folder}. Leave out --projects.")
        return self.open(source.stem).name

    def from_rows(
        self, rows: Sequence[Row], given: Sequence[Point] | None, name: str, progress: Progress, **settings: Any
    ) -> str:
        vectors, strictness = Vectors(self.matcher.encoder), self.matcher.calibration.strictness
        analysis = analyse(
            rows, given or (), self.matcher, vectors, discovering=not given, strictness=strictness, progress=progress
        )
        if not analysis.scorers and not any(response.answered for response in analysis.responses):
            raise ArgoraError("That column holds no answers: every row is blank, a number or a non-answer such as N/A.")
        chosen = facts.Settings(strictness=strictness, model_digest=self.matcher.digest, **settings)
        known = {**facts.settings_fact(chosen), **facts.points_fact(analysis.points), **facts.rows_fact(1, rows)}
        return self._create(name, f"Began with {len(rows):,} rows of {name}", known, self.matcher, vectors, progress)

    def from_run(self, summary: Summary, name: str, progress: Progress) -> str:
        """With the run's decisions and audit. If a project began with this very run, that is the one."""
        digest = short_digest(repr((summary.to_dict(), summary.responses)).encode(errors="replace"))
        for earlier in (other for other in self.listed() if other.startswith(_stem(name))):
            if facts.settings_in(store.Store(self.folder / f"{earlier}{SUFFIX}").facts).run_digest == digest:
                return earlier
        rows = [facts.row_of(response, stances_given=summary.stances_given) for response in summary.responses]
        matcher = matcher_of_run(self._model, summary.model_digest)
        read(rows, matcher, vectors := Vectors(matcher.encoder), progress)
        kept = ("strictness", "model_digest", "tagger", "tagger_digest", "redacted", "min_group")
        settings = facts.Settings(title=summary.title or name, **{field: getattr(summary, field) for field in kept})
        topics = {row.topic for row in rows}
        settings = replace(settings, run_digest=digest, topic=topics.pop() if len(topics) == 1 else None)
        sheets, description = (sample := summary._sample()).stored(), f"Began with the run {name}"
        if sum(map(len, sample.labels(sheets, summary.key_points).values())) < sum(map(len, sheets.values())):
            description += ", without its audit: masking the ids has changed the sample"
            _log.warning("%s.", description)
        known = {**facts.settings_fact(settings), **facts.points_fact(summary.key_points), **facts.rows_fact(1, rows)}
        known |= {("decisions", facts.text_key(r.text)): dict(r.decisions) for r in summary.responses if r.decisions}
        known |= {("audit", key): labels for key, labels in sheets.items()}
        return self._create(name, description, known, matcher, vectors, progress)

    def _create(
        self,
        wanted: str,
        description: str,
        known: store.Changes,
        matcher: Matcher,
        vectors: Vectors,
        progress: Progress,
    ) -> str:
        progress("Saving", 0, 1)
        stem = _stem(wanted)
        with self._lock:
            names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            name = next(name for name in names if not (self.folder / f"{name}{SUFFIX}").exists())
            store.create(self.folder / f"{name}{SUFFIX}", description, known, matcher.digest, vectors.known)
        return name


def _stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", Path(name).stem).strip("-")[:50] or "project"
