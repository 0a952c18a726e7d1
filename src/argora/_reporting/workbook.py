"""The sheets of a summary's workbook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile, gettempdir

import numpy as np

from argora._inputs.key_points import KEY_POINTS_SHEET
from argora._records.key_points import DOUBTS, STANCE_NAMES
from argora._records.match_table import MatchTable
from argora._records.matches import SENTIMENT_AT, SENTIMENTS
from argora._records.responses import STATUSES
from argora._records.summary import SummaryData
from argora._reporting.coded_table import CodedTable
from argora._reporting.outline import in_outline
from argora._reporting.premises import PremiseIndex
from argora._reporting.sheets import Sheet, fitted, write_sheets
from argora._reporting.trends import NO_CAUSE, rating_scale
from argora._statistics.topic_shares import set_aside, topic_shares
from argora._storage import writing
from argora._text.campaigns import campaigns_in

_HUGE = 400_000_000
_MOST_CODED_CELLS = 1_000_000
"""A larger table is only in coded.csv."""
_WIDE = {"key_point", "key_points", "text", "passage", "topic", "value", "telling_words", "claim", "premise", "also"}
_WIDE |= {"description", "examples", "check", "quotes"}
_AUDIT = ("audited_share", "audited_low", "audited_high", "audit_found", "audit_size")
_SUBTREE = tuple(f"subtree_{name}" for name in ("share", *_AUDIT[:3]))
_TAUGHT = ("labels", "model_labels", "coded_yes", "precision", "recall")
_WITHOUT_CAMPAIGNS = tuple(f"{name}_without_campaigns" for name in ("people", "base", "share"))
_PERCENT = {_WITHOUT_CAMPAIGNS[2], "share", *_AUDIT[:3], *_SUBTREE, *_TAUGHT[3:]}


def workbook_pieces(summary: SummaryData, table: MatchTable) -> Iterator[bytes]:
    """It waits on disk, in a file without a name."""
    size = int((table.sizes + 1) @ [len(response.text) for response in summary.responses])
    with writing(Path(gettempdir())), TemporaryFile() as file:
        write_sheets(file, _sheets(summary, table), wide=_WIDE, percent=_PERCENT, is_huge=size > _HUGE)
        file.seek(0)
        yield from iter(partial(file.read, 1 << 20), b"")


def _sheets(summary: SummaryData, table: MatchTable) -> Iterator[Sheet]:
    def whole(name: str, rows: Iterable[Sequence[object]]) -> Sheet:
        return Sheet(name, iter(listed := list(rows)), len(listed) - 1)

    points, responses = summary.key_points, summary.responses
    yield whole(KEY_POINTS_SHEET, _key_points(summary))
    yield Sheet("Responses", _responses(summary, table), len(responses))
    yield Sheet("Matches", _matches(summary, table), len(table))
    if points and len(responses) <= _MOST_CODED_CELLS // len(points):
        yield Sheet("Coded", chain([(coded := CodedTable(summary, table)).header], coded.rows()), len(coded.places))
    if any(point.rating for point in points):
        yield whole("Rating", _ratings(summary))
    if summary.tagger:
        yield whole("Premises", _premises(summary))
    if any(point.groups for point in points):
        yield whole("Groups", _groups(summary))
    if campaigns := campaigns_in(responses):
        yield whole("Campaigns", [list(vars(campaigns[0])), *map(astuple, campaigns)])
    if non_answers := set_aside(responses):
        yield whole("Set aside", [("text", "rows"), *non_answers])
    yield whole("About", _about(summary))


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


def _responses(summary: SummaryData, table: MatchTable) -> Iterator[Sequence[object]]:
    texts = {point.id: point.name for point in summary.key_points}
    groups = list(dict.fromkeys(column for response in summary.responses for column in response.groups))
    names = "author", "topic", "reason", "bare", "campaign", "weight"
    optional = [name for name in names if any(getattr(response, name) for response in summary.responses)]
    has_stances, has_votes = any(r.stance for r in summary.responses), any(r.votes for r in summary.responses)
    own = ["id", "text", "status", "key_point_ids", "key_points", *optional]
    own += ["stance"] * has_stances + ["agrees", "disagrees"] * has_votes
    yield *own, *(f"{name} (group)" if name in own else name for name in groups)
    for r, found in zip(summary.responses, table.by_row(np.array(table.ids, dtype=object)[table.points]), strict=True):
        ids = dict.fromkeys(found)
        row = [r.id, r.text, r.status, ", ".join(ids), " | ".join(map(texts.__getitem__, ids))]
        extra = [getattr(r, name) for name in optional] + [STANCE_NAMES[r.stance]] * has_stances
        yield *row, *extra, *(r.votes or (None, None))[: 2 * has_votes], *map(r.groups.get, groups)


def _matches(summary: SummaryData, table: MatchTable) -> Iterator[Sequence[object]]:
    texts = {point.id: point.name for point in summary.key_points}
    yield "id", "key_point_id", "key_point", "passage", "score", "start", "end", "reviewed", "sentiment"
    for row, point, start, end, score, sentiment in table:
        r, id_ = summary.responses[row], table.ids[point]
        reviewed = "yes" if id_ in r.decisions else ""
        yield r.id, id_, texts[id_], r.text[start:end], score, start, end, reviewed, SENTIMENT_AT[sentiment]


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
    if n_long := sum(fitted(response.text) != response.text for response in summary.responses):
        yield "shortened", f"Answers too long for a cell: {n_long:,}. Each ends in a note that says so."
    yield from (("warning", warning) for warning in summary.warnings)
