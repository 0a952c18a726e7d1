"""Audit a summary through a spreadsheet: write a random sample to label, and read it back."""

import io
import logging
import re
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path

import xlsxwriter

from argora._api.summarizing import rescore
from argora._api.summary import Folder, Summary
from argora._errors import ArgoraError
from argora._inputs.tables.table import Table, read_table
from argora._keypoints.languages import Model
from argora._models.matcher import matcher_of_run
from argora._progress import Progress
from argora._records.key_points import KeyPoint
from argora._reporting.sheets import write_row
from argora._statistics.audit_sample import Sample
from argora._statistics.counting import check_countable, recounted
from argora._statistics.shares import FEWEST_AUDITED
from argora._statistics.tally import Tally
from argora._storage import write_bytes

_log = logging.getLogger(__name__)

_SHEET, _NONE, _OPEN = "Audit", "none of these", "?"
_YES, _NO = {"x", "1", "y", "yes", "true", "✓", "✔"}, {"", "0", "n", "no", "false", "-"}
_HOW = (
    "Read each answer, and put an x under every key point that it makes.",
    f'If it makes none, put an x under "{_NONE}". A grey cell is a point of another topic or side.',
    f"A {_OPEN} stands for a point that is newer than the row's labels. Replace it with an x, or clear it.",
    "Work from the top and skip no row: the sample is only fair if it has no gaps. You may stop early.",
    "The model's matches are left out, so that they cannot sway you.",
    "Then run: argora audit RUN --filled THIS_FILE",
)


def audit_sheet(run: Summary | Folder, path: Folder, *, size: int = 300) -> int:
    """Write a random sample of a run's people to label, as a workbook at `path`. Returns how many they are.

    `size` is the number to draw among those who could make each point.
    """
    sheet = Path(path)
    if not isinstance(size, Integral) or size < FEWEST_AUDITED:
        raise ArgoraError(f"The size of an audit must be a whole number, {FEWEST_AUDITED} or more, not {size!r}.")
    summary = run if isinstance(run, Summary) else Summary.load(run)
    if sheet.suffix.lower() != ".xlsx":
        raise ArgoraError(f"The sheet is a workbook, so its name must end in .xlsx, not {sheet.name!r}.")
    if sheet.exists():
        raise ArgoraError(f"{sheet} exists, and may hold your labels. Read it with --filled, or give another --out.")
    content, n_people = sample_sheet(summary, size)
    write_bytes(sheet, content)
    return n_people


def sample_sheet(summary: Summary, size: int) -> tuple[bytes, int]:
    """The workbook, and the number of people in it. Labels that the run has already are filled in."""
    if not summary.key_points:
        raise ArgoraError("This run has no key points to audit.")
    check_countable(summary)
    sample, points, content = Sample(Tally(summary.responses)), summary.key_points, io.BytesIO()
    drawn, stored = sample.drawn(size, points), sample.stored()
    with xlsxwriter.Workbook(content) as book:
        sheet, grey = book.add_worksheet(_SHEET), book.add_format({"bg_color": "#D0D5DB"})
        header = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#E8EEF5", "border": 1})
        sheet.set_column(0, 0, 5, book.add_format({"valign": "top", "font_color": "#8A939E", "shrink": True}))
        sheet.set_column(1, 1, 70, book.add_format({"text_wrap": True, "valign": "top"}))
        sheet.set_column(2, 2 + len(points), 16, book.add_format({"align": "center", "valign": "top"}))
        sheet.freeze_panes(1, 2)
        write_row(sheet, 0, ("key", "answer", _NONE, *(f"{point.name} [{point.id}]" for point in points)), header)
        has_topics = len({response.topic for response in summary.responses}) > 1
        for row, (person, met) in enumerate(drawn.items(), start=1):
            responses, labels = [summary.responses[i] for i in sample.rows[person]], stored.get(sample.keys[person], {})
            text = "\n\n".join(f"[{r.topic}] {r.text}" if has_topics else r.text for r in responses)
            marks = [
                "x" * labels.get(p.id, 0) or _OPEN * bool(labels and p in met and p.id not in labels) for p in points
            ]
            write_row(
                sheet, row, (sample.keys[person], text, "x" * (bool(labels) and not any(labels.values())), *marks)
            )
            for column in (column for column, point in enumerate(points, start=3) if point not in met):
                sheet.write_blank(row, column, None, grey)
        book.add_worksheet("How to fill it in").write_column(0, 0, _HOW)
    return content.getvalue(), len(drawn)


def audit(
    run: Summary | Folder,
    filled: Folder,
    *,
    teach: bool = True,
    model: Model | None = None,
    progress: Progress | None = None,
) -> Summary:
    """The run with audited shares, from a sheet that has been filled in. Its labels replace any earlier ones.

    They also `teach`, for which the answers are scored again. That needs the run's model: one that is not bundled must
    be named again, and if it is not at hand the labels only correct the shares.
    """
    summary, path = run if isinstance(run, Summary) else Summary.load(run), Path(filled)
    table, sample, points = read_table(path, usual_sheet=_SHEET), Sample(Tally(summary.responses)), summary.key_points
    columns = _columns(table, points)
    people = {key: person for person, key in sample.keys.items()}
    met, sheets = sample.drawn(len(people), points), dict[str, dict[str, bool]]()
    cells = zip(*(table.column(name) for name in ("key", "answer", _NONE, *columns.values())), strict=True)
    for number, (key, text, *marks) in enumerate(cells, start=1):
        where = f"{path}, data row {number} ({text[:40]!r})"
        is_none, *makes = (_mark(cell, where) for cell in marks)
        person = people.get(key.strip(), -1)
        if person not in met or not _is_same(text, summary.responses[sample.rows[person][0]].text):
            raise ArgoraError(f"{where} is not an answer of this run. Was the sheet drawn from another?")
        labels, own = dict(zip(columns, makes, strict=True)), {point.id for point in met[person]}
        if is_none and any(makes):
            raise ArgoraError(f'{where} is marked both as "{_NONE}" and under a key point.')
        if stray := [id_ for id_, label in labels.items() if label and id_ not in own]:
            raise ArgoraError(f"{where} is marked under {stray[0]}, which is a point of another topic or side.")
        if key.strip() in sheets:
            raise ArgoraError(f"{where} is in the sheet twice.")
        if is_none or any(makes):
            sheets[key.strip()] = {id_: label for id_, label in labels.items() if id_ in own and label is not None}
    _check_unbroken(sample, sheets, summary, path)
    summary = recounted(summary, sample.applied(summary.responses, sample.labels(sheets, points)))
    if not any(point.audit for point in summary.key_points):
        raise ArgoraError(
            f"{path} has {len(sheets)} filled rows, and an audit needs {FEWEST_AUDITED} for a topic. "
            f'Mark "{_NONE}" where an answer makes no point.'
        )
    if teach and (model is not None or matcher_of_run(None, summary.model_digest).identity == summary.model_digest):
        return rescore(summary, model=model, progress=progress)
    if teach:
        _log.warning("The labels corrected the shares, but taught nothing: that needs the model %s.", summary.model)
    return summary


def _columns(table: Table, points: Sequence[KeyPoint]) -> dict[str, str]:
    """The heading for each key point's id."""
    columns = {
        point.id: table.find(*(" ".join(f"{n} [{point.id}]".split()) for n in (point.name, point.text)))
        for point in points
    }
    if strange := [name for name in table.header if re.search(r"\[.+\]$", name) and name not in columns.values()]:
        raise ArgoraError(f"The column {strange[0]!r} of {table.source} is no key point of this run.")
    if not any(columns.values()):
        raise ArgoraError(f"{table.source} has no column for a key point. Give a sheet that `argora audit` wrote.")
    return {id_: name for id_, name in columns.items() if name}


def _mark(cell: str, where: str) -> bool | None:
    if (mark := cell.strip().casefold()) == _OPEN:
        return None
    if mark not in _YES | _NO:
        raise ArgoraError(f"{where}: {cell!r} is not a mark. Put an x, or leave the cell empty.")
    return mark in _YES


def _is_same(cell: str, text: str) -> bool:
    """Whatever a spreadsheet has done to its punctuation and accents."""
    letters = [re.sub(r"[^A-Za-z]", "", words) for words in (cell, text)]
    return letters[1][:20] in letters[0]


def _check_unbroken(sample: Sample, sheets: Mapping[str, Mapping[str, bool]], summary: Summary, path: Path) -> None:
    used = {sample.keys[person] for people in sample.labels(sheets, summary.key_points).values() for person in people}
    if not (unused := [key for key, labels in sheets.items() if labels and key not in used]):
        return
    order = sample.drawn(len(sample.keys), [point for point in summary.key_points if point.id in sheets[min(unused)]])
    skipped = next(
        p for p, met in order.items() if any(point.id not in sheets.get(sample.keys[p], ()) for point in met)
    )
    raise ArgoraError(
        f"{path} skips the answer {summary.responses[sample.rows[skipped][0]].text[:60]!r}, which would bias it. "
        f'Mark its key points, or "{_NONE}". Only rows at the end may be left.'
    )
