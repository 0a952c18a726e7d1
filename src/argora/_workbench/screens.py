"""The pages. Each is drawn whole on the server; after an edit, the script fetches it again and swaps it in."""

from collections import Counter, defaultdict
from functools import partial
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from argora._publishing.redacting import MASKING_LIMITS
from argora._records.key_points import DOUBTS
from argora._reporting.pages import render, shaded
from argora._reporting.report import STANCE_NAMES, rankings_of, scale_of
from argora._statistics.shares import FEWEST_AUDITED
from argora._statistics.warnings import input_warnings
from argora._workbench import cards, facts
from argora._workbench.exports import EXPORTS, command_for
from argora._workbench.project import Project
from argora._workbench.project_folder import ProjectFolder
from argora._workbench.routes import Offset, RowNumber, rescoring
from argora._workbench.uploads import Upload, Uploads

_PAGE = 20
_HISTORY_SHOWN = 200


def address_of(name: str) -> str:
    return f"/projects/{quote(name, safe='')}"


def screens(projects: ProjectFolder, uploads: Uploads) -> APIRouter:
    router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

    @router.get("/")
    def start() -> str:
        return render("workbench/start.html", projects=projects.listed(), folder=projects.folder, address_of=address_of)

    @router.get("/columns")
    def columns(
        upload: str,
        sheet: str | None = None,
        header_row: RowNumber = None,
        encoding: str = "",
        project: str | None = None,
    ) -> str:
        given = Upload(upload=upload, sheet=sheet, header_row=header_row, encoding=encoding)
        if project is None:
            return render("workbench/columns.html", preview=uploads.preview(given), given=given)
        with projects.open(project).current() as opened:
            groups = dict.fromkeys(column for response in opened.answers.responses for column in response.groups)
            preview = uploads.preview(given, by_line=not opened.settings.tagger)
            return _screen("columns", opened, preview=preview, given=given, known_groups=list(groups))

    @router.get("/projects/{name}")
    def points(name: str, key_point: str = "", making: bool = True, search: str = "", offset: Offset = 0) -> str:
        """The answers of `key_point` are shown beside the list. Without one, the unmatched answers are."""
        with projects.open(name).current() as project:
            point = key_point if any(other.id == key_point for other in project.points) else ""
            listing = (
                partial(cards.answers_of, project, point, making=making) if point else partial(cards.unmatched, project)
            )
            shown = {"chosen": point, "making": making, "search": search, "offset": offset, "page": _PAGE}
            shown["sentiment"] = cards.sentiment_of(project, point) if point else {}
            n_unmatched = len(project.unmatched_rows())
            return _screen("points", project, listing=listing(search, offset, _PAGE), n_unmatched=n_unmatched, **shown)

    @router.get("/projects/{name}/review")
    def review(name: str, key_point: str = "", offset: Offset = 0) -> str:
        with projects.open(name).current() as project:
            point = key_point if any(other.id == key_point for other in project.points) else ""
            queue = cards.doubtful(project, point or None, offset, 1)
            return _screen("review", project, queue=queue, chosen=point, offset=offset)

    @router.get("/projects/{name}/audit")
    def audit(name: str) -> str:
        with projects.open(name).current() as project:
            return _screen("audit", project, turn=cards.audit_turn(project), fewest=FEWEST_AUDITED)

    @router.get("/projects/{name}/export")
    def export(name: str) -> str:
        with projects.open(name).current() as project:
            responses = project.answers.responses
            log = facts.reading_in(project.store.facts)
            shown = {
                "has_groups": any(response.groups for response in responses),
                "warnings": [*log.notices, *project.remarks(), *input_warnings(responses)],
                "sources": log.sources,
                "command": command_for(project.settings, log.sources, projects.model),
            }
            return _screen("export", project, exports=EXPORTS, limits=MASKING_LIMITS, **shown)

    @router.get("/projects/{name}/rescore")
    def rescore(name: str) -> str:
        with projects.open(name).current() as project:
            return _screen("rescore", project, changes=rescoring(project), model=project.matcher.name)

    @router.get("/projects/{name}/history")
    def history(name: str, offset: Offset = 0) -> str:
        with projects.open(name).current() as project:
            entries = project.store.history[::-1]
            return _screen("history", project, entries=entries, offset=offset, page=_HISTORY_SHOWN)

    return router


def _screen(tab: str, project: Project, **values: Any) -> str:
    counted, answers, by_topic = project.counts(), project.answers, defaultdict(list)
    for point in counted:
        by_topic[point.topic].append(point)
    sections = {topic: rankings_of(theirs, stances_given=answers.stances_given) for topic, theirs in by_topic.items()}
    done, undone = project.store.stacks()
    return render(
        f"workbench/{tab}.html",
        tab=tab,
        name=project.name,
        home=address_of(project.name),
        revision=project.store.revision,
        settings=project.settings,
        other_model=None if answers.model.identity == project.matcher.identity else answers.model.name,
        undo=done[-1].description if done else None,
        redo=undone[-1].description if undone else None,
        points={point.id: point for point in counted},
        sections=sections,
        scale=scale_of([ranking for rankings in sections.values() for ranking in rankings]),
        topics=list(dict.fromkeys(scope.topic for scope in answers.rows)),
        stances_given=answers.stances_given,
        n_people=len(project.answers.sample.rows),
        bare=Counter(response.bare for response in answers.responses if response.bare),
        n_decisions=sum(map(len, project.decided.values())),
        any_audited=any(point.audit for point in counted),
        any_taught=False,
        unit=("person", "people"),
        stance_names=STANCE_NAMES,
        doubts=DOUBTS,
        shaded=shaded,
        **values,
    )
