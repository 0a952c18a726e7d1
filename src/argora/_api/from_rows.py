"""From rows to a summary or a table of scores: the steps that Python, the command and the workbench share."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

from argora._api.summary import Folder, Summary
from argora._errors import ArgoraError
from argora._explaining.shading import shaded_responses, shading_room, telling_words
from argora._inputs.coded_answers import CodedAnswers
from argora._inputs.decisions import with_decisions
from argora._inputs.key_points import PointsFile
from argora._inputs.tables.table import Table
from argora._keypoints.analysis import TABLE_DIGITS, Analysis
from argora._keypoints.discovery.search import Detail, Request
from argora._keypoints.languages import Model, matcher_for
from argora._keypoints.llm_tasks import assisted
from argora._keypoints.newcomers import with_newcomers
from argora._keypoints.scored_answers import ScoredAnswers
from argora._keypoints.streaming import Stream
from argora._keypoints.teaching.labels import DecisionsOf
from argora._keypoints.topics import points_for
from argora._mining.mining import component_type, with_claims
from argora._models.encoders.vector_cache import VectorCache
from argora._models.encoders.vectors import Vectors
from argora._models.language_model import LanguageModel
from argora._models.matcher import Matcher
from argora._models.runtime import one_thread_each
from argora._models.taggers.loading import Tagger, load_tagger
from argora._progress import Progress
from argora._ray_cluster import on_ray
from argora._records.arguments import CLAIMS
from argora._records.key_points import KeyPoint
from argora._records.responses import Response
from argora._records.sources import ReadingLog
from argora._records.summary import SavedScorer
from argora._statistics.counting import check_strictness, count
from argora._statistics.tally import Labels
from argora._statistics.warnings import data_warnings
from argora._text.propositions import checked_kind
from argora._version import __version__

_log = logging.getLogger(__name__)

_OTHER_MODEL = (
    "This code frame was taught under another model, so these counts are untaught. Name that model, or summarize the "
    "coded answers again to teach this one."
)

Units = Literal["sentences", "claims"]


def with_labels(
    rows: Sequence[Response], given: PointsFile, coded: Table | None, decisions: Table | None, log: ReadingLog
) -> tuple[list[Response], PointsFile]:
    """The rows with people's labels, and the key points that they meet."""
    coding = CodedAnswers(coded, rows, given.points, log.sources) if coded else None
    points = points_for(rows, coding.points if coding else given.points)
    if decisions and not points:
        raise ArgoraError("Decisions are about key points. Give those too, with --key-points.")
    rows = with_decisions(rows, points, decisions) if decisions else list(rows)
    return coding.applied(rows, points) if coding else rows, given._replace(points=points)


@one_thread_each()
def summarize_rows(
    rows: list[Response],
    given: PointsFile,
    log: ReadingLog,
    *,
    llm: LanguageModel | None,
    discover_more: bool,
    themes: int | None,
    detail: Detail,
    topic_kind: str | None,
    units: Units,
    strictness: float | None,
    model: Model | None,
    tagger: Folder | None,
    cache: VectorCache | None,
    ray: str | None,
    title: str | None,
    progress: Progress,
) -> Summary:
    """The list of `rows` is emptied, since a large run has no room to keep them twice."""
    kind = checked_kind(topic_kind or given.topic_kind)
    matcher, remarks = matcher_for((row.text for row in rows if not row.reason), model)
    strictness = check_strictness(
        given.strictness or matcher.calibration.strictness if strictness is None else strictness
    )
    request = Request(strictness, themes, detail)
    if given.points and not discover_more and request != Request(strictness):
        raise ArgoraError("Themes and detail steer discovery. With your own key points, also ask to discover more.")
    miner = _miner(units, tagger)
    with on_ray(ray):
        rows = with_claims(miner, rows, progress) if miner else rows
        vectors = _vectors(matcher, cache, shading_room(len(rows)))
        is_taught = llm or any(row.decisions for row in rows)
        stream = None if is_taught else Stream(rows, matcher, vectors, progress, kind)
        analysis = stream.sample if stream else Analysis(rows, matcher, vectors, progress, topic_kind=kind)
        rows.clear()
        points = analysis.key_points(given.points, request if discover_more or not given.points else None, progress)
        if discover_more or not given.points:
            points = with_newcomers(analysis, points, request, progress)
        if llm:
            points, said = assisted(analysis, points, llm, strictness, progress)
            remarks = [*remarks, *said]
        progress("Matching", 0, 1)
        summary = replace(summary_of(analysis, points, strictness, log, remarks, stream=stream), title=title)
    return replace(summary, tagger=miner.name, tagger_digest=miner.digest) if miner else summary


def summary_of(
    answers: ScoredAnswers,
    points: Sequence[KeyPoint],
    strictness: float,
    log: ReadingLog,
    remarks: Sequence[str],
    decisions: DecisionsOf | None = None,
    labels: Labels | None = None,
    *,
    shade: bool = True,
    stream: Stream | None = None,
) -> Summary:
    """Words are shaded, and can later be explained, only if the model that gave the scores is at hand."""
    responses = stream.matched(points, strictness) if stream else answers.matched(points, strictness, decisions, labels)
    scorers, teaching = {}, None
    responses = answers.sample.applied(responses, labels) if labels else responses
    if isinstance(answers, Analysis):
        responses = shaded_responses(responses, (stream or answers).contents, answers) if shade else responses
        teaching = answers.teacher.teaching(strictness)
        points = [answers.teacher.taught(point, strictness) for point in points]
        if any(point._lesson and point._lesson.space != answers.matcher.space for point in points):
            remarks = [*remarks, _OTHER_MODEL]
        scorers = {
            scope: SavedScorer(tuple(wording.id for wording in scorer.wordings), scorer.state)
            for scope, scorer in answers.scorers.items()
        }
    telling = telling_words(responses)
    counted = count([replace(p, telling_words=telling.get(p.id, ())) for p in answers.related(points)], responses)
    return Summary(
        key_points=counted,
        responses=tuple(responses),
        warnings=(*map(str, log.notices), *remarks, *data_warnings(counted, responses)),
        title=None,
        strictness=strictness,
        stances_given=answers.stances_given,
        model=answers.model.name,
        model_digest=answers.model.identity,
        version=__version__,
        topic_kind=answers.topic_kind,
        sources=tuple(log.sources),
        teaching=teaching,
        _notices=tuple(log.notices),
        _scorers=scorers,
    )


@one_thread_each()
def match_rows(
    rows: Sequence[Response],
    given: PointsFile,
    topic_kind: str | None,
    *,
    model: Model | None,
    cache: VectorCache | None,
    ray: str | None,
    progress: Progress,
    ranking: bool = False,
) -> dict[str, dict[str, float]]:
    ids, kind = Counter(row.id for row in rows), checked_kind(topic_kind or given.topic_kind)
    if repeated := [id_ for id_, n in ids.items() if n > 1]:
        raise ArgoraError(f"Two texts have the id {repeated[0]!r}. Scores are filed by id, so each needs its own.")
    matcher, remarks = matcher_for((row.text for row in rows), model)
    for remark in remarks:
        _log.warning("%s", remark)
    with on_ray(ray):
        vectors = _vectors(matcher, cache)
        analysis = Analysis(rows, matcher, vectors, progress, topic_kind=kind, digits=TABLE_DIGITS)
        return dict(zip(ids, analysis.table(analysis.key_points(given.points), ranking=ranking), strict=True))


def _vectors(matcher: Matcher, cache: VectorCache | None, room: int = 0) -> Vectors:
    is_uncached = matcher.given_encoder or matcher.encoder.is_quick
    return Vectors(matcher.encoder, room, cache=None if is_uncached else cache)


def _miner(units: Units, folder: Folder | None) -> Tagger | None:
    if units not in get_args(Units):
        raise ArgoraError(f'The units must be "sentences" or "claims", not {units!r}.')
    if units == "sentences":
        if folder is not None:
            raise ArgoraError('A tagger finds claims, so it needs the units "claims".')
        return None
    tagger = load_tagger(folder)
    if not any(component_type(label) in CLAIMS for label in tagger.labels):
        raise ArgoraError(f"The tagger {tagger.name} marks no claims, only {', '.join(tagger.labels)}.")
    return tagger
