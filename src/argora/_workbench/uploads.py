"""Files that the user has dropped on the page, and how they are to be read."""

import re
import secrets
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from argora._errors import ArgoraError
from argora._reading.responses import Columns, Row, rows_from_table, text_columns
from argora._reading.tables import read_table, sheet_names
from argora._workbench.edits import Request
from argora._workbench.shelf import MissingError

_ROWS_SHOWN, _CELL_SHOWN = 6, 160
_MOST_KEPT, _MOST_GROUPS = 12, 100


class TooLargeError(ArgoraError):
    """An upload is over the limit."""


@dataclass(frozen=True)
class Preview:
    """`text` is the column that seems to hold the answers, and `groups` are those with few different values."""

    name: str
    sheets: list[str]
    sheet: str | None
    n_rows: int
    header: list[str]
    rows: list[list[str]]
    text: str | None
    groups: list[str]


class Answers(Request):
    """An upload, and which of its columns hold what. `topic` is the question that everyone was asked."""

    upload: str
    sheet: str | None = None
    text: str | None = None
    id: str | None = None
    author: str | None = None
    topic_column: str | None = None
    stance_column: str | None = None
    weight: str | None = None
    groups: list[str] = []  # noqa: RUF012
    topic: str | None = None

    @property
    def question(self) -> str | None:
        return (self.topic or "").strip() or None


class Uploads:
    """They are kept in a private folder until the server stops, and only the latest few."""

    def __init__(self, limit: int) -> None:
        self.limit, self._folder = limit, tempfile.TemporaryDirectory(prefix="argora-")
        self._paths: dict[str, Path] = {}

    def close(self) -> None:
        self._folder.cleanup()

    async def receive(self, name: str, chunks: AsyncIterator[bytes]) -> str:
        key = secrets.token_hex(8)
        path = Path(self._folder.name, key, re.sub(r"[^\w .()-]+", "_", name).strip(". ")[-60:] or "file")
        path.parent.mkdir()
        try:
            with path.open("wb") as file:
                async for chunk in chunks:
                    if file.tell() + len(chunk) > self.limit:
                        raise TooLargeError(f"The file is over {self.limit / 1e6:g} MB. See --max-upload.")
                    file.write(chunk)
        except BaseException:
            shutil.rmtree(path.parent)
            raise
        self._paths[key] = path
        for old in list(self._paths)[:-_MOST_KEPT]:
            shutil.rmtree(self._paths.pop(old).parent)
        return key

    @contextmanager
    def file(self, key: str) -> Iterator[Path]:
        """An error within the block calls the file by the user's name for it."""
        if key not in self._paths:
            raise MissingError("That upload is gone. Choose the file again.")
        try:
            yield self._paths[key]
        except ArgoraError as error:
            raise ArgoraError(re.sub(rf"{re.escape(self._folder.name)}.\w+.", "", str(error))) from error

    def preview(self, key: str, sheet: str | None) -> Preview:
        with self.file(key) as path:
            sheets = sheet_names(path)
            sheet = sheet or next(iter(sheets), None)
            table, guess = read_table(path, sheet=sheet), None
            if not table.rows:
                raise ArgoraError(f"{path} has no rows of answers.")
        with suppress(ArgoraError):
            guess = table.find("comment-body") or text_columns(table, Columns())[0]
        rows = [
            [cell[:_CELL_SHOWN] + "…" * (len(cell) > _CELL_SHOWN) for cell in row] for row in table.rows[:_ROWS_SHOWN]
        ]
        most = min(_MOST_GROUPS, max(2, len(table.rows) // 2))
        groups = [name for name in table.header if name != guess and len(set(table.column(name))) <= most]
        return Preview(path.name, sheets, sheet, len(table.rows), table.header, rows, guess, groups)

    def rows(self, answers: Answers, first_number: int = 1) -> tuple[str, list[Row]]:
        """The file's name, and its rows."""
        topic = answers.question
        if topic and answers.topic_column:
            raise ArgoraError("Give either the question or a column of topics, not both.")
        named = {name: getattr(answers, name) for name in ("id", "author", "weight", "groups")}
        named |= {"topic": answers.topic_column, "stance": answers.stance_column}
        columns = Columns(texts=[answers.text] if answers.text else (), **named)
        with self.file(answers.upload) as path:
            table = read_table(path, sheet=answers.sheet)
            rows = rows_from_table(table, columns, first_number)
        return path.name, [replace(row, topic=topic) for row in rows] if topic else rows
