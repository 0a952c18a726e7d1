"""The JSON routes. /openapi.json describes them."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi import Request as HttpRequest

from argora._api.summary import Summary
from argora._errors import ArgoraError
from argora._inputs.key_points import PointsFile, read_key_points
from argora._keypoints.topics import with_topics
from argora._progress import Progress
from argora._records.key_points import KeyPoint
from argora._records.responses import TopicKind
from argora._text.propositions import checked_kind
from argora._workbench import adding_answers, cards
from argora._workbench.edits import Edit, Request
from argora._workbench.exports import EXPORTS, Name
from argora._workbench.facts import ProjectSettings
from argora._workbench.finding_more import find_more
from argora._workbench.jobs import Job, Jobs
from argora._workbench.project import Project
from argora._workbench.project_folder import ProjectFolder
from argora._workbench.uploads import Answers, Preview, Upload, Uploads

Offset = Annotated[int, Query(ge=0, le=10**9)]
RowNumber = Annotated[int | None, Query(ge=0)]
Limit = Annotated[int, Query(ge=1, le=200)]


class NewProject(Answers):
    """`key_points` is the upload of a list of your own. Without one they are discovered."""

    key_points: str | None = None
    topic_kind: TopicKind | None = None


class EarlierRun(Request):
    """The uploads of a run's summary.json, responses.jsonl, scorers.safetensors and code-frame.json."""

    name: str
    uploads: list[str]


class At(Request):
    """`revision` is the one that was last seen. If the project has moved on since, the answer is 409."""

    revision: int


class EditAt(At):
    edit: Edit


class AnswersAt(At):
    """`changed` says what becomes of rows with a known id and other cells. Without it the earlier ones are kept."""

    answers: Answers
    changed: adding_answers.OfChanged | None = None


@dataclass(frozen=True)
class Uploaded:
    upload: str


@dataclass(frozen=True)
class Saved:
    revision: int
    description: str


@dataclass(frozen=True)
class State:
    """`key_points` have their counts, but for mentions and groups, which the exports have."""

    revision: int
    settings: ProjectSettings
    key_points: list[KeyPoint]
    model: str
    model_digest: str
    can_rescore: bool


@dataclass(frozen=True)
class Rescoring:
    """The people who make a key point now, and those who would if the project were scored again."""

    id: str
    text: str
    before: int
    after: int


@dataclass(frozen=True)
class Change:
    revision: int
    time: str
    description: str
    reverts: int | None


def rescoring(project: Project) -> list[Rescoring]:
    after = {point.id: point.people for point in project.rescored()[1]}
    return [Rescoring(point.id, point.text, point.people, after[point.id]) for point in project.counts()]


def starting(projects: ProjectFolder, uploads: Uploads, jobs: Jobs) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Starting"])
    as_bytes = {
        "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
    }

    @router.post("/uploads", openapi_extra=as_bytes)
    async def upload(name: str, request: HttpRequest, folder: str | None = None, into: str | None = None) -> Uploaded:
        """The body is the file itself. The ending of its name says how to read it.

        For several documents, name a `folder` with the first, and send the others `into` the upload that it returns.
        """
        return Uploaded(await uploads.receive(name, request.stream(), folder, into))

    @router.get("/uploads/{upload}")
    def preview(
        upload: str, sheet: str | None = None, header_row: RowNumber = None, encoding: str | None = None
    ) -> Preview:
        return uploads.preview(Upload(upload=upload, sheet=sheet, header_row=header_row, encoding=encoding))

    @router.get("/projects")
    def list_projects() -> list[str]:
        return list(projects.listed())

    @router.post("/projects")
    def begin(new: NewProject) -> Job:
        (name, rows, log), given = uploads.rows(new), PointsFile([])
        if new.key_points:
            with uploads.file(new.key_points) as path:
                given = read_key_points(path)
        rows = with_topics(rows, new.question or (None if new.topic_column else given.question))
        topics = set() if new.topic_column else {row.topic for row in rows}
        topic = topics.pop() if len(topics) == 1 else None
        columns = new.model_dump(exclude={*Upload.model_fields, "topic", "topic_kind", "key_points"})
        settings = {
            "title": topic or name,
            "topic": topic,
            "columns": columns,
            "topic_kind": checked_kind(new.topic_kind or given.topic_kind),
        }
        return jobs.start(lambda progress: projects.from_rows(rows, given, name, log, progress, **settings))

    @router.post("/runs")
    def open_run(run: EarlierRun) -> Job:
        with tempfile.TemporaryDirectory() as folder:
            for key in run.uploads:
                with uploads.file(key) as path:
                    shutil.copy(path, folder)
            try:
                summary = Summary.load(folder)
            except ArgoraError as error:
                raise ArgoraError(str(error).replace(folder, run.name)) from error
        return jobs.start(lambda progress: projects.from_run(summary, Path(run.name).name, progress))

    @router.get("/jobs/{job}")
    def watch(job: str) -> Job:
        return jobs.get(job)

    @router.delete("/jobs/{job}")
    def cancel(job: str) -> Job:
        return jobs.cancel(job)

    return router


def editing(projects: ProjectFolder, uploads: Uploads, jobs: Jobs) -> APIRouter:
    router = APIRouter(prefix="/api/projects/{name}", tags=["Editing"], responses={409: {"description": "Out of date"}})

    def saved(project: Project) -> Saved:
        return Saved(project.store.revision, project.store.history[-1].description)

    @router.post("/edits")
    def edit(name: str, at: EditAt) -> Saved:
        with projects.open(name).current() as project:
            project.store.check(at.revision)
            description, changes = at.edit.outcome(project)
            if not changes:
                return Saved(at.revision, "Nothing was changed")
            project.commit(at.revision, description, changes)
            return saved(project)

    @router.post("/history/{step}")
    def undo_or_redo(name: str, step: Literal["undo", "redo"], at: At) -> Saved:
        with projects.open(name).current() as project:
            project.store.check(at.revision)
            project.commit(at.revision, *project.store.reversal(redo=step == "redo"))
            return saved(project)

    @router.post("/answers/plan")
    def plan_to_add_answers(name: str, at: AnswersAt) -> adding_answers.Plan:
        """What adding them would do. Nothing is changed."""
        with projects.open(name).current() as project:
            project.store.check(at.revision)
            return adding_answers.addition(project, uploads, at.answers).plan()

    @router.post("/answers")
    def add_answers(name: str, at: AnswersAt) -> Job:
        """Rows that the project has already are left out. Columns that are not named are read as before."""
        with projects.open(name).current() as project:
            project.store.check(at.revision)
            file = adding_answers.addition(project, uploads, at.answers)
        return jobs.start(lambda progress: adding_answers.add_answers(project, at.revision, file, at.changed, progress))

    @router.post("/discovery")
    def find_more_points(name: str, at: At) -> Job:
        with projects.open(name).current() as project:
            project.store.check(at.revision)

        def work(progress: Progress) -> str:
            return find_more(project, at.revision, progress)

        return jobs.start(work)

    return router


def looking(projects: ProjectFolder) -> APIRouter:
    router = APIRouter(prefix="/api/projects/{name}", tags=["Looking"])

    @router.get("")
    def state(name: str) -> State:
        with projects.open(name).current() as project:
            name, identity, *_ = project.answers.model
            is_other = identity != project.matcher.identity
            return State(project.store.revision, project.settings, project.counts(), name, identity, is_other)

    @router.get("/rescoring")
    def counts_if_scored_again(name: str) -> list[Rescoring]:
        """What the edit `rescore` would do. Nothing is changed."""
        with projects.open(name).current() as project:
            return rescoring(project)

    @router.get("/history")
    def history(name: str) -> list[Change]:
        with projects.open(name).current() as project:
            return [Change(*entry) for entry in project.store.history]

    @router.get("/doubtful")
    def doubtful_matches(name: str, key_point: str | None = None, offset: Offset = 0, limit: Limit = 10) -> cards.Cards:
        with projects.open(name).current() as project:
            return cards.doubtful(project, key_point and project.point(key_point).id, offset, limit)

    @router.get("/matches")
    def answers_of_a_point(
        name: str, key_point: str, making: bool = True, search: str = "", offset: Offset = 0, limit: Limit = 20
    ) -> cards.Cards:
        with projects.open(name).current() as project:
            return cards.answers_of(project, project.point(key_point).id, search, offset, limit, making=making)

    @router.get("/unmatched")
    def unmatched_answers(name: str, search: str = "", offset: Offset = 0, limit: Limit = 20) -> cards.Cards:
        with projects.open(name).current() as project:
            return cards.unmatched(project, search, offset, limit)

    @router.get("/split")
    def wordings_for_a_split(name: str, key_point: str) -> list[str]:
        with projects.open(name).current() as project:
            return cards.split_wordings(project, project.point(key_point))

    @router.get("/audit")
    def next_to_audit(name: str) -> cards.AuditTurn:
        with projects.open(name).current() as project:
            return cards.audit_turn(project)

    @router.get("/exports/{file}", response_class=Response)
    def export(name: str, file: Name, revision: int | None = None) -> Response:
        """With a `revision`, only if the project is still at it. Another tab may have turned masking off."""
        with projects.open(name).current() as project:
            project.store.check(project.store.revision if revision is None else revision)
            summary, settings = project.summary(), project.settings
        headers = {"Content-Disposition": f'attachment; filename="{file}"'}
        return Response(
            EXPORTS[file].content(summary, settings), media_type="application/octet-stream", headers=headers
        )

    return router
