"""Read the rows of a CSV or TSV file, whatever separates its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from argora._errors import ArgoraError
from argora._reading.files import Lines, lines_of
from argora._reading.headers import ROWS_TO_INSPECT
from argora._reading.limits import COLUMNS, LIMITS, ROWS, TEXT, check_limit

_OPENING_LINES, _OPENING_CHARACTERS = 5000, 1_000_000


def delimited_rows(path: Path) -> Iterator[list[str]]:
    """The file is gone through twice, so that one with too many rows is refused before any is kept."""
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS[TEXT]))
    with lines_of(path) as lines:
        try:
            delimiter, n_skipped = _delimiter(lines)
            rows = csv.reader(lines, delimiter=delimiter)
            check_limit(path, ROWS, sum(1 for _ in islice(rows, LIMITS[ROWS] + 2)) - 1)
            del rows
            yield from _rows(path, islice(lines, n_skipped, None), delimiter, n_skipped + 1)
        except csv.Error as error:
            raise ArgoraError(
                f"{path} has a cell of more than {LIMITS[TEXT]:,} characters, which is the limit. "
                'Look for a quote (") that is never closed.'
            ) from error


def _delimiter(lines: Lines) -> tuple[str, int]:
    """And the number of lines that only declare it."""
    opening, size = [], 0
    for line in islice(lines, _OPENING_LINES):
        opening.append(line)
        if (size := size + len(line)) > _OPENING_CHARACTERS:
            break
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\r?\n', "".join(opening[:1])):
        return declared[1], 1
    candidates = ",;\t|" if lines.path.suffix.lower() == ".csv" else "\t,;|"
    fits = {candidate: _fit(opening, candidate) for candidate in candidates}
    # With no delimiter that fits there is one column, and an unquoted comma belongs to the answer.
    return max(fits, key=fits.__getitem__) if any(fits.values()) else "\x1f", 0


def _rows(path: Path, lines: Iterable[str], delimiter: str, first: int) -> Iterator[list[str]]:
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    for row in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=delimiter != "\t"):
        if len(taken) > 1:
            _check_quotes(path, taken, first, delimiter)
        check_limit(path, COLUMNS, len(row))
        first += len(taken)
        taken.clear()
        yield row


def _check_quotes(path: Path, lines: Sequence[str], first: int, delimiter: str) -> None:
    """Refuse a row that runs over several lines because of a stray quote: it has swallowed other rows."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True))
    except csv.Error as error:
        raise ArgoraError(
            f'{path}, line {first}: a cell opens with a quote (") that is not properly closed, so the rows after it '
            "would be lost. Close the quote or remove it."
        ) from error


def _fit(opening: Sequence[str], delimiter: str) -> float:
    """The share of the first rows that have the commonest width, or 0 if the delimiter gives no table."""
    rows = [row for row in islice(csv.reader(opening, delimiter=delimiter), ROWS_TO_INSPECT) if row]
    widths = list(map(len, rows))
    several = Counter(width for width in widths if width > 1)
    if not several:
        return 0.0
    width, count = several.most_common(1)[0]
    if widths[0] == 1:
        # Either titles stand above a table, or this is one column of prose with commas in it.
        below = widths[widths.index(width) :]
        header = rows[widths.index(width)]
        if len(below) < 2 or 1 in below[:-2] or any(cell.startswith(" ") for cell in header[1:]):
            return 0.0
    # In prose a space follows a comma, and in a table it seldom does.
    spaced = sum(cell.startswith(" ") for row in rows for cell in row[1:]) / (sum(widths) - len(widths))
    return count / len(widths) * (1 - spaced / 2) + width * 1e-6
