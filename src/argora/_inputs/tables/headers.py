"""Find a table's header among title rows and blank rows, and its body without a closing total."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._inputs.files import File
from argora._inputs.reading_log import warn
from argora._inputs.tables.cells import is_figure, is_question, name_key, stored
from argora._inputs.tables.survey_headers import Column, survey_columns

ROWS_TO_INSPECT = 200
TEXT_NAMES = {"text", "answer", "answers", "response", "responses", "comment", "comments", "argument", "feedback"}
_USUAL_NAMES = {*TEXT_NAMES, "id", "key_point", "key_points"}
_TITLE_ROWS = 8
_LABEL_WORDS = 3
_TOTAL = re.compile(
    r"(?:grand )?(?:totals?|sum|average|mean|count|gesamt|summe)(?: (?:responses|respondents|answers|rows))?\W*(\d*)",
    re.IGNORECASE,
)
_TITLE = re.compile(r"survey|questionnaire|consultation|results|export|\b20\d\d\b|^\W*$", re.IGNORECASE)
_ANSWER = re.compile(r"\b(?:I|[Mm]y|me)\b(?!.*\byou)|\w+ \w+ \w+ \w+[.!]$")
"""What no heading says, unless it is plain from the others that it is one."""


class Headed(NamedTuple):
    """`header_row` counts from 1. It `is_doubtful` if that row may as well be the first answer."""

    columns: dict[str, Column]
    rows: list[list[str]]
    header_row: int | None = None
    is_doubtful: bool = False
    dropped: Sequence[str] = ()


class Wanted(NamedTuple):
    """If the table has all of `names`, only those columns and any of the `optional` ones are kept."""

    names: Sequence[str] = ()
    optional: Sequence[str] = ()

    def among(self, spellings: Sequence[Sequence[str]]) -> list[int]:
        """Their places, among columns that go by these spellings."""
        keys, needed = [set(map(name_key, theirs)) for theirs in spellings], set(map(name_key, self.names))
        if not needed or needed - set().union(*keys):
            return list(range(len(keys)))
        return [place for place, theirs in enumerate(keys) if theirs & {*needed, *map(name_key, self.optional)}]


def with_header(file: File, rows: Iterator[list[str]], wanted: Wanted, header_row: int | None) -> Headed:
    """A blank row is dropped, unless it may be a lone column's blank answer. The rows are gone through once."""
    numbered = dropwhile(lambda pair: pair[0] < (header_row or 0) or not _n_filled(pair[1]), enumerate(rows, start=1))
    if not (opening := list(islice(numbered, ROWS_TO_INSPECT))):
        return Headed({}, [])
    top = _Top([row for _, row in opening], wanted.names)
    first = top.header() if header_row is None else 0
    columns, n_above = ([Column("")] * max(map(len, top.rows)), 0) if header_row == 0 else top.columns(first)
    is_doubtful = header_row is None and n_above == first + 1 and not top.is_header(first)
    kept = wanted.among([(column.name or f"column {n}", column.question) for n, column in enumerate(columns, 1)])
    heading = top.rows[first] if n_above and not top.is_lone else None

    def body_rows() -> Iterator[list[str]]:
        n_blank = 0
        for number, row in _without_total(file, chain(opening[n_above:], numbered)):
            if _n_filled(row[len(columns) :]):
                raise ArgoraError(
                    f"{file}, row {number}, has {len(row)} cells but the header has {len(columns)}. "
                    "Put quotes around cells that contain the separator."
                )
            if not any(map(str.strip, row)) or row == heading:  # Files that were joined each bring their header.
                n_blank += top.is_lone
                continue
            yield from ([""] * len(kept) for _ in range(n_blank))
            n_blank = 0
            yield [row[index] if index < len(row) else "" for index in kept]

    body = stored(file.path, body_rows())
    used = [place for place, index in enumerate(kept) if columns[index].name or any(row[place].strip() for row in body)]
    named: dict[str, Column] = {}
    for index in map(kept.__getitem__, used):
        name = columns[index].name or f"column {index + 1}"
        named[f"{name} (column {index + 1})" if name in named else name] = columns[index]
    return Headed(
        named,
        body if len(used) == len(kept) else [[row[place] for place in used] for row in body],
        opening[first][0] if n_above else 0,
        is_doubtful,
        [columns[index].name for index in sorted(set(range(len(columns))) - set(kept)) if columns[index].name],
    )


def is_one_column(rows: Sequence[list[str]]) -> bool:
    """Whether the delimiter that made these cells only cut up the sentences of a single column."""
    rows = [row for row in rows if row]
    if (first := next((index for index, row in enumerate(rows) if row[1:]), None)) is None:
        return True
    above, table = rows[:first], rows[first:]
    has_lone_rows = any(len(row) == 1 for row in table[:-2])
    if not above:
        return has_lone_rows and all(cell.startswith(" ") for cell in table[0][1:])
    top = _Top(rows, ())
    if any(top.n_usual(index) for index in top.filled[:_TITLE_ROWS] if rows[index][1:]) and not has_lone_rows:
        return False
    is_prose = has_lone_rows or len(table) < 2 or any(cell.startswith(" ") for cell in table[0][1:])
    return is_prose or top.n_usual(first - 1) > 0 or (top.is_header(first - 1) and not top.is_header(first))


def is_headed_table(rows: Sequence[list[str]]) -> bool:
    """Whether lines of plain text are surely the rows of a table."""
    rows = [row for row in rows if row]
    if len(rows) < 2 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows[1:-1] or rows):
        return False
    top = _Top(rows, ())
    is_prose = any(cell.startswith(" ") for cell in rows[0])
    return not is_prose and bool(top.n_usual(0) or top.n_over_figures(0) or top.survey(0))


class _Top:
    """The first rows of a table, from the first that is not blank. `names` are those that the user has given."""

    def __init__(self, rows: Sequence[list[str]], names: Sequence[str]) -> None:
        self.rows, self._usual = rows, {*_USUAL_NAMES, *map(name_key, names)}
        self._n_filled = list(map(_n_filled, rows))
        self.filled = [index for index, n in enumerate(self._n_filled) if n]
        self.is_lone = max(self._n_filled) < 2

    def header(self) -> int:
        """The first row that is about as full as any, unless a row just below has more of a header about it."""
        n_filled, widest = self._n_filled, max(self._n_filled)
        first = next(index for index, n in enumerate(n_filled) if n >= min(widest, max(2, 0.6 * widest)))
        if surveys := [index for index in self.filled if index <= max(first, _TITLE_ROWS) and self.survey(index)]:
            return surveys[0]
        if self.is_lone:
            titles = self.filled[: _TITLE_ROWS if 0 in n_filled[:_TITLE_ROWS] else 3]
            return next((index for index in titles if self._is_named(index) and self._is_below_titles(index)), first)
        if first and self.rows[first][0].isdecimal() and list(map(bool, self.rows[first - 1])) == [False, True]:
            return first - 1  # A data frame's index has no name.
        # Someone's notes beside the table can make a later row fuller than its header.
        first = next(
            (n for n in range(first) if n_filled[n] > 1 and self._is_named(n) and not self._evidence(first)), first
        )
        for index in (index for index in self.filled[:_TITLE_ROWS] if index > first):
            stands_out = n_filled[index] > max(n_filled[:index]) or (self.n_usual(index) and not n_filled[index - 1])
            is_surer = self._evidence(index) > self._evidence(first) and not self._is_like_the_rest(index)
            if is_surer and (stands_out or self.n_over_figures(index)):
                first = index
        return first

    def columns(self, index: int) -> tuple[list[Column], int]:
        """And the number of rows above the data."""
        if found := self.survey(index):
            return found[0], self._from(index)[found[1] - 1] + 1
        return [Column(name) for name in _tidy(self.rows[index], 0)], index + 1

    def survey(self, index: int) -> tuple[list[Column], int] | None:
        rows = [self.rows[later] for later in self._from(index)[:3]]
        return survey_columns(*(_tidy(row, max(map(len, rows))) for row in rows))

    def is_header(self, index: int) -> bool:
        """Whether that is plain to see."""
        if self.n_usual(index) or self.n_over_figures(index):
            return True
        if self._is_like_the_rest(index) or any(
            _ANSWER.search(cell[:500].strip()) and not _asks(cell) for cell in self.rows[index]
        ):
            return False
        if self._evidence(index):
            return True
        longest = max(len(cell.split()) for cell in self.rows[index])
        if self.is_lone:
            words = set(re.findall(r"\w+", " ".join(self.rows[index]).casefold()))
            return longest == 1 or bool(words & {*TEXT_NAMES, "your"})
        if index and self._n_filled[index - 1] == 1 and self._is_named(index - 1):
            return False  # That may be the header of one column, and this its first answer, cut at a comma.
        return any(0 < len(cell.split()) <= _LABEL_WORDS for cell in self.rows[index])

    def n_usual(self, index: int) -> int:
        return len(self._usual & set(map(name_key, self.rows[index])))

    def n_over_figures(self, index: int) -> int:
        """The cells of words that stand above columns of numbers, dates or e-mail addresses."""
        return sum(not is_figure(cell) and all(map(is_figure, below)) for cell, below in self._with_columns(index))

    def _evidence(self, index: int) -> int:
        return self.n_usual(index) + self.n_over_figures(index) + sum(map(is_question, self.rows[index]))

    def _is_like_the_rest(self, index: int) -> bool:
        return any(
            cell in below or (is_figure(cell) and all(map(is_figure, below)))
            for cell, below in self._with_columns(index)
        )

    def _is_named(self, index: int) -> bool:
        return bool(self.n_usual(index) or any(map(is_question, self.rows[index])))

    def _is_below_titles(self, index: int) -> bool:
        """In a lone column, where an answer can be a question too."""
        above = [" ".join(self.rows[earlier]) for earlier in self.filled if earlier < index]
        if not above or any(map(_TITLE.search, above)):
            return not any(self._is_named(earlier) for earlier in range(index))
        is_set_off = len(above) == 1 and not self._n_filled[index - 1]
        return len(above[0].split()) > 1 and (is_set_off or (len(above) == 1 and self.n_usual(index) > 0))

    def _with_columns(self, index: int) -> Iterator[tuple[str, list[str]]]:
        """Each filled cell of the row, with the next few filled cells below it, if there are any."""
        rows = [row for row in self.rows[index + 1 : index + 21] if row != self.rows[index] or self.is_lone]
        rows = [row for row in rows if not _is_total(row)]
        for place, cell in enumerate(self.rows[index]):
            if cell.strip() and (
                below := [row[place].strip() for row in rows if "".join(row[place : place + 1]).strip()]
            ):
                yield cell.strip(), below

    def _from(self, index: int) -> list[int]:
        return self.filled[self.filled.index(index) :]


def _without_total(file: File, rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """A total is known to be one only when no other row follows it."""
    held: list[tuple[int, list[str]]] = []
    for number, row in rows:
        if _is_total(row):
            held.append((number, row))
        elif not held or any(map(str.strip, row)):
            yield from (*held, (number, row))
            held.clear()
    if held:
        warn(file.name, f"Row {held[0][0]:,} and any below it are totals, and were not counted.")


def _is_total(row: Sequence[str]) -> bool:
    filled = (cell for cell in map(str.strip, row) if cell)
    if not (found := _TOTAL.fullmatch(next(filled, ""))):
        return False
    return (len(row) > 1 or bool(found[1])) and not any(re.search(r"[^\W\d]{2}.* .* ", cell) for cell in filled)


def _asks(cell: str) -> bool:
    return is_question(cell) and bool(re.search(r"\byour?\b|^(?:tell us|please)", cell, re.IGNORECASE))


def _n_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _tidy(row: list[str], width: int) -> list[str]:
    return [" ".join(cell.split()) for cell in row] + [""] * (width - len(row))
