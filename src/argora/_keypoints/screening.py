"""Decide which rows hold an answer."""

from collections import Counter
from collections.abc import Sequence

from argora._keypoints.propositions import is_proposition
from argora._keypoints.records import Response, Status
from argora._reading.non_answers import is_non_answer
from argora._reading.responses import Row


def screened(rows: Sequence[Row]) -> list[Response]:
    """One response for each row, with answers still unmatched."""
    copies = Counter((row.topic, _plain(row.text)) for row in rows)
    responses = []
    for row in rows:
        status = _status(row)
        kept = {name: getattr(row, name) for name in ("id", "text", "author", "topic", "stance", "groups", "votes")}
        n_copies = copies[row.topic, _plain(row.text)] if status == "unmatched" else 1
        responses.append(Response(status=status, reason=row.excluded, copies=n_copies, **kept))
    return responses


def _status(row: Row) -> Status:
    if row.excluded:
        return "excluded"
    if not row.text.strip():
        return "empty"
    is_vote = is_proposition(row.topic) and _plain(row.text).strip(".!") in ("no", "nope", "yes")
    return "non_answer" if is_non_answer(row.text) and not is_vote else "unmatched"


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
