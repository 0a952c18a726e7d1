"""Turn a table into rows of answers, and record which of its columns were used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from argora._errors import ArgoraError
from argora._inputs.reading_log import log_source, warn
from argora._inputs.tables.cells import is_question, is_spreadsheet_error
from argora._inputs.tables.headers import Wanted
from argora._inputs.tables.open_questions import open_questions
from argora._inputs.tables.survey_exports import EXPORT_COLUMNS, exclusions, is_polis, polis_votes
from argora._inputs.tables.table import Table
from argora._inputs.values import rows_from_values
from argora._records.responses import Origin, Response
from argora._records.sources import Source
from argora._text.non_answers import is_non_answer

ID_NAMES = ("id", "response_id", "responseid", "respondent_id", "respondentid", "arg_id", "comment_id")
_SPREADSHEET_ERROR = "a spreadsheet's error in place of the answer"


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The columns that the user named. Several `texts` are several questions."""

    texts: Sequence[str] = ()
    id: str | None = None
    author: str | None = None
    topic: str | None = None
    stance: str | None = None
    weight: str | None = None
    wave: str | None = None
    rating: str | None = None
    groups: Sequence[str] = ()

    @property
    def others(self) -> list[str]:
        """All but the answers'."""
        named = self.id, self.author, self.topic, self.stance, self.weight, self.wave, self.rating, *self.groups
        return list(filter(None, named))

    @property
    def wanted(self) -> Wanted:
        """Unless the answers' column is named, all are needed in order to find it."""
        return Wanted([*self.texts, *self.others] if self.texts else (), (*ID_NAMES, *EXPORT_COLUMNS))


def rows_from_table(table: Table, columns: Columns, first_number: int = 1) -> list[Response]:
    """With several questions, a row for each row of the table and each question."""
    if table.is_doubtful:
        raise ArgoraError(
            f"It is not clear whether row {table.origin.header_row} of {table.source} is a header or the first "
            f"answer: {table.list_columns()[:200]}. Give --no-header, or --header-row {table.origin.header_row}."
        )
    if not table.rows:
        raise ArgoraError(f"{table.source} has no rows of answers.")
    columns = columns_in(table, columns)
    log_source(_source(table, columns))
    by_question = [_answers_to(name, table, columns, first_number) for name in columns.texts]
    if len(by_question) == 1:
        return by_question[0]
    if columns.topic or columns.stance:
        raise ArgoraError(
            "With several questions, each is its own topic. Give one --text, or no topic or stance column."
        )
    wordings = [table.questions.get(name, name) for name in columns.texts]
    topics = wordings if len(set(wordings)) == len(wordings) else columns.texts
    return [
        row._with(topic=topic, author=row.author or f"row {first_number + index}")
        for index, theirs in enumerate(zip(*by_question, strict=True))
        for row, topic in zip(theirs, topics, strict=True)
    ]


def columns_in(table: Table, columns: Columns) -> Columns:
    """With the answers' and the ids' columns found, if the user has not named them."""
    if is_polis(table):
        columns = replace(columns, texts=columns.texts[:1] or ("comment-body",), author=columns.author or "author-id")
    id_ = columns.id or table.find(*ID_NAMES)
    texts = columns.texts or open_questions(table, list(map(table.find, replace(columns, id=id_).others)))
    return replace(columns, texts=list(dict.fromkeys(table.find(name) or name for name in texts)), id=id_)


def question_of(table: Table, name: str) -> str | None:
    """What a column's heading asks, if it is a question."""
    wording = table.questions.get(name, name)
    return wording if is_question(wording) else None


def _answers_to(name: str, table: Table, columns: Columns, first_number: int) -> list[Response]:
    def named(name: str | None) -> list[str] | None:
        return None if name is None else table.column(name)

    rows = rows_from_values(
        table.column(name),
        ids=named(columns.id),
        authors=named(columns.author),
        topics=named(columns.topic),
        stances=named(columns.stance),
        groups={group: table.column(group) for group in columns.groups},
        weights=named(columns.weight),
        waves=None if columns.wave is None else _waves(table, columns.wave),
        ratings=None if columns.rating is None else table.numbered(columns.rating),
        source=table.source,
        first_number=first_number,
    )
    if errors := [number for number, row in enumerate(rows, start=1) if is_spreadsheet_error(row.text)]:
        warn(
            table.origin.file,
            f"A spreadsheet has put an error such as #NAME? in place of some answers, which are left out: "
            f"{len(errors):,}, the first in data row {errors[0]:,}. It does so to those that begin with - or =.",
        )
    question, reasons = None if columns.topic else question_of(table, name), exclusions(table)
    for number in errors:
        reasons[number - 1] = _SPREADSHEET_ERROR
    if not (question or any(reasons) or is_polis(table)):
        return rows
    origin = Origin(question)
    votes = polis_votes(table) if is_polis(table) else [None] * len(rows)
    return [
        row._with(_origin=origin, reason=reason, votes=theirs)
        for row, reason, theirs in zip(rows, reasons, votes, strict=True)
    ]


def _waves(table: Table, name: str) -> list[str]:
    """Labels such as "Before" and "After" have no order but that of the numbers which SPSS or Stata keeps for them."""
    cells = table.column(name)
    if any(map(str.isdigit, "".join(labels := set(cells)))):
        return cells
    unknown = set(filter(is_non_answer, labels))
    return [cell if cell in unknown else own for cell, own in zip(cells, table.numbered(name), strict=True)]


def _source(table: Table, columns: Columns) -> Source:
    if table.plain:
        return table.origin
    single = {"ids": columns.id, "authors": columns.author, "topics": columns.topic, "stances": columns.stance}
    named = {"answers": columns.texts, **{use: [name] for use, name in single.items() if name}}
    single = {"weights": columns.weight, "waves": columns.wave, "ratings": columns.rating}
    named |= {"groups": columns.groups, **{use: [name] for use, name in single.items() if name}}
    named |= {"votes": ["agrees", "disagrees"], "moderation": ["moderated"]} if is_polis(table) else {}
    used = {use: tuple(table.find(name) or name for name in names) for use, names in named.items() if names}
    unread = [name for name in table.header if not any(name in names for names in used.values())]
    return replace(table.origin, columns=used, unread=(*unread, *table.origin.unread))
