"""Give each row its topic, and each question its own key points."""

from collections.abc import Sequence
from dataclasses import replace

from argora._reading.cells import cell_text
from argora._reading.key_points import Point
from argora._reading.responses import Row


def with_topics(rows: Sequence[Row], topic: str | None) -> list[Row]:
    """A row's own topic comes first, then `topic` even if it is blank, then the question in its column's heading."""
    if topic is not None:
        topic = cell_text(topic).strip() or None
        return [row if row.topic or not topic else replace(row, topic=topic) for row in rows]
    wordings: dict[str, str] = {}
    for question in dict.fromkeys(row.question for row in rows if row.question and not row.topic):
        wordings.setdefault(_letters(question), question)
    if len(wordings) == 1:
        return with_topics(rows, *wordings.values())
    return [replace(r, topic=wordings[_letters(r.question)]) if r.question and not r.topic else r for r in rows]


def points_for(rows: Sequence[Row], points: Sequence[Point]) -> list[Point]:
    """Where the same people answer several questions, a point without a topic is counted apart under each.

    Points that all belong to one question also serve a heading that words it otherwise.
    """
    topics = sorted({row.topic for row in rows if row.topic})
    if len(topics) == 1 and len({point.topic for point in points}) == 1 and topics[0] in {row.question for row in rows}:
        return [replace(point, topic=None) for point in points]
    answered = {(row.author or row.id, row.topic) for row in rows} if topics[1:] else set()
    if len(answered) == len({person for person, _ in answered}):
        return list(points)
    shared = {point.id for point in points if point.topic is None}

    def under(id_: str | None, topic: str | None) -> str | None:
        return (
            f"{id_}.{topics.index(topic) + 1}" if id_ in shared and topic in topics else None if id_ in shared else id_
        )

    return [
        replace(point, id=under(point.id, topic) or point.id, topic=topic, parent=under(point.parent, topic))
        for point in points
        for topic in ([point.topic] if point.topic else topics)
    ]


def _letters(question: str) -> str:
    return "".join(filter(str.isalnum, question.casefold()))
