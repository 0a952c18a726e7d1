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
from argora._keypoints.counting import check_strictness
from argora._keypoints.languages import matcher_for
from argora._keypoints.pipeline import analyse, read
from argora._keypoints.topics import points_for
from argora._models.matcher import Matcher, load_matcher, matcher_of_run
from argora._progress import Progress
from argora._reading.key_points import PointsFile
from argora._reading.responses import Row
from argora._reading.sources import ReadingLog
from argora._storage import short_digest
from argora._workbench import facts, store
from argora._workbench.live import Live
from argora._workbench.project import Project

_log = logging.getLogger(__name__)

SUFFIX = ".argora"
_MOST_OPEN = 3
_RECOUNTED = (
    "The counts of {} key points differed from those of the run {} when it was opened. Its answers were scored again, "
    "and it was made by another release or model, or had names masked in them."
)


class MissingError(ArgoraError):
    """What a request names does not exist."""


class Shelf:
    def __init__(self, folder: Path, model: str | None) -> None:
        load_matcher(model)  # So that a wrong name is known at once.
        self.folder, self.model = folder, model
        self._open: dict[str, Project] = {}
        self._lock = threading.Lock()
        for name in self.listed():
            store.make_private(folder / f"{name}{SUFFIX}")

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
            project = self._open.pop(name, None) or Project(self.folder / f"{name}{SUFFIX}", self.model)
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
        self, rows: Sequence[Row], given: PointsFile, name: str, log: ReadingLog, progress: Progress, **settings: Any
    ) -> str:
        matcher, remarks = matcher_for((row.text for row in rows if not row.excluded), self.model)
        vectors, strictness = (
            Vectors(matcher.encoder),
            check_strictness(given.strictness or matcher.calibration.strictness),
        )
        points = points_for(rows, given.points)
        analysis = analyse(
            rows, points, matcher, vectors, discovering=not points, strictness=strictness, progress=progress
        )
        if not analysis.scorers and not any(response.answered for response in analysis.responses):
            raise ArgoraError("That column holds no answers: every row is blank, a number or a non-answer such as N/A.")
        remarks = [] if matcher.reads_only_english else remarks  # Those are made afresh as answers are added.
        chosen = facts.Settings(strictness=strictness, model_digest=matcher.digest, remarks=remarks, **settings)
        known = {**facts.settings_fact(chosen), **facts.points_fact(analysis.points), **facts.rows_fact(1, rows)}
        known |= facts.reading_fact(1, log)
        return self._create(name, f"Began with {len(rows):,} rows of {name}", known, matcher, vectors, progress)

    def from_run(self, summary: Summary, name: str, progress: Progress) -> str:
        """With the run's decisions and audit. If a project began with this very run, that is the one."""
        digest = short_digest(repr((summary.to_dict(), summary.responses)).encode())
        for earlier in (other for other in self.listed() if other.startswith(_stem(name))):
            if facts.settings_in(store.Store(self.folder / f"{earlier}{SUFFIX}").facts).run_digest == digest:
                return earlier
        if summary.withheld_weights:
            summary._check_countable()
        columns = _columns_of(summary)
        has_id = bool(columns["id"]) if summary.sources else None
        rows = [replace(facts.row_of(r, stances_given=summary.stances_given), has_id=has_id) for r in summary.responses]
        matcher = matcher_of_run(self.model, summary.model_digest)
        reading = read(rows, matcher, vectors := Vectors(matcher.encoder), progress)
        kept = ("strictness", "model_digest", "tagger", "tagger_digest", "redacted", "min_group")
        settings = facts.Settings(title=summary.title or name, **{field: getattr(summary, field) for field in kept})
        topics = {row.topic for row in rows}
        settings = replace(
            settings, run_digest=digest, columns=columns, topic=topics.pop() if len(topics) == 1 else None
        )
        decided = {facts.text_key(r.text): dict(r.decisions) for r in summary.responses if r.decisions}
        counted = Live(reading).counts(summary.key_points, decided, {}, summary.strictness)
        if n_moved := len({(p.id, p.people) for p in counted} - {(p.id, p.people) for p in summary.key_points}):
            settings = replace(settings, remarks=[_RECOUNTED.format(n_moved, name)])
            _log.warning("%s", *settings.remarks)
        sheets, description = (sample := summary._sample()).stored(), f"Began with the run {name}"
        if sum(map(len, sample.labels(sheets, summary.key_points).values())) < sum(map(len, sheets.values())):
            description += ", without its audit: masking the ids has changed the sample"
            _log.warning("%s.", description)
        known = {**facts.settings_fact(settings), **facts.points_fact(summary.key_points), **facts.rows_fact(1, rows)}
        known |= {("decisions", key): labels for key, labels in decided.items()}
        known |= facts.reading_fact(1, ReadingLog(list(summary.sources), list(summary._notices)))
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


def _columns_of(summary: Summary) -> dict[str, Any]:
    """How the run's first table was read, in the names of the page's form."""
    used = summary.sources[0].columns if summary.sources else {}
    fields = {
        "id": "ids",
        "author": "authors",
        "weight": "weights",
        "topic_column": "topics",
        "stance_column": "stances",
    }
    columns: dict[str, Any] = {field: next(iter(used.get(use, ())), None) for field, use in fields.items()}
    return columns | {"text": used["answers"][0] if len(used.get("answers", ())) == 1 else None}


def _stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", Path(name).stem).strip("-")[:50] or "project"
