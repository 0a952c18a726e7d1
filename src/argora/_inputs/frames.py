"""Turn what a Python program gives into rows: lists, pandas and Polars frames and series, or paths."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from argora._errors import ArgoraError
from argora._inputs.files import suffix_of
from argora._inputs.paths import read_inputs
from argora._inputs.tables.answers import Columns, rows_from_table
from argora._inputs.tables.cells import cell_text
from argora._inputs.tables.headers import Wanted
from argora._inputs.tables.table import TABLES, Table
from argora._inputs.values import rows_from_values
from argora._records.responses import Response, by_input_row
from argora._records.sources import Source

_FIELDS = {"ids": "id", "authors": "author", "topics": "topic", "stances": "stance", "weights": "weight"}
_FIELDS |= {"waves": "wave", "ratings": "rating"}


def is_frame(value: object) -> bool:
    return hasattr(type(value), "columns")


def index_of(value: Any) -> Any:
    """That of a pandas frame or series, or None."""
    return value.index if hasattr(type(value), "iloc") else None


def table_of(frame: Any, name: str, wanted: Wanted) -> Table:
    header = list(map(cell_text, frame.columns))
    kept = wanted.among([[heading] for heading in header])
    if repeated := [heading for heading, n in Counter(header[place] for place in kept).items() if n > 1]:
        raise ArgoraError(f"{name} has several columns called {repeated[0]!r}. Rename all but one.")
    columns = [list(map(cell_text, frame[frame.columns[place]].to_list())) for place in kept]
    origin = Source(file=name, unread=tuple(header[place] for place in sorted(set(range(len(header))) - set(kept))))
    return Table(name, origin, [header[place] for place in kept], list(map(list, zip(*columns, strict=True))))


def rows_from_texts(texts: Any, text: Any = None, **columns: Any) -> list[Response]:
    """`columns` are the arguments of `rows_from_values`. With a frame or a table's path they can name its columns."""
    texts = [Path(texts)] if isinstance(texts, PathLike) or _is_a_path(texts) else texts
    texts = list(texts) if isinstance(texts, Iterator) else texts
    if is_frame(texts) and not hasattr(texts, "__len__"):
        raise ArgoraError("A lazy frame has no rows yet. Give `frame.collect()`.")
    groups: Any = columns.get("groups")
    if _is_series(groups):
        columns["groups"] = {groups.name or "group": groups}
    columns = {name: values for name, values in columns.items() if values is not None}
    is_path = isinstance(texts, list) and any(isinstance(one, PathLike) for one in texts[:1])
    columns = _aligned(index_of(texts), columns, is_path=is_path)
    if not is_frame(texts):
        are_paths = {isinstance(one, PathLike) for one in texts} if isinstance(texts, Iterable) else set()
        if True not in are_paths:
            if text is not None:
                raise ArgoraError("`text` names a column, so it needs a data frame or the path of a table.")
            return rows_from_values(texts, **columns)
        if False in are_paths:
            raise ArgoraError("Give either texts or paths, not a mixture.")
    names = {name: columns.pop(name) for name in _FIELDS if isinstance(columns.get(name), str | Integral)}
    groups = () if hasattr(columns.get("groups"), "items") else columns.pop("groups", ())
    named = Columns(
        texts=_listed(() if text is None else text, "text"),
        groups=_listed(groups, "groups"),
        **{_FIELDS[n]: str(name) for n, name in names.items()},
    )
    if is_frame(texts):
        rows = rows_from_table(table_of(texts, "the data frame", named.wanted), named) if len(texts) else []
    else:
        rows = read_inputs(list(map(Path, texts)), named, by_line=False)
    if not columns:
        return rows
    if len(named.texts) > 1 and "topics" in columns:
        raise ArgoraError("With several columns of answers, each heading is a topic. Give no topic for each row.")
    places = [range(n, n + 1) for n in range(len(rows))] if len(named.texts) == 1 else by_input_row(rows)
    given = rows_from_values([" ".join(rows[place].text for place in theirs) for theirs in places], **columns)
    kept = [_FIELDS[name] for name in columns if name not in ("groups", "waves")]
    return [
        replace(rows[place], groups={**rows[place].groups, **values.groups}, **{n: getattr(values, n) for n in kept})
        for theirs, values in zip(places, given, strict=True)
        for place in theirs
    ]


def _is_series(value: object) -> bool:
    return type(value).__name__ == "Series"


def _is_a_path(texts: object) -> bool:
    return isinstance(texts, str) and (suffix_of(Path(texts)) in TABLES or os.path.exists(texts))  # noqa: PTH110


def _listed(names: Any, argument: str) -> tuple[str, ...]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if _is_series(names) or any(map(_is_series, listed)):
        raise ArgoraError(f'`{argument}` takes the names of columns, such as ["age"], and not the columns themselves.')
    return tuple(map(cell_text, listed))


def _aligned(index: Any, columns: dict[str, Any], *, is_path: bool) -> dict[str, Any]:
    """Series go by their index, as in pandas. Beside a list they must share one, and beside a file count from 0."""
    seen = []

    def aligned(values: Any, name: str) -> Any:
        if (own := index_of(values)) is None:
            return values
        seen.append(own)
        if list(own) == list(range(len(own))) if is_path else own.equals(seen[0] if index is None else index):
            return values
        if index is None or not own.is_unique or not index.isin(own).all():
            raise ArgoraError(
                f"The index of `{name}` does not fit that of the other columns, so its rows cannot be matched up. "
                "Take them all from one frame, or give `.to_numpy()` to go by position."
            )
        return values.reindex(index)

    groups = columns.get("groups")
    if is_frame(groups) or isinstance(groups, Mapping):
        theirs: Any = groups
        columns["groups"] = {n: aligned(theirs[n], str(n)) for n in (theirs.columns if is_frame(theirs) else theirs)}
    return {name: values if name == "groups" else aligned(values, name) for name, values in columns.items()}
