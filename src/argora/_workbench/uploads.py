"""Files that the user has dropped on the page, and how they are to be read."""

import math
import re
import secrets
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from argora._errors import ArgoraError
from argora._inputs.files import File
from argora._inputs.paths import is_table, open_input, read_inputs
from argora._inputs.ratings import within_scale
from argora._inputs.reading_log import FileOptions, reading_log
from argora._inputs.tables.answers import Columns, columns_in, rows_from_table
from argora._inputs.tables.table import Table, table_in
from argora._inputs.tables.workbooks import WORKBOOKS, sheet_names
from argora._inputs.waves import Period, with_waves
from argora._records.responses import WAVE, Response
from argora._records.sources import ReadingLog
from argora._storage import writing
from argora._text.characters import valid_text
from argora._workbench.project_folder import MissingError
from argora._workbench.repeats import with_identity
from argora._workbench.requests import Request, Wording

_ROWS_SHOWN, _CELL_SHOWN = 6, 160
_MOST_KEPT, _MOST_GROUPS, _DEEPEST = 12, 100, 8


class TooLargeError(ArgoraError):
    """An upload is over the limit."""


@dataclass(frozen=True)
class Preview:
    """`texts` are the columns that seem to hold answers, and `text` is the first. `groups` have few different values.

    `header_row` is 0 without a header. If it `is_doubtful`, that row may be the first answer, and one must be named.
    """

    name: str
    sheets: list[str]
    sheet: str | None
    n_rows: int
    header: list[str]
    rows: list[list[str]]
    text: str | None
    groups: list[str]
    texts: list[str]
    header_row: int | None = None
    is_doubtful: bool = False


class Upload(Request):
    """And how to read it. What is left out is found. A `header_row` of 0 says that there is no header."""

    upload: str
    sheet: str | None = None
    header_row: Annotated[int, Field(ge=0)] | None = None
    encoding: str | None = None

    @property
    def options(self) -> FileOptions:
        return FileOptions(sheet=self.sheet or None, header_row=self.header_row, encoding=self.encoding or None)


class Answers(Upload):
    """An upload, and which of its columns hold what. `topic` is the question that everyone was asked.

    Several `texts` are several questions. A `wave_name` makes the whole file one wave.
    """

    text: str | None = None
    texts: list[str] = []  # noqa: RUF012
    id: str | None = None
    author: str | None = None
    topic_column: str | None = None
    stance_column: str | None = None
    weight: str | None = None
    wave: str | None = None
    period: Period | None = None
    wave_name: Wording | None = None
    rating: str | None = None
    lowest_rating: float | None = None
    highest_rating: float | None = None
    groups: list[str] = []  # noqa: RUF012
    topic: str | None = None

    @property
    def question(self) -> str | None:
        return valid_text(self.topic or "").strip() or None

    @property
    def rating_scale(self) -> tuple[float, float] | None:
        low, high = self.lowest_rating, self.highest_rating
        if not self.rating or (low, high) == (None, None):
            return None
        return -math.inf if low is None else low, math.inf if high is None else high


@dataclass(frozen=True)
class Earlier:
    """How a project's files were read. `columns` are by the names of `Answers`."""

    columns: Mapping[str, Any]
    groups: Sequence[str]
    topics: Sequence[str]
    waves: Sequence[str]
    next_number: int
    counts_claims: bool

    def completed(self, answers: Answers, table: Table) -> Answers:
        known: dict[str, Any] = {
            field: name for field, name in self.columns.items() if isinstance(name, str) and table.find(name)
        }
        known = {
            field: name
            for field, name in known.items()
            if field != "period" and not (field == "wave" and answers.wave_name)
        }
        known |= {field: self.columns.get(field) for field in ("lowest_rating", "highest_rating")}
        found: dict[str, Any] = {field: name for field, name in known.items() if getattr(answers, field, "") is None}
        groups = {table.find(name) or name: name for name in (*answers.groups, *filter(table.find, self.groups))}
        return answers.model_copy(update=found | {"groups": list(groups.values())})

    def questions_in(self, table: Table) -> list[str]:
        """The columns of the project's questions, if it has several."""
        if not self.topics[1:] or self.columns.get("topic_column"):
            return []
        if missing := [topic for topic in self.topics if not table.find(topic)]:
            raise ArgoraError(
                f"{table.source} has no column for the question “{missing[0]}”. Give its heading those words, or "
                "choose one column of answers."
            )
        return list(self.topics)


class Uploads:
    """They are kept in a private folder until the server stops, and only the latest few."""

    def __init__(self, limit: int) -> None:
        self.limit, self._folder = limit, tempfile.TemporaryDirectory(prefix="argora-")
        self._paths: dict[str, Path] = {}
        self._sizes: dict[str, int] = {}

    def close(self) -> None:
        self._folder.cleanup()

    async def receive(self, name: str, chunks: AsyncIterator[bytes], folder: str | None, into: str | None) -> str:
        """The file alone, or as the first of a new `folder`, or `into` an earlier upload that is a folder."""
        key = into or secrets.token_hex(8)
        if into is None:
            self._paths[key], self._sizes[key] = Path(self._folder.name, key, _safe(folder or name)), 0
        elif into not in self._paths or not self._paths[into].is_dir():
            raise MissingError("That upload is gone, or is no folder. Choose the files again.")
        path = self._paths[key].joinpath(*map(_safe, name.split("/")[-_DEEPEST:] if folder or into else ()))
        try:
            with writing(Path(name)):
                path.parent.mkdir(parents=True, exist_ok=True)
                with (path.with_stem(f"{path.stem}-{self._sizes[key]}") if path.exists() else path).open("xb") as file:
                    async for chunk in chunks:
                        self._sizes[key] += len(chunk)
                        if self._sizes[key] > self.limit:
                            raise TooLargeError(f"The upload is over {self.limit / 1e6:g} MB. See --max-upload.")
                        file.write(chunk)
        except BaseException:
            shutil.rmtree(self._paths.pop(key).parent, ignore_errors=True)
            raise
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

    def preview(self, upload: Upload, *, by_line: bool = True) -> Preview:
        """Without `by_line`, a text file is one document."""
        with self.file(upload.upload) as path, reading_log():
            if (file := _table_file(path, upload, by_line=by_line)) is None:
                rows = read_inputs([path], Columns(), upload.options, by_line=False)
                return Preview(path.name, [], None, len(rows), [], _shown([[r.id, r.text] for r in rows]), None, [], [])
            sheets = sheet_names(file) if file.suffix in WORKBOOKS else []
            sheet = upload.sheet or next(iter(sheets), None)
            table, texts = table_in(file, replace(upload.options, sheet=sheet)), []
            if not table.header:
                raise ArgoraError(f"{path} has no rows of answers.")
        with suppress(ArgoraError):
            texts = list(columns_in(table, Columns()).texts)
        most = min(_MOST_GROUPS, max(2, len(table.rows) // 2))
        groups = [name for name in table.header if name not in texts and len(set(table.column(name))) <= most]
        found = next(iter(texts), None), groups, texts, table.origin.header_row, table.is_doubtful
        return Preview(path.name, sheets, sheet, len(table.rows), table.header, _shown(table.rows), *found)

    def rows(self, answers: Answers, earlier: Earlier | None = None) -> tuple[str, list[Response], ReadingLog]:
        """The file's name, its rows, and how they were read. What is not said is taken from the `earlier` files."""
        if answers.question and answers.topic_column:
            raise ArgoraError("Give either the question or a column of topics, not both.")
        with self.file(answers.upload) as path, reading_log() as log:
            if (file := _table_file(path, answers, by_line=not (earlier and earlier.counts_claims))) is None:
                rows = read_inputs([path], Columns(), answers.options, by_line=False)
                rows = [replace(row, _origin=row._origin._replace(has_id=True)) for row in rows]
                return path.name, _in_waves(rows, answers, earlier), log
            table = table_in(file, answers.options)
            answers = earlier.completed(answers, table) if earlier else answers
            named = {name: getattr(answers, name) for name in ("id", "author", "weight", "wave", "rating", "groups")}
            named |= {"topic": answers.topic_column, "stance": answers.stance_column}
            texts = answers.texts or (
                [answers.text] if answers.text else earlier.questions_in(table) if earlier else ()
            )
            columns = Columns(texts=texts, **named)
            rows = rows_from_table(table, columns, earlier.next_number if earlier else 1)
            rows = within_scale(_in_waves(rows, answers, earlier), answers.rating_scale)
        return path.name, with_identity(rows, table, columns_in(table, columns)), log


def _in_waves(rows: list[Response], answers: Answers, earlier: Earlier | None) -> list[Response]:
    if answers.wave_name and answers.wave:
        raise ArgoraError("Give either a column of waves or a name for the file's wave, not both.")
    if answers.wave_name:
        return [replace(row, groups={**row.groups, WAVE: answers.wave_name}) for row in rows]
    return with_waves(rows, answers.period, earlier.waves if earlier else ()) if answers.wave else rows


def _safe(name: str) -> str:
    return re.sub(r"[^\w .()-]+", "_", name).strip(". ")[-60:] or "file"


def _table_file(path: Path, upload: Upload, *, by_line: bool) -> File | None:
    opened = open_input(path, upload.options.encoding)
    return opened if isinstance(opened, File) and is_table(opened, by_line=by_line) else None


def _shown(rows: list[list[str]]) -> list[list[str]]:
    return [[cell[:_CELL_SHOWN] + "…" * (len(cell) > _CELL_SHOWN) for cell in row] for row in rows[:_ROWS_SHOWN]]
