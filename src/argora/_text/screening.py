"""Decide which rows hold an answer."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from argora._records.responses import NOT_GIVEN, Bare, Response, Status, TopicKind
from argora._text.campaigns import campaign_ids
from argora._text.group_values import unified_groups
from argora._text.non_answers import is_non_answer, says_no_response, says_none
from argora._text.propositions import is_proposition

_VOTE = re.compile(
    r"(?:(?P<yes>yes|yeah|yep|agreed?|i agree|strongly agree|absolutely|definitely|of course)|"
    r"no|nope|nah|never|no way|not at all|not really|disagree|i disagree|strongly disagree|"
    r"(?:absolutely|definitely|of course) not)"
    r"(?:,? (?:please|thanks|thank you))?[.!]*"
)
_ASKS_FOR_REMARKS = re.compile(
    r"\b(?:comments?|remarks?|feedback|thoughts|anything (?:else|more|further)|to (?:add|say|share|tell)|kommentare?)\b"
    r"|^\W*(?:\w+[.):] )?why\b|^(?:\W*(?:q|question|column|text|answer|response)?[\W\d_]*\w?)$",
    re.IGNORECASE,
)
"""Or asks for reasons, or is only a column's code. To these "none" says that the person has nothing to say."""
_ASKS_ABOUT_CONTACT = re.compile(r"complain|contact|report|enquir|inquir|request|went wrong", re.IGNORECASE)
_SIDES: dict[Bare | None, int] = {"yes": 1, "no": -1}
_LONGEST_BARE = 100


def screened(rows: Sequence[Response], contents: Sequence[str], kind: TopicKind | None) -> list[Response]:
    """The rows with their statuses. Answers are still unmatched. Among topics, a blank is a topic of its own."""
    blank = NOT_GIVEN if any(row.topic for row in rows) else None
    bare = [
        None if row.reason or row.is_coded else bare_answer(text, row.topic, kind)
        for row, text in zip(rows, contents, strict=True)
    ]
    statuses = list(map(_status, rows, contents, bare))
    said = [index for index, status in enumerate(statuses) if status == "unmatched" and not bare[index]]
    texts, topics = [contents[index] for index in said], [rows[index].topic for index in said]
    campaigns = dict(zip(said, campaign_ids(texts, topics, [rows[n].author or n for n in said]), strict=True))
    keys = list(zip(topics, map(_plain, texts), strict=True))
    copies = dict(zip(said, map(Counter(keys).__getitem__, keys), strict=True))
    stances = [row.stance for row in rows]
    inferred = [None] * len(rows) if any(stances) else [_SIDES.get(answer) for answer in bare]
    return [
        replace(
            row,
            status=statuses[index],
            topic=row.topic or blank,
            stance=stances[index] or inferred[index],
            groups=groups,
            options=options,
            copies=copies.get(index, 1),
            campaign=campaigns.get(index),
            bare=bare[index],
            _stance_is_inferred=bool(inferred[index]),
        )
        for index, (row, (groups, options)) in enumerate(
            zip(rows, unified_groups([r.groups for r in rows]), strict=True)
        )
    ]


def bare_answer(text: str, topic: str | None, kind: TopicKind | None) -> Bare | None:
    """A plain yes or no to a proposition, or a "none" to a question that it answers: "What went wrong?"."""
    if not topic or topic == NOT_GIVEN or len(text) > _LONGEST_BARE:
        return None
    takes_sides, takes_none = _takes(topic, kind)
    if takes_sides and (vote := _VOTE.fullmatch(_plain(text))):
        return "yes" if vote["yes"] else "no"
    return "none" if takes_none and says_none(text) else None


@lru_cache(maxsize=1024)
def _takes(topic: str, kind: TopicKind | None) -> tuple[bool, bool]:
    takes_sides = is_proposition(topic, kind)
    return takes_sides, not _ASKS_FOR_REMARKS.search(topic) and (not takes_sides or "?" in topic)


def _status(row: Response, content: str, bare: Bare | None) -> Status:
    if row.reason:
        return "excluded"
    if not row.text.strip():
        return "empty"
    if (
        bare
        or row.is_coded
        or not is_non_answer(content)
        or (says_no_response(content) and _ASKS_ABOUT_CONTACT.search(row.topic or ""))
    ):
        return "unmatched"
    return "non_answer"


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
