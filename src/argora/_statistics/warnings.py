"""What an analyst should know about the input before quoting a count."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from argora._records.key_points import KeyPoint, points_by_scope
from argora._records.responses import Response
from argora._statistics.tally import by_scope
from argora._text.campaigns import campaigns_in
from argora._text.content import content_of

READ_FIRST = " Read the answers before you publish them."
"""Advice to the analyst, which a report leaves out."""
_CAMPAIGNS_NAMED = 3


def data_warnings(points: Sequence[KeyPoint], responses: Sequence[Response]) -> list[str]:
    return [*input_warnings(responses), *_result_warnings(points, responses)]


def input_warnings(responses: Sequence[Response]) -> Iterator[str]:
    answers = [response for response in responses if response.answered]
    campaigns = campaigns_in(answers)
    for campaign in campaigns[:_CAMPAIGNS_NAMED]:
        shown = " ".join(content_of(campaign.text).text.split())
        shown = shown if len(shown) <= 80 else shown[:79] + "…"
        same = "the same answer" if campaign.wordings == 1 else "nearly the same answer"
        yield f"Likely campaign: {same} was given {campaign.rows:,} times, and every copy is counted: “{shown}”"
    if campaigns[_CAMPAIGNS_NAMED:]:
        yield f"{len(campaigns) - _CAMPAIGNS_NAMED:,} more answers were copied often enough to be likely campaigns."
    if silent := [response.id for response in answers if response.mined and not response.mined.claims]:
        yield f"No claim was found in {len(silent):,} of {len(answers):,} documents, such as {silent[0]!r}."
    if len(responses) == 1 and responses[0].mined:
        yield "This is one document, and a key point needs two. A text file is read whole; a table has one in each row."
    suspects = responses if len({response.id for response in responses}) < len(responses) else ()
    if repeated := sorted(id_ for (id_, _), n in Counter((r.id, r.topic) for r in suspects).items() if n > 1):
        yield (
            f"Duplicate ids: {len(repeated):,}, such as {repeated[0]!r}. Their rows are counted apart unless they "
            "share an author: if the id names a person, give it as the author."
        )


def _result_warnings(points: Sequence[KeyPoint], responses: Sequence[Response]) -> Iterator[str]:
    members = by_scope(responses, np.flatnonzero([response._is_scored for response in responses]))
    answers = {scope: len(rows) for scope, rows in members.items()}
    if not points:
        yield "No key points were found: " + (
            "no two people make the same point." if answers else "no row makes a point."
        )
    elif answers:
        if idle := [point for point in points if not point.base]:
            yield f"Key points whose topic and stance no answer has: {len(idle):,}, such as “{idle[0].name}”."
        if bare := [scope for scope, met in points_by_scope(points, answers).items() if not met]:
            example = f", for example under “{min(scope.topic or '' for scope in bare)}”" if bare[0].topic else ""
            yield f"Answers with no key point for their topic and stance: {sum(answers[s] for s in bare):,}{example}."
