"""The figures of a topic that belong to no key point: its sides, its bare answers, and what was set aside."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from argora._keypoints.records import Response, Share
from argora._keypoints.shares import effective_size
from argora._keypoints.tally import Tally

_LONGEST_LISTED = 100


@dataclass(frozen=True)
class TopicShares:
    """Of the people who answered a topic: those on each of its `sides`, and those who gave each `bare` answer.

    With their weights they tell as much as `effective_people` would without.
    """

    topic: str | None
    sides: Mapping[str, Share]
    bare: Mapping[str, Share]
    effective_people: int


def topic_shares(responses: Sequence[Response]) -> tuple[TopicShares, ...]:
    tally, found = Tally(responses, stances_given=False), []
    for (topic, _), rows in sorted(tally.members.items(), key=lambda item: item[0].topic or ""):
        by_side, by_answer = defaultdict(list), defaultdict(list)
        for row in rows.tolist():
            by_side[responses[row].stance].append(row)
            by_answer[responses[row].bare].append(row)
        sides = {"for": by_side[1], "against": by_side[-1]} if by_side[1] or by_side[-1] else {}
        found.append(
            TopicShares(
                topic,
                {side: tally.share(np.array(theirs, dtype=int), rows) for side, theirs in sides.items()},
                {name: tally.share(np.array(by_answer[name]), rows) for name in sorted(filter(None, by_answer))},
                round(effective_size(tally.weights[tally.people_in(rows)])),
            )
        )
    return tuple(found)


def set_aside(responses: Sequence[Response]) -> list[tuple[str, int]]:
    """Each non-answer in its usual spelling with its number of rows, the commonest first."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for response in responses:
        if response.status == "non_answer":
            text = " ".join(response.text.split())[:_LONGEST_LISTED]
            spellings[text.casefold().rstrip(".! ")][text] += 1
    found = [(min(theirs, key=lambda text: (-theirs[text], text)), theirs.total()) for theirs in spellings.values()]
    return sorted(found, key=lambda pair: (-pair[1], pair[0]))
