"""A reviewer's decisions as a table: a text, a key point, and whether the one makes the other."""

import csv
import io
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from argora._reading.cells import guarded
from argora._reading.key_points import Point
from argora._reading.labelled import read_labelled
from argora._reading.responses import Row
from argora._reading.tables import read_table

_log = logging.getLogger(__name__)


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """With the mark by which Excel knows UTF-8, and with no cell that it would run as a formula."""
    content = io.StringIO()
    csv.writer(content).writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return content.getvalue().encode("utf-8-sig", errors="replace")


def with_decisions(rows: Sequence[Row], points: Sequence[Point], path: Path, masked: Callable[[str], str]) -> list[Row]:
    """A decision holds for every row with its text, masked or not, and for the key point with its wording."""
    ids = defaultdict(list)
    for point in points:
        for wording in (point.text, *point.also):
            ids[_key(masked(wording))].append(point)
    decided: dict[str, dict[str, bool]] = defaultdict(dict)
    n_lost = 0
    for topic in read_labelled([path], split="train") if read_table(path).rows else ():
        wordings = {point.id: ids[_key(masked(point.text))] for point in topic.points}
        for answer in topic.answers:
            for name, label in answer.labels.items():
                theirs = [point for point in wordings[name] if point.topic == topic.topic] or wordings[name]
                decided[_key(masked(answer.text))] |= {point.id: label for point in theirs}
                n_lost += not theirs
    if n_lost:
        _log.warning("Decisions in %s about key points that this run does not have are not used: %d.", path, n_lost)
    return [replace(row, decisions=decided.get(_key(masked(row.text)), {})) for row in rows]


def _key(text: str) -> str:
    return re.sub(r"\s+", " ", text).strip()
