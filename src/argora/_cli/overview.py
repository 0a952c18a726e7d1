"""Print the top of a summary."""

import json
import shutil
import textwrap
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from argora._cli.terminal import bar, print_sources, print_warnings, printable

if TYPE_CHECKING:
    from argora._api.summary import Summary
    from argora._records.key_points import KeyPoint

_POINTS_SHOWN = 25
_MARGIN = 44
_SIDES = {1: "[for] ", -1: "[against] ", None: ""}


def print_summary(summary: "Summary", folder: Path, *, as_json: bool) -> None:
    print_warnings(summary.warnings)
    if as_json:
        print(json.dumps(summary.to_dict(), indent=2))
        return
    from argora._reporting.outline import in_outline
    from argora._reporting.trends import rating_scale
    from argora._statistics.topic_shares import topic_shares

    counted = "Docs" if summary._counts_documents else "People"
    outline = in_outline(summary.key_points, stances_given=summary.stances_given)
    by_topic = {topic: list(group) for topic, group in groupby(outline, key=lambda row: row[0].topic)}
    bare = {shares.topic: shares.bare for shares in topic_shares(summary) if shares.bare}
    for topic in {**by_topic, **bare}:
        rows = by_topic.get(topic, [])
        heading = f"{counted:>7} {'Share':>5}  {'':12}  {'Sentiment':13}  Key point"
        print(f"\n{printable(topic)}" if topic else "", heading, sep="\n")
        shown = {point.id for point, _ in sorted(rows, key=lambda row: -row[0].people)[:_POINTS_SHOWN]}
        largest = max((point.share for point, _ in rows), default=0) or 1
        for point, depth in rows:
            if point.id in shown:
                _print_point(point, depth, largest)
        if len(rows) > _POINTS_SHOWN:
            print(f"{'':{_MARGIN}}and {len(rows) - _POINTS_SHOWN} more in the report")
        for answer, share in bare.get(topic, {}).items():
            print(f"{f'{share.people:7,} {share.share:5.0%}':{_MARGIN}}(only “{answer}”)")
        _print_trends([point for point, _ in rows])
    if scale := rating_scale(summary.responses):
        print(f"\n{scale} If some are no ratings, give --rating-scale.", end="")
    if summary.key_points and not all(point.audit for point in summary.key_points):
        print("\nShares that are not audited are the model's estimates. `argora audit` corrects them.", end="")
    print(f"\n{summary.teaching}" if summary.teaching else "", end="")
    print_sources(summary.sources)
    totals = summary.totals
    parts = [
        f"{n:,} {status.replace('_', '-')}" for status, n in totals.items() if n and status not in ("rows", "people")
    ]
    print(
        f"Rows: {totals['rows']:,}"
        + (f" ({', '.join(parts)})" if parts else "")
        + f". {'Documents counted' if summary._counts_documents else 'People who answered'}: {totals['people']:,}."
    )
    print(f"Report: {folder / 'report.html'}")


def _print_trends(points: "list[KeyPoint]") -> None:
    from argora._reporting.trends import by_effect, change_in
    from argora._statistics.waves import is_new

    if any(point.waves for point in points):
        changes = [f"{p.name}{' [new]' * is_new(p)}: {change_in(p)}" for p in points if change_in(p)]
        print("\nChanged by more than chance:", *map(printable, changes[:_POINTS_SHOWN] or ["nothing"]), sep="\n  ")
    if rated := by_effect(points)[::-1][:_POINTS_SHOWN]:
        print("\n Rating Effect  95% interval    Given the other themes: an association, not a cause")
    for point in rated:
        if (own := point.rating) and own.interval:
            print(
                "{:7.2f} {:+6.2f}  {:+.2f} to {:+.2f} ".format(own.mean, own.effect or 0, *own.interval),
                printable(point.name),
            )


def _print_point(point: "KeyPoint", depth: int, largest: float) -> None:
    width = max(24, shutil.get_terminal_size((110, 24)).columns - _MARGIN)
    tag = "[theme] " if point.kind == "theme" else _SIDES[point.stance]
    label, indent = tag + printable(point.name) + " [check this]" * bool(point.check), "  " * depth
    text = f"\n{'':{_MARGIN}}".join(textwrap.wrap(label, width, initial_indent=indent, subsequent_indent=indent))
    main = max(point.sentiment, key=point.sentiment.__getitem__, default=None)
    mood = f"{point.sentiment[main] / sum(point.sentiment.values()):4.0%} {main}" if main else ""
    print(f"{point.people:7,} {point.share:5.0%}  {bar(point.share / largest, 12):12}  {mood:13}  {text}")
    if (rest := point.without_campaigns) and f"{rest.share:.0%}" != f"{point.share:.0%}" and rest.people < point.people:
        print(f"{f'{rest.people:7,} {rest.share:5.0%}':{_MARGIN}}{indent}without campaigns")
    if point.taught and None not in (figures := (point.taught.precision, point.taught.recall)):
        print(" taught: precision {:.0%}, recall {:.0%}".format(*figures))
    if audit := point.audit:
        audited = f"audited {audit.share:5.0%}  {audit.interval[0]:.0%} to {audit.interval[1]:.0%}"
        print(f"{audited:{_MARGIN}}{indent}from {audit.base:,} labels")
