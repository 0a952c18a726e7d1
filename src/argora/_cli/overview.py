"""Print the top of a summary."""

import json
import shutil
import sys
import textwrap
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from argora._cli.terminal import bar, printable

if TYPE_CHECKING:
    from argora._api.summary import Summary

_POINTS_SHOWN = 15
_SIDES = {1: "[for] ", -1: "[against] ", None: ""}


def print_summary(summary: "Summary", folder: Path, *, as_json: bool) -> None:
    for warning in summary.warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
    if as_json:
        print(json.dumps(summary.to_dict(), indent=2))
        return
    width = max(24, shutil.get_terminal_size((110, 24)).columns - 29)
    for topic, group in groupby(summary.key_points, key=lambda point: point.topic):
        points = list(group)
        print(f"\n{printable(topic)}" if topic else "", f"{'People':>7} {'Share':>5}  {'':12}  Key point", sep="\n")
        largest = max(point.share for point in points) or 1
        for point in points[:_POINTS_SHOWN]:
            text = f"\n{'':29}".join(textwrap.wrap(_SIDES[point.stance] + printable(point.text), width))
            print(f"{point.people:7,} {point.share:5.0%}  {bar(point.share / largest, 12):12}  {text}")
        if len(points) > _POINTS_SHOWN:
            print(f"{'':29}and {len(points) - _POINTS_SHOWN} more in the report")
    totals = summary.totals
    parts = [
        f"{n:,} {status.replace('_', '-')}" for status, n in totals.items() if n and status not in ("rows", "people")
    ]
    print(
        f"\nRows: {totals['rows']:,}"
        + (f" ({', '.join(parts)})" if parts else "")
        + f". People who answered: {totals['people']:,}."
    )
    print(f"Report: {folder / 'report.html'}")
