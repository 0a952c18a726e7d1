"""Join a table of coded answers to a run's rows, by id or by text."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
from argora._text.non_answers import is_non_answer

_READ_THROUGH = 0.4
"""If this share of the rows down to the last coded one have a code, the coder read them all."""


class CodedAnswers:
    """`sources` say which columns the answers' files have. Without `points`, the table's codes are the key points."""

    def __init__(
        self, table: Table, rows: Sequence[Response], points: Sequence[KeyPoint], sources: Sequence[Source]
    ) -> None:
        self._table, self._rows, self._texts = table, rows, Texts(row.text for row in rows)
        ids, answers = ([name for s in sources for name in s.columns.get(use, ())] for use in ("ids", "answers"))
        self._id = table.find(*ids, *ID_NAMES)
        self._text = self._text_column()
        if not self._text and (not self._id or any(table.optional(*answers, "text", "answer"))):
            raise ArgoraError(
                f"{table.source} does not have the ids or the texts of these answers. If it codes other answers, "
                "summarize those with it, and give that run's code-frame.json as the key points here."
            )
        used = [name for source in sources for names in source.columns.values() for name in names]
        unread = [name for source in sources for name in source.unread if name in table.header]
        if self._text and not points and set(table.header) - {*used, *unread}:  # A copy, to which the coder added.
            used += unread
        self._coding: Coding = coding_in(table, points, [self._id, self._text, *map(table.find, used)])
        self._codes = list(dict.fromkeys(code for own in self._coding.rows for code in own or ()))
        self.points = list(points) or with_ids([KeyPoint(id="", text=code) for code in self._codes])

    def applied(self, rows: Sequence[Response], points: Sequence[KeyPoint]) -> list[Response]:
        """The rows with their codes as decisions. Any that they have already come first."""
        above, found = themes_above(points), list(rows)
        for index, codes in self._by_row().items():
            met = [p for p in points if p.text in codes and p.topic in (None, rows[index].topic or p.topic)]
            labels = {point.id: codes[point.text] for point in met}
            implied = {theme: True for id_ in labels if labels[id_] for theme in above[id_] if theme in labels}
            found[index] = replace(rows[index], decisions=labels | implied | dict(rows[index].decisions))
        return with_coded_texts(found)

    def _text_column(self) -> str | None:
        """The one whose cells are mostly the run's answers. One-word answers can make a column of codes look so."""
        found: dict[str, set[str]] = {}
        for name in self._table.header:
            cells = {unguarded(cell) for cell in self._table.optional(name)} - {""}
            texts = {text for cell in cells if any(map(str.isalpha, cell)) for text in self._texts.like(cell)[:1]}
            if name != self._id and 2 * len(texts) >= max(len(cells), 1):
                found[name] = texts
        by_topic: dict[str | None, set[str]] = defaultdict(set)
        for row in self._rows:
            by_topic[row.topic].add(row.text)
        if len({max(by_topic, key=lambda topic: len(by_topic[topic] & texts)) for texts in found.values()}) > 1:
            raise ArgoraError(
                f"{self._table.source} has the answers to several questions, so it is not clear which its codes are "
                "for. Give it one column of answers, with a row for each answer."
            )
        return max(found, key=lambda name: sum(map(len, found[name])), default=None)

    def _by_row(self) -> dict[int, dict[str, bool]]:
        places, is_by_id = self._places()
        said: dict[int, list[tuple[int, dict[str, bool]]]] = defaultdict(list)
        for number, (theirs, coding) in enumerate(zip(places, self._coding.rows, strict=True), start=1):
            for index in theirs if coding else ():
                said[index].append((number, coding or {}))
        if not said:
            raise ArgoraError(f"No answer has been coded in {self._table.source}.")
        is_long = self._coding.is_listed and any(len(own) > len(places[own[0][0] - 1]) for own in said.values())
        found, disputed = {}, set()
        for index, codings in said.items():
            yes, no = ({code for _, own in codings for code in own if own[code] == mark} for mark in (True, False))
            if yes & no and not is_long and is_by_id:
                raise ArgoraError(
                    f"{self._table.source} codes the id {self._rows[index].id!r} more than once, and differently for "
                    f"“{min(yes & no)}”: see data rows {codings[0][0]} and {codings[-1][0]}. Keep one."
                )
            found[index] = {code: code in yes for code in self._codes if code in (yes | no if is_long else yes ^ no)}
            disputed |= {codings[0][0]} if yes & no and not is_long else set()
        if disputed:
            self._warn(
                f"Texts that are coded in different ways: {len(disputed):,}, such as that in data row {min(disputed)}. "
                "Only the codes that agree are used."
            )
        return found | self._without_codes([[n] for n in range(len(self._rows))] if is_long else places, found)

    def _without_codes(
        self, order: Sequence[Sequence[int]], found: Mapping[int, Mapping[str, bool]]
    ) -> dict[int, dict[str, bool]]:
        """The answers that a coder, going through them in this order, read and left blank.

        To leave them out would teach that every answer has a code. But a coder who writes "none" leaves none blank.
        """
        answers = [own for own in order if own and not is_non_answer(self._rows[own[0]].text)]
        end = max((place + 1 for place, own in enumerate(answers) if own[0] in found), default=0)
        blank = [own for own in answers[:end] if own[0] not in found]
        is_marked = any(own and not any(own.values()) for own in self._coding.rows)
        if is_marked or len(blank) > (1 - _READ_THROUGH) * end:
            blank = []
        if blank:
            self._warn(f"Answers without a code, above the last coded one, are taken to have none: {len(blank):,}.")
        if n_waiting := max(0, self._coding.rows.count(None) - len(blank)):
            self._warn(f"Blank rows are taken as not yet coded: {n_waiting:,}. Where no code fits, put “none” or 0.")
        return {index: dict.fromkeys(self._codes, False) for own in blank for index in own}

    def _places(self) -> tuple[list[list[int]], bool]:
        """For each of the table's rows, the run's. Ids are used unless the texts show them to be other ids."""
        by_id, by_text = defaultdict(list), defaultdict(list)
        for index, row in enumerate(self._rows):
            by_id[row.id].append(index)
            by_text[row.text].append(index)
        blank = [""] * len(self._table.rows)
        ids, texts = (self._table.optional(name) if name else blank for name in (self._id, self._text))
        named = [by_id.get(id_, []) for id_ in ids]
        same = [
            [n for text in self._texts.like(unguarded(cell)) for n in by_text[text]] if cell else [] for cell in texts
        ]
        both = [sorted(set(own).intersection(theirs)) for own, theirs in zip(named, same, strict=True)]
        is_by_id = any(ids) and all(own for own, id_, theirs in zip(both, ids, same, strict=True) if id_ and theirs)
        places: list[list[int]] = []
        for place, (id_, text, codes) in enumerate(zip(ids, texts, self._coding.rows, strict=True)):
            where = f"{self._table.source}, data row {place + 1}"
            if not (id_ or text):  # As under cells that were merged.
                if codes and not (self._coding.is_listed and places):
                    raise ArgoraError(f"{where} has codes, but neither an id nor an answer.")
                places.append(places[-1] if codes else [])
            elif not (is_by_id and id_):
                places.append(same[place])
            elif codes and not named[place]:
                n_lost = len({key for key in ids if key and key not in by_id})
                raise ArgoraError(f"{self._table.source} has ids that no answer has: {n_lost:,}, such as {id_!r}.")
            elif codes and not both[place] and named[place][1:]:
                raise ArgoraError(f"{where}: several answers have the id {id_!r}, so it needs its text too.")
            else:
                places.append(both[place] if text else named[place])
        if lost := [
            n for n, (own, codes) in enumerate(zip(places, self._coding.rows, strict=True)) if codes and not own
        ]:
            self._warn(
                f"Coded texts that are not among the answers are not used: {len(lost):,}, such as that in data row "
                f"{lost[0] + 1}."
            )
        return places, is_by_id

    def _warn(self, text: str) -> None:
        warn(self._table.origin.file, text)
