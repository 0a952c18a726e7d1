"""How files are to be read, and a record of how they were."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from argora._records.sources import Notice, ReadingLog, Source
from argora._text.characters import valid_text

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What is None is found out. `header_row` counts from 1, and 0 says that there is no header."""

    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None


AS_FOUND = FileOptions()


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
