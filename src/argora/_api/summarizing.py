"""Summarise texts, and score texts against key points."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from argora._api.from_rows import Units, match_rows, summarize_rows, summary_of, with_labels
from argora._api.summary import Folder, Summary
from argora._errors import ArgoraError
from argora._explaining.shading import shading_room
from argora._inputs.frames import index_of, is_frame, rows_from_texts, table_of
from argora._inputs.key_points import PointsFile, as_points, points_of_table, read_key_points
from argora._inputs.ratings import within_scale
from argora._inputs.reading_log import reading_log
from argora._inputs.tables.cells import cell_text
from argora._inputs.tables.headers import Wanted
from argora._inputs.tables.table import Table, read_table
from argora._inputs.waves import Period, with_waves
from argora._keypoints.analysis import Analysis
from argora._keypoints.discovery.search import Detail
from argora._keypoints.languages import Model, matcher_for
from argora._keypoints.llm_tasks import LLM_REMARKS
from argora._keypoints.topics import with_topics
from argora._models.encoders.vector_cache import vector_cache
from argora._models.encoders.vectors import Vectors
from argora._models.language_model import LanguageModel
from argora._models.matcher import successor_of
from argora._models.runtime import one_thread_each
from argora._progress import Progress, checked_progress
from argora._publishing.redacting import MASKED
from argora._records.responses import Response, TopicKind
from argora._records.sources import ReadingLog
from argora._statistics.counting import audit_labels, check_countable

Column = str | Iterable[Any]
"""Its values, or its name in a frame or table."""


def summarize(
    texts: Any,
    *,
    text: str | Sequence[str] | None = None,
    topic: str | Iterable[Any] | None = None,
    topic_column: str | None = None,
    topic_kind: TopicKind | None = None,
    key_points: Any = None,
    coded: Any = None,
    decisions: Any = None,
    llm: LanguageModel | None = None,
    discover_more: bool = False,
    themes: int | None = None,
    detail: Detail = "normal",
    ids: Column | None = None,
    authors: Column | None = None,
    stances: Column | None = None,
    groups: Mapping[str, Iterable[Any]] | Column | None = None,
    weights: Column | None = None,
    waves: Column | None = None,
    period: Period | None = None,
    ratings: Column | None = None,
    rating_scale: tuple[float, float] | None = None,
    units: Units = "sentences",
    strictness: float | None = None,
    model: Model | None = None,
    tagger: Folder | None = None,
    cache: bool | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Find the themes and key points in some answers, and count the people who make each.

        summary = argora.summarize(frame, text="answer", groups=["age"])
        summary.save("results")

    With a frame or a table, `ids`, `authors`, `stances`, `groups`, `weights`, `waves` and `ratings` can be the
    names of columns. Otherwise they have a value for each text. A pandas series is matched up by its index.

    Args:
        texts: A list, a series, a pandas or Polars frame, or the path of a table. Or `Path`s to documents, or to
            folders of them. Missing values are kept, with the status "empty".
        text: The column of answers, or several. Default: the open questions.
        topic: The question or proposition, or one for each text. Each topic gets its own key points.
        topic_column: The column that has each row's topic.
        topic_kind: "question" or "proposition". Only the second has sides. Default: a guess from the topic's words.
        key_points: Your own points instead of discovered ones: strings, dicts, a frame, a summary, or a file.
        coded: Answers that people have coded, as a frame or a file. They teach, and without `key_points` their codes
            are the key points.
        decisions: A reviewer's single decisions, as a frame or a file. They teach too.
        llm: A `LanguageModel`, to word what is discovered or to code a sample. Text is sent to it.
        discover_more: With `key_points`, also discover the themes and points that they lack.
        themes: How many themes to discover, if the answers hold so many. Default: as `detail` decides.
        detail: "coarse", "normal" or "fine": how small a theme or point is worth discovering.
        ids: Default: a column such as id, or else each text's number, from 1.
        authors: Texts by one author count as one person.
        stances: 1 or "for", -1 or "against". A text then skips the other side's points.
        groups: The ways to divide people, such as ["age"] or {"age": values}.
        weights: Survey weights. Shares then allow for them.
        waves: Labels or dates. Each share is then followed over time.
        period: For dates: "month", "quarter" or "year". Default: the shortest that gives 12 waves at most.
        ratings: Numbers, such as satisfaction. Each key point then has its mean rating, and its association with it.
        rating_scale: The lowest and highest rating. Other numbers, such as one for "don't know", are left out.
        units: With "claims", each text counts only for the claims that `mine` finds in it.
        strictness: The lowest probability that counts as a match, from 0.1 to 1. Default: the model's own.
        model: "default", "multilingual", "fast", a folder that `argora train matcher` wrote, or any object whose
            `encode` turns a list of texts into vectors. If none is named, the answers' language chooses between
            the first two.
        tagger: For "claims": "default", or a folder that `argora train tagger` wrote.
        cache: With True, keep the texts' vectors on disk for 30 days, so that the next run need not make them again.
            With False, write none. By default they are kept only until this run has ended well.
        ray: Do the heavy work on this Ray cluster: "HOST:PORT", or "auto".
        progress: Called with the name of a stage, the work done and its total.
    """
    with reading_log() as log:
        given = _points(key_points)
        columns = {"ids": ids, "authors": authors, "stances": stances, "groups": groups, "weights": weights}
        rows = _rows(texts, text, topic, topic_column, given, columns | {"waves": waves, "ratings": ratings})
        rows = within_scale(rows if waves is None and not period else with_waves(rows, period), rating_scale)
        tables = _table(_with_ids(coded, texts, rows), "coded"), _table(decisions, "decisions")
        rows, given = with_labels(rows, given, *tables, log)
    with vector_cache(cache) as kept:
        summary = summarize_rows(
            rows,
            given,
            log,
            llm=llm,
            discover_more=discover_more,
            themes=themes,
            detail=detail,
            topic_kind=topic_kind,
            units=units,
            strictness=strictness,
            model=model,
            tagger=tagger,
            cache=kept,
            ray=ray,
            title=cell_text(topic) if isinstance(topic, str) else None,
            progress=checked_progress(progress),
        )
    is_polars = type(texts).__module__.startswith("polars")
    return replace(summary, _index=index_of(texts), _library="polars" if is_polars else "pandas")


def match(
    texts: Any,
    key_points: Any,
    *,
    text: str | None = None,
    topic: str | Iterable[Any] | None = None,
    topic_column: str | None = None,
    topic_kind: TopicKind | None = None,
    ids: Column | None = None,
    stances: Column | None = None,
    model: Model | None = None,
    cache: bool | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> dict[str, dict[str, float]]:
    """The probability that each text makes each key point of its topic, as {text id: {key point id: probability}}.

    The arguments are those of `summarize`, and so are the scores. A text without an answer scores 0.
    """
    if not (given := _points(key_points)).points:
        raise ArgoraError("Give the key points to match.")
    rows = _rows(texts, text, topic, topic_column, given, {"ids": ids, "stances": stances})
    with vector_cache(cache) as kept:
        return match_rows(
            rows, given, topic_kind, model=model, cache=kept, ray=ray, progress=checked_progress(progress)
        )


@one_thread_each()
def rescore(run: Summary | Folder, *, model: Model | None = None, progress: Progress | None = None) -> Summary:
    """Score a run's answers against its key points again, with this release and model.

    Its strictness, claims, decisions and audit labels are kept. A model that is not bundled must be named again.
    """
    summary = run if isinstance(run, Summary) else Summary.load(run)
    check_countable(summary)
    rows = [replace(r._as_read, decisions=r.decisions, audit=r.audit) for r in summary.responses]
    if model is None and (model := successor_of(summary.model)) is None:
        raise ArgoraError(f"The run was scored with {summary.model}. Give that or another as --model.")
    matcher, remarks = matcher_for((row.text for row in rows if not row.reason), model)
    if matcher.identity != summary.model_digest:
        remarks = [*remarks, f"Scored again with {matcher.name}, in place of {summary.model} ({summary.model_digest})."]
    vectors = Vectors(matcher.encoder, shading_room(len(rows)))
    analysis = Analysis(rows, matcher, vectors, checked_progress(progress), topic_kind=summary.topic_kind)
    points = [point._uncounted for point in summary.key_points]
    log = ReadingLog(list(summary.sources), list(summary._notices))
    kept = "title", "tagger", "tagger_digest", "redacted", "min_group", "_index", "_library", "_folder"
    remarks += [warning for warning in summary.warnings if warning.startswith((*LLM_REMARKS, MASKED))]
    fresh = summary_of(analysis, points, summary.strictness, log, remarks, labels=audit_labels(analysis.tally))
    return replace(fresh, **{name: getattr(summary, name) for name in kept})


def _rows(
    texts: Any, text: Any, topic: Any, topic_column: str | None, given: PointsFile, columns: Mapping[str, Any]
) -> list[Response]:
    if topic is not None and topic_column is not None:
        raise ArgoraError("Give either `topic` or `topic_column`, not both.")
    if isinstance(topic, str):
        return with_topics(rows_from_texts(texts, text, **columns), topic)
    topics = topic if topic_column is None else topic_column
    return with_topics(rows_from_texts(texts, text, topics=topics, **columns), given.question if topics is None else "")


def _table(given: Any, name: str) -> Table | None:
    if is_frame(given):
        return table_of(given, name, Wanted())
    if not isinstance(given, str | PathLike | None):
        raise ArgoraError(f"`{name}` must be a data frame or the path of a table, not {type(given).__name__}.")
    return None if given is None else read_table(Path(given))


def _with_ids(coded: Any, texts: Any, rows: Sequence[Response]) -> Any:
    """A pandas frame of nothing but marks, such as `to_frame("coded")` gives, is matched up by its index."""
    index, own = index_of(texts), index_of(coded) if is_frame(coded) else None
    if index is None or own is None or len(index) != len(rows) or not coded.isin([0, 1]).all(axis=None):
        return coded
    if not index.is_unique or not own.isin(index).all():
        raise ArgoraError("The index of `coded` does not fit that of the answers. Give it their ids or texts.")
    return coded.assign(id=[rows[place].id for place in index.get_indexer(own)])


def _points(key_points: Any) -> PointsFile:
    if key_points is None:
        return PointsFile([])
    if isinstance(key_points, str | PathLike):
        return read_key_points(Path(key_points))
    if is_frame(key_points):
        return points_of_table(table_of(key_points, "key_points", Wanted()))
    if not isinstance(key_points, Summary):
        return PointsFile(as_points(key_points, source="key_points"))
    points, topics = as_points(key_points.key_points, source="key_points"), {r.topic for r in key_points.responses}
    # A single topic is not the points' own, so that this year's question may be worded otherwise.
    question = None if len(topics) != 1 else topics.pop()
    points = [replace(point, topic=None) for point in points] if question else points
    return PointsFile(points, question, key_points.strictness, key_points.topic_kind)
