"""Decide which rows hold an answer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from argora._processes import in_processes
from argora._records.responses import NOT_GIVEN, Bare, Response, Status, TopicKind
from argora._text.campaigns import Fingerprints, campaign_ids, fingerprints
from argora._text.content import content_of
from argora._text.edited import Edited
from argora._text.group_values import unified_groups
from argora._text.hashing import stable_hash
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
_TEXTS_AT_ONCE = 4096
_SCREENED = "status", "topic", "stance", "groups", "options", "copies", "campaign", "bare", "_stance_is_inferred"
_held = attrgetter(*_SCREENED)


class _Facts(NamedTuple):
    """Of some texts, each by itself. `plain` is a hash that copies share. `edited` lacks the unchanged ones."""

    edited: dict[int, Edited]
    is_non_answer: list[bool]
    plain: np.ndarray
    prints: Fingerprints


def _facts(texts: Sequence[str]) -> _Facts:
    contents = list(map(content_of, texts))
    said = [content.text for content in contents]
    return _Facts(
        {n: content for n, content in enumerate(contents) if content.starts or content.text != texts[n]},
        list(map(is_non_answer, said)),
        np.array([stable_hash(_plain(text)) for text in said], dtype=np.uint64),
        fingerprints(said),
    )


def screened(rows: Sequence[Response], kind: TopicKind | None) -> tuple[list[Response], list[Edited]]:
    """The rows with their statuses, and what each says. Answers are still unmatched.

    Among topics, a blank is a topic of its own.
    """
    texts = [row.text for row in rows]
    chunks = [texts[first : first + _TEXTS_AT_ONCE] for first in range(0, len(texts) or 1, _TEXTS_AT_ONCE)]
    contents, declines, plain, prints = _of_all(chunks)
    bare = [
        None if row.reason or row.is_coded else bare_answer(content.text, row.topic, kind)
        for row, content in zip(rows, contents, strict=True)
    ]
    statuses, members = list(map(_status, rows, contents, declines, bare)), defaultdict(list)
    for index, (row, status, answer) in enumerate(zip(rows, statuses, bare, strict=True)):
        if status == "unmatched" and not answer:
            members[row.topic].append(index)
    topics, copies = {topic: np.array(theirs) for topic, theirs in members.items()}, np.ones(len(rows), dtype=int)
    for theirs in topics.values():
        _, kinds, counts = np.unique(plain[theirs], return_inverse=True, return_counts=True)
        copies[theirs] = counts[kinds]
    campaigns = campaign_ids([content.text for content in contents], prints, topics, [row.author for row in rows])
    blank, has_stances = NOT_GIVEN if any(row.topic for row in rows) else None, any(row.stance for row in rows)
    found = zip(rows, statuses, bare, copies.tolist(), unified_groups([row.groups for row in rows]), strict=True)
    responses = []
    for index, (row, status, answer, n_copies, (groups, options)) in enumerate(found):
        side = None if has_stances else _SIDES.get(answer)
        own = status, row.topic or blank, row.stance or side, groups, options, n_copies, campaigns.get(index), answer
        values = (*own, bool(side))
        responses.append(row if values == _held(row) else row._with(**dict(zip(_SCREENED, values, strict=True))))
    return responses, contents


def _of_all(chunks: Sequence[Sequence[str]]) -> tuple[list[Edited], list[bool], np.ndarray, Fingerprints]:
    parts = list(in_processes(_facts, chunks))
    return (
        [
            part.edited.get(n) or Edited(text)
            for part, texts in zip(parts, chunks, strict=True)
            for n, text in enumerate(texts)
        ],
        [declines for part in parts for declines in part.is_non_answer],
        np.concatenate([part.plain for part in parts]),
        Fingerprints.joined([part.prints for part in parts]),
    )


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


def _status(row: Response, content: Edited, declines: bool, bare: Bare | None) -> Status:
    if row.reason:
        return "excluded"
    if not row.text.strip():
        return "empty"
    if (
        bare
        or row.is_coded
        or not declines
        or (says_no_response(content.text) and _ASKS_ABOUT_CONTACT.search(row.topic or ""))
    ):
        return "unmatched"
    return "non_answer"


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
