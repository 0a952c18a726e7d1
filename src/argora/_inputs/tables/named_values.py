"""Read the formats that name each value: JSON, JSON Lines, Parquet, and the files of SPSS and Stata."""

import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

from argora._errors import ArgoraError, check_extra
from argora._inputs.files import File, parsed_json
from argora._inputs.limits import UNPACKED, check_limit, check_shape
from argora._inputs.tables.cells import cell_text, stored
from argora._inputs.tables.headers import Headed, Wanted
from argora._inputs.tables.survey_headers import Column

JSON = {".json", ".jsonl", ".ndjson"}
PARQUET = {".parquet", ".pq"}
STATISTICAL = {".sav", ".zsav", ".dta"}
_PARQUET_ROWS = 64


def read_json(file: File) -> Headed:
    """A record on each line, or one value that holds them all."""
    opening = file.content[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if file.suffix == ".json" and not opening.startswith(b"["):
        text = file.text(UNPACKED)
        is_whole = "}\n{" not in text.replace("\r", "")
    else:
        is_whole = opening.startswith(b"[")
    values = _items(file, parsed_json(file, file.text(UNPACKED))) if is_whole else (v for _, v in file.json_lines())
    return _from_records(file, (value if isinstance(value, dict) else {"text": value} for value in values))


def _items(file: File, value: Any) -> Iterable[Any]:
    """An array, an object around one array of records, or an object with a column under each name."""
    if isinstance(value, list):
        return value
    parts = value if isinstance(value, dict) else {}
    arrays = [part for part in parts.values() if isinstance(part, list) and part and isinstance(part[0], dict)]
    if len(arrays) == 1:
        return arrays[0]
    if parts and not arrays and all(isinstance(part, list | dict) for part in parts.values()):
        columns = (part.values() if isinstance(part, dict) else part for part in parts.values())
        return (dict(zip(parts, row, strict=True)) for row in zip_longest(*columns))
    raise ArgoraError(f'{file} must hold an array of texts or of records, such as [{{"id": 1, "answer": "..."}}].')


def read_parquet(file: File, wanted: Wanted) -> Headed:
    import pyarrow.parquet

    def records(table: Any, names: list[str]) -> Iterator[Mapping[str, Any]]:
        for batch in table.iter_batches(_PARQUET_ROWS, columns=names, use_threads=False):
            # Python's own times have no nanoseconds.
            fields = [f.with_type(pyarrow.string()) if getattr(f.type, "unit", "") == "ns" else f for f in batch.schema]
            yield from batch.cast(pyarrow.schema(fields)).to_pylist()

    try:
        table = pyarrow.parquet.ParquetFile(io.BytesIO(file.content))
        about = table.metadata
        check_limit(file, UNPACKED, sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
        kept = [names[place] for place in wanted.among([[name] for name in names])]
        check_shape(file, about.num_rows, len(kept))
        return _from_records(file, records(table, kept))._replace(dropped=[n for n in names if n not in set(kept)])
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise ArgoraError(f"{file} is not a Parquet file that can be opened: {error}") from error


def read_statistical(file: File, wanted: Wanted) -> Headed:
    """A variable's label is its question, and a coded value is read as its label."""
    check_extra("spss", "pyreadstat")
    import pyreadstat

    def read(**options: Any) -> Any:
        reader: Any = pyreadstat.read_dta if file.suffix == ".dta" else pyreadstat.read_sav
        return reader(io.BytesIO(file.content), output_format="dict", encoding=file.stated_encoding, **options)

    try:
        about = read(metadataonly=True)[1]
        columns = [Column(name, cell_text(label)) for name, label in about.column_names_to_labels.items()]
        kept = [columns[place] for place in wanted.among([(column.name, column.question) for column in columns])]
        check_shape(file, about.number_rows or 0, len(kept))
        values = read(usecols=[column.name for column in kept])[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise ArgoraError(f"{file} is not an SPSS or Stata file that can be opened: {error}.") from error
    labels = [about.variable_value_labels.get(column.name, {}) for column in kept]
    rows = zip(*(values[column.name] for column in kept), strict=True)
    cells = ([cell_text(theirs.get(value, value)) for value, theirs in zip(row, labels, strict=True)] for row in rows)
    codes = [{cell_text(label): cell_text(value) for value, label in theirs.items()} for theirs in labels]
    named = {c.name: c._replace(is_open=False if own else None, codes=own) for c, own in zip(kept, codes, strict=True)}
    return Headed(named, stored(file.path, cells), dropped=[c.name for c in columns if c.name not in named])


def _from_records(file: File, records: Iterable[Mapping[str, Any]]) -> Headed:
    header: dict[str, None] = {}

    def cells() -> Iterator[list[str]]:
        for record in records:
            header.update(dict.fromkeys(record))
            yield [cell_text(record.get(name)) for name in header]

    rows = stored(file.path, cells())
    for row in rows:
        row += [""] * (len(header) - len(row))
    return Headed({name: Column(name) for name in map(cell_text, header)}, rows)
