"""The pages for correcting. As elsewhere in the workbench, each is drawn whole on the server."""

from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from argora._inputs.documents.reader import DOCUMENTS
from argora._reporting.pages import render
from argora._workbench.correcting import export
from argora._workbench.correcting.corrections import Corrections, CorrectionsFolder
from argora._workbench.correcting.view import Place, View

_LISTED = 100


def address_of(name: str) -> str:
    return f"/documents/{quote(name, safe='')}"


def screens(shelf: CorrectionsFolder) -> APIRouter:
    router = APIRouter(prefix="/documents", include_in_schema=False, default_response_class=HTMLResponse)

    @router.get("")
    def start() -> str:
        shown = {"listed": shelf.listed(), "folder": shelf.folder, "endings": DOCUMENTS}
        return render("correcting/start.html", address_of=address_of, **shown)

    @router.get("/{name}")
    def documents(name: str, offset: Annotated[int, Query(ge=0)] = 0) -> str:
        with shelf.current(name) as opened:
            shown = {"standings": opened.standings(), "offset": offset, "page": _LISTED}
            return _screen("documents", opened, tagger=shelf.tagger, **shown)

    @router.get("/{name}/export")
    def exports(name: str) -> str:
        with shelf.current(name) as opened:
            shown = {"checked": export.checked_part(opened), "commands": export.commands_for(opened, shelf)}
            return _screen("export", opened, standings=opened.standings(), **shown)

    @router.get("/{name}/{number}")
    def editor(name: str, number: int, place: Annotated[Place, Query()]) -> str:
        with shelf.current(name) as opened:
            text = opened.text(number)
            actors = sorted({mark.actor for mark in text.components.values() if mark.actor})
            shown = {"view": View(text, place), "actors": actors, "n_checked": len(opened.checked(number))}
            return _screen("editor", opened, text=text, **shown)

    return router


def _screen(tab: str, opened: Corrections, **values: Any) -> str:
    undo, redo = (stack[-1].description if stack else None for stack in opened.store.stacks())
    frame = {"name": opened.name, "home": address_of(opened.name), "revision": opened.store.revision}
    return render(f"correcting/{tab}.html", tab=tab, about=opened.about, undo=undo, redo=redo, **frame, **values)
