"""Recognise a question in which people could tick several options, and split its cells."""

from collections.abc import Iterable
from itertools import pairwise

_SEPARATORS = (";", "|", ",")


def options_by_cell(cells: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The options in each cell, in order, or nothing if the column is not of this kind.

    It is if options stand alone as well as together, or in either order. In "Leeds, UK" and "York, UK" none does.
    """
    cells = set(cells)
    for separator in _SEPARATORS:
        split = {cell: _split(cell, separator) for cell in cells}
        several = [parts for parts in split.values() if parts[1:]]
        firsts, later = {parts[0] for parts in split.values() if parts}, {p for parts in several for p in parts[1:]}
        alone = {parts[0] for parts in split.values() if len(parts) == 1}
        is_marked = separator != "," and any(
            p[0] in alone or cell.endswith(separator) for cell, p in split.items() if p[1:]
        )
        if several and (2 * len(later & firsts) >= len(later) or is_marked):
            return _with_whole_options(split, separator)
    return {}


def _split(cell: str, separator: str) -> list[str]:
    """A separator within brackets belongs to the option."""
    parts: list[str] = []
    for piece in cell.split(separator):
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += separator + piece
        else:
            parts.append(piece)
    return [part for part in map(str.strip, parts) if part]


def _with_whole_options(split: dict[str, list[str]], separator: str) -> dict[str, tuple[str, ...]]:
    """Parts that only ever stand side by side are one option, as in "Parent, carer or guardian"."""
    before: dict[str, set[str | None]] = {}
    after: dict[str, set[str | None]] = {}
    for parts in split.values():
        for left, part, right in zip([None, *parts], parts, [*parts[1:], None], strict=False):
            before.setdefault(part, set()).add(left)
            after.setdefault(part, set()).add(right)
    found = {}
    for cell, parts in split.items():
        options = parts[:1]
        for left, part in pairwise(parts):
            if separator == "," and after[left] == {part} and before[part] == {left}:
                options[-1] += f", {part}"
            else:
                options.append(part)
        found[cell] = tuple(sorted(set(options))) or (cell,)
    return found
