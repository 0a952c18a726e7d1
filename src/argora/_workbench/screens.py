"""The pages. Each is drawn whole on the server; after an edit, the script fetches it again and swaps it in."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from argora._publishing.redacting import MASKING_LIMITS
from argora._records.key_points import DOUBTS, STANCE_NAMES, KeyPoint, lineage
from argora._records.responses import WAVE
from argora._reporting.outline import rankings_of, scale_of
from argora._reporting.pages import render, shaded
from argora._reporting.report import report_values
from argora._statistics.shares import FEWEST_AUDITED
from argora._statistics.warnings import input_warnings
from argora._statistics.waves import waves_in
from argora._text.characters import searchable
from argora._workbench import cards, facts
from argora._workbench.exports import EXPORTS, command_for
from argora._workbench.project import Project
from argora._workbench.project_folder import ProjectFolder
from argora._workbench.routes.looking import Number, Offset, RowNumber, Wanted, rescoring
from argora._workbench.uploads import Upload, Uploads

_PAGE, _MOST_GROUPS = 20, 500
_HISTORY_SHOWN = 200
_KEYS = "123456789abcdefghijklmnopqrstvwxyz"
"""Not u, which is Undo."""
_OWN_EDITS = {"review": {"decisions"}, "audit": {"audit"}}
"""Where keys are pressed in haste, U undoes only these."""


def address_of(name: str) -> str:
    return f"/projects/{quote(name, safe='')}"


def screens(projects: ProjectFolder, uploads: Uploads) -> APIRouter:
    router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

    @router.get("/")
    def start() -> str:
        return render(
            "workbench/start.html", projects=list(projects.listings()), folder=projects.folder, address_of=address_of
        )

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
            return _screen("columns", opened, preview=preview, given=given, known_groups=list(groups), wave=WAVE)

    @router.get("/projects/{name}")
    def points(name: str, wanted: Wanted, key_point: str = "", making: bool = True, offset: Offset = 0) -> str:
        """The answers of `key_point` are shown beside the list. Without one, the unmatched answers are."""
        with projects.open(name).current() as project:
            point = key_point if any(other.id == key_point for other in project.points) else ""
            listing = (
                partial(cards.answers_of, project, point, making=making) if point else partial(cards.unmatched, project)
            )
            if not (found := listing(wanted, offset, _PAGE)).cards and offset:  # Its last page has been emptied.
                found = listing(wanted, max(found.total - 1, 0) // _PAGE * _PAGE, _PAGE)
            shown = {"chosen": point, "making": making, "wanted": wanted, "offset": found.offset, "page": _PAGE}
            shown["n_candidates"] = len(facts.candidates_in(project.store.facts))
            shown["sentiment"] = cards.sentiment_of(project, point) if point else {}
            n_unmatched = len(project.unmatched_rows())
            return _screen("points", project, listing=found, n_unmatched=n_unmatched, **shown)

    @router.get("/projects/{name}/review")
    def review(name: str, wanted: Wanted, key_point: str = "", skipped: str = "") -> str:
        """Each of the `skipped` is a card's mark, and the edit that it followed. So Undo can tell which came last."""
        with projects.open(name).current() as project:
            point = key_point if any(other.id == key_point for other in project.points) else ""
            skips, step = skipped.split(), len(project.store.stacks()[0])
            queue = cards.doubtful(project, point or None, wanted, 0, 1, {skip.partition("-")[0] for skip in skips})
            shown = {"skips": skips, "step": step, "unskips": bool(skips) and skips[-1].endswith(f"-{step}")}
            return _screen("review", project, queue=queue, chosen=point, wanted=wanted, **shown)

    @router.get("/projects/{name}/more")
    def more(name: str) -> str:
        with projects.open(name).current() as project:
            return _screen("more", project, candidates=facts.candidates_in(project.store.facts))

    @router.get("/projects/{name}/compare")
    def compare(name: str, question: Offset = 0) -> str:
        with projects.open(name).current() as project:
            return _screen("compare", project, question=question, **report_values(project.summary(shade=False)))

    @router.get("/projects/{name}/names")
    def names(name: str) -> str:
        with projects.open(name).current() as project:
            found, said = project.names({}).listed(), project.settings.names
            kept = {searchable(word) for word, is_name in said.items() if not is_name}
            return _screen("names", project, found=[(one, searchable(one.name) in kept) for one in found])

    @router.get("/projects/{name}/audit")
    def audit(name: str, number: Number = None) -> str:
        with projects.open(name).current() as project:
            turn, (measured, teaching) = cards.audit_turn(project, number), project.accuracy()
            tree = _tree([point for point in measured if point.id in turn.key_points])
            shown = {"frame": list(zip(tree, _keys(len(tree)), strict=False)), "measured": _tree(measured)}
            return _screen("audit", project, turn=turn, teaching=teaching, fewest=FEWEST_AUDITED, **shown)

    @router.get("/projects/{name}/export")
    def export(name: str) -> str:
        with projects.open(name).current() as project:
            responses = project.answers.responses
            log = facts.reading_in(project.store.facts)
            shown = {
                "has_groups": any(response.groups for response in responses),
                "warnings": [*log.notices, *project.remarks(), *input_warnings(responses)],
                "charts": {
                    "shares": bool(project.points),
                    "waves": len(waves_in(responses)) > 1,
                    "rating": any(response.rating is not None for response in responses),
                },
                "sources": log.sources,
                "command": command_for(project.settings, log.sources, projects.model),
            }
            return _screen(
                "export", project, exports=EXPORTS, limits=MASKING_LIMITS[project.settings.find_names], **shown
            )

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


def _tree(points: Sequence[KeyPoint]) -> list[tuple[KeyPoint, int]]:
    """With their depths. In the order of the alphabet, which suggests nothing and does not move as labels come in."""
    by_id, paths = {point.id: point for point in points}, {p.id: lineage(points, p.id)[::-1] for p in points}
    ordered = sorted(points, key=lambda p: (p.topic or "", [(by_id[id_].name.casefold(), id_) for id_ in paths[p.id]]))
    return [(point, len(paths[point.id]) - 1) for point in ordered]


def _keys(n_points: int) -> list[str]:
    """If there are too few, the last letters each begin many keys of two."""
    n_single = len(_KEYS) - min(len(_KEYS), max(0, ceil((n_points - len(_KEYS)) / (len(_KEYS) - 1))))
    keys = [*_KEYS[:n_single], *(first + second for first in _KEYS[n_single:] for second in _KEYS)]
    return keys + [""] * (n_points - len(keys))


def _screen(tab: str, project: Project, **values: Any) -> str:
    counted, answers, by_topic = project.counts(), project.answers, defaultdict(list)
    for point in counted:
        by_topic[point.topic].append(point)
    sections = {topic: rankings_of(theirs, stances_given=answers.stances_given) for topic, theirs in by_topic.items()}
    done, undone = project.store.stacks()
    shared = dict(  # noqa: C408
        tab=tab,
        has_undo_key=bool(done)
        and (tab not in _OWN_EDITS or project.store.kinds_changed(done[-1].revision) <= _OWN_EDITS[tab]),
        groups=list(project.scoring.groups)[:_MOST_GROUPS],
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
    )
    return render(f"workbench/{tab}.html", **shared | values)
