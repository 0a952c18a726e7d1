"""code-frame.json, format 1: a run's themes and points with their rules and lessons, and none of its answers."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from argora._records.key_points import DEFINING, KeyPoint
from argora._records.summary import SummaryData
from argora._records.teaching import Lesson
from argora._storage import json_bytes
from argora._storage.serialising import lesson_from

NAME = "code-frame.json"
FORMAT = 1


def frame_bytes(summary: SummaryData) -> bytes:
    """A single topic is not the points' own, so that next year's question may be worded otherwise."""
    topics = {response.topic for response in summary.responses}
    question = topics.pop() if len(topics) == 1 else None
    records = [
        {name: getattr(point, name) for name in DEFINING}
        | {"topic": None if question else point.topic}
        | {"lesson": _record(point._learned or point._lesson), "began_with": _record(point._lesson)}
        for point in summary.key_points
    ]
    about = {"question": question, "strictness": summary.strictness, "topic_kind": summary.topic_kind}
    return json_bytes(
        {"format": FORMAT, "code_frame": {"model": summary.model, **about}, "key_points": records}, indent=2
    )


def with_lessons(points: Sequence[KeyPoint], records: Sequence[Mapping[str, Any]]) -> tuple[KeyPoint, ...]:
    """As the run that wrote the `records` had them."""
    by_id = {record["id"]: record for record in records}
    return tuple(
        replace(p, _lesson=lesson_from(own["began_with"]), _learned=lesson_from(own["lesson"]) if p.taught else None)
        for p in points
        for own in (by_id[p.id],)
    )


def _record(lesson: Lesson | None) -> dict[str, Any] | None:
    return asdict(lesson) if lesson else None
