"""Routes that change a project."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from fastapi import APIRouter

from argora._progress import Progress
from argora._workbench import adding_answers
from argora._workbench.edits import Edit
from argora._workbench.finding_more import find_more
from argora._workbench.jobs import Job, Jobs
from argora._workbench.project import Project
from argora._workbench.project_folder import ProjectFolder
from argora._workbench.requests import Request
from argora._workbench.uploads import Answers, Uploads


class At(Request):
    """`revision` is the one that was last seen. If the project has moved on since, the answer is 409."""

    revision: int


class EditAt(At):
    edit: Edit


class DiscoveryAt(At):
    """With `offer`, what is found is not added, but waits among the candidates for the edit `choose`."""

    offer: bool = False


class AnswersAt(At):
    """`changed` says what becomes of rows with a known id and other cells. Without it the earlier ones are kept."""

    answers: Answers
    changed: adding_answers.OfChanged | None = None


@dataclass(frozen=True)
class Saved:
    revision: int
    description: str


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
        return jobs.start(partial(adding_answers.add_answers, project, at.revision, file, at.changed), "")

    @router.post("/discovery")
    def find_more_points(name: str, at: DiscoveryAt) -> Job:
        with projects.open(name).current() as project:
            project.store.check(at.revision)
        return jobs.start(partial(find_more, project, at.revision, offer=at.offer), "/more" * at.offer)

    @router.post("/names")
    def find_names(name: str) -> Job:
        """Beforehand, since a masked export would otherwise wait for it."""
        project = projects.open(name)

        def work(progress: Progress) -> str:
            project.names({}, progress)
            return name

        return jobs.start(work, "/names")

    return router
