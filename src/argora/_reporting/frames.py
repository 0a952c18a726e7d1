"""A summary's results as columns, from which a data frame is made."""

from typing import Any

from argora._records.key_points import LISTS
from argora._records.matches import SENTIMENTS
from argora._records.summary import SummaryData
from argora._reporting.coded_table import CodedTable

FrameColumns = dict[str, list[Any]]


def key_point_columns(summary: SummaryData) -> FrameColumns:
    points = summary.key_points
    names = "id", "text", "topic", "stance", "parent", "people", "base", "share", "mentions", "subtree_people"
    columns = {name: [getattr(point, name) for point in points] for name in names}
    columns["also"] = ["\n".join(point.also) for point in points]
    columns |= {name: [getattr(point, name) for point in points] for name in ("kind", "description", "label")}
    columns |= {name: ["\n".join(getattr(point, name)) for point in points] for name in LISTS[1:]}
    columns |= {name: [point.sentiment.get(name) for point in points] for name in SENTIMENTS}
    columns["theme_only"] = [point.theme_only for point in points]
    columns["check"] = [", ".join(point.check) for point in points]
    if any(point.taught for point in points):
        for name in ("labels", "model_labels", "precision", "recall"):
            columns[name] = [point.taught and getattr(point.taught, name) for point in points]
    if any(point.rating for point in points):
        columns |= {f"rating_{n}": [p.rating and getattr(p.rating, n) for p in points] for n in ("mean", "effect")}
    if any(point.audit for point in points):
        columns["audited_share"] = [point.audit and point.audit.share for point in points]
        for end, name in enumerate(("audited_low", "audited_high")):
            columns[name] = [point.audit and point.audit.interval[end] for point in points]
    return columns


def match_columns(summary: SummaryData) -> FrameColumns:
    texts = {point.id: point.name for point in summary.key_points}
    names = "id", "topic", "key_point_id", "key_point", "passage", "score", "start", "end", "sentiment"
    rows = [
        (r.id, r.topic, m.key_point, texts[m.key_point], r.text[m.start : m.end], m.score, m.start, m.end, m.sentiment)
        for r in summary.responses
        for m in r.matches
    ]
    return {name: [row[place] for row in rows] for place, name in enumerate(names)}


def coded_columns(table: CodedTable) -> FrameColumns:
    rows = [row[len(row) - len(table.codes) :] for row in table.rows()]
    return {heading: [row[place] for row in rows] for place, heading in enumerate(table.codes.values())}
