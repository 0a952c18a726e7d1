"""What a project can be downloaded as. All of it comes from one summary, so masking and hiding hold for every file."""

import io
import shlex
import zipfile
from collections.abc import Callable, Sequence
from typing import NamedTuple

from argora._api.summary import ChartKind, Summary
from argora._inputs.decisions import csv_bytes
from argora._records.key_points import STANCE_NAMES
from argora._records.match_table import MatchTable
from argora._records.sources import Source
from argora._reporting.coded_table import CodedTable
from argora._reporting.workbook import workbook_pieces
from argora._storage.code_frames import frame_bytes
from argora._text.masks import MASK
from argora._workbench.facts import ProjectSettings

_FLAGS = {
    "answers": "--text",
    "ids": "--id",
    "authors": "--author",
    "topics": "--topic-column",
    "stances": "--stance-column",
    "groups": "--group",
    "weights": "--weight",
    "waves": "--wave",
    "ratings": "--rating",
}


class Export(NamedTuple):
    """It is offered under its `heading`. Some show `shading`, which is slow, and some need a kind of `chart`."""

    heading: str
    title: str
    about: str
    content: Callable[[Summary, ProjectSettings], bytes]
    shading: bool = False
    chart: str | None = None


def _report(summary: Summary, settings: ProjectSettings) -> bytes:
    return summary.to_html(show_contacts=settings.show_contacts, show_ids=settings.show_ids).encode()


def _workbook(summary: Summary, settings: ProjectSettings) -> bytes:
    return b"".join(workbook_pieces(summary, MatchTable(summary.responses)))


def _key_points(summary: Summary, settings: ProjectSettings) -> bytes:
    """With the question and the strictness, since the counts depend on them."""
    header = "key_point_id", "key_point", "parent", "topic", "stance", "also", "question", "strictness", "topic_kind"
    more = "kind", "description", "examples", "must_contain", "never_contain", "label"
    # A single topic is not the points' own, so that next year's question may be worded otherwise.
    topics = {response.topic for response in summary.responses}
    has_topics, run = (
        len(topics) > 1,
        (topics.pop() if len(topics) == 1 else None, summary.strictness, summary.topic_kind),
    )
    rows = [
        (
            p.id,
            p.text,
            p.parent,
            p.topic if has_topics else None,
            STANCE_NAMES[p.stance],
            "\n".join(p.also),
            *run,
            p.kind,
            p.description,
            *map("\n".join, (p.examples, p.must_contain, p.never_contain)),
            p.label,
        )
        for p in summary.key_points
    ]
    return csv_bytes([header + more, *rows])


def _decisions(summary: Summary, settings: ProjectSettings) -> bytes:
    """Never the audit's labels, which may teach only by cross-fitting.

    Masks can make two answers alike, so a masked one has the number of its row.
    """
    points = {point.id: point for point in summary.key_points}
    rows = {
        (
            r.text,
            points[id_].text,
            int(label),
            r.topic,
            STANCE_NAMES[r.stance] * summary.stances_given,
            number if MASK in r.text else None,
        ): None
        for number, r in enumerate(summary.responses, start=1)
        for id_, label in r.decisions.items()
        if points[id_].topic in (None, r.topic)
    }
    return csv_bytes([("text", "key_point", "label", "topic", "stance", "row"), *rows])


def _run(summary: Summary, settings: ProjectSettings) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in summary._files(show_contacts=settings.show_contacts, show_ids=settings.show_ids).items():
            archive.writestr(name, file if isinstance(file, bytes) else b"".join(file))
    return content.getvalue()


def command_for(settings: ProjectSettings, sources: Sequence[Source], model: str | None) -> str:
    """That which gives the project's counts again from its first file and the two CSV files."""
    words = ["argora", "summarize", sources[0].file if sources else "FILE"]
    for source in sources[:1]:
        words += ["--sheet", source.sheet] if source.sheet else []
        words += {None: [], 1: [], 0: ["--no-header"]}.get(source.header_row, ["--header-row", str(source.header_row)])
        words += [word for use, flag in _FLAGS.items() for name in source.columns.get(use, ()) for word in (flag, name)]
    words += ["--period", settings.columns["period"]] if settings.columns.get("period") else []
    if None not in (scale := [settings.columns.get(f"{end}_rating") for end in ("lowest", "highest")]):
        words += ["--rating-scale", *(f"{end:g}" for end in scale)]
    words += ["--units", "claims"] * bool(settings.tagger) + (["--model", model] if model else [])
    return shlex.join([*words, "--key-points", "key-points.csv", "--decisions", "decisions.csv", "--out", "results"])


def _by_ending(ending: str, chart: ChartKind = "shares") -> Callable[[Summary, ProjectSettings], bytes]:
    return lambda summary, settings: summary._exported(ending, chart, show_contacts=settings.show_contacts)


_READ, _DATA, _NEXT = "To read", "For other programs", "For the next run"
_CHARTS: dict[ChartKind, str] = {"shares": "Shares", "waves": "Change over the waves", "rating": "Ratings"}
EXPORTS = {
    "report.html": Export(_READ, "Report", "One page to read, send or print.", _report, shading=True),
    "report.docx": Export(_READ, "Word report", "To edit, with charts, tables and quotes.", _by_ending(".docx")),
    **{
        f"{chart}{ending}": Export("Charts", title, "", _by_ending(ending, chart), chart=chart)
        for chart, title in _CHARTS.items()
        for ending in (".svg", ".png")
    },
    "results.xlsx": Export(_DATA, "Workbook", "The counts, the groups, and every row and match.", _workbook, True),
    "coded.csv": Export(
        _DATA, "Coded rows", "A 0/1 column for each code.", lambda run, _: b"".join(CodedTable(run).as_csv())
    ),
    "coded.sav": Export(_DATA, "Coded rows for SPSS", "The same, with labels.", _by_ending(".sav")),
    "project.qdpx": Export(_DATA, "Coded passages", "For NVivo, MAXQDA and ATLAS.ti.", _by_ending(".qdpx")),
    "codebook.qdc": Export(_DATA, "Codebook", "The code frame alone, for the same programs.", _by_ending(".qdc")),
    "key-points.csv": Export(_NEXT, "Key points", "To count next year’s answers under the same points.", _key_points),
    "code-frame.json": Export(
        _NEXT,
        "Taught code frame",
        "The same with what your labels taught, and no answers.",
        lambda r, _: frame_bytes(r),
    ),
    "decisions.csv": Export(_NEXT, "Decisions", "Your review, as training data for a matcher.", _decisions),
    "run.zip": Export(_NEXT, "Whole run", "The report and workbook with the data files.", _run, shading=True),
}
