"""Write a summary as an Excel workbook in which every user's text stays text."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import xlsxwriter

from argora._inputs.key_points import KEY_POINTS_SHEET
from argora._records.key_points import DOUBTS, STANCE_NAMES
from argora._records.responses import SENTIMENTS, STATUSES
from argora._records.summary import SummaryData
from argora._reporting.coded_table import CodedTable
from argora._reporting.outline import in_outline
from argora._reporting.premises import PremiseIndex
from argora._reporting.trends import NO_CAUSE, rating_scale
from argora._statistics.topic_shares import set_aside, topic_shares
from argora._storage import writing
from argora._storage.runs import WORKBOOK_DATE
from argora._text.campaigns import campaigns_in

_SHEET_ROWS = 1_048_576
_MOST_CODED_CELLS = 1_000_000
"""A larger table is only in coded.csv."""
_CELL_CHARACTERS = 32_767
_SHORTENED = " [shortened: the whole text is in responses.jsonl]"
_WIDE = {"key_point", "key_points", "text", "passage", "topic", "value", "telling_words", "claim", "premise", "also"}
_WIDE |= {"description", "examples", "check", "quotes"}
_AUDIT = ("audited_share", "audited_low", "audited_high", "audit_found", "audit_size")
_SUBTREE = tuple(f"subtree_{name}" for name in ("share", *_AUDIT[:3]))
_TAUGHT = ("labels", "model_labels", "coded_yes", "precision", "recall")
_WITHOUT_CAMPAIGNS = tuple(f"{name}_without_campaigns" for name in ("people", "base", "share"))
_PERCENT = {_WITHOUT_CAMPAIGNS[2], "share", *_AUDIT[:3], *_SUBTREE, *_TAUGHT[3:]}


@contextmanager
def _book(content: io.BytesIO) -> Iterator[Any]:
    """Its rows wait on disk, in a private folder that is removed whatever happens."""
    with writing(Path(gettempdir())), TemporaryDirectory(prefix="argora-") as scratch:
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        yield book
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def workbook_bytes(summary: SummaryData) -> bytes:
    content = io.BytesIO()
    with _book(content) as book:
        book.set_properties({"created": WORKBOOK_DATE})
        _add(book, KEY_POINTS_SHEET, _key_points(summary))
        _add(book, "Responses", _responses(summary))
        _add(book, "Matches", _matches(summary))
        if len((table := CodedTable(summary)).places) * len(table.header) <= _MOST_CODED_CELLS and table.codes:
            _add(book, "Coded", chain([table.header], table.rows()))
        if any(point.rating for point in summary.key_points):
            _add(book, "Rating", _ratings(summary))
        if summary.tagger:
            _add(book, "Premises", _premises(summary))
        if any(point.groups for point in summary.key_points):
            _add(book, "Groups", _groups(summary))
        if campaigns := campaigns_in(summary.responses):
            _add(book, "Campaigns", iter([list(vars(campaigns[0])), *map(astuple, campaigns)]))
        if non_answers := set_aside(summary.responses):
            _add(book, "Set aside", iter([("text", "rows"), *non_answers]))
        _add(book, "About", _about(summary))
    return content.getvalue()


def _key_points(summary: SummaryData) -> Iterator[Sequence[object]]:
    counts = ("people", "base", "share", "mentions", "subtree_people")
    audit = _AUDIT * any(point.audit for point in summary.key_points)
    nested = _SUBTREE[: 4 if audit else 1] * any(point.subtree for point in summary.key_points)
    organic = _WITHOUT_CAMPAIGNS * any(point.without_campaigns for point in summary.key_points)
    yield (
        "key_point_id",
        "key_point",
        *counts,
        *organic,
        *audit,
        *nested,
        "parent",
        "opposes",
        "stance",
        "topic",
        "telling_words",
        "also",
        "kind",
        "description",
        "examples",
        *SENTIMENTS,
        "theme_only",
        "check",
        "quotes",
        "must_contain",
        "never_contain",
        "label",
        *_TAUGHT,
    )
    for p, _ in in_outline(summary.key_points, stances_given=summary.stances_given):
        figures = p.people, p.base, p.share, p.mentions, p.subtree_people
        audited = (p.audit.share, *p.audit.interval, p.audit.people, p.audit.base) if p.audit else [None] * len(audit)
        whole = p.subtree_audit
        wholes = [p.subtree and p.subtree.share, *((whole.share, *whole.interval) if whole else [None] * 3)]
        rest = p.without_campaigns or p._own
        links = p.parent, ", ".join(p.opposes), STANCE_NAMES[p.stance], p.topic
        yield (
            p.id,
            p.text,
            *figures,
            *(rest.people, rest.base, rest.share)[: len(organic)],
            *audited,
            *wholes[: len(nested)],
            *links,
            ", ".join(p.telling_words),
            "\n".join(p.also),
            p.kind,
            p.description,
            "\n".join(p.examples),
            *map(p.sentiment.get, SENTIMENTS),
            p.theme_only,
            " ".join(DOUBTS[doubt] for doubt in p.check),
            *map("\n".join, (p.quotes, p.must_contain, p.never_contain)),
            p.label,
            *(astuple(p.taught) if p.taught else ()),
        )


def _responses(summary: SummaryData) -> Iterator[Sequence[object]]:
    texts = {point.id: point.name for point in summary.key_points}
    groups = list(dict.fromkeys(column for response in summary.responses for column in response.groups))
    names = "author", "topic", "reason", "bare", "campaign", "weight"
    optional = [name for name in names if any(getattr(response, name) for response in summary.responses)]
    has_stances, has_votes = any(r.stance for r in summary.responses), any(r.votes for r in summary.responses)
    own = ["id", "text", "status", "key_point_ids", "key_points", *optional]
    own += ["stance"] * has_stances + ["agrees", "disagrees"] * has_votes
    yield *own, *(f"{name} (group)" if name in own else name for name in groups)
    for r in summary.responses:
        ids = list(dict.fromkeys(match.key_point for match in r.matches))
        row = [r.id, r.text, r.status, ", ".join(ids), " | ".join(texts[id_] for id_ in ids)]
        extra = [getattr(r, name) for name in optional] + [STANCE_NAMES[r.stance]] * has_stances
        yield *row, *extra, *(r.votes or (None, None))[: 2 * has_votes], *map(r.groups.get, groups)


def _matches(summary: SummaryData) -> Iterator[Sequence[object]]:
    texts = {point.id: point.name for point in summary.key_points}
    yield "id", "key_point_id", "key_point", "passage", "score", "start", "end", "reviewed", "sentiment"
    for r in summary.responses:
        for m in r.matches:
            reviewed = "yes" * (m.key_point in r.decisions)
            found = r.text[m.start : m.end], m.score, m.start, m.end
            yield r.id, m.key_point, texts[m.key_point], *found, reviewed, m.sentiment


def _premises(summary: SummaryData) -> Iterator[Sequence[object]]:
    """What is offered for or against each matched claim. At a depth over 1, it bears on another premise."""
    texts, grounds = {point.id: point.name for point in summary.key_points}, PremiseIndex(summary.responses)
    yield "id", "key_point_id", "key_point", "claim", "premise", "relation", "depth", "page", "start", "end"
    for r in summary.responses:
        for (point, _), places in {
            (m.key_point, p[0].branch.component.id): p for m in r.matches if (p := grounds.of(r, m))
        }.items():
            for (premise, link, depth), page, _ in places[1:]:
                said = places[0].branch.component.text, premise.text, link and link.type
                yield r.id, point, texts[point], *said, depth, page, premise.start, premise.end


def _groups(summary: SummaryData) -> Iterator[Sequence[object]]:
    yield "key_point_id", "key_point", "column", "group", "people", "base", "share", "differs", *_AUDIT
    for point in summary.key_points:
        for column, shares in point.groups.items():
            for value, s in shares.items():
                own = s.people, s.base, s.share, ("", "higher", "lower")[s.differs]
                audit = point.group_audits.get(column, {}).get(value)
                audited = (audit.share, *audit.interval, audit.people, audit.base) if audit else ()
                yield point.id, point.name, column, value, *own, *audited


def _ratings(summary: SummaryData) -> Iterator[Sequence[object]]:
    yield "key_point_id", "key_point", "share", "people_rating", "mean", "effect", "effect_low", "effect_high"
    for point in summary.key_points:
        if own := point.rating:
            yield point.id, point.name, point.share, own.people, own.mean, own.effect, *(own.interval or ())


def _about(summary: SummaryData) -> Iterator[Sequence[object]]:
    totals = summary.totals
    yield "item", "value"
    yield from ((name, totals[name]) for name in ("rows", *STATUSES, "people"))
    yield from (("strictness", summary.strictness), ("model", summary.model), ("argora", summary.version))
    if summary.tagger:
        yield "units", f"Each row counts only for the claims that the tagger {summary.tagger} found in it."
    yield from (("read", str(source)) for source in summary.sources)
    yield "share", "An estimate by the model: people / base. Only an audit can tell how far it is off."
    yield "base", "The people who gave an answer that could meet the key point."
    for theirs in topic_shares(summary):
        for answer, share in theirs.bare.items():
            yield f"only “{answer}”", f"{share.people:,} of {share.base:,} people, under “{theirs.topic}”"
    if summary._is_weighted:
        yield "weights", "Shares allow for the survey weights. Counts of people are not weighted."
    if any(point.audit for point in summary.key_points):
        yield "audited_share", "Corrected by a random sample of audit_size people. Its interval allows for mistakes."
    if scale := rating_scale(summary.responses):
        yield "rating", f"{scale} {NO_CAUSE}"
    if summary.teaching:
        yield "teaching", str(summary.teaching)
    if summary.min_group:
        yield "min_group", summary.min_group
    if n_long := sum(_fitted(response.text) != response.text for response in summary.responses):
        yield "shortened", f"Answers too long for a cell: {n_long:,}. Each ends in a note that says so."
    yield from (("warning", warning) for warning in summary.warnings)


def _add(book: Any, name: str, rows: Iterator[Sequence[object]]) -> None:
    """Write a header and its rows, going on to further sheets when one is full."""
    header = next(rows)
    sheet, n_sheets, n_rows = _new_sheet(book, name, header), 1, 0
    for row in rows:
        if n_rows == _SHEET_ROWS - 1:
            n_sheets += 1
            sheet, n_rows = _new_sheet(book, f"{name} {n_sheets}", header), 0
        n_rows += 1
        write_row(sheet, n_rows, row)


def _new_sheet(book: Any, name: str, header: Sequence[object]) -> Any:
    sheet = book.add_worksheet(name)
    for column, title in enumerate(header):
        style = {"valign": "top", "text_wrap": title in _WIDE}
        if title in _PERCENT:
            style["num_format"] = "0.0%"
        elif title == "value":
            style["align"] = "left"
        sheet.set_column(column, column, 56 if title in _WIDE else max(12, len(str(title)) + 4), book.add_format(style))
    write_row(sheet, 0, header, book.add_format({"bold": True, "bg_color": "#E8EEF5", "bottom": 1}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, _SHEET_ROWS - 1, len(header) - 1)
    return sheet


def write_row(sheet: Any, row: int, cells: Iterable[object], style: Any = None) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, int | float):
            sheet.write_number(row, column, cell, style)
        elif cell:
            text = _fitted(str(cell))
            if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup.
                sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
            else:
                sheet.write_string(row, column, text, style)


def _fitted(text: str) -> str:
    """Excel counts UTF-16 units."""
    if 2 * len(text) <= _CELL_CHARACTERS:
        return text
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _CELL_CHARACTERS:
        return text
    return units[: 2 * (_CELL_CHARACTERS - len(_SHORTENED))].decode("utf-16-le", "ignore") + _SHORTENED
