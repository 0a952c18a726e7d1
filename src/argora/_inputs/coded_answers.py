"""Join a table of coded answers to a run's rows, by id or by text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from argora._errors import ArgoraError
from argora._inputs.coding import Coding, coding_in
from argora._inputs.decisions import Texts, with_coded_texts
from argora._inputs.key_points import with_ids
from argora._inputs.reading_log import warn
from argora._inputs.tables.answers import ID_NAMES
from argora._inputs.tables.cells import unguarded
from argora._inputs.tables.table import Table
from argora._records.key_points import KeyPoint, themes_above
from argora._records.responses import Response
from argora._records.sources import Source


class CodedAnswers:
    """`sources` say which columns the run reads, and so which hold no codes. Without `points`, its codes are those."""

    def __init__(
        self, table: Table, rows: Sequence[Response], points: Sequence[KeyPoint], sources: Sequence[Source]
    ) -> None:
        self._table, self._rows, self._texts = table, rows, Texts(row.text for row in rows)
        used = [name for source in sources for names in source.columns.values() for name in names]
        self._id = table.find(*(name for source in sources for name in source.columns.get("ids", ())), *ID_NAMES)
        self._text = self._text_column()
        if not (self._id or self._text):
            raise ArgoraError(
                f"No column of {table.source} has the ids or the texts of these answers. If it codes other answers, "
                "summarize those with it, and give that run's code-frame.json as the key points here."
            )
        self._coding: Coding = coding_in(table, points, [self._id, self._text, *map(table.find, used)])
        codes = dict.fromkeys(code for own in self._coding.rows for code in own or ())
        self.points = list(points) or with_ids([KeyPoint(id="", text=code) for code in codes])

    def applied(self, rows: Sequence[Response], points: Sequence[KeyPoint]) -> list[Response]:
        """The rows with their codes as decisions. Any that they have already come first."""
        given, above, found = self._by_row(), themes_above(points), list(rows)
        for index, codes in given.items():
            met = [p for p in points if p.text in codes and p.topic in (None, rows[index].topic or p.topic)]
            labels = {point.id: codes[point.text] for point in met}
            implied = {
                theme for id_, label in labels.items() if label for theme in above[id_] if labels.get(theme) is False
            }
            found[index] = replace(
                rows[index], decisions=labels | dict.fromkeys(implied, True) | dict(rows[index].decisions)
            )
        if n_blank := self._coding.rows.count(None):
            self._warn(
                f"Rows with no code or mark are taken as not yet coded: {n_blank:,}. If no code fits, put “none” or 0."
            )
        return with_coded_texts(found)

    def _text_column(self) -> str | None:
        """The one with most of the run's answers, if half of its cells are."""
        found = {}
        for name in self._table.header:
            cells = {unguarded(cell) for cell in self._table.optional(name)} - {""}
            worded = [cell for cell in cells if any(map(str.isalpha, cell)) and self._texts.like(cell)]
            if name != self._id and 2 * len(worded) >= max(len(cells), 1):
                found[name] = sum(map(len, worded))
        return max(found, key=found.__getitem__, default=None)

    def _by_row(self) -> dict[int, dict[str, bool]]:
        places, is_by_id = self._places()
        said: dict[int, list[tuple[int, dict[str, bool]]]] = defaultdict(list)
        for number, (theirs, coding) in enumerate(zip(places, self._coding.rows, strict=True)):
            for index in theirs if coding else ():
                said[index].append((number, coding or {}))
        found, disputed = {}, set()
        for index, codings in said.items():
            (first, codes), (last, _) = codings[0], codings[-1]
            differing = {code for _, own in codings for code in own if own[code] != codes[code]}
            if self._coding.is_listed and (is_by_id or last - first == len(codings) - 1):
                found[index] = {code: label or code in differing for code, label in codes.items()}
            elif differing and is_by_id:
                raise ArgoraError(
                    f"{self._table.source} codes the id {self._rows[index].id!r} more than once, and differently for "
                    f"“{min(differing)}”: see data rows {first + 1} and {last + 1}. Keep one."
                )
            else:
                found[index] = {code: label for code, label in codes.items() if code not in differing}
                disputed |= {self._rows[index].text} if differing else set()
        if disputed:
            example = min(disputed)[:60]
            self._warn(
                f"Texts that are coded in different ways: {len(disputed):,}, such as {example!r}. Only the codes that "
                "agree are used."
            )
        if not found:
            raise ArgoraError(f"No answer has been coded in {self._table.source}.")
        return found

    def _places(self) -> tuple[list[list[int]], bool]:
        """For each of the table's rows, the run's. Ids are used unless the texts show them to be other ids."""
        by_id, by_text = defaultdict(list), defaultdict(list)
        for index, row in enumerate(self._rows):
            by_id[row.id].append(index)
            by_text[row.text].append(index)
        texts = self._table.optional(self._text) if self._text else []
        same = [
            [n for text in self._texts.like(unguarded(cell)) for n in by_text[text]] if cell else [] for cell in texts
        ]
        ids = self._table.optional(self._id) if self._id else []
        named = [by_id.get(id_, []) for id_ in ids]
        if ids and texts:
            both = [[n for n in own if n in theirs] for own, theirs in zip(named, map(set, same), strict=True)]
            if all(own or not theirs for own, theirs in zip(both, same, strict=True)):
                named = [own or (theirs if len(theirs) == 1 else []) for own, theirs in zip(both, named, strict=True)]
            else:
                ids = []
        keys, places = (ids, named) if ids else (texts, same)
        lost = [
            key for key, own, codes in zip(keys, places, self._coding.rows, strict=True) if codes and key and not own
        ]
        if lost and ids:
            raise ArgoraError(f"{self._table.source} has ids that no answer has: {len(lost):,}, such as {lost[0]!r}.")
        if lost:
            self._warn(
                f"Coded texts that are not among the answers are not used: {len(lost):,}, such as {lost[0][:60]!r}."
            )
        if ids and (shared := [key for key, own in zip(ids, places, strict=True) if own[1:]]) and not texts:
            raise ArgoraError(f"Several answers have the id {shared[0]!r}. Give {self._table.source} their texts too.")
        return places, bool(ids)

    def _warn(self, text: str) -> None:
        warn(self._table.origin.file, text)
