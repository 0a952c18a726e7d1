"""The files of a saved run, format 1. docs/results.md describes them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.numpy
from safetensors import SafetensorError

from argora._errors import ArgoraError
from argora._keypoints.records import KeyPoint, Match, Response, Share
from argora._keypoints.scopes import Scope
from argora._keypoints.scoring import Setting
from argora._storage import read_versioned, replacing

FORMAT = 1
_PLAIN_FIELDS = ("title", "strictness", "stances_given", "model", "model_digest", "version")


class SavedScorer(NamedTuple):
    key_points: tuple[str, ...]
    setting: Setting


def data_files(
    overview: Mapping[str, Any], responses: Sequence[Response], scorers: Mapping[Scope, SavedScorer]
) -> dict[str, bytes]:
    scopes = [{**scope._asdict(), "key_points": saved.key_points} for scope, saved in scorers.items()]
    arrays = {
        f"{number}.{name}": array.copy(order="C")
        for number, saved in enumerate(scorers.values())
        for name, array in saved.setting._asdict().items()
    }
    return {
        "responses.jsonl": b"".join(_json(_response_record(response)) for response in responses),
        "scorers.safetensors": safetensors.numpy.save(arrays),
        "summary.json": _json({**overview, "scopes": scopes}, indent=2),
    }


def write_together(folder: Path, files: Mapping[str, bytes]) -> None:
    """No file takes its place until all have been written."""
    with ExitStack() as stack:
        for name, content in reversed(list(files.items())):
            stack.enter_context(replacing(folder / name)).write_bytes(content)


def read_fields(folder: Path) -> dict[str, Any]:
    """The arguments of the Summary that was saved in a folder."""
    if not (folder / "summary.json").is_file():
        raise ArgoraError(f"{folder} holds no summary.json. Give a folder that `argora summarize` wrote.")
    overview = read_versioned(folder / "summary.json", newest=FORMAT, written_by="argora summarize")
    with _reading(folder / "responses.jsonl") as path, path.open(encoding="utf-8", newline="\n") as lines:
        responses = tuple(_response(json.loads(line)) for line in lines if line.strip())
    with _reading(folder / "scorers.safetensors") as path:
        arrays = safetensors.numpy.load_file(path)
    with _reading(folder / "summary.json"):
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
        plain = {name: overview[name] for name in _PLAIN_FIELDS}
        return plain | {"key_points": points, "responses": responses, "warnings": warnings, "_scorers": scorers}


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
        raise ArgoraError(f"{path} is missing or damaged ({type(error).__name__}: {error}).") from error


def _json(value: object, indent: int | None = None) -> bytes:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    for separator in "\x85\u2028\u2029":  # Some readers of JSON Lines end a line at these.
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="backslashreplace") + b"\n"


def _response_record(response: Response) -> dict[str, Any]:
    matches = {
        kind: [{name: value for name, value in vars(match).items() if value != ()} for match in getattr(response, kind)]
        for kind in ("matches", "near_misses")
    }
    return {**vars(response), **matches, "groups": dict(response.groups)}


def _response(record: dict[str, Any]) -> Response:
    matches = {
        kind: tuple(Match(**{**match, "words": tuple(map(tuple, match.get("words", ())))}) for match in record[kind])
        for kind in ("matches", "near_misses")
    }
    return Response(**{**record, **matches, "votes": record["votes"] and tuple(record["votes"])})


def key_point_record(point: KeyPoint) -> dict[str, Any]:
    return dict(json.loads(json.dumps(asdict(point))))


def _key_point(record: dict[str, Any]) -> KeyPoint:
    def tuples(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}

    groups = {
        column: {value: Share(**tuples(share)) for value, share in shares.items()}
        for column, shares in record["groups"].items()
    }
    return KeyPoint(**{**tuples(record), "groups": groups})
