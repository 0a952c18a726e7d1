"""How the input was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_MOST_NAMED = 12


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


@dataclass(frozen=True)
class FoundName:
    """A word that is masked as part of a person's name so many `times`, with an `example` of the words around it."""

    name: str
    times: int
    example: str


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


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(f"“{name}”" for name in names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)
