"""Run the product on labelled topics, as a user would, and measure what comes out."""

from collections.abc import Sequence
from dataclasses import replace

from argora._evaluation import measures
from argora._keypoints.corpus import Vectors
from argora._keypoints.pipeline import analyse, score_all
from argora._keypoints.records import Response
from argora._models.matcher import Matcher
from argora._progress import Progress, silent
from argora._reading.key_points import Point
from argora._reading.labelled import LabelledTopic
from argora._reading.responses import Row

Figures = dict[str, float | None]

MEANINGS = {
    "strict": "Strict mAP",
    "relaxed": "Relaxed mAP",
    "old_strict": "Strict mAP, old formula",
    "old_relaxed": "Relaxed mAP, old formula",
    "f1": "F1 of labelled pairs",
    "precision": "Precision",
    "recall": "Recall",
    "share_error": "Error in a point's share, in points",
    "undecided": "Share of matches without a label",
    "calibration_error": "Calibration error",
    "matched": "Stance hidden: share matched",
    "wrong_side": "Stance hidden: matches on the wrong side",
    "stance_accuracy": "Stance hidden: answers given the right stance",
    "ari": "Discovery: adjusted Rand index",
    "found": "Discovery: true points found",
    "redundant": "Discovery: redundant points",
    "points": "Discovery: points for each topic and stance",
    "stray": "Discovery: answers without a true point matched",
}


def evaluate_matching(
    matcher: Matcher, topics: Sequence[LabelledTopic], vectors: Vectors, strictness: float, progress: Progress
) -> Figures:
    """Ranking and counting, with the key points and stances given."""
    topics = _with_unique_ids(topics)
    scores: dict[str, dict[str, float]] = {}
    ranked: dict[str, dict[str, float]] = {}
    for done, topic in enumerate(topics):
        progress("Measuring matches", done, len(topics))
        rows = _rows(topic)
        for table, ranking in ((scores, False), (ranked, True)):
            theirs = score_all(rows, _points(topic), matcher, vectors, silent, ranking=ranking)
            table.update(zip((row.id for row in rows), theirs, strict=True))
    matches = {
        answer: [point for point, score in theirs.items() if score >= strictness] for answer, theirs in scores.items()
    }
    return {
        **measures.mean_average_precision(topics, ranked),
        **measures.counts(topics, matches),
        "calibration_error": measures.calibration_error(topics, scores),
    }


def evaluate_matcher(
    matcher: Matcher, topics: Sequence[LabelledTopic], strictness: float, progress: Progress
) -> Figures:
    """Also with the answers' stances hidden, and with the key points hidden."""
    vectors = Vectors(matcher.encoder)
    figures = evaluate_matching(matcher, topics, vectors, strictness, progress)
    topics = _with_unique_ids(topics)
    hidden: list[Response] = []
    found: list[Response] = []
    for done, topic in enumerate(topics):
        progress("Measuring sides and discovery", done, len(topics))
        blind = [replace(row, stance=None) for row in _rows(topic)]
        hidden += analyse(
            blind, _points(topic), matcher, vectors, discovering=False, strictness=strictness, progress=silent
        ).responses
        found += analyse(
            _rows(topic), (), matcher, vectors, discovering=True, strictness=strictness, progress=silent
        ).responses
    if any(answer.stance for topic in topics for answer in topic.answers):
        matches = {response.id: [match.key_point for match in response.matches] for response in hidden}
        figures |= measures.sides(topics, matches, {response.id: response.stance for response in hidden})
    return figures | measures.discovery(topics, {r.id: [match.key_point for match in r.matches] for r in found})


def _with_unique_ids(topics: Sequence[LabelledTopic]) -> list[LabelledTopic]:
    return [
        replace(topic, answers=[replace(answer, id=f"{number}.{i}") for i, answer in enumerate(topic.answers)])
        for number, topic in enumerate(topics)
    ]


def _rows(topic: LabelledTopic) -> list[Row]:
    """A stance that no key point shares could only hide the points from the answer."""
    has_sides = any(point.stance for point in topic.points)
    return [
        Row(id=a.id, text=a.text, topic=topic.topic or None, stance=a.stance if has_sides else None)
        for a in topic.answers
    ]


def _points(topic: LabelledTopic) -> list[Point]:
    return [Point(id=p.id, text=p.text, topic=topic.topic or None, stance=p.stance, parent=None) for p in topic.points]
