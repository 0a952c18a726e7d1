"""The JSON routes for correcting. /openapi.json describes them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from argora._api.arguments import Arguments
from argora._api.mining import arguments_of
from argora._errors import ArgoraError
from argora._inputs.paths import read_inputs
from argora._inputs.reading_log import reading_log
from argora._inputs.tables.answers import Columns
from argora._progress import Progress
from argora._storage.projects import Changes
from argora._workbench.correcting import export
from argora._workbench.correcting.corrections import Corrections, CorrectionsFolder
from argora._workbench.correcting.edits import Correction
from argora._workbench.correcting.ranking import Passage, next_passage, rank, ranking_in
from argora._workbench.correcting.remining import remined
from argora._workbench.correcting.texts import Text, place_of
from argora._workbench.jobs import Job, Jobs
from argora._workbench.requests import Request
from argora._workbench.uploads import Uploads


class NewCorrections(Request):
    """The upload of a folder that `argora mine` wrote, or of anything that it reads."""

    upload: str


class Seen(Request):
    """`revision` is the one that was last seen. If the corrections have moved on since, the answer is 409."""

    revision: int


class CorrectionAt(Seen):
    edit: Correction


@dataclass(frozen=True)
class Corrected:
    """Where the edit, the undo or the redo took effect. `component` is given if only one was changed."""

    revision: int
    description: str
    document: int | None = None
    paragraph: int | None = None
    component: str | None = None


@dataclass(frozen=True)
class Overview:
    revision: int
    model: str
    types: list[str]
    documents: list[str]


@dataclass(frozen=True)
class Suggested:
    """Until the passages have been ranked for this tagger, there is none. Nor is there when all are checked."""

    is_ranked: bool
    passage: Passage | None


def starting(shelf: CorrectionsFolder, uploads: Uploads, jobs: Jobs) -> APIRouter:
    router = APIRouter(prefix="/api/corrections", tags=["Correcting"])

    @router.get("")
    def list_corrections() -> list[str]:
        return list(shelf.listed())

    @router.post("")
    def begin_corrections(new: NewCorrections) -> Job:
        """The finished job's `project` names the corrections."""

        def work(progress: Progress) -> str:
            with uploads.file(new.upload) as path:
                mined = _mined(path, shelf.tagger_name, progress)
                progress("Saving", 0, 1)
                return shelf.begin(mined, path.name if path.is_dir() else path.stem)

        return jobs.start(work)

    @router.delete("/{name}")
    def delete_corrections(name: str) -> list[str]:
        """Returns those that are left."""
        shelf.delete(name)
        return list(shelf.listed())

    return router


def correcting(shelf: CorrectionsFolder) -> APIRouter:
    router = APIRouter(prefix="/api/corrections/{name}", tags=["Correcting"])

    @router.get("")
    def overview(name: str) -> Overview:
        with shelf.current(name) as opened:
            about = opened.about
            return Overview(opened.store.revision, about.model, about.types, [one.id for one in opened.standings()])

    @router.get("/documents/{number}")
    def document(name: str, number: int) -> Text:
        with shelf.current(name) as opened:
            return opened.text(number)

    @router.post("/documents/{number}/edits")
    def correct(name: str, number: int, at: CorrectionAt) -> Corrected:
        with shelf.current(name) as opened:
            opened.store.check(at.revision)
            description, changes = at.edit.outcome(opened.text(number), opened.about.types)
            if not changes:
                return Corrected(at.revision, "Nothing was changed")
            return _commit(opened, at.revision, description, changes)

    @router.post("/history/{step}")
    def revert_correction(name: str, step: Literal["undo", "redo"], at: Seen) -> Corrected:
        with shelf.current(name) as opened:
            opened.store.check(at.revision)
            return _commit(opened, at.revision, *opened.store.reversal(redo=step == "redo"))

    @router.get("/brat.zip", response_class=Response)
    def export_brat(name: str, unchecked: bool = False) -> Response:
        """The checked paragraphs. With `unchecked`, the whole documents, the tagger's guesses among them."""
        with shelf.current(name) as opened:
            files = export.whole_draft(opened) if unchecked else export.checked_part(opened).files
            folder = export.folder_for(opened, unchecked=unchecked)
        if not files:
            raise ArgoraError("No paragraph has been checked yet, so there is nothing to train on.")
        named = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(folder)}.zip"}
        return Response(export.zipped(files, folder), media_type="application/zip", headers=named)

    return router


def tagging(shelf: CorrectionsFolder, jobs: Jobs) -> APIRouter:
    """The tagger works without the lock, so that the pages still open."""
    router = APIRouter(prefix="/api/corrections/{name}", tags=["Correcting"])

    @router.get("/next")
    def suggest(name: str, after: Annotated[int, Query(ge=0)] = 0) -> Suggested:
        """The unchecked paragraph that `argora suggest` puts first, or first below the rank `after`."""
        with shelf.current(name) as opened:
            ranking = ranking_in(opened.store, shelf.tagger)
            return Suggested(ranking is not None, next_passage(opened, ranking or [], after))

    @router.post("/ranking")
    def rank_passages(name: str) -> Job:
        with shelf.current(name) as opened:
            store, texts = opened.store, opened.texts()

        def work(progress: Progress) -> str:
            rank(store, texts, shelf.tagger, progress)
            return name

        return jobs.start(work)

    @router.post("/mining")
    def mine_again(name: str, at: Seen) -> Job:
        """Mark the paragraphs that are neither edited nor checked with the workbench's tagger. It can be undone."""
        with shelf.current(name) as opened:
            opened.store.check(at.revision)
            texts, about = opened.texts(), opened.about

        def work(progress: Progress) -> str:
            changes = remined(texts, about, shelf.tagger, progress)
            progress("Saving", 0, 1)
            with shelf.current(name) as latest:
                _commit(latest, at.revision, f"Mined the untouched paragraphs with {shelf.tagger.name}", changes)
            return name

        return jobs.start(work)

    return router


def _mined(path: Path, tagger: str | None, progress: Progress) -> Arguments:
    if (path / "mining.json").is_file():
        return Arguments.load(path)
    with reading_log() as log:
        rows = read_inputs([path], Columns(), by_line=False, progress=progress)
    return arguments_of(rows, log, model=tagger, ray=None, progress=progress)


def _commit(
    opened: Corrections, revision: int, description: str, changes: Changes, reverts: int | None = None
) -> Corrected:
    opened.store.commit(revision, description, changes, {}, reverts)
    ids = [key for kind, key in changes if kind.startswith("components ")]
    document, paragraph = place_of(changes) or (None, None)
    return Corrected(opened.store.revision, description, document, paragraph, ids[0] if len(ids) == 1 else None)
