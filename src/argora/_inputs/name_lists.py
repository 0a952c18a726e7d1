"""The list of people's names that an analyst checks before they are masked."""

from collections.abc import Iterable
from pathlib import Path

from argora._errors import ArgoraError
from argora._inputs.decisions import csv_bytes
from argora._inputs.tables.cells import unguarded
from argora._inputs.tables.table import read_table
from argora._records.sources import FoundName

_MARKS = dict.fromkeys(("", "yes", "y", "1", "true", "x"), True) | dict.fromkeys(("no", "n", "0", "false"), False)


def names_bytes(names: Iterable[FoundName]) -> bytes:
    return csv_bytes([("name", "mask", "times", "text"), *((n.name, "yes", n.times, n.example) for n in names)])


def read_names(path: Path) -> dict[str, bool]:
    """Whether to mask each. A plain list is all names."""
    table = read_table(path)
    names, marks = table.column("name", "names", *["text"] * table.plain), table.optional("mask")
    if odd := [(number, mark) for number, mark in enumerate(marks, start=1) if mark.casefold() not in _MARKS]:
        raise ArgoraError(f"{path}, data row {odd[0][0]}: under “mask” put yes or no, not {odd[0][1]!r}.")
    return {unguarded(name).strip(): _MARKS[mark.casefold()] for name, mark in zip(names, marks, strict=True)}
