"""Turn tables, or plain Python values, into responses."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from argora._errors import ArgoraError
from argora._reading.arguments import MinedText
from argora._reading.cells import cell_text, name_key
from argora._reading.headers import TEXT_NAMES, Wanted
from argora._reading.non_answers import is_non_answer
from argora._reading.stances import parse_stance
from argora._reading.tables import Table

_log = logging.getLogger(__name__)

NOT_GIVEN = "(not given)"
_ID_NAMES = ("id", "response_id", "responseid", "respondent_id", "respondentid", "arg_id", "comment_id")
_WEIGHT = re.compile(r"\+?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_HEAVIEST = 1e12
_PERSONAL = re.compile(
    r"\b(?:(?:your|full|first|last) name|^names?|surname|e-?mail|(?:your|home|and|^) ?address|phone|post ?code|zip)\b",
    re.I,
)
_NO_RESPONSES = {"survey preview": "a preview of the survey", "survey test": "a test of the survey", "spam": "spam"}
_CELLS_TO_INSPECT = 5000
_POLIS_COLUMNS = ("comment-id", "author-id", "agrees", "disagrees", "moderated", "comment-body")


@dataclass(frozen=True, slots=True)
class Row:
    """One input row. `excluded` gives the reason for leaving it out; `votes` are (agrees, disagrees).

    `pages` are the offsets at which a PDF's pages begin. If it has been `mined`, only its claims are counted.
    """

    id: str
    text: str
    author: str | None = None
    topic: str | None = None
    stance: int | None = None
    groups: Mapping[str, str] = field(default_factory=dict)
    votes: tuple[int, int] | None = None
    excluded: str | None = None
    pages: tuple[int, ...] = ()
    mined: MinedText | None = None
    weight: float | None = None
    decisions: Mapping[str, bool] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The columns that the user named. Several `texts` are several questions."""

    texts: Sequence[str] = ()
    id: str | None = None
    author: str | None = None
    topic: str | None = None
    stance: str | None = None
    weight: str | None = None
    groups: Sequence[str] = ()

    @property
    def wanted(self) -> Wanted:
        """Unless the answers' column is named, all are needed in order to find it."""
        named = *self.texts, self.id, self.author, self.topic, self.stance, self.weight, *self.groups
        return Wanted(list(filter(None, named)) if self.texts else (), (*_ID_NAMES, *_POLIS_COLUMNS, "status"))


def as_strings(values: Iterable[Any], name: str) -> list[str]:
    """A list, an array or a data frame column as strings, with missing values blank."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) > 1:
        raise ArgoraError(f"`{name}` must be a list or one column of a data frame, not {type(values).__name__}.")
    return [cell_text(value) for value in values]


def rows_from_values(
    texts: Iterable[Any],
    *,
    ids: Iterable[Any] | None = None,
    authors: Iterable[Any] | None = None,
    topics: Iterable[Any] | None = None,
    stances: Iterable[Any] | None = None,
    groups: Mapping[str, Iterable[Any]] | None = None,
    weights: Iterable[Any] | None = None,
    source: str = "stances",
    first_number: int = 1,
) -> list[Row]:
    """Rows from parallel columns. A row without an id gets its number."""
    cells = as_strings(texts, "texts")

    def column(values: Iterable[Any] | None, name: str) -> list[str]:
        strings = [""] * len(cells) if values is None else [cell.strip() for cell in as_strings(values, name)]
        if len(strings) != len(cells):
            raise ArgoraError(f"There are {len(cells)} texts but {len(strings)} `{name}`. Give one for each text.")
        return strings

    if groups is not None and not hasattr(groups, "items"):
        raise ArgoraError('`groups` must map a name to its values, such as {"age": frame["age"]}.')
    by_group = {str(name): column(values, str(name)) for name, values in ({} if groups is None else groups).items()}
    columns = column(ids, "ids"), column(authors, "authors"), column(topics, "topics"), column(stances, "stances")
    weight_cells, where = column(weights, "weights"), "weights" if source == "stances" else source
    if (commas := [cell for cell in weight_cells if "," in cell]) and all(map(_THOUSANDS.fullmatch, commas)):
        raise ArgoraError(
            f"{where}: the comma in the weight {commas[0]!r} could mark thousands or decimals. Use a point, or none."
        )
    return [
        Row(
            id=id_ or str(first_number + index),
            text=text,
            author=author or None,
            topic=topic or None,
            stance=parse_stance(stance, f"{source}, data row {index + 1}"),
            groups={name: values[index] or NOT_GIVEN for name, values in by_group.items()},
            weight=None if weights is None else _weight(weight_cells[index], text, f"{where}, data row {index + 1}"),
        )
        for index, (text, id_, author, topic, stance) in enumerate(zip(cells, *columns, strict=True))
    ]


def _weight(cell: str, text: str, where: str) -> float | None:
    if not cell and is_non_answer(text):
        return None
    if not _WEIGHT.fullmatch(cell) or not (weight := float(cell.replace(",", "."))) < _HEAVIEST:
        raise ArgoraError(f"{where}: the weight is {cell!r}. Every answer needs a number, 0 or more, such as 1.25.")
    return weight


def rows_from_table(table: Table, columns: Columns, first_number: int = 1) -> list[Row]:
    if not table.rows:
        raise ArgoraError(f"{table.source} has no rows of answers.")
    return (_polis_rows if all(map(table.find, _POLIS_COLUMNS)) else _table_rows)(table, columns, first_number)


def _table_rows(table: Table, columns: Columns, first_number: int) -> list[Row]:
    def named(name: str | None) -> list[str] | None:
        return None if name is None else table.column(name)

    def answers_to(question: str) -> list[Row]:
        rows = rows_from_values(
            table.column(question),
            ids=named(columns.id or table.find(*_ID_NAMES)),
            authors=named(columns.author),
            topics=named(columns.topic),
            stances=named(columns.stance),
            groups={name: table.column(name) for name in columns.groups},
            weights=named(columns.weight),
            source=table.source,
            first_number=first_number,
        )
        if not table.questions:
            return rows
        reasons = (_NO_RESPONSES.get(status.casefold()) for status in table.optional("status"))
        return [replace(row, excluded=reason) if reason else row for row, reason in zip(rows, reasons, strict=True)]

    questions = list(dict.fromkeys(table.find(name) or name for name in columns.texts or text_columns(table, columns)))
    if len(questions) == 1:
        return answers_to(questions[0])
    if columns.topic or columns.stance:
        raise ArgoraError(
            "With several questions, each is its own topic. Give one --text, or no topic or stance column."
        )
    wordings = [table.questions.get(name, name) for name in questions]
    topics = wordings if len(set(wordings)) == len(wordings) else questions
    return [
        replace(row, topic=topic, author=row.author or f"row {first_number + index}")
        for index, theirs in enumerate(zip(*map(answers_to, questions), strict=True))
        for row, topic in zip(theirs, topics, strict=True)
    ]


def _polis_rows(table: Table, columns: Columns, first_number: int) -> list[Row]:
    columns = replace(columns, texts=columns.texts[:1] or ("comment-body",), author=columns.author or "author-id")

    def numbers(name: str) -> list[int]:
        cells = [cell.replace("\u2212", "-") or "0" for cell in table.optional(name)]
        for number, cell in enumerate(cells, start=1):
            if not re.fullmatch(r"[-+]?\d+(\.0{1,2})?", cell):
                raise ArgoraError(f"{table.source}, data row {number}: {name} is {cell!r}, not a whole number.")
        return [int(float(cell)) for cell in cells]

    rows = _table_rows(table, columns, first_number)
    return [
        replace(row, votes=(agrees, disagrees), excluded="rejected by a moderator" if moderated == -1 else None)
        for row, agrees, disagrees, moderated in zip(rows, *map(numbers, _POLIS_COLUMNS[2:5]), strict=True)
    ]


def text_columns(table: Table, columns: Columns) -> list[str]:
    """Those that an export marks as open questions. Else the one with by far the most prose, or the usual name."""
    if len(table.header) == 1:
        return table.header
    taken = {table.find(name) for name in (columns.id, columns.author, columns.topic, columns.stance) if name}
    taken |= set(map(table.find, columns.groups))
    prose = {name: _prose(table.column(name)) for name in table.header if name not in taken}
    most = max(prose.values(), default=0)
    if any(name in prose for name in table.open_ended):
        asked = [
            name for name in prose if (name in table.open_ended and _has_words(table, name)) or prose[name] > most / 4
        ]
        chosen = [name for name in asked if not _PERSONAL.search(table.questions.get(name, name))]
        if left_out := [name for name in asked if name not in chosen] if chosen else ():
            _log.warning("Left out, as they seem to ask who people are: %s. --text can name them.", ", ".join(left_out))
        if chosen:
            return chosen
    candidates = [name for name, amount in prose.items() if amount > most / 4]
    usual = [name for name in prose if name_key(name) in TEXT_NAMES and prose[name] >= most / 2]
    if len(candidates) == 1 and not usual:
        return candidates
    if len(usual) == 1:
        return usual
    raise ArgoraError(
        f"It is not clear which column of {table.source} holds the answers. "
        f"Name it with --text, once for each question. The columns are: {table.list_columns()}."
    )


def _has_words(table: Table, name: str) -> bool:
    return any(re.search(r"[^\W\d_]{2}", cell) and not is_non_answer(cell) for cell in table.column(name))


def _prose(cells: Sequence[str]) -> int:
    """Words past the second in each distinct cell, so that names, dates and repeated labels count for little."""
    distinct = sorted(set(cells))
    step = len(distinct) // _CELLS_TO_INSPECT + 1
    words = (
        re.findall(r"[\u3040-\u9fff]|[^\W\d_]{2,}", cell) for cell in distinct[::step] if "@" not in cell or " " in cell
    )
    return step * sum(max(len(theirs) - 2, 0) for theirs in words)
