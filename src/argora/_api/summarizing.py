"""Summarise texts, and score texts against key points."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

from argora import __version__
from argora._api.run_folder import SavedScorer
from argora._api.summary import Folder, Summary
from argora._errors import ArgoraError
from argora._explaining.shading import SHADING_ROOM, with_shading
from argora._keypoints.corpus import Vectors
from argora._keypoints.counting import check_strictness
from argora._keypoints.languages import matcher_for
from argora._keypoints.pipeline import Analysis, analyse, score_all
from argora._keypoints.topics import points_for, with_topics
from argora._keypoints.warnings import data_warnings
from argora._mining.mining import component_type, mine_rows
from argora._models.matcher import Matcher
from argora._models.taggers import Tagger, load_tagger
from argora._models.vector_cache import VectorCache, vector_cache
from argora._progress import Progress, checked_progress
from argora._reading.arguments import CLAIMS
from argora._reading.cells import cell_text
from argora._reading.inputs import rows_from_texts
from argora._reading.key_points import Point, PointsFile, as_points, read_key_points
from argora._reading.responses import Row
from argora._reading.sources import ReadingLog, reading_log
from argora._spreading import on_ray

_log = logging.getLogger(__name__)

Units = Literal["sentences", "claims"]


def summarize(
    texts: Iterable[Any] | PathLike[str],
    *,
    topic: str | Iterable[Any] | None = None,
    key_points: Iterable[Any] | Folder | None = None,
    discover_more: bool = False,
    ids: Iterable[Any] | None = None,
    authors: Iterable[Any] | None = None,
    stances: Iterable[Any] | None = None,
    groups: Mapping[str, Iterable[Any]] | None = None,
    weights: Iterable[Any] | None = None,
    units: Units = "sentences",
    strictness: float | None = None,
    model: Folder | None = None,
    tagger: Folder | None = None,
    cache: bool | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Find the key points in some answers, and count the people who make each.

        summary = argora.summarize(frame["answer"], groups={"age": frame["age"]})
        summary.save("results")

    Args:
        texts: A list or a data frame column. Missing values are kept, with the status "empty".
            Or `Path`s to documents, or to folders of them.
        topic: The question or proposition, or one for each text. Each topic gets its own key points.
        key_points: Your own points instead of discovered ones: strings, dicts, another summary's points, or a file.
        discover_more: With `key_points`, also discover points among what they leave unmatched.
        ids: One for each text. Default: its number, from 1.
        authors: One for each text. Texts by one author count as one person.
        stances: One for each text: 1 or "for", -1 or "against". A text then skips the other side's points.
        groups: For each way to divide people, such as "age", a value for each text.
        weights: A survey weight for each text. Shares and intervals then allow for them.
        units: With "claims", each text counts only for the claims that `mine` finds in it.
        strictness: The lowest probability that counts as a match, from 0.1 to 1. Default: the model's own.
        model: "default", "multilingual", "fast", or a folder that `argora train matcher` wrote.
            If none is named, the answers' language chooses between the first two.
        tagger: For "claims": "default", or a folder that `argora train tagger` wrote.
        cache: With True, keep the texts' vectors on disk for 30 days, so that the next run need not make them again.
            With False, write none. By default they are kept only until this run has ended well.
        ray: Do the heavy work on this Ray cluster: "HOST:PORT", or "auto".
        progress: Called with the name of a stage, the work done and its total.
    """
    with reading_log() as log:
        given = PointsFile([]) if key_points is None else _points(key_points)
        rows = _rows(texts, topic, given, ids=ids, authors=authors, stances=stances, groups=groups, weights=weights)
    with vector_cache(cache) as kept:
        return summarize_rows(
            rows,
            points_for(rows, given.points),
            log,
            discover_more=discover_more,
            units=units,
            strictness=given.strictness if strictness is None else strictness,
            model=model,
            tagger=tagger,
            cache=kept,
            ray=ray,
            title=cell_text(topic) if isinstance(topic, str) else None,
            progress=checked_progress(progress),
        )


def match(
    texts: Iterable[Any],
    key_points: Iterable[Any] | Folder,
    *,
    topic: str | Iterable[Any] | None = None,
    ids: Iterable[Any] | None = None,
    stances: Iterable[Any] | None = None,
    model: Folder | None = None,
    cache: bool | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> dict[str, dict[str, float]]:
    """The probability that each text makes each key point of its topic, as {text id: {key point id: probability}}.

    The arguments are those of `summarize`, and so are the scores. A text without an answer scores 0.
    """
    given = _points(key_points)
    rows = _rows(texts, topic, given, ids=ids, stances=stances)
    with vector_cache(cache) as kept:
        return match_rows(rows, given.points, model=model, cache=kept, ray=ray, progress=checked_progress(progress))


def summarize_rows(
    rows: Sequence[Row],
    points: Sequence[Point],
    log: ReadingLog,
    *,
    discover_more: bool,
    units: Units,
    strictness: float | None,
    model: Folder | None,
    tagger: Folder | None,
    cache: VectorCache | None,
    ray: str | None,
    title: str | None,
    progress: Progress,
) -> Summary:
    matcher, remarks = matcher_for((row.text for row in rows if not row.excluded), model)
    strictness = check_strictness(matcher.calibration.strictness if strictness is None else strictness)
    miner = _miner(units, tagger)
    vectors, discovering = Vectors(matcher.encoder, SHADING_ROOM, cache=cache), not points or discover_more
    with on_ray(ray):
        if miner:
            found = mine_rows(miner, rows, progress)
            rows = [replace(row, mined=mined) for row, mined in zip(rows, found, strict=True)]
        analysis = analyse(
            rows, points, matcher, vectors, discovering=discovering, strictness=strictness, progress=progress
        )
    summary = summary_of(analysis, matcher, vectors, strictness, title, log, remarks)
    return replace(summary, tagger=miner.name, tagger_digest=miner.digest) if miner else summary


def summary_of(
    analysis: Analysis,
    matcher: Matcher,
    vectors: Vectors,
    strictness: float,
    title: str | None,
    log: ReadingLog,
    remarks: Sequence[str],
) -> Summary:
    analysis = with_shading(analysis, vectors)
    found = data_warnings(analysis.points, analysis.responses, stances_given=analysis.stances_given)
    return Summary(
        key_points=analysis.points,
        responses=analysis.responses,
        warnings=(*map(str, log.notices), *remarks, *found),
        sources=tuple(log.sources),
        _notices=tuple(log.notices),
        title=title,
        strictness=strictness,
        stances_given=analysis.stances_given,
        model=matcher.name,
        model_digest=matcher.digest,
        version=__version__,
        _scorers={scope: SavedScorer(ids, scorer.setting) for scope, (scorer, ids) in analysis.scorers.items()},
    )


def match_rows(
    rows: Sequence[Row],
    points: Sequence[Point],
    *,
    model: Folder | None,
    cache: VectorCache | None,
    ray: str | None,
    progress: Progress,
    ranking: bool = False,
) -> dict[str, dict[str, float]]:
    ids = Counter(row.id for row in rows)
    if repeated := [id_ for id_, n in ids.items() if n > 1]:
        raise ArgoraError(f"Two texts have the id {repeated[0]!r}. Scores are filed by id, so each needs its own.")
    matcher, remarks = matcher_for((row.text for row in rows), model)
    for remark in remarks:
        _log.warning("%s", remark)
    with on_ray(ray):
        scores, ranked = score_all(
            rows, points, matcher, Vectors(matcher.encoder, cache=cache), progress, ranking=ranking
        )
    return dict(zip(ids, ranked if ranking else scores, strict=True))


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


def _rows(texts: Any, topic: str | Iterable[Any] | None, given: PointsFile, **columns: Any) -> list[Row]:
    if isinstance(topic, str):
        return with_topics(rows_from_texts(texts, **columns), topic)
    return with_topics(rows_from_texts(texts, topics=topic, **columns), given.question if topic is None else "")


def _points(key_points: Iterable[Any] | Folder) -> PointsFile:
    if isinstance(key_points, str | PathLike):
        return read_key_points(Path(key_points))
    return PointsFile(as_points(key_points, source="key_points"))
