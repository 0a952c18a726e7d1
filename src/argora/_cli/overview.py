"""What the commands that write a run folder have in common."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from argora import ArgoraError
from argora._cli.terminal import bar, printable

if TYPE_CHECKING:
    from argora._api.summary import Summary

_POINTS_SHOWN = 15
_OUTPUTS = ("summary.json", "responses.jsonl", "results.xlsx", "report.html")
_SIDES = {1: "[for] ", -1: "[against] ", None: ""}


def check_destination(folder: Path, inputs: Sequence[Path] = ()) -> None:
    """Fail before the work, not after it."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise ArgoraError(f"Cannot write to the folder {folder}: {existing} is a file.")
    if not os.access(existing, os.W_OK):
        raise ArgoraError(f"Cannot write to {existing}: permission denied.")
    for path in inputs:
        if path.resolve() in [(folder / name).resolve() for name in _OUTPUTS]:
            raise ArgoraError(f"The results would replace the input {path}. Give another --out folder.")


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
