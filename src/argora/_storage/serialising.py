"""Records as JSON holds them, for runs, mined folders and projects alike. Reading ignores what it does not know."""

import json
from collections.abc import Hashable, Mapping
from dataclasses import asdict, fields
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, cast

from argora._records.arguments import Component, Link, MinedText
from argora._records.key_points import KeyPoint, RatingEffect, Share
from argora._records.matches import SENTIMENT_AT, SENTIMENTS, HeldMatches, Match, PackedMatches
from argora._records.responses import HELD_AS, NO_ORIGIN, Origin, Response
from argora._records.sources import Source
from argora._records.summary import TopicShares
from argora._records.teaching import Lesson, Taught

_T = TypeVar("_T")

_RESPONSE_FIELDS = [f.name for f in fields(Response) if f.name != "mined" and not f.name.startswith("_")]
_values_of = attrgetter(*(HELD_AS[name] for name in _RESPONSE_FIELDS))
_IF_ANY = ("campaign", "decisions", "audit", "bare", "options", "model_labels", "is_coded")
_BY_GROUP = ("groups", "group_audits")
_SHARES = ("audit", "without_campaigns", "subtree", "subtree_audit")


def built(kind: type[_T], record: Mapping[str, Any], /, **parts: Any) -> _T:
    """A dataclass or named tuple from the fields that it has. `parts` take the place of the record's own."""
    return kind(
        **{name: record[name] for name in _names(cast(Hashable, kind)) if name in record and name not in parts}, **parts
    )


@cache
def _names(kind: Any) -> tuple[str, ...]:
    return getattr(kind, "_fields", None) or tuple(f.name for f in fields(kind))


def record_of(part: KeyPoint | TopicShares | Source) -> dict[str, Any]:
    """Its public fields."""
    return dict(json.loads(json.dumps({name: value for name, value in asdict(part).items() if name[0] != "_"})))


def response_record(response: Response) -> dict[str, Any]:
    record = dict(zip(_RESPONSE_FIELDS, _values_of(response), strict=True))
    for name in _IF_ANY:
        if not record[name]:
            del record[name]
    if response.rating is None:
        del record["rating"]
    record["matches"], record["near_misses"] = _match_records(response._matches), _match_records(response._near_misses)
    record["groups"] = dict(response.groups)
    return record | structure_record(response.mined) if response.mined else record


def response_from(record: Mapping[str, Any], *, infers_stances: bool = False) -> Response:
    reason = record.get("reason", record.get("excluded"))  # The second is its name in a project of format 1.
    return built(
        Response,
        record,
        **{kind: tuple(map(_match, record.get(kind, ()))) for kind in ("matches", "near_misses")},
        reason=reason,
        votes=record["votes"] and tuple(record["votes"]),
        options=_tuples(record.get("options", {})),
        mined=mined_from(record, reason) if "components" in record else None,
        _stance_is_inferred=infers_stances and record["stance"] is not None,
        _origin=built(Origin, record, pages=()) if "has_id" in record else NO_ORIGIN,
    )


def key_point_from(record: Mapping[str, Any]) -> KeyPoint:
    groups = {n: {column: _shares(theirs) for column, theirs in record.get(n, {}).items()} for n in _BY_GROUP}
    taught = built(Taught, record["taught"]) if record.get("taught") else None
    parts: dict[str, Any] = {"taught": taught, "_lesson": lesson_from(record.get("_lesson"))}
    parts["waves"] = _shares(record.get("waves", {}))
    parts["rating"] = built(RatingEffect, _tuples(record["rating"])) if record.get("rating") else None
    shares = _shares({name: record[name] for name in _SHARES if record.get(name)})
    return built(KeyPoint, _tuples(record), **shares, **groups, **parts, kind=record.get("kind", "point"))


def lesson_from(record: Mapping[str, Any] | None) -> Lesson | None:
    if not record:
        return None
    numbers = {f.name: f.type(record[f.name]) for f in fields(Lesson) if f.type is float or f.type is int}
    return built(Lesson, record, **numbers, before=lesson_from(record.get("before")))


def topic_from(record: Mapping[str, Any]) -> TopicShares:
    return built(TopicShares, record, sides=_shares(record["sides"]), bare=_shares(record["bare"]))


def source_from(record: Mapping[str, Any]) -> Source:
    return built(Source, _tuples(record), columns=_tuples(record["columns"]))


def structure_record(mined: MinedText) -> dict[str, Any]:
    return {
        "components": [{**vars(component), "attributes": dict(component.attributes)} for component in mined.components],
        "relations": list(map(vars, mined.relations)),
        "pages": mined.pages,
    }


def mined_from(record: Mapping[str, Any], excluded: str | None) -> MinedText:
    components = tuple(built(Component, c, words=tuple(map(tuple, c["words"]))) for c in record["components"])
    relations = tuple(built(Link, link) for link in record["relations"])
    if unknown := {end for link in relations for end in (link.source, link.target)} - {c.id for c in components}:
        raise KeyError(min(unknown))
    return built(MinedText, _tuples(record), components=components, relations=relations, excluded=excluded)


def _match_records(matches: HeldMatches) -> list[dict[str, Any]]:
    if not isinstance(matches, PackedMatches):
        return list(map(_match_record, matches))
    ids = matches.ids
    return [
        {"key_point": ids[point], "start": start, "end": end, "score": score, "sentiment": SENTIMENTS[sentiment]}
        if sentiment >= 0
        else {"key_point": ids[point], "start": start, "end": end, "score": score}
        for point, start, end, score, sentiment in matches.values()
    ]


def _match_record(match: Match) -> dict[str, Any]:
    record: dict[str, Any] = {
        "key_point": match.key_point,
        "start": match.start,
        "end": match.end,
        "score": match.score,
    }
    if match.sentiment:
        record["sentiment"] = match.sentiment
    if match.words:
        record["words"] = match.words
    return record


def _match(record: Mapping[str, Any]) -> Match:
    match = built(Match, record, words=tuple(map(tuple, record.get("words", ()))))
    if not 0 <= match.start <= match.end or match.sentiment not in SENTIMENT_AT:
        raise ValueError(f"{record} is no match")
    return match


def _shares(records: Mapping[str, Any]) -> dict[str, Share]:
    return {name: built(Share, _tuples(record)) for name, record in records.items()}


def _tuples(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
