"""Give a group one name however it was typed, and split the cells in which several options were ticked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from argora._text.options_ticked import options_by_cell

Options = Mapping[str, tuple[str, ...]]


def unified_groups(groups: Sequence[Mapping[str, str]]) -> Iterator[tuple[Mapping[str, str], Options]]:
    """For each row, its groups in their usual spelling, and its options in the columns that allow several."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for theirs in groups:
        for column, value in theirs.items():
            counts[column][value] += 1
    spellings = {column: _spellings(values) for column, values in counts.items()}
    options = {column: found for column, values in counts.items() if (found := _options(values, spellings[column]))}
    is_respelled = any(old != new for theirs in spellings.values() for old, new in theirs.items())
    none: Options = {}
    for theirs in groups:
        own = {column: spellings[column][value] for column, value in theirs.items()} if is_respelled else theirs
        yield own, {column: options[column][own[column]] for column in options if column in own} or none


def _spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """The commonest of those that differ only in case or spacing. Of equally common ones, that with one capital."""
    alike = defaultdict(list)
    for value in counts:
        alike[" ".join(value.casefold().split())].append(value)
    spellings: dict[str, str] = {}
    for values in alike.values():
        usual = min(values, key=lambda value: (-counts[value], value.isupper(), value.islower(), value))
        spellings |= dict.fromkeys(values, usual)
    return spellings


def _options(counts: Mapping[str, int], spellings: Mapping[str, str]) -> Options:
    by_cell = options_by_cell(spellings.values())
    usual = _spellings(Counter(option for cell in counts for option in by_cell.get(spellings[cell], ())))
    return {cell: tuple(sorted({usual[option] for option in theirs})) for cell, theirs in by_cell.items()}
