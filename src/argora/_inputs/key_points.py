"""Read the key points that a user supplies."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from argora._errors import ArgoraError
from argora._inputs.codebooks import codes_in
from argora._inputs.files import load
from argora._inputs.reading_log import warn
from argora._inputs.stances import parse_stance
from argora._inputs.tables.cells import cell_text, unguarded
from argora._inputs.tables.table import Table, read_table
from argora._records.key_points import DEFINING, KeyPoint, Kind, free_ids
from argora._storage import read_versioned, reading
from argora._storage.serialising import lesson_from

KEY_POINTS_SHEET = "Key points"
_UNTAUGHT = "These key points were taught, but this file lacks what they learned. That is in the run's code-frame.json."


class PointsFile(NamedTuple):
    """The workbench's export also says under which `question` (blank for none) and settings they were counted."""

    points: list[KeyPoint]
    question: str | None = None
    strictness: float | None = None
    topic_kind: str | None = None


def read_key_points(path: Path) -> PointsFile:
    """Read a point from each line, a table with a `key_point` column, a run's JSON file, or a codebook."""
    if path.suffix.lower() == ".json":
        stored = read_versioned(path, newest=1, written_by="argora summarize")
        with reading(path):
            if any(record.get("taught") for record in stored.get("key_points", [])):
                warn(path.name, _UNTAUGHT)
            about = stored.get("code_frame", {})
            settings = map(about.get, ("question", "strictness", "topic_kind"))
            return PointsFile(as_points(stored.get("key_points", []), source=str(path)), *settings)
    if path.suffix.lower() == ".qdc":
        return PointsFile(as_points(codes_in(load(path)), source=str(path)))
    return points_of_table(read_table(path, usual_sheet=KEY_POINTS_SHEET))


def points_of_table(table: Table) -> PointsFile:
    path = table.source
    if any(table.optional("labels")) and table.find("precision"):
        warn(table.origin.file, _UNTAUGHT)
    texts = table.column("text") if table.plain else table.column("key_point", "key_points", "keypoint", "text")
    columns = table.optional("key_point_id", "id"), texts, *map(table.optional, DEFINING[2:])
    if set(stances := columns[3]) == {"0", "1"}:
        columns = *columns[:3], [cell.replace("0", "-1") for cell in stances], *columns[4:]
    records = [dict(zip(DEFINING, row, strict=True)) for row in zip(*columns, strict=True)]
    records = [{name: unguarded(cell) for name, cell in r.items()} for r in records if r["text"].strip()]
    if path.lower().endswith(".xlsx"):  # An edited results.xlsx, from which a parent may have been deleted.
        ids = {record["id"] for record in records}
        records = [record if record["parent"] in ids else {**record, "parent": ""} for record in records]
    question = unguarded(_one_value(table, "question")) if table.find("question") and table.find("strictness") else None
    strictness = _one_value(table, "strictness").replace(",", ".")
    if strictness and not re.fullmatch(r"[01]?\.?\d+", strictness):
        raise ArgoraError(f"{path}: the strictness {strictness!r} is not a number from 0.1 to 1.")
    settings = float(strictness) if strictness else None, _one_value(table, "topic_kind") or None
    return PointsFile(as_points(records, source=path), question, *settings)


def _one_value(table: Table, name: str) -> str:
    if len(values := set(filter(None, table.optional(name)))) > 1:
        raise ArgoraError(f"{table.source} has several values in its column {name!r}, which holds for the whole run.")
    return min(values, default="")


def as_points(values: Iterable[Any], *, source: str) -> list[KeyPoint]:
    """Points from strings, mappings, or the key points of an earlier summary."""
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) > 1:
        raise ArgoraError(f"{source} must be a list of key points, not {type(values).__name__}.")
    points = []
    for number, value in enumerate(values, start=1):
        where = f"{source}, key point {number}"
        record = _record(value, where)
        id_, text, topic, stance, parent, kind, about, label = (cell_text(record.get(n)).strip() for n in DEFINING[:8])
        if not text:
            raise ArgoraError(f"{where} has no text.")
        points.append(
            KeyPoint(
                id=id_,
                text=text,
                topic=topic or None,
                stance=parse_stance(stance, where),
                parent=parent or None,
                kind=parse_kind(kind, where),
                description=about or None,
                label=label if label != text and any(map(str.isalpha, label)) else None,
                also=_lines(record.get("also")),
                examples=_lines(record.get("examples")),
                must_contain=parse_terms(record.get("must_contain")),
                never_contain=parse_terms(record.get("never_contain")),
                _lesson=value._learned or value._lesson
                if isinstance(value, KeyPoint)
                else lesson_from(record.get("lesson")),
            )
        )
    if not points:
        raise ArgoraError(f"{source} holds no key points.")
    if repeated := [id_ for id_, n in Counter(point.id for point in points).items() if id_ and n > 1]:
        raise ArgoraError(f"{source} uses the key point id {repeated[0]!r} more than once.")
    _check_parents(points, source)
    return with_ids(points)


def _lines(value: Any) -> tuple[str, ...]:
    lines = value if isinstance(value, list | tuple) else cell_text(value).split("\n")
    return tuple(filter(None, (cell_text(line).strip() for line in lines)))


def parse_terms(value: Any) -> tuple[str, ...]:
    return tuple(
        term.strip(' "“”') for line in _lines(value) for term in re.split("[,;|]| OR ", line) if term.strip(' *"“”')
    )


def parse_kind(cell: str, where: str) -> Kind | None:
    kinds: dict[str, Kind | None] = {"": None, "theme": "theme", "point": "point", "key point": "point"}
    if (name := " ".join(cell.replace("_", " ").casefold().split())) not in kinds:
        raise ArgoraError(f"{where}: the kind {cell!r} is neither theme nor point. Leave it blank to have it inferred.")
    return kinds[name]


def _record(value: Any, where: str) -> Mapping[str, Any]:
    if isinstance(value, Mapping):
        return {"id": value.get("key_point_id"), "text": value.get("key_point"), **value}
    if hasattr(value, "text"):
        return {name: getattr(value, name, None) for name in DEFINING}
    if isinstance(value, tuple | list):
        raise ArgoraError(
            f'{where} must be a string or a dict such as {{"id": "k1", "text": "..."}}, not a tuple or list.'
        )
    return {"text": value}


def with_ids(points: list[KeyPoint]) -> list[KeyPoint]:
    """Give each point without an id the next free one of k1, k2, ..."""
    free = free_ids({point.id for point in points})
    return [point if point.id else replace(point, id=next(free)) for point in points]


def _check_parents(points: list[KeyPoint], source: str) -> None:
    parents = {point.id: point.parent for point in points if point.id}
    for point in points:
        seen, parent = {point.id}, point.parent
        while parent is not None:
            if parent not in parents:
                raise ArgoraError(f"{source}: the parent {parent!r} is not the id of a key point.")
            if parent in seen:
                raise ArgoraError(f"{source}: the key point {parent!r} is nested under itself.")
            seen.add(parent)
            parent = parents[parent]
