"""The files of a saved run, format 1. docs/formats.md describes them."""

import hashlib
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from argora._errors import ArgoraError
from argora._records.responses import Response, Scope
from argora._records.sources import Notice
from argora._records.summary import SavedScorer, ScorerState
from argora._records.teaching import Teaching
from argora._storage import code_frames, json_bytes, json_line, read_versioned, reading, stored_json
from argora._storage.results import Content, check_replaceable, file_digest, strangers_in, write_results
from argora._storage.serialising import (
    built,
    key_point_from,
    response_from,
    response_record,
    source_from,
    topic_from,
)
from argora._text.screening import bare_answer

FORMAT = 1
DOCUMENT_PAGES = "documents"
"""The name of the pages beside a report."""
REPLIES = "llm-replies.jsonl"
"""It grows while a run is made, and stays for the next. A language model sees only masked text."""
WORKBOOK_DATE = datetime(2000, 1, 1)
"""Fixed, so that equal results give equal files."""
_FILES = ("report.html", "results.xlsx", "responses.jsonl", "scorers.safetensors", code_frames.NAME, "summary.json")
CODED = "coded.csv"
_PLAIN_FIELDS = ("title", "strictness", "stances_given", "model", "model_digest", "version")
_OPTIONAL_FIELDS = ("tagger", "tagger_digest", "redacted", "min_group", "withheld_weights", "topic_kind")


def data_files(
    overview: Mapping[str, Any],
    responses: Sequence[Response],
    scorers: Mapping[Scope, SavedScorer],
    coded: Iterable[bytes],
) -> dict[str, Content]:
    """To be written in order, since summary.json has the digest of coded.csv, by which that is known to be unedited."""
    digest = hashlib.sha256()

    def digested() -> Iterator[bytes]:
        for piece in coded:
            digest.update(piece)
            yield piece

    def described() -> Iterator[bytes]:
        yield json_bytes({**overview, "scopes": scopes, "coded_digest": digest.hexdigest()[:16]}, indent=2)

    scopes = [{**scope._asdict(), "key_points": saved.key_points} for scope, saved in scorers.items()]
    arrays = {
        f"{number}.{name}": array.copy(order="C")
        for number, saved in enumerate(scorers.values())
        for name, array in saved.state._asdict().items()
    }
    return {
        "responses.jsonl": (json_line(response_record(response)) for response in responses),
        "scorers.safetensors": safetensors.numpy.save(arrays),
        CODED: digested(),
        "summary.json": described(),
    }


def check_folder(folder: Path, *, is_masked: bool) -> None:
    """Whether a run could be saved there, which is best known before the work. A masked one shares with nothing."""
    check_replaceable(folder, "summarize", (*_FILES, CODED), _unlisted(folder))
    if is_masked and (
        strangers := [p for p in strangers_in(folder, "summarize", _unlisted(folder)) if p.name != REPLIES]
    ):
        raise ArgoraError(
            f"{strangers[0]} would stay unmasked beside the masked results. Move it, or give another folder."
        )


def write(folder: Path, files: Mapping[str, Content]) -> None:
    write_results(folder, "summarize", files, _unlisted(folder))


def _unlisted(folder: Path) -> list[str]:
    """The files of a run that was copied or unpacked without its hidden listing."""
    with suppress(ArgoraError):
        overview = read_versioned(folder / "summary.json", newest=FORMAT, written_by="argora summarize")
        pages = rf"{DOCUMENT_PAGES}(-\d+)?\.html" if overview.get("tagger") else ""
        names = [path.name for path in folder.iterdir() if path.is_file()] if "model_digest" in overview else []
        names = [name for name in names if name != "results.xlsx" or _is_as_written(folder / name)]
        is_coded = CODED in names and file_digest(folder / CODED) == overview.get("coded_digest")
        return [name for name in names if name in _FILES or re.fullmatch(pages, name)] + [CODED] * is_coded
    return []


def read_fields(folder: Path) -> dict[str, Any]:
    """The arguments of the Summary that was saved in a folder."""
    if not (folder / "summary.json").is_file():
        raise ArgoraError(f"{folder} holds no summary.json. Give a folder that `argora summarize` wrote.")
    overview = read_versioned(folder / "summary.json", newest=FORMAT, written_by="argora summarize")
    with reading(folder / "responses.jsonl") as path, path.open(encoding="utf-8", newline="\n") as lines:
        responses = tuple(_response(stored_json(line), overview) for line in lines if line.strip())
    with reading(folder / "scorers.safetensors") as path:
        arrays = safetensors.numpy.load_file(path)
    with reading(folder / "summary.json"):
        points = tuple(map(key_point_from, overview["key_points"]))
        if (frame := folder / code_frames.NAME).is_file():
            stored = read_versioned(frame, newest=code_frames.FORMAT, written_by="argora summarize")
            points = code_frames.with_lessons(points, stored["key_points"])
        named = {match.key_point for r in responses for match in (*r.matches, *r.near_misses)}
        if len(responses) != overview["totals"]["rows"] or named - {point.id for point in points}:
            raise ArgoraError(f"In {folder}, responses.jsonl and summary.json are not from the same run.")
        scorers = {
            Scope(scope["topic"], scope["stance"]): SavedScorer(
                tuple(scope["key_points"]),
                ScorerState(*(arrays.get(f"{number}.{name}", np.zeros(0)) for name in ScorerState._fields)),
            )
            for number, scope in enumerate(overview["scopes"])
        }
        warnings = tuple(overview["warnings"])
        plain = {name: overview[name] for name in _PLAIN_FIELDS} | {
            name: overview[name] for name in _OPTIONAL_FIELDS if name in overview
        }
        return plain | {
            "key_points": points,
            "teaching": built(Teaching, overview["teaching"]) if overview.get("teaching") else None,
            "responses": responses,
            "warnings": warnings,
            "sources": tuple(map(source_from, overview.get("sources", ()))),
            "withheld_groups": tuple(overview.get("withheld_groups", ())),
            "_notices": tuple(built(Notice, notice) for notice in overview.get("reading_warnings", ())),
            "_weighted_topics": tuple(map(topic_from, overview["topics"] if plain.get("withheld_weights") else ())),
            "_scorers": scorers,
        }


def _is_as_written(path: Path) -> bool:
    """A spreadsheet that saves the workbook gives it a new date."""
    with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.read("docProps/core.xml").count(WORKBOOK_DATE.isoformat().encode()) == 2
    return False


def _response(record: Mapping[str, Any], overview: Mapping[str, Any]) -> Response:
    response = response_from(record, infers_stances=not overview["stances_given"])
    if "topics" not in overview and response.status == "unmatched" and not response.near_misses:
        return replace(response, bare=bare_answer(response.text, response.topic, None))  # Which it did not name.
    return response
