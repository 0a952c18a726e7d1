"""Routes that take uploads, begin and manage projects, and watch jobs."""

import shutil
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter
from fastapi import Request as HttpRequest

from argora._api.summary import Summary
from argora._errors import ArgoraError
from argora._inputs.key_points import PointsFile, read_key_points
from argora._keypoints.topics import with_topics
from argora._records.responses import TopicKind
from argora._text.propositions import checked_kind
from argora._workbench.jobs import Job, Jobs
from argora._workbench.project_folder import ProjectFolder
from argora._workbench.requests import Request, Wording
from argora._workbench.routes import looking
from argora._workbench.uploads import Answers, Preview, Upload, Uploads


class NewProject(Answers):
    """`key_points` is the upload of a list of your own. Without one they are discovered."""

    key_points: str | None = None
    topic_kind: TopicKind | None = None
    units: Literal["sentences", "claims"] = "sentences"


class Title(Request):
    title: Wording


class EarlierRun(Request):
    """The uploads of a run's summary.json, responses.jsonl, scorers.safetensors and code-frame.json."""

    name: str
    uploads: list[str]


@dataclass(frozen=True)
class Uploaded:
    upload: str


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
        upload: str, sheet: str | None = None, header_row: looking.RowNumber = None, encoding: str | None = None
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
        columns = new.model_dump(
            exclude={*Upload.model_fields, "topic", "topic_kind", "key_points", "units", "wave_name"}
        )
        settings: dict[str, Any] = {
            "title": topic or name,
            "topic": topic,
            "columns": columns,
            "topic_kind": checked_kind(new.topic_kind or given.topic_kind),
        }
        work = partial(projects.from_rows, rows, given, name, log, counts_claims=new.units == "claims", **settings)
        return jobs.start(work, "", new.model_dump_json(exclude={"key_points"}))

    @router.put("/projects/{name}/title")
    def rename(name: str, new: Title) -> str:
        projects.rename(name, new.title)
        return name

    @router.post("/projects/{name}/copies")
    def duplicate(name: str) -> str:
        """Returns the copy's name."""
        return projects.duplicate(name)

    @router.delete("/projects/{name}")
    def delete(name: str) -> str:
        """For good, with its history."""
        projects.delete(name)
        return name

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
        return jobs.start(lambda progress: projects.from_run(summary, Path(run.name).name, progress), "")

    @router.get("/jobs")
    def running_jobs() -> list[Job]:
        return jobs.running()

    @router.get("/jobs/{job}")
    def watch(job: str) -> Job:
        return jobs.get(job)

    @router.delete("/jobs/{job}")
    def cancel(job: str) -> Job:
        return jobs.cancel(job)

    return router
