"""Routes that read a project."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi import Path as PathPart

from argora._records.key_points import KeyPoint
from argora._workbench import cards
from argora._workbench.exports import EXPORTS
from argora._workbench.facts import Candidate, ProjectSettings, candidates_in
from argora._workbench.project import Project
from argora._workbench.project_folder import MissingError, ProjectFolder

Offset = Annotated[int, Query(ge=0, le=10**9)]
RowNumber = Annotated[int | None, Query(ge=0)]
Number = Annotated[int | None, Query(ge=1)]
Wanted = Annotated[cards.Wanted, Depends()]
Limit = Annotated[int, Query(ge=1, le=200)]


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
    def doubtful_matches(
        name: str, wanted: Wanted, key_point: str | None = None, offset: Offset = 0, limit: Limit = 10
    ) -> cards.Cards:
        with projects.open(name).current() as project:
            return cards.doubtful(project, key_point and project.point(key_point).id, wanted, offset, limit)

    @router.get("/matches")
    def answers_of_a_point(
        name: str, key_point: str, wanted: Wanted, making: bool = True, offset: Offset = 0, limit: Limit = 20
    ) -> cards.Cards:
        with projects.open(name).current() as project:
            return cards.answers_of(project, project.point(key_point).id, wanted, offset, limit, making=making)

    @router.get("/unmatched")
    def unmatched_answers(name: str, wanted: Wanted, offset: Offset = 0, limit: Limit = 20) -> cards.Cards:
        with projects.open(name).current() as project:
            return cards.unmatched(project, wanted, offset, limit)

    @router.get("/split")
    def wordings_for_a_split(name: str, key_point: str) -> list[str]:
        with projects.open(name).current() as project:
            return cards.split_wordings(project, project.point(key_point))

    @router.get("/audit")
    def next_to_audit(name: str, number: Number = None) -> cards.AuditTurn:
        """With a `number`, that person of the sample, unless one before them lacks a label."""
        with projects.open(name).current() as project:
            return cards.audit_turn(project, number)

    @router.get("/candidates")
    def candidates(name: str) -> list[Candidate]:
        with projects.open(name).current() as project:
            return candidates_in(project.store.facts)

    @router.get("/exports/{file}", response_class=Response)
    def export(
        name: str,
        file: Annotated[str, PathPart(json_schema_extra={"enum": list(EXPORTS)})],
        revision: int | None = None,
    ) -> Response:
        """With a `revision`, only if the project is still at it. Another tab may have turned masking off."""
        if file not in EXPORTS:
            raise MissingError(f"There is no export {file!r}. They are: {', '.join(EXPORTS)}.")
        with projects.open(name).current() as project:
            project.store.check(project.store.revision if revision is None else revision)
            summary, settings = project.published(shade=EXPORTS[file].shading), project.settings
        headers = {"Content-Disposition": f'attachment; filename="{file}"'}
        return Response(
            EXPORTS[file].content(summary, settings), media_type="application/octet-stream", headers=headers
        )

    return router
