"""Read answers that people have coded, in the layouts in which they keep them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._inputs.reading_log import warn
from argora._inputs.tables.cells import name_key, unguarded
from argora._inputs.tables.table import Table
from argora._records.key_points import KeyPoint

_CODE_COLUMN = re.compile(r"(?:codes?|coding|themes?|categor(?:y|ies)|labels?|tags?|key_points?(?:_ids?)?)_?\(?\d*\)?")
_YES, _NO = {"1", "x", "true", "✓", "✔"}, {"0", "false", "-", ""}
_NONE = {"0", "-", "none", "none_of_these", "no_code"}


class Coding(NamedTuple):
    """For each row of a table, its codes by their wordings, or None if it was not coded.

    In a table that `is_listed`, each row names one code, so an answer can have several rows.
    """

    rows: list[dict[str, bool] | None]
    is_listed: bool = False


def coding_in(table: Table, points: Sequence[KeyPoint], others: Collection[str | None]) -> Coding:
    """Without `points`, any wording is a code. The `others` are columns that hold none."""
    names = {_key(name): p.text for p in points for name in (*p.also, p.id, f"{p.text} [{p.id}]")}
    names |= {_key(point.text): point.text for point in points}
    columns = {name: list(map(unguarded, table.optional(name))) for name in table.header if name not in others}
    marked = [name for name, cells in columns.items() if _is_marked(cells, is_code=_key(name) in names)]
    lists = [name for name in columns if name not in marked and _CODE_COLUMN.fullmatch(name_key(name))]
    lists = lists or [name for name, cells in columns.items() if name not in marked and _mostly_codes(cells, names)]
    known = [name for name in marked if _key(name) in names]
    if lists and not known:
        return _from_lists(table, [columns[name] for name in lists], names)
    if points and (strange := [name for name in marked if name not in known]) and known:
        warn(
            table.origin.file, f"Columns of marks that are no key point are not used: {', '.join(map(repr, strange))}."
        )
    if not (codes := known if points else marked):
        raise ArgoraError(
            f"{table.source} has no codes{' of these key points' * bool(points)}. Give a 0/1 column for each code, "
            f"headed by its wording, or columns called code1, code2 and so on. Its columns are: {table.list_columns()}."
        )
    for name in set(columns) - set(marked):
        if _key(name) in names:
            odd = next(cell for cell in columns[name] if cell.casefold() not in {*_YES, *_NO, "yes", "no"})
            raise ArgoraError(f"{table.source}: {odd!r} in the column {name!r} is no mark. Put 1 or 0.")
    rows = [[cell.casefold() for cell in row] for row in zip(*(columns[name] for name in codes), strict=True)]
    wordings, is_none = [names.get(_key(name), name) for name in codes], table.optional("none", "none of these")
    return Coding(
        [
            {
                code: cell in {*_YES, "yes"}
                for code, cell in zip(wordings, row, strict=True)
                if _key(code) not in _NONE or points
            }
            if any(row) or none
            else None
            for row, none in zip(rows, is_none, strict=True)
        ]
    )


def _key(name: str) -> str:
    return name_key(name.replace("’", "'").strip(" ."))


def _is_marked(cells: Sequence[str], *, is_code: bool) -> bool:
    """A column of yes and no is more often a closed question, unless it has a code's name."""
    values = {cell.casefold() for cell in cells}
    return values <= _YES | _NO | {"yes", "no"} if is_code else values <= _YES | _NO and bool(values & _YES)


def _mostly_codes(cells: Sequence[str], names: Mapping[str, str]) -> bool:
    firsts = [_key(re.split(r"[;|,\n]", cell)[0]) in names or _key(cell) in names for cell in cells if cell]
    return 2 * sum(firsts) > len(firsts)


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
