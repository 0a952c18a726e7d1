"""Run the product on labelled topics, as a user would, and measure what comes out."""

from collections.abc import Sequence
from dataclasses import replace

from argora._evaluation import measures
from argora._inputs.corpora.labelled import LabelledTopic
from argora._keypoints.analysis import TABLE_DIGITS, Analysis
from argora._keypoints.discovery.search import Request
from argora._models.cross_encoder import Wording
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Matcher
from argora._progress import Progress
from argora._records.key_points import KeyPoint
from argora._records.responses import Response

Figures = dict[str, float | None]

_STRICTNESSES = sorted((step / 100 for step in range(20, 71)), key=lambda strictness: abs(strictness - 0.4))
"""Of equally good ones, the most usual wins."""

MEANINGS = {
    "strict": "Strict mAP",
    "relaxed": "Relaxed mAP",
    "old_strict": "Strict mAP, old formula",
    "old_relaxed": "Relaxed mAP, old formula",
    "bare_strict": "Network alone: strict mAP",
    "bare_relaxed": "Network alone: relaxed mAP",
    "bare_old_strict": "Network alone: strict mAP, old formula",
    "bare_old_relaxed": "Network alone: relaxed mAP, old formula",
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
    scores, ranked = _scores(matcher, topics, vectors, progress)
    bare = {id_: theirs for topic in topics for id_, theirs in _bare_scores(matcher, topic, vectors, scores).items()}
    matches = {
        answer: [point for point, score in theirs.items() if score >= strictness] for answer, theirs in scores.items()
    }
    return {
        **measures.mean_average_precision(topics, ranked),
        **{f"bare_{name}": figure for name, figure in measures.mean_average_precision(topics, bare).items()},
        **measures.counts(topics, matches),
        "calibration_error": measures.calibration_error(topics, scores),
    }


def balanced_strictness(
    matcher: Matcher, topics: Sequence[LabelledTopic], vectors: Vectors, progress: Progress
) -> float:
    """The strictness at which as many labelled pairs are matched as are true, within sensible bounds."""
    topics = _with_unique_ids(topics)
    scores, _ = _scores(matcher, topics, vectors, progress)
    pairs = [
        (scores[a.id].get(point, 0.0), label) for t in topics for a in t.answers for point, label in a.labels.items()
    ]
    n_true = sum(label for _, label in pairs)
    return min(_STRICTNESSES, key=lambda strictness: abs(sum(score >= strictness for score, _ in pairs) - n_true))


def matcher_figures(
    matcher: Matcher, topics: Sequence[LabelledTopic], strictness: float, progress: Progress
) -> Figures:
    """Also with the answers' stances hidden, and with the key points hidden."""
    vectors = Vectors(matcher.encoder)
    figures = evaluate_matching(matcher, topics, vectors, strictness, progress)
    topics = _with_unique_ids(topics)
    hidden: list[Response] = []
    found: dict[str, list[str]] = {}
    for done, topic in enumerate(topics):
        progress("Measuring sides and discovery", done, len(topics))
        blind = [replace(row, stance=None) for row in _rows(topic)]
        analysis = Analysis(blind, matcher, vectors)
        hidden += analysis.matched(analysis.key_points(_points(topic)), strictness)
        analysis = Analysis(_rows(topic), matcher, vectors)
        entries = analysis.key_points((), Request(strictness))
        points = {point.id for point in entries if point.kind == "point"}
        responses = analysis.matched(entries, strictness)
        found |= {r.id: [match.key_point for match in r.matches if match.key_point in points] for r in responses}
    if any(answer.stance for topic in topics for answer in topic.answers):
        matches = {response.id: [match.key_point for match in response.matches] for response in hidden}
        figures |= measures.sides(topics, matches, {response.id: response.stance for response in hidden})
    return figures | measures.discovery(topics, found)


def _scores(
    matcher: Matcher, topics: Sequence[LabelledTopic], vectors: Vectors, progress: Progress
) -> tuple[measures.Scores, measures.Scores]:
    """Probabilities, and scores for ranking."""
    scores: dict[str, dict[str, float]] = {}
    ranked: dict[str, dict[str, float]] = {}
    for done, topic in enumerate(topics):
        progress("Measuring matches", done, len(topics))
        analysis = Analysis(rows := _rows(topic), matcher, vectors, digits=TABLE_DIGITS)
        points = analysis.key_points(_points(topic))
        for table, ranking in ((scores, False), (ranked, True)):
            table.update(zip((row.id for row in rows), analysis.table(points, ranking=ranking), strict=True))
    return scores, ranked


def _bare_scores(matcher: Matcher, topic: LabelledTopic, vectors: Vectors, met: measures.Scores) -> measures.Scores:
    """As papers score a pair: the cosine of the two whole texts, or a cross-encoder's output."""
    pairs = [(answer, point) for answer in topic.answers for point in topic.points if point.id in met[answer.id]]
    if matcher.cross_encoder:
        values = matcher.cross_encoder.logits([Wording(a.text, p.text, topic.topic) for a, p in pairs])
    else:
        values = (vectors.of([a.text for a, _ in pairs]) * vectors.of([p.text for _, p in pairs])).sum(axis=1)
    scores: dict[str, dict[str, float]] = {answer.id: {} for answer in topic.answers}
    for (answer, point), value in zip(pairs, values.tolist(), strict=True):
        scores[answer.id][point.id] = value
    return scores


def _with_unique_ids(topics: Sequence[LabelledTopic]) -> list[LabelledTopic]:
    return [
        replace(topic, answers=[replace(answer, id=f"{number}.{i}") for i, answer in enumerate(topic.answers)])
        for number, topic in enumerate(topics)
    ]


def _rows(topic: LabelledTopic) -> list[Response]:
    """A stance that no key point shares could only hide the points from the answer."""
    has_sides = any(point.stance for point in topic.points)
    return [
        Response(id=a.id, text=a.text, topic=topic.topic or None, stance=a.stance if has_sides else None)
        for a in topic.answers
    ]


def _points(topic: LabelledTopic) -> list[KeyPoint]:
    return [
        KeyPoint(id=p.id, text=p.text, topic=topic.topic or None, stance=p.stance, kind=p.kind, parent=p.parent)
        for p in topic.points
    ]
