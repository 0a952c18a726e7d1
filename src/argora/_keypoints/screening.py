"""Decide which rows hold an answer."""

import re
from collections import Counter
from collections.abc import Sequence

from argora._keypoints.campaigns import campaign_ids
from argora._keypoints.propositions import is_proposition
from argora._keypoints.records import Response, Status
from argora._reading.non_answers import is_non_answer
from argora._reading.responses import NOT_GIVEN, Row

_VOTE = re.compile(
    r"(?:(?P<yes>yes|yeah|yep|agreed?|i agree|strongly agree|absolutely|definitely|of course)|"
    r"no|nope|nah|never|no way|not at all|disagree|i disagree|strongly disagree|"
    r"(?:absolutely|definitely|of course) not)"
    r"(?:,? (?:please|thanks|thank you))?[.!]*"
)


def screened(rows: Sequence[Row], *, stances_given: bool) -> list[Response]:
    """One response for each row, with answers still unmatched. Among topics, a blank is a topic of its own."""
    blank = NOT_GIVEN if any(row.topic for row in rows) else None
    votes = [_vote(row.text, row.topic) for row in rows]
    statuses = list(map(_status, rows, votes))
    said = [index for index, status in enumerate(statuses) if status == "unmatched" and not votes[index]]
    texts, topics = [rows[index].text for index in said], [rows[index].topic for index in said]
    campaigns = dict(zip(said, campaign_ids(texts, topics, [rows[n].author or n for n in said]), strict=True))
    keys = list(zip(topics, map(_plain, texts), strict=True))
    copies = dict(zip(said, map(Counter(keys).__getitem__, keys), strict=True))
    return [
        Response(
            id=row.id,
            text=row.text,
            status=statuses[index],
            author=row.author,
            topic=row.topic or blank,
            stance=row.stance if stances_given else votes[index],
            groups=row.groups,
            votes=row.votes,
            reason=row.excluded,
            copies=copies.get(index, 1),
            campaign=campaigns.get(index),
            weight=row.weight,
            decisions=row.decisions,
            mined=row.mined,
        )
        for index, row in enumerate(rows)
    ]


def is_scored(response: Response) -> bool:
    """A bare yes or no to a proposition is an answer and takes a side, but it makes no point."""
    return response.answered and not _vote(response.text, response.topic)


def _vote(text: str, topic: str | None) -> int | None:
    found = _VOTE.fullmatch(_plain(text)) if topic else None
    return (1 if found["yes"] else -1) if found and is_proposition(topic) else None


def _status(row: Row, vote: int | None) -> Status:
    if row.excluded:
        return "excluded"
    if not row.text.strip():
        return "empty"
    return "non_answer" if is_non_answer(row.text) and not vote else "unmatched"


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
