"""What a project knows, as the facts that its file holds. docs/workbench.md lists them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from argora._keypoints.scored_answers import ModelName, ScoredAnswers
from argora._keypoints.stored_scores import wordings_key
from argora._records.key_points import KeyPoint
from argora._records.responses import Response, TopicKind
from argora._records.sources import Notice, ReadingLog
from argora._statistics.shares import FEWEST_AUDITED
from argora._storage import short_digest
from argora._storage.projects import PASSAGES, Changes, Facts, PackedScores
from argora._storage.serialising import (
    built,
    key_point_from,
    record_of,
    response_from,
    response_record,
    source_from,
)


@dataclass(frozen=True, kw_only=True)
class ProjectSettings:
    """`model_digest` is that of its first matcher. `columns` and `topic` are how its first file was read.

    `remarks` say how its model was chosen. `names` are the analyst's corrections to the masks.
    """

    title: str
    strictness: float
    model_digest: str
    tagger: str | None = None
    tagger_digest: str | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    topic: str | None = None
    redacted: bool = False
    find_names: bool = True
    names: dict[str, bool] = field(default_factory=dict)
    min_group: int = 0
    show_contacts: bool = False
    show_ids: bool = False
    audit_size: int = 300
    run_digest: str | None = None
    topic_kind: TopicKind | None = None
    remarks: Sequence[str] = ()


def settings_in(facts: Facts) -> ProjectSettings:
    return built(ProjectSettings, facts["settings"][""])


def settings_fact(settings: ProjectSettings) -> Changes:
    return {("settings", ""): asdict(settings)}


def model_in(facts: Facts) -> ModelName:
    return built(ModelName, facts["model"][""])


def model_fact(model: ModelName) -> Changes:
    return {("model", ""): model._asdict()}


def points_in(facts: Facts) -> list[KeyPoint]:
    return list(map(key_point_from, facts["points"][""]))


def points_fact(points: Iterable[KeyPoint]) -> Changes:
    records = [record_of(p._uncounted) | ({"_lesson": asdict(p._lesson)} if p._lesson else {}) for p in points]
    return {("points", ""): records}


@dataclass(frozen=True)
class Candidate:
    """A key point that could be added under the `theme` with this wording. `unmatched` of its `people` had none."""

    point: KeyPoint
    theme: str | None
    people: int
    unmatched: int
    quotes: Sequence[str]


def candidates_in(facts: Facts) -> list[Candidate]:
    records = facts.get("candidates", {}).get("", ())
    return [built(Candidate, record, point=key_point_from(record["point"])) for record in records]


def candidate_key(point: KeyPoint) -> str:
    """A wording that is rejected for one question may suit another."""
    return text_key(f"{point.topic}\n{point.text}")


def candidates_fact(candidates: Iterable[Candidate]) -> Changes:
    return {("candidates", ""): [vars(one) | {"point": record_of(one.point._uncounted)} for one in candidates]}


def rows_of_file(facts: Facts, number: int) -> list[Response]:
    return list(map(response_from, facts["rows"][f"{number:06}"]))


def people_fact(answers: ScoredAnswers) -> Changes:
    """So that the list of projects need not read their rows."""
    return {("people", ""): len(answers.sample.rows)}


def rows_fact(number: int, rows: Sequence[Response]) -> Changes:
    """For the file with this number."""
    records = [response_record(row) | {"has_id": row._origin.has_id, "cells": row._origin.cells} for row in rows]
    return {("rows", f"{number:06}"): records}


def answers_key(facts: Facts) -> str:
    """Under which the scores of these rows by this model are filed."""
    rows = json.dumps([records for _, records in sorted(facts["rows"].items())])
    return short_digest(f"{model_in(facts).identity} {rows}".encode())


def scores_key(facts: Facts) -> str:
    """Under which the scores for these wordings, as taught by these labels, are filed among those of the rows."""
    if model_in(facts).is_frozen:
        return "frozen"
    decided = json.dumps(facts.get("decisions", {}), sort_keys=True)
    if len(facts.get("audit", {})) >= FEWEST_AUDITED:
        decided += json.dumps(facts["audit"], sort_keys=True)
    return f"{wordings_key(points_in(facts))} {short_digest(decided.encode())}"


def filed(answers: str, facts: Facts, passages: bytes | None, scores: bytes) -> PackedScores:
    return {(answers, scores_key(facts)): scores} | ({(answers, PASSAGES): passages} if passages else {})


def rows_in(facts: Facts) -> list[Response]:
    return [row for key in sorted(facts["rows"]) for row in rows_of_file(facts, int(key))]


def reading_in(facts: Facts) -> ReadingLog:
    records = [record for _, record in sorted(facts.get("reading", {}).items())]
    return ReadingLog(
        [source_from(source) for record in records for source in record["sources"]],
        [Notice(*notice) for record in records for notice in record["notices"]],
    )


def reading_fact(number: int, log: ReadingLog) -> Changes:
    """How the file with this number was read."""
    return {("reading", f"{number:06}"): {"sources": list(map(record_of, log.sources)), "notices": log.notices}}


def text_key(text: str) -> str:
    """Decisions are filed by an answer's text, so they hold for its copies and for answers that are added later."""
    return hashlib.sha256(text.encode()).hexdigest()[:20]
