"""Say so when it was not the model alone that decided a match: a person, a rule, or what labels taught."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from argora._keypoints.teaching.rules import binding, broken_rule
from argora._records.explanations import ExplanationData
from argora._records.key_points import KeyPoint
from argora._records.responses import Response
from argora._text.passages import sentences

_Explanation = TypeVar("_Explanation", bound=ExplanationData)

_NEW_TEXT = "This is the model's own score. The run's were corrected by what labelled answers taught."


def with_outcome(
    explanation: _Explanation, points: Sequence[KeyPoint], point: KeyPoint, row: Response | None
) -> _Explanation:
    """Its score and words stay the model's. Whether it matched becomes what the run counted for the `row`."""
    text, (start, end) = explanation.text, explanation.passage or (0, len(explanation.text))
    broken = broken_rule(
        binding(points, point), " ".join(text[a:b] for a, b in sentences(text) if a < end and start < b)
    )
    is_counted = (
        any(match.key_point == point.id for match in row.matches) if row else explanation.matched and not broken
    )
    if row and point.id in row.decisions:
        cause = "a person decided so"
    elif broken and not is_counted:
        cause = f"a rule decided, since the sentence {broken}"
    elif row and point.taught:
        scores = [match.score for match in (*row.matches, *row.near_misses) if match.key_point == point.id]
        whose = " (some of them a language model's)" * bool(point.taught.model_labels)
        score = f"{max(scores):.2f}" if scores else "under 0.10"
        verb = "corrected the score" if is_counted == explanation.matched else "decided, by correcting the score"
        cause = f"teaching from {point.taught.labels:,} labels{whose} {verb} to {score}"
    else:
        return replace(explanation, notes=explanation.notes + (_NEW_TEXT,) * bool(point.taught))
    verdict = f"{'Counted' if is_counted else 'Not counted'}: {cause}. By the model alone: {explanation.verdict}"
    return replace(explanation, matched=bool(is_counted), verdict=verdict)
