"""What a project can be downloaded as. All of it comes from one summary, so masking and hiding hold for every file."""

import io
import zipfile
from collections.abc import Callable
from typing import Literal, NamedTuple

from argora._api.summary import Summary
from argora._reading.decisions import csv_bytes
from argora._reporting.report import STANCE_NAMES
from argora._reporting.workbook import workbook_bytes

Name = Literal["report.html", "results.xlsx", "key-points.csv", "decisions.csv", "run.zip"]


class Export(NamedTuple):
    title: str
    about: str
    content: Callable[[Summary], bytes]


def _key_points(summary: Summary) -> bytes:
    header = "key_point_id", "key_point", "parent", "topic", "stance", "also"
    # With one topic it is left out, so that next year's question may be worded otherwise.
    has_topics = len({response.topic for response in summary.responses}) > 1
    rows = [
        (p.id, p.text, p.parent, p.topic if has_topics else None, STANCE_NAMES[p.stance], "\n".join(p.also))
        for p in summary.key_points
    ]
    return csv_bytes([header, *rows])


def _decisions(summary: Summary) -> bytes:
    """Never the audit's labels: a model that had learned from them could not be audited by them."""
    points = {point.id: point for point in summary.key_points}
    rows = {
        (r.text, points[id_].text, int(label), r.topic, STANCE_NAMES[r.stance] * summary.stances_given): None
        for r in summary.responses
        for id_, label in r.decisions.items()
        if points[id_].topic in (None, r.topic)
    }
    return csv_bytes([("text", "key_point", "label", "topic", "stance"), *rows])


def _run(summary: Summary) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in summary._files().items():
            archive.writestr(name, file if isinstance(file, bytes) else b"".join(file))
    return content.getvalue()


EXPORTS: dict[Name, Export] = {
    "report.html": Export(
        "Report", "One page to read, send or print.", lambda summary: summary.to_html().encode(errors="replace")
    ),
    "results.xlsx": Export("Workbook", "The counts, the groups, and every row and match.", workbook_bytes),
    "key-points.csv": Export("Key points", "To count next year’s answers under the same points.", _key_points),
    "decisions.csv": Export("Decisions", "Your review, as training data for a matcher.", _decisions),
    "run.zip": Export("Whole run", "The report and workbook with the data files, for the command line.", _run),
}
