"""The input's rows with a 0/1 column for each key point, for a spreadsheet or a statistics package."""

import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from argora._errors import check_extra
from argora._inputs.decisions import csv_bytes, csv_lines
from argora._records.match_table import MatchTable
from argora._records.matches import SENTIMENT_AT
from argora._records.responses import Response, by_input_row
from argora._records.summary import SummaryData
from argora._statistics.evidence import overall
from argora._storage import writing

_ROWS_AT_ONCE = 4096
_LABEL_BYTES, _TEXT_BYTES, _NAME_CHARACTERS = 255, 32_767, 24
"""What SPSS holds."""
_SPSS_NAME = r"(?!(?:all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with)$)[a-z]\w*"


class CodedTable:
    """`places` are those of each row's responses. The `codes` come last: a heading for each key point's id."""

    def __init__(self, summary: SummaryData, table: MatchTable | None = None) -> None:
        self._responses = responses = summary.responses
        self._table = MatchTable(responses) if table is None else table
        self._used = used = summary.sources[0].columns if summary.sources else {}
        several = any(source.columns.get("answers", ())[1:] for source in summary.sources)
        self.places: Sequence[range] = (
            by_input_row(responses) if several else [range(n, n + 1) for n in range(len(responses))]
        )
        self._questions = list(dict.fromkeys(response.topic for response in responses)) if several else []
        self._fields: list[tuple[str, Callable[[Response], object]]] = [(self._called("ids", "id"), attrgetter("id"))]
        for use, name in (("authors", "author"), ("topics", "topic"), ("stances", "stance"), ("weights", "weight")):
            has = {"topic": not several and len({r.topic for r in responses}) > 1, "stance": summary.stances_given}
            if use in used or has.get(name, not several and any(getattr(r, name) for r in responses)):
                self._fields.append((self._called(use, name), attrgetter(name)))
        if any(response.rating is not None for response in responses):
            self._fields.append((self._called("ratings", "rating"), attrgetter("rating")))
        self._groups = list(dict.fromkeys(column for response in responses for column in response.groups))
        answers = [f"{topic}{part}" for topic in self._questions for part in ("", " (status)", " (sentiment)")]
        answers = answers or [self._called("answers", "text"), "status", "sentiment"]
        own = _distinct([*(name for name, _ in self._fields), *self._groups, *answers])
        uses = Counter([*own, *(point.name for point in summary.key_points)])
        alike = Counter((point.name, point.topic) for point in summary.key_points)
        marks = {p.id: p.topic if self._questions and alike[p.name, p.topic] == 1 else None for p in summary.key_points}
        self.codes = {
            p.id: p.name if uses[p.name] == 1 else f"{p.name} [{marks[p.id] or p.id}]" for p in summary.key_points
        }
        self.header = [*own, *self.codes.values()]

    def rows(self) -> Iterator[list[object]]:
        for cells, made in self._rows():
            marks = [0] * len(self.codes)
            for column in made:
                marks[column] = 1
            yield [*cells, *marks]

    def as_csv(self) -> Iterator[bytes]:
        """The marks are most of the cells, and need no quoting."""
        yield csv_bytes([self.header])
        rows, nothing = self._rows(), b",0" * len(self.codes) + b"\r\n"
        while block := list(islice(rows, _ROWS_AT_ONCE)):
            pieces: list[bytes | bytearray] = []
            for line, (_, made) in zip(csv_lines(cells for cells, _ in block), block, strict=True):
                pieces += line.removesuffix("\r\n").encode(), (marks := bytearray(nothing))
                for column in made:
                    marks[2 * column + 1] = ord("1")
            yield b"".join(pieces)

    def _rows(self) -> Iterator[tuple[list[object], list[int]]]:
        """Each row's own cells, and the places of its codes."""
        table, columns = self._table, {id_: place for place, id_ in enumerate(self.codes)}
        codes = table.by_row(np.array([columns[id_] for id_ in table.ids], dtype=int)[table.points])
        sentiments = overall(table.sentiments, table.rows, len(self._responses)).tolist()
        for places in self.places:
            first = self._responses[places.start]
            row, made = [*[value(first) for _, value in self._fields], *map(first.groups.get, self._groups)], []
            answers = {}
            for place in places:
                r = self._responses[place]
                answers[r.topic] = r.text, r.status, SENTIMENT_AT[sentiments[place]]
                made += next(codes)
            for topic in self._questions or answers:
                row += answers.get(topic, (None, None, None))
            yield row, made

    def as_spss(self) -> bytes:
        """Each heading is the label of a variable. A key point's variable is named after its id."""
        check_extra("spss", "pyreadstat", "pandas")
        import pandas
        import pyreadstat

        n_own = len(self.header) - len(self.codes)
        plain = (
            re.sub(r"[^a-z0-9]+", "_", name.lower())[:_NAME_CHARACTERS].strip("_")
            for name in (*self.header[:n_own], *self.codes)
        )
        names = _distinct([name if re.fullmatch(_SPSS_NAME, name) else f"v{name}" for name in plain], "{}_{}")
        rows = [[_cut(cell, _TEXT_BYTES) if isinstance(cell, str) else cell for cell in row] for row in self.rows()]
        frame: Any = pandas.DataFrame(rows, columns=names)
        with writing(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory(prefix="argora-") as folder:
            pyreadstat.write_sav(
                frame.fillna({name: "" for name in names if frame[name].dtype.kind not in "if"}),
                path := Path(folder, "coded.sav"),
                column_labels=[_cut(heading, _LABEL_BYTES) for heading in self.header],
                variable_value_labels={name: {0: "No", 1: "Yes"} for name in names[n_own:]},
                variable_measure=dict.fromkeys(names[n_own:], "nominal"),
                variable_format=dict.fromkeys(names[n_own:], "F1.0"),
                row_compress=True,
            )
            return path.read_bytes()

    def _called(self, use: str, usual: str) -> str:
        return next(iter(self._used.get(use, ())), usual)


def _distinct(names: Sequence[str], numbered: str = "{} ({})") -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        tried = (name, *(numbered.format(name, n) for n in range(2, len(found) + 2)))
        found[next(one for one in tried if one not in found)] = None
    return list(found)


def _cut(text: str, n_bytes: int) -> str:
    return text.encode()[:n_bytes].decode(errors="ignore")
