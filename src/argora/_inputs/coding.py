"""Read answers that people have coded, in the layouts in which they keep them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._inputs.reading_log import warn
from argora._inputs.tables.cells import name_key, unguarded
from argora._inputs.tables.table import Table
from argora._records.key_points import KeyPoint

_CODE_COLUMN = re.compile(r"(?:[a-z]+_)?(?:codes?|coding|themes?|key_points?(?:_ids?)?)_?\(?\d*\)?")
_MAYBE_CODE_COLUMN = re.compile(r"(?:categor(?:y|ies)|labels?|tags?)_?\d*")
_MARKS = dict.fromkeys(("1", "x", "true", "✓", "✔"), True) | dict.fromkeys(("0", "false", "-"), False)
_WORDS = {"yes": True, "y": True, "no": False, "n": False}
_NONE = {"0", "-", "none", "none_of_these", "no_code"}
_MOSTLY = 0.8

Columns = Mapping[str, Sequence[str]]


class Coding(NamedTuple):
    """For each row of a table, its codes by their wordings, or None if it is blank.

    In a table that `is_listed`, each row names one code, so an answer can have several rows.
    """

    rows: list[dict[str, bool] | None]
    is_listed: bool = False


def coding_in(table: Table, points: Sequence[KeyPoint], others: Collection[str | None]) -> Coding:
    """Without `points`, any wording is a code. The `others` are columns that hold none."""
    names = {_key(name): p.text for p in points for name in (*p.also, p.id)}
    names |= {_key(f"{name} [{mark}]"): p.text for p in points for name in (p.text, p.name) for mark in (p.id, p.topic)}
    names |= {_key(point.name): point.text for point in points}
    names |= {_key(point.text): point.text for point in points}
    columns = {name: list(map(unguarded, table.optional(name))) for name in table.header if name not in others}
    marked = {name: cells for name, cells in columns.items() if _key(name) in names or _is_marked(cells, _MARKS)}
    filled = {name: cells for name, cells in columns.items() if any(cells) and name not in marked}
    lists = {
        n: cells for n, cells in filled.items() if _CODE_COLUMN.fullmatch(name_key(n)) or _mostly_codes(cells, names)
    }
    if not (lists or points or len(marked) > 1):
        lists = {name: cells for name, cells in filled.items() if _MAYBE_CODE_COLUMN.fullmatch(name_key(name))}
    if points:
        codes: Columns = {name: cells for name, cells in marked.items() if _key(name) in names}
    else:
        codes = {} if lists else _coders_own(marked or {n: c for n, c in filled.items() if _is_marked(c, _WORDS)})
    if not (codes or lists):
        raise ArgoraError(
            f"{table.source} has no codes{' of these key points' * bool(points)}. Give a 0/1 column for each code, "
            f"headed by its wording, or columns called code1, code2 and so on. Its columns are: {table.list_columns()}."
        )
    if not points:
        warn(table.origin.file, f"The codes were taken from these columns: {', '.join(map(repr, codes or lists))}.")
    elif codes and (strange := [name for name in marked if name not in codes and _key(name) not in _NONE]):
        warn(
            table.origin.file, f"Columns of marks that are no key point are not used: {', '.join(map(repr, strange))}."
        )
    if codes:
        return _from_marks(table, codes, names)
    coding, value = _from_lists(table, list(lists.values()), names), table.find("value", "label", "applies", "present")
    if not (coding.is_listed and value in marked):
        return coding
    pairs = zip(coding.rows, _marks(table, value or "", marked[value or ""]), strict=True)
    return Coding([{code: bool(mark) for code in own if own[code]} if own else None for own, mark in pairs])


def _key(name: str) -> str:
    return name_key(name.replace("’", "'").strip(" ."))


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold().removesuffix(".0")


def _is_marked(cells: Sequence[str], marks: Mapping[str, bool]) -> bool:
    """A slip or two does not make it another kind of column."""
    given = [_plain(cell) in marks for cell in cells if cell]
    return bool(given) and sum(given) >= _MOSTLY * len(given)


def _mostly_codes(cells: Sequence[str], names: Mapping[str, str]) -> bool:
    firsts = [_key(re.split(r"[;|,\n]", cell)[0]) in names or _key(cell) in names for cell in cells if cell]
    return 2 * sum(firsts) > len(firsts)


def _coders_own(marked: Columns) -> Columns:
    """Where the coding stops short, a column that runs to the end belongs to the survey."""
    short = {name: cells for name, cells in marked.items() if not all(cells)}
    return {name: cells for name, cells in (short if len(short) > 1 else marked).items() if _key(name) not in _NONE}


def _marks(table: Table, name: str, cells: Sequence[str]) -> list[bool | None]:
    marks = _MARKS | _WORDS
    if odd := [(number, cell) for number, cell in enumerate(cells, start=1) if cell and _plain(cell) not in marks]:
        raise ArgoraError(
            f"{table.source}, data row {odd[0][0]}: {odd[0][1]!r} in the column {name!r} is no mark. Put 1 or 0."
        )
    return [marks.get(_plain(cell)) for cell in cells]


def _from_marks(table: Table, columns: Columns, names: Mapping[str, str]) -> Coding:
    """In a column that has its noes written out, a blank is no label."""
    marks = {names.get(_key(name), name): _marks(table, name, cells) for name, cells in columns.items()}
    has_noes, is_none = {code: False in own for code, own in marks.items()}, table.optional("none", "none of these")
    return Coding(
        [
            {
                code: bool(mark)
                for code, mark in zip(marks, row, strict=True)
                if none or mark is not None or not has_noes[code]
            }
            if none or any(mark is not None for mark in row)
            else None
            for none, *row in zip(is_none, *marks.values(), strict=True)
        ]
    )


def _from_lists(table: Table, columns: Sequence[Sequence[str]], names: Mapping[str, str]) -> Coding:
    cells = Counter(cell for column in columns for cell in column if cell)
    is_code = _code_test(cells, names, len(columns))
    split = {cell: list(_pieces(cell, is_code)) for cell in cells}
    given = [piece for pieces in split.values() for piece in pieces if _key(piece) in names or _key(piece) not in _NONE]
    if names and (unknown := sorted({piece for piece in given if _key(piece) not in names})):
        close = get_close_matches(unknown[0], set(names.values()), n=1)
        raise ArgoraError(
            f"{table.source} has codes that are no key point: {len(unknown):,}, such as {unknown[0]!r}."
            + (f" Is that {close[0]!r}?" if close else "")
            + " Correct them, or add them to the key points."
        )
    if not names and (numbers := [piece for piece in given if not re.search(r"[^\W\d_]{2}", piece)]):
        raise ArgoraError(f"{table.source} has codes such as {numbers[0]!r}. Give their wordings with --key-points.")
    names = names or {_key(piece): piece for piece in sorted(given, reverse=True)}
    rows = [
        {names.get(_key(piece)) for cell in row if cell for piece in split[cell]} for row in zip(*columns, strict=True)
    ]
    codes = sorted(set(names.values()))
    return Coding(
        [{code: code in own for code in codes} if own else None for own in rows], all(len(own) < 2 for own in rows)
    )


def _code_test(cells: Collection[str], names: Mapping[str, str], n_columns: int) -> Callable[[str], bool]:
    """Whether words with commas are one code. With no list of codes, they are unless a part also turns up elsewhere."""
    if names:
        return lambda text: _key(text) in names
    if n_columns > 1 or any(re.search(r"[;|\n]", cell) for cell in cells):
        return lambda _: True
    places = defaultdict(set)
    for cell in cells:
        for part in cell.split(","):
            places[_key(part)].add(_key(cell))
    return lambda text: len({frozenset(places[_key(part)]) for part in text.split(",")}) == 1


def _pieces(cell: str, is_code: Callable[[str], bool]) -> Iterator[str]:
    """Between commas, the longest stretch that is a code."""
    for piece in [cell] if is_code(cell) and not is_code(f"{cell};{cell}") else re.split(r"[;|\n]", cell):
        parts = piece.split(",")
        while parts:
            size = next((n for n in range(len(parts), 1, -1) if is_code(",".join(parts[:n]))), 1)
            if text := ",".join(parts[:size]).strip():
                yield text
            parts = parts[size:]
