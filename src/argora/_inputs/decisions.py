"""A reviewer's decisions as a table: a text, a key point, and whether the one makes the other."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from types import SimpleNamespace

from argora._errors import ArgoraError
from argora._inputs.corpora.labelled import parse_label
from argora._inputs.reading_log import warn
from argora._inputs.stances import parse_stances
from argora._inputs.tables.cells import guarded, unguarded
from argora._inputs.tables.table import Table
from argora._records.key_points import KeyPoint
from argora._records.responses import Response
from argora._text.masks import MASK

_LONGEST_NON_ANSWER = 200


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """With the mark by which Excel knows UTF-8."""
    return "".join(csv_lines(rows)).encode("utf-8-sig")


def csv_lines(rows: Iterable[Sequence[object]]) -> list[str]:
    """One for each row. Excel would run no cell as a formula."""
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append))
    writer.writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return lines


def with_decisions(rows: Sequence[Response], points: Sequence[KeyPoint], table: Table) -> list[Response]:
    """A decision holds for every row with its text, and for the key point with its wording.

    A masked text that fits several answers holds for the one in its `row`.
    """
    path, answers = table.source, Texts(row.text for row in rows)
    wordings = Texts(wording for point in points for wording in (point.text, *point.also))
    columns = table.column("text", "argument", "answer"), table.column("key_point"), table.column("label")
    cells = zip(*(map(unguarded, column) for column in (*columns, *map(table.optional, ("topic", "row")))), strict=True)
    stances = parse_stances(list(map(unguarded, table.optional("stance"))), path)
    decided: dict[str, dict[str, bool]] = defaultdict(dict)
    n_lost = n_unclear = 0
    for number, ((text, wording, label, topic, place), stance) in enumerate(zip(cells, stances, strict=True), start=1):
        if not (text.strip() and wording.strip()):
            raise ArgoraError(f"{path}, data row {number} needs both a text and a key point.")
        theirs, texts = _meant(points, wordings.like(wording), topic, stance), answers.like(text)
        if texts[1:] and MASK in text:
            own = [row.text for row in rows[int(place) - 1 : int(place)]] if place.isdecimal() else []
            texts = [text for text in texts if text in own]
            n_unclear += not texts
        n_lost += not theirs
        for answer in texts if label.strip() else ():
            decided[answer] |= {point.id: parse_label(label, f"{path}, data row {number}") for point in theirs}
    if n_lost:
        warn(table.origin.file, f"Decisions about key points that this run does not have are not used: {n_lost:,}.")
    if n_unclear:
        warn(table.origin.file, f"Decisions whose masked text fits several answers are not used: {n_unclear:,}.")
    return with_coded_texts([replace(row, decisions=decided[row.text]) if row.text in decided else row for row in rows])


def with_coded_texts(rows: Sequence[Response]) -> list[Response]:
    """If a coder gave "Nothing" a code, it is an answer wherever it stands."""

    def words(text: str) -> str:
        return " ".join(re.findall(r"\w+", text.casefold())) if len(text) <= _LONGEST_NON_ANSWER else ""

    coded = {words(row.text) for row in rows if any(row.decisions.values())} - {""}
    return [replace(row, is_coded=True) if words(row.text) in coded else row for row in rows]


def _meant(points: Sequence[KeyPoint], wordings: Sequence[str], topic: str, stance: int | None) -> list[KeyPoint]:
    """Of the points with this wording, those that agree best."""

    def agreement(point: KeyPoint) -> tuple[bool, bool, bool]:
        return (point.topic or "") == topic, point.text in wordings, stance in (None, point.stance)

    found = [point for point in points if not {point.text, *point.also}.isdisjoint(wordings)]
    return [point for point in found if agreement(point) == max(map(agreement, found))]


class Texts:
    def __init__(self, texts: Iterable[str]) -> None:
        self._exact = dict.fromkeys(texts)
        self._by_words, self._by_length = defaultdict(list), defaultdict(list)
        for text in self._exact:
            self._by_words[" ".join(text.split())].append(text)
            self._by_length[len(text.strip())].append(text)

    def like(self, text: str) -> list[str]:
        """This very text. Or else those that differ from it only in their spacing, or where one is masked."""
        if same := [own for own in (text,) if own in self._exact] or self._by_words.get(" ".join(text.split())):
            return same
        return [own for own in self._by_length.get(len(text.strip()), ()) if _fits(own.strip(), text.strip())]


def _fits(one: str, other: str) -> bool:
    return (MASK in one or MASK in other) and all(a == b or MASK in (a, b) for a, b in zip(one, other, strict=True))
