"""What a project knows, as the facts that its file holds. docs/workbench.md lists them."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from argora._keypoints.records import KeyPoint, Response
from argora._reading.arguments import mined_from, structure_record
from argora._reading.responses import Row
from argora._reading.sources import Notice, ReadingLog, source_from, source_record
from argora._workbench.store import Changes, Facts

_POINT_FIELDS = ("id", "text", "topic", "stance", "parent", "discovered", "also")
_ROW_FIELDS = ("id", "text", "author", "topic", "stance", "groups", "excluded", "weight")
_IDENTITY = ("has_id", "cells")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`model_digest` is that of its first matcher. `columns` and `topic` are how its first file was read.

    `remarks` say how its model was chosen, or that its counts are not those of the run that it began with.
    """

    title: str
    strictness: float
    model_digest: str
    tagger: str | None = None
    tagger_digest: str | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    topic: str | None = None
    redacted: bool = False
    min_group: int = 0
    show_contacts: bool = False
    show_ids: bool = False
    audit_size: int = 300
    run_digest: str | None = None
    remarks: Sequence[str] = ()


def settings_in(facts: Facts) -> Settings:
    return Settings(**facts["settings"][""])


def settings_fact(settings: Settings) -> Changes:
    return {("settings", ""): asdict(settings)}


def points_in(facts: Facts) -> list[KeyPoint]:
    return [KeyPoint(**{**record, "also": tuple(record["also"])}) for record in facts["points"][""]]


def points_fact(points: Iterable[KeyPoint]) -> Changes:
    return {("points", ""): [{name: getattr(point, name) for name in _POINT_FIELDS} for point in points]}


def rows_in(facts: Facts) -> list[Row]:
    return [row for key in sorted(facts["rows"]) for row in rows_of_file(facts, int(key))]


def rows_of_file(facts: Facts, number: int) -> list[Row]:
    return [
        Row(
            **{name: record[name] for name in _ROW_FIELDS},
            **{name: record.get(name) for name in _IDENTITY},
            votes=record["votes"] and tuple(record["votes"]),
            mined=mined_from(record, record["excluded"]) if "components" in record else None,
        )
        for record in facts["rows"][f"{number:06}"]
    ]


def rows_fact(number: int, rows: Sequence[Row]) -> Changes:
    """For the file with this number."""
    records = [
        {name: getattr(row, name) for name in (*_ROW_FIELDS, *_IDENTITY, "votes")}
        | (structure_record(row.mined) if row.mined else {})
        for row in rows
    ]
    return {("rows", f"{number:06}"): records}


def reading_in(facts: Facts) -> ReadingLog:
    records = [record for _, record in sorted(facts.get("reading", {}).items())]
    return ReadingLog(
        [source_from(source) for record in records for source in record["sources"]],
        [Notice(*notice) for record in records for notice in record["notices"]],
    )


def reading_fact(number: int, log: ReadingLog) -> Changes:
    """How the file with this number was read."""
    return {("reading", f"{number:06}"): {"sources": list(map(source_record, log.sources)), "notices": log.notices}}


def row_of(response: Response, *, stances_given: bool) -> Row:
    return Row(
        **{
            name: getattr(response, name)
            for name in ("id", "text", "author", "topic", "groups", "votes", "weight", "mined")
        },
        stance=response.stance if stances_given else None,
        excluded=response.reason,
    )


def text_key(text: str) -> str:
    """Decisions are filed by an answer's text, so they hold for its copies and for answers that are added later."""
    return hashlib.sha256(text.encode()).hexdigest()[:20]
