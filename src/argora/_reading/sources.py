"""How files are to be read, and a record of how they were."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from argora._text.characters import valid_text

_log = logging.getLogger(__name__)

_MOST_NAMED = 12


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What is None is found out. `header_row` counts from 1, and 0 says that there is no header."""

    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None


AS_FOUND = FileOptions()


@dataclass(frozen=True, kw_only=True)
class Source:
    """A table that was read. `columns` has the headings that were used, by what for, and `unread` has the others."""

    file: str
    sheet: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unread: Sequence[str] = ()

    def __str__(self) -> str:
        how = [f"sheet “{self.sheet}”"] * bool(self.sheet)
        how += [str(self.encoding)] * (self.encoding not in (None, "utf-8", "utf-8-sig"))
        how += {None: [], 1: [], 0: ["no header"]}.get(self.header_row, [f"header in row {self.header_row}"])
        uses = "; ".join(f"{use} from {_listed(names)}" for use, names in self.columns.items())
        file = f"{self.file} ({', '.join(how)})" if how else self.file
        unread = f" Not read: {_listed(self.unread)}." if self.unread else ""
        return f"{file}: {uses or 'an answer on each line'}.{unread}"


def source_record(source: Source) -> dict[str, Any]:
    columns = {use: list(names) for use, names in source.columns.items()}
    return {**vars(source), "columns": columns, "unread": list(source.unread)}


def source_from(record: Mapping[str, Any]) -> Source:
    columns = {use: tuple(names) for use, names in record["columns"].items()}
    return Source(**{**record, "columns": columns, "unread": tuple(record["unread"])})


class Notice(NamedTuple):
    """A warning about a file. The text quotes nothing of it, so that it can be published without the file's name."""

    file: str
    text: str

    def __str__(self) -> str:
        return f"{self.file}: {self.text}"


@dataclass
class ReadingLog:
    sources: list[Source] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


_current: ContextVar[ReadingLog | None] = ContextVar("reading_log", default=None)


@contextmanager
def reading_log() -> Iterator[ReadingLog]:
    """Of all that is read within the block. Outside one, warnings go to the logger."""
    token = _current.set(log := ReadingLog())
    try:
        yield log
    finally:
        _current.reset(token)


def log_source(source: Source) -> None:
    if log := _current.get():
        log.sources.append(source)


def warn(file: str, text: str) -> None:
    notice = Notice(valid_text(file), text)
    if (log := _current.get()) is None:
        _log.warning("%s", notice)
    elif notice not in log.notices[-1:]:
        log.notices.append(notice)


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(f"“{name}”" for name in names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)
