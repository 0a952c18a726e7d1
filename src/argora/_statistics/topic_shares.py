"""The figures of a topic that belong to no key point: its sides, its bare answers, and what was set aside."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from argora._records.responses import Response
from argora._records.summary import SummaryData, TopicShares
from argora._statistics.shares import effective_size
from argora._statistics.tally import Tally

_LONGEST_LISTED = 100


def topic_shares(summary: SummaryData) -> tuple[TopicShares, ...]:
    if summary._weighted_topics:
        return summary._weighted_topics
    tally, found = Tally(responses := summary.responses), []
    for topic in sorted({scope.topic for scope in tally.members}, key=lambda topic: topic or ""):
        rows = np.concatenate([theirs for scope, theirs in tally.members.items() if scope.topic == topic])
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
