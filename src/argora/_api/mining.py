"""Find the claims and premises of documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from argora._api.arguments import Arguments
from argora._api.summary import Folder
from argora._errors import ArgoraError
from argora._inputs.documents.reader import DOCUMENTS
from argora._inputs.frames import rows_from_texts
from argora._inputs.reading_log import reading_log
from argora._mining.mining import mine_rows
from argora._models.taggers.loading import load_tagger
from argora._progress import Progress, checked_progress
from argora._ray_cluster import on_ray
from argora._records.responses import Response
from argora._records.sources import ReadingLog
from argora._text.characters import valid_text
from argora._text.language import foreign_share
from argora._version import __version__


def mine(
    texts: str | PathLike[str] | Iterable[Any],
    *,
    ids: Iterable[Any] | None = None,
    model: Folder | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Arguments:
    """Find the claims and premises in a text, and which supports or attacks which.

        found = argora.mine("The library should open on Sundays, because many people work all week.")
        for component in found.components:
            print(component.type, component.text)

    Args:
        texts: One text; a `Path` to a document, or to a folder or ZIP file of them; or several of either.
        ids: One for each text. Default: its number, from 1, or its file's name.
        model: "default", or a folder that `argora train tagger` wrote.
        ray: Do the work on this Ray cluster: "HOST:PORT", or "auto".
        progress: Called with the name of a stage, the work done and its total.
    """
    is_alone = isinstance(texts, str)
    texts = [texts] if is_alone else list(texts) if isinstance(texts, Iterator) else texts
    with reading_log() as log:
        rows = rows_from_texts(texts, ids=[ids] if isinstance(ids, str) else ids)
    for index, own in enumerate(texts if isinstance(texts, Iterable) else ()):
        if isinstance(own, str):
            if _names_a_file(own, is_alone=is_alone):
                raise ArgoraError(f"{own!r} is the name of a file, not its text. To read the file, give Path({own!r}).")
            rows[index] = replace(
                rows[index], text=valid_text(own)
            )  # With its own line ends, so that offsets hold for it.
    return arguments_of(rows, log, model=model, ray=ray, progress=checked_progress(progress))


def arguments_of(
    rows: Sequence[Response], log: ReadingLog, *, model: Folder | None, ray: str | None, progress: Progress
) -> Arguments:
    tagger = load_tagger(model)
    with on_ray(ray):
        documents = tuple(mine_rows(tagger, rows, progress))
    return Arguments(
        documents=documents,
        warnings=(*map(str, log.notices), *_warnings(rows)),
        sources=tuple(log.sources),
        model=tagger.name,
        model_digest=tagger.digest,
        version=__version__,
    )


def _names_a_file(text: str, *, is_alone: bool) -> bool:
    """Among other texts, only if the file exists."""
    try:
        has_ending = text.lower().endswith(DOCUMENTS)
        if is_alone and text.split() == [text]:
            return has_ending or (text.strip("./") != "" and Path(text).is_dir())
        return has_ending and Path(text).is_file()
    except (OSError, ValueError):
        return False


def _warnings(rows: Sequence[Response]) -> Iterator[str]:
    if foreign := [row.id for row in rows if foreign_share(row.text[:8000].splitlines()) > 0.5]:
        yield (
            f"{len(foreign):,} of {len(rows):,} documents seem not to be in English, such as {foreign[0]!r}. "
            "The encoder reads only English, so what it marks there is unreliable."
        )
    if blank := [row.id for row in rows if not (row.text.strip() or row.reason)]:
        yield f"{len(blank):,} of {len(rows):,} documents are blank, such as {blank[0]!r}."
    if repeated := [id_ for id_, n in Counter(row.id for row in rows).items() if n > 1]:
        yield f"Some ids, such as {repeated[0]!r}, stand on several documents. Their files are numbered."
