"""The folder of projects: list them, open one, and begin one from answers or from an earlier run."""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from argora._api.summary import Summary
from argora._errors import ArgoraError
from argora._inputs.key_points import PointsFile
from argora._inputs.ratings import OUTSIDE_THE_SCALE
from argora._keypoints.analysis import Analysis
from argora._keypoints.discovery.search import Request
from argora._keypoints.languages import matcher_for
from argora._keypoints.newcomers import with_newcomers
from argora._keypoints.stored_scores import packed_run
from argora._keypoints.topics import points_for
from argora._mining.mining import with_claims
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import load_matcher, matcher_of_run
from argora._models.taggers.loading import load_tagger
from argora._progress import Progress
from argora._records.responses import Origin, Response
from argora._records.sources import ReadingLog
from argora._statistics.audit_sample import Sample
from argora._statistics.counting import check_countable, check_strictness
from argora._statistics.tally import Tally
from argora._storage import reading, short_digest, writing
from argora._storage.projects import Changes, ProjectFile, create_project, make_private, with_changes
from argora._storage.serialising import record_of
from argora._workbench import facts
from argora._workbench.project import Project, Scoring

_log = logging.getLogger(__name__)

SUFFIX = ".argora"
_MOST_OPEN = 3


class MissingError(ArgoraError):
    """What a request names does not exist."""


@dataclass(frozen=True)
class Listing:
    """What the list shows of a project. If it cannot be read, that is the `fault`."""

    name: str
    changed: datetime
    title: str
    question: str | None = None
    sources: Sequence[str] = ()
    people: int | None = None
    beginning: str = ""
    fault: str | None = None


class ProjectFolder:
    def __init__(self, folder: Path, model: str | None) -> None:
        load_matcher(model)  # So that a wrong name is known at once.
        self.folder, self.model = folder, model
        self._open: dict[str, Project] = {}
        self._deleted: set[str] = set()
        """Their names are not used again, since a tab may still show one."""
        self._lock = threading.Lock()
        for name in self.listed():
            make_private(folder / f"{name}{SUFFIX}")

    def listed(self) -> dict[str, datetime]:
        """Each project's name and when it was last changed, the latest first."""
        files = [file for file in self.folder.glob(f"*{SUFFIX}") if file.is_file() and not file.name.startswith(".")]
        return dict(
            sorted(
                ((f.stem, datetime.fromtimestamp(f.stat().st_mtime)) for f in files), key=lambda p: p[1], reverse=True
            )
        )

    def listings(self) -> Iterator[Listing]:
        for name, changed in self.listed().items():
            try:
                store, settings = self._outline(name)
                with reading(store.path):
                    files = [source.file for source in facts.reading_in(store.facts).sources]
                    about = store.facts.get("people", {}).get(""), store.history[0].description
            except ArgoraError as error:
                yield Listing(name, changed, name, fault=str(error))
            else:
                yield Listing(name, changed, settings.title, settings.topic, files, *about)

    def rename(self, name: str, title: str, **more: Any) -> None:
        """Its file keeps its name, and so its address."""
        store, settings = self._outline(name)
        changes = facts.settings_fact(replace(settings, title=title, **more))
        store.commit(store.revision, f"Set the title to {title}", changes, {})

    def duplicate(self, name: str) -> str:
        store, settings = self._outline(name)
        with self._lock:
            store.copy_to(self.folder / f"{(copy := self._free_name(name))}{SUFFIX}")
        self.rename(copy, f"{settings.title} (copy)", run_digest=None)
        return copy

    def delete(self, name: str) -> None:
        """With the copy that an upgrade left, which holds the answers too."""
        with self._lock, writing(path := self._path(name)):
            self._open.pop(name, None)
            self._deleted.add(name)
            for ending in ("", "-journal", ".format-1"):
                path.with_name(path.name + ending).unlink(missing_ok=True)

    def open(self, name: str) -> Project:
        with self._lock:
            path = self._path(name)
            project = self._open.pop(name, None) or Project(path, self.model)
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
        self,
        rows: Sequence[Response],
        given: PointsFile,
        name: str,
        log: ReadingLog,
        progress: Progress,
        *,
        counts_claims: bool,
        **settings: Any,
    ) -> str:
        if counts_claims:
            rows = with_claims(tagger := load_tagger(None), rows, progress)
            settings |= {"tagger": tagger.name, "tagger_digest": tagger.digest}
        matcher, remarks = matcher_for((row.text for row in rows if not row.reason), self.model)
        vectors, strictness = (
            Vectors(matcher.encoder),
            check_strictness(given.strictness or matcher.calibration.strictness),
        )
        analysis = Analysis(rows, matcher, vectors, progress, topic_kind=settings["topic_kind"])
        if not any(response.answered for response in analysis.responses):
            raise ArgoraError("That column holds no answers: every row is blank, a number or a non-answer such as N/A.")
        request = None if given.points else Request(strictness)
        points = analysis.key_points(points_for(rows, given.points), request, progress)
        points = with_newcomers(analysis, points, request, progress) if request else points
        remarks = [] if matcher.reads_only_english else remarks  # Those are made afresh as answers are added.
        chosen = facts.ProjectSettings(strictness=strictness, model_digest=matcher.digest, remarks=remarks, **settings)
        known = {**facts.settings_fact(chosen), **facts.points_fact(points)}
        known |= {**facts.rows_fact(1, rows), **facts.reading_fact(1, log)}
        return self._create(name, f"Began with {len(rows):,} rows of {name}", known, analysis, progress)

    def from_run(self, summary: Summary, name: str, progress: Progress) -> str:
        """With the run's decisions and audit. If a project began with this very run, that is the one."""
        said = [(r.id, r.text, r.matches, r.decisions, r.audit) for r in summary.responses]
        digest = short_digest(repr(([record_of(point) for point in summary.key_points], said)).encode())
        for earlier in (other for other in self.listed() if other.startswith(_stem(name))):
            with suppress(ArgoraError):
                if self._outline(earlier)[1].run_digest == digest:
                    return earlier
        if summary.withheld_weights:
            check_countable(summary)
        columns = _columns_of(summary)
        origin = Origin(has_id=bool(columns["id"]) if summary.sources else None)
        rows = [replace(response._as_read, _origin=origin) for response in summary.responses]
        matcher = matcher_of_run(self.model, summary.model_digest)
        analysis = Analysis(rows, matcher, Vectors(matcher.encoder), progress, topic_kind=summary.topic_kind)
        kept = ("strictness", "model_digest", "tagger", "tagger_digest", "redacted", "min_group", "topic_kind")
        settings = facts.ProjectSettings(
            title=summary.title or name, **{field: getattr(summary, field) for field in kept}
        )
        topics = {row.topic for row in rows}
        settings = replace(
            settings, run_digest=digest, columns=columns, topic=topics.pop() if len(topics) == 1 else None
        )
        decided, n_disputed = _by_text(summary.responses)
        sheets, description = (sample := Sample(Tally(summary.responses))).stored(), f"Began with the run {name}"
        labels, keys = sample.labels(sheets, summary.key_points), [facts.text_key(row.text) for row in rows]
        again = analysis.matched(summary.key_points, summary.strictness, lambda n: decided.get(keys[n], {}), labels)
        is_same = list(map(_outcome, again)) == list(map(_outcome, summary.responses))
        if sum(map(len, labels.values())) < sum(map(len, sheets.values())):
            description += ", without its audit: masking the ids has changed the sample"
            _log.warning("%s.", description)
        if n_disputed:
            description += f", without {n_disputed:,} decisions on which copies of one text disagree"
            _log.warning("%s.", description)
        known = {**facts.settings_fact(settings), **facts.points_fact(summary.key_points), **facts.rows_fact(1, rows)}
        known |= {("decisions", key): labels for key, labels in decided.items()}
        known |= facts.reading_fact(1, ReadingLog(list(summary.sources), list(summary._notices)))
        known |= {("audit", key): labels for key, labels in sheets.items()}
        return self._create(name, description, known, analysis, progress, None if is_same else summary)

    def _create(
        self,
        wanted: str,
        description: str,
        changes: Changes,
        analysis: Analysis,
        progress: Progress,
        run: Summary | None = None,
    ) -> str:
        """If the analysis does not give the counts of the `run`, the project begins with the run's own scores."""
        progress("Saving", 0, 1)
        model = (
            analysis.model._replace(name=run.model, identity=run.model_digest).frozen("run") if run else analysis.model
        )
        known = with_changes({}, changes := {**changes, **facts.model_fact(model), **facts.people_fact(analysis)})
        if run:
            scores = facts.filed(facts.answers_key(known), known, *packed_run(run, model))
        else:
            scores = Scoring(analysis, known).packed(known, with_passages=True)
        vectors = analysis.matcher.encoder.key, analysis.vectors.known
        progress("Saving", 0, 1)
        with self._lock:
            name = self._free_name(wanted)
            create_project(self.folder / f"{name}{SUFFIX}", description, changes, scores, *vectors)
        return name

    def _free_name(self, wanted: str) -> str:
        names = (_stem(wanted) + f"-{number}" * (number > 1) for number in count(1))
        return next(name for name in names if not (name in self._deleted or (self.folder / f"{name}{SUFFIX}").exists()))

    def _path(self, name: str) -> Path:
        """Only a name that is listed leads to a file."""
        if name not in self.listed():
            raise MissingError(f"There is no project {name!r}.")
        return self.folder / f"{name}{SUFFIX}"

    def _outline(self, name: str) -> tuple[ProjectFile, facts.ProjectSettings]:
        """Without its rows, so that it opens at once."""
        with reading(path := self._path(name)):
            return (store := ProjectFile(path, with_rows=False)), facts.settings_in(store.facts)


def _by_text(responses: Sequence[Response]) -> tuple[dict[str, dict[str, bool]], int]:
    """Their decisions as a project files them, and how many must be left out because they contradict each other."""
    said = {(facts.text_key(r.text), id_, label) for r in responses for id_, label in r.decisions.items()}
    agreed = sorted((key, id_, label) for key, id_, label in said if (key, id_, not label) not in said)
    decided: dict[str, dict[str, bool]] = {}
    for key, id_, label in agreed:
        decided.setdefault(key, {})[id_] = label
    return decided, len(said) - len(agreed)


def _outcome(response: Response) -> object:
    return response.status, {match.key_point for match in response.matches}


def _columns_of(summary: Summary) -> dict[str, Any]:
    """How the run's first table was read, in the names of the page's form."""
    used = summary.sources[0].columns if summary.sources else {}
    fields = {
        "id": "ids",
        "author": "authors",
        "weight": "weights",
        "topic_column": "topics",
        "stance_column": "stances",
        "wave": "waves",
        "rating": "ratings",
    }
    columns: dict[str, Any] = {field: next(iter(used.get(use, ())), None) for field, use in fields.items()}
    if any(notice.text.startswith(OUTSIDE_THE_SCALE) for notice in summary._notices):
        ratings = [response.rating for response in summary.responses if response.rating is not None]
        columns |= {"lowest_rating": min(ratings), "highest_rating": max(ratings)}
    return columns | {"text": used["answers"][0] if len(used.get("answers", ())) == 1 else None}


def _stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", Path(name).stem).strip("-")[:50] or "project"
