"""Read the rows of a CSV or TSV file, whatever separates its cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from argora._errors import ArgoraError
from argora._inputs.files import File
from argora._inputs.limits import COLUMNS, LIMITS, ROWS, TEXT, check_limit
from argora._inputs.tables.headers import ROWS_TO_INSPECT, is_one_column

_DELIMITERS = "\t;|,"
"""Of two that fit equally well the earlier is taken, since prose is full of commas."""
_NO_DELIMITER = "\x1f"
_SAMPLE_CHARACTERS = 50_000


def delimited_rows(file: File) -> Iterator[list[str]]:
    """The file is gone through twice, so that one with too many rows is refused before any is kept."""
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS[TEXT]))
    try:
        declared = re.fullmatch(r'"?sep=(.)"?[,;\t]*\r?\n', next(file.lines(), ""))
        delimiter, n_skipped = (declared[1], 1) if declared else (_delimiter(file), 0)
        rows = csv.reader(file.lines(), delimiter=delimiter)
        check_limit(file, ROWS, sum(1 for _ in islice(rows, LIMITS[ROWS] + 2)) - 1)
        del rows
        yield from _rows(file, islice(file.lines(), n_skipped, None), delimiter, n_skipped + 1)
    except csv.Error as error:
        raise ArgoraError(
            f"{file} has a cell of more than {LIMITS[TEXT]:,} characters, which is the limit. "
            'Look for a quote (") that is never closed.'
        ) from error


def opening_rows(file: File) -> list[list[str]]:
    """As far as they can be read without a fault."""
    sample = _sample(file)
    return _parsed(sample, _best_delimiter(sample))


def _delimiter(file: File) -> str:
    """In a single column, a comma without quotes belongs to the answer."""
    sample = _sample(file)
    delimiter = _best_delimiter(sample)
    return _NO_DELIMITER if is_one_column(_parsed(sample, delimiter)) else delimiter


def _sample(file: File) -> list[str]:
    lines, size = [], 0
    for line in islice(file.lines(), 10 * ROWS_TO_INSPECT):
        lines.append(line[:_SAMPLE_CHARACTERS])
        if (size := size + len(line)) > _SAMPLE_CHARACTERS and len(lines) > 3:
            break
    return lines


def _best_delimiter(sample: Sequence[str]) -> str:
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    text = "".join(sample)
    return max(_DELIMITERS, key=lambda delimiter: pattern_score(text, SimpleDialect(delimiter, '"', "")))


def _parsed(sample: Sequence[str], delimiter: str) -> list[list[str]]:
    return list(islice(csv.reader(sample, delimiter=delimiter), ROWS_TO_INSPECT))


def _rows(file: File, lines: Iterable[str], delimiter: str, first: int) -> Iterator[list[str]]:
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    for row in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=delimiter != "\t"):
        if len(taken) > 1 and _has_swallowed_rows(row, taken, delimiter):
            raise ArgoraError(
                f'{file}, line {first}: a cell opens with a quote (") that is not properly closed, so the rows after '
                "it would be lost. Close the quote or remove it."
            )
        check_limit(file, COLUMNS, len(row))
        first += len(taken)
        taken.clear()
        yield row


def _has_swallowed_rows(row: Sequence[str], lines: Sequence[str], delimiter: str) -> bool:
    """Because of a stray quote. Another stray one can close it, and then every line still begins as a row does."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True))
    except csv.Error:
        return True
    if not (re.search(r"\d", row[0]) and len(row[0]) < 100 and row[1:]):
        return False
    start = re.compile(r"\d+".join(map(re.escape, re.split(r"\d+", row[0]))) + re.escape(delimiter) + r"\S")
    return all(start.match(line) and line.count(delimiter) >= len(row) - 1 for line in lines if line.strip())
