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

_POINTS_SHOWN = 15
_SIDES = {1: "[for] ", -1: "[against] ", None: ""}


def print_summary(summary: "Summary", folder: Path, *, as_json: bool) -> None:
    print_warnings(summary.warnings)
    if as_json:
        print(json.dumps(summary.to_dict(), indent=2))
        return
    width = max(24, shutil.get_terminal_size((110, 24)).columns - 29)
    counted = "Docs" if summary._counts_documents else "People"
    by_topic = {topic: list(group) for topic, group in groupby(summary.key_points, key=lambda point: point.topic)}
    from argora._statistics.topic_shares import topic_shares

    bare = {shares.topic: shares.bare for shares in topic_shares(summary) if shares.bare}
    for topic in {**by_topic, **bare}:
        points = by_topic.get(topic, [])
        print(f"\n{printable(topic)}" if topic else "", f"{counted:>7} {'Share':>5}  {'':12}  Key point", sep="\n")
        largest = max((point.share for point in points), default=0) or 1
        for point in points[:_POINTS_SHOWN]:
            tag = "[theme] " if point.kind == "theme" else _SIDES[point.stance]
            text = f"\n{'':29}".join(textwrap.wrap(tag + printable(point.text), width))
            print(f"{point.people:7,} {point.share:5.0%}  {bar(point.share / largest, 12):12}  {text}")
            if (
                (rest := point.without_campaigns)
                and f"{rest.share:.0%}" != f"{point.share:.0%}"
                and rest.people < point.people
            ):
                print(f"{rest.people:7,} {rest.share:5.0%}  {'':12}  without campaigns")
            if audit := point.audit:
                low, high = audit.interval
                print(f"{'audited':>7} {audit.share:5.0%}  {f'{low:.0%} to {high:.0%}':12}  from {audit.base:,} labels")
        if len(points) > _POINTS_SHOWN:
            print(f"{'':29}and {len(points) - _POINTS_SHOWN} more in the report")
        for answer, share in bare.get(topic, {}).items():
            print(f"{share.people:7,} {share.share:5.0%}  {'':12}  (only “{answer}”)")
    if summary.key_points and not all(point.audit for point in summary.key_points):
        print("\nShares that are not audited are the model's estimates. `argora audit` corrects them.", end="")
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
