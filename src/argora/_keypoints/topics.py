"""Give each row its topic, and each question its own key points."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

from argora._errors import ArgoraError
from argora._inputs.tables.cells import cell_text, name_key
from argora._records.key_points import KeyPoint, points_by_scope
from argora._records.responses import Response, Scope


def with_topics(rows: Sequence[Response], topic: str | None) -> list[Response]:
    """A row's own topic comes first, then `topic` even if it is blank, then the question in its column's heading."""
    if topic is not None:
        topic = cell_text(topic).strip() or None
        return [row if row.topic or not topic else row._with(topic=topic) for row in rows]
    wordings: dict[str, str] = {}
    for question in dict.fromkeys(row._origin.question for row in rows if row._origin.question and not row.topic):
        wordings.setdefault(_letters(question), question)
    if len(wordings) == 1:
        return with_topics(rows, *wordings.values())
    return [
        r._with(topic=wordings[_letters(r._origin.question)]) if r._origin.question and not r.topic else r for r in rows
    ]


def points_for(rows: Sequence[Response], points: Sequence[KeyPoint]) -> list[KeyPoint]:
    """Where the same people answer several questions, a point without a topic is counted apart under each.

    Points that all belong to one question also serve a heading that words it otherwise.
    """
    topics = sorted({row.topic for row in rows if row.topic})
    if (
        len(topics) == 1
        and len({point.topic for point in points}) == 1
        and topics[0] in {row._origin.question for row in rows}
    ):
        return [replace(point, topic=None) for point in points]
    answered = {(row.author or row.id, row.topic) for row in rows} if topics[1:] else set()
    if len(answered) == len({person for person, _ in answered}):
        return list(points)
    shared = {point.id for point in points if point.topic is None}
    taken = {point.id for point in points} - shared

    def under(id_: str | None, topic: str | None) -> str | None:
        if id_ not in shared or topic not in topics:
            return None if id_ in shared else id_
        ids = (f"{id_}{'.' * n_dots}{topics.index(topic) + 1}" for n_dots in count(1))
        return next(own for own in ids if own not in taken)

    return [
        replace(point, id=under(point.id, topic) or point.id, topic=topic, parent=under(point.parent, topic))
        for point in points
        for topic in ([point.topic] if point.topic else topics)
    ]


def _letters(question: str) -> str:
    return "".join(filter(str.isalnum, question.casefold()))


def with_spelled_topics(given: Sequence[KeyPoint], scopes: Collection[Scope]) -> list[KeyPoint]:
    """A point's topic is spelled as the answers spell it. If they all have one topic, so has every point."""
    topics = {scope.topic for scope in scopes}
    spellings = {name_key(topic or ""): topic for topic in sorted(topics, key=str)} | {t: t for t in topics if t}
    if len(topics) == 1:
        spellings[""] = next(iter(topics))
    points = [
        replace(
            point, topic=spellings.get(point.topic or "") or spellings.get(name_key(point.topic or "")) or point.topic
        )
        for point in given
    ]
    if points and scopes and not any(points_by_scope(points, scopes).values()):
        topic, stance = next(iter(scopes))
        raise ArgoraError(
            f"No key point has the topic and stance of any answer. One key point has {given[0].topic!r} and "
            f"{given[0].stance}, for example, and one answer {topic!r} and {stance}."
        )
    return points
