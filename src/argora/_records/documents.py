"""Documents with marked spans and links between them, whatever file they came from."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

Range = tuple[int, int]
Attributes = Mapping[str, str | None]
"""An attribute that is only present or absent has the value None."""

_IDEOGRAPHS = r"\u3040-\u9fff"
_LETTER = rf"(?:[^\W{_IDEOGRAPHS}]|[\u0300-\u036f\u064b-\u065f\u0900-\u0dff])"
_TOKEN = re.compile(rf"{_LETTER}+(?:-{_LETTER}+|(?<=\d)[.,/]\d+)*|(?<=\w)['’]{_LETTER}+|[^\s\ufeff]")
_LINE = re.compile(r"[^\r\n]+")


@dataclass(frozen=True)
class Span:
    """A discontinuous span has several fragments."""

    id: str
    label: str
    fragments: tuple[Range, ...]
    attributes: Attributes = field(default_factory=dict)

    @property
    def start(self) -> int:
        return min(start for start, _ in self.fragments)

    @property
    def end(self) -> int:
        return max(end for _, end in self.fragments)


@dataclass(frozen=True)
class Relation:
    """`source` and `target` are ids. `roles` are brat's names for the two ends."""

    id: str
    label: str
    source: str
    target: str
    attributes: Attributes = field(default_factory=dict)
    roles: tuple[str, str] = ("Arg1", "Arg2")


@dataclass(frozen=True)
class Document:
    """In a `tokenised` text, white space already separates the tokens.

    `other_lines` are brat's notes, events, normalisations and equivalences, kept to be written back.
    """

    id: str
    text: str
    spans: tuple[Span, ...] = ()
    relations: tuple[Relation, ...] = ()
    tokenised: bool = False
    other_lines: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        """The same for two annotations of one text, however it is spaced."""
        return text_digest(self.text)

    def lines(self, start: int = 0, end: int | None = None) -> list[Range]:
        """The stretches between line breaks that hold more than white space."""
        found = _LINE.finditer(self.text, start, len(self.text) if end is None else end)
        return [line.span() for line in found if line[0].strip("\ufeff").strip()]

    def tokens(self, start: int, end: int) -> list[Range]:
        pattern = re.compile(r"[^ \r\n]+") if self.tokenised else _TOKEN
        return [token.span() for token in pattern.finditer(self.text, start, end)]


def text_digest(text: str) -> str:
    return hashlib.sha256("".join(text.lstrip("\ufeff").split()).encode()).hexdigest()[:12]
