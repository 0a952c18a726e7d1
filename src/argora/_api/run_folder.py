"""The files of a saved run, format 1. docs/formats.md describes them."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.numpy

from argora._errors import ArgoraError
from argora._keypoints.records import KeyPoint, Match, Response, Share
from argora._keypoints.scopes import Scope
from argora._keypoints.scoring import Setting
from argora._keypoints.screening import bare_answer
from argora._keypoints.topic_shares import TopicShares
from argora._reading.arguments import mined_from, structure_record
from argora._reading.sources import Notice, source_from
from argora._reporting.grounds import SOURCES
from argora._reporting.workbook import is_as_written
from argora._storage import json_bytes, read_versioned, reading, stored_json
from argora._storage.results import Content, check_replaceable, strangers_in, write_results

FORMAT = 1
_FILES = ("report.html", "results.xlsx", "responses.jsonl", "scorers.safetensors", "summary.json")
_PLAIN_FIELDS = ("title", "strictness", "stances_given", "model", "model_digest", "version")
_IF_ANY = ("campaign", "decisions", "audit", "bare", "options")
_SHARES = ("audit", "without_campaigns", "subtree", "subtree_audit")
_RESPONSE_FIELDS = [field.name for field in fields(Response) if field.name != "mined"]
_OPTIONAL_FIELDS = ("tagger", "tagger_digest", "redacted", "min_group", "withheld_weights")


class SavedScorer(NamedTuple):
    key_points: tuple[str, ...]
    setting: Setting


def data_files(
    overview: Mapping[str, Any], responses: Sequence[Response], scorers: Mapping[Scope, SavedScorer]
) -> dict[str, Content]:
    scopes = [{**scope._asdict(), "key_points": saved.key_points} for scope, saved in scorers.items()]
    arrays = {
        f"{number}.{name}": array.copy(order="C")
        for number, saved in enumerate(scorers.values())
        for name, array in saved.setting._asdict().items()
    }
    return {
        "responses.jsonl": (json_bytes(_response_record(response)) for response in responses),
        "scorers.safetensors": safetensors.numpy.save(arrays),
        "summary.json": json_bytes({**overview, "scopes": scopes}, indent=2),
    }


def check_folder(folder: Path, *, is_masked: bool) -> None:
    """Whether a run could be saved there, which is best known before the work. A masked one shares with nothing."""
    check_replaceable(folder, "summarize", _FILES, _unlisted(folder))
    if is_masked and (strangers := strangers_in(folder, "summarize", _unlisted(folder))):
        raise ArgoraError(
            f"{strangers[0]} would stay unmasked beside the masked results. Move it, or give another folder."
        )


def write(folder: Path, files: Mapping[str, Content]) -> None:
    write_results(folder, "summarize", files, _unlisted(folder))


def _unlisted(folder: Path) -> list[str]:
    """The files of a run that was copied or unpacked without its hidden listing."""
    with suppress(ArgoraError):
        overview = read_versioned(folder / "summary.json", newest=FORMAT, written_by="argora summarize")
        pages = rf"{SOURCES}(-\d+)?\.html" if overview.get("tagger") else ""
        names = [path.name for path in folder.iterdir() if path.is_file()] if "model_digest" in overview else []
        names = [name for name in names if name != "results.xlsx" or is_as_written(folder / name)]
        return [name for name in names if name in _FILES or re.fullmatch(pages, name)]
    return []


def read_fields(folder: Path) -> dict[str, Any]:
    """The arguments of the Summary that was saved in a folder."""
    if not (folder / "summary.json").is_file():
        raise ArgoraError(f"{folder} holds no summary.json. Give a folder that `argora summarize` wrote.")
    overview = read_versioned(folder / "summary.json", newest=FORMAT, written_by="argora summarize")
    with reading(folder / "responses.jsonl") as path, path.open(encoding="utf-8", newline="\n") as lines:
        responses = tuple(_response(stored_json(line)) for line in lines if line.strip())
    with reading(folder / "scorers.safetensors") as path:
        arrays = safetensors.numpy.load_file(path)
    with reading(folder / "summary.json"):
        points = tuple(map(_key_point, overview["key_points"]))
        named = {match.key_point for r in responses for match in (*r.matches, *r.near_misses)}
        if len(responses) != overview["totals"]["rows"] or named - {point.id for point in points}:
            raise ArgoraError(f"In {folder}, responses.jsonl and summary.json are not from the same run.")
        scorers = {
            Scope(scope["topic"], scope["stance"]): SavedScorer(
                tuple(scope["key_points"]), Setting(*(arrays[f"{number}.{name}"] for name in Setting._fields))
            )
            for number, scope in enumerate(overview["scopes"])
        }
        warnings = tuple(overview["warnings"])
        plain = {name: overview[name] for name in _PLAIN_FIELDS} | {
            name: overview[name] for name in _OPTIONAL_FIELDS if name in overview
        }
        return plain | {
            "key_points": points,
            "responses": responses,
            "warnings": warnings,
            "sources": tuple(map(source_from, overview.get("sources", ()))),
            "withheld_groups": tuple(overview.get("withheld_groups", ())),
            "_notices": tuple(Notice(**notice) for notice in overview.get("reading_warnings", ())),
            "_weighted_topics": tuple(map(_topic, overview["topics"] if plain.get("withheld_weights") else ())),
            "_scorers": scorers,
        }


def _response_record(response: Response) -> dict[str, Any]:
    record = {name: value for name in _RESPONSE_FIELDS if (value := getattr(response, name)) or name not in _IF_ANY}
    record |= {kind: list(map(_match_record, record[kind])) for kind in ("matches", "near_misses")}
    record["groups"] = dict(response.groups)
    return record | (structure_record(response.mined) if response.mined else {})


def _match_record(match: Match) -> dict[str, Any]:
    record = {"key_point": match.key_point, "start": match.start, "end": match.end, "score": match.score}
    return record | {"words": match.words} if match.words else record


def _response(record: dict[str, Any]) -> Response:
    matches = {
        kind: tuple(Match(**{**match, "words": tuple(map(tuple, match.get("words", ())))}) for match in record[kind])
        for kind in ("matches", "near_misses")
    }
    mined = mined_from(record, record["reason"]) if "components" in record else None
    plain = {name: value for name, value in record.items() if name not in ("components", "relations", "pages")}
    plain["options"] = {column: tuple(theirs) for column, theirs in record.get("options", {}).items()}
    if record["status"] == "unmatched" and "bare" not in record and not record["near_misses"]:
        plain["bare"] = bare_answer(record["text"], record["topic"])  # Format 1 did not always name it.
    return Response(**{**plain, **matches, "votes": record["votes"] and tuple(record["votes"]), "mined": mined})


def record_of(part: KeyPoint | TopicShares) -> dict[str, Any]:
    return dict(json.loads(json.dumps(asdict(part))))


def _key_point(record: dict[str, Any]) -> KeyPoint:
    groups = {column: _shares(theirs) for column, theirs in record["groups"].items()}
    shares = _shares({name: record[name] for name in _SHARES if record.get(name)})
    return KeyPoint(**{**_tuples(record), **shares, "groups": groups})


def _topic(record: dict[str, Any]) -> TopicShares:
    return TopicShares(**{**record, "sides": _shares(record["sides"]), "bare": _shares(record["bare"])})


def _shares(records: dict[str, Any]) -> dict[str, Share]:
    return {name: Share(**_tuples(record)) for name, record in records.items()}


def _tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
