"""A document under correction, and the facts that store it. Offsets count code points, as everywhere in Argora."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from argora._errors import ArgoraError
from argora._records.arguments import MinedText
from argora._records.documents import Document, Range
from argora._storage.projects import Changes, Facts
from argora._text.layout import paragraphs, sentence_starts

LinkType = Literal["support", "attack"]
State = Literal["edited", "checked"]
"""A paragraph that has neither state is as the tagger left it."""

_LONGEST_PARAGRAPH = 4000
_QUOTED = 50


class Mark(BaseModel):
    """A component with its one outgoing link, if any: it is a `link` for or against the component `target`."""

    model_config = ConfigDict(frozen=True)

    type: str
    start: int
    end: int
    actor: str | None = None
    main: bool = False
    rejected: bool = False
    attributes: dict[str, str] = {}
    target: str | None = None
    link: LinkType | None = None

    def but(self, **fields: Any) -> "Mark":
        return self.model_copy(update=fields)


@dataclass(frozen=True)
class Text:
    """Documents and paragraphs are numbered from 0. `components` are in the order of the text."""

    number: int
    id: str
    text: str
    paragraphs: list[Range]
    components: dict[str, Mark]
    states: dict[int, State]

    def paragraph_at(self, offset: int) -> int:
        return max(0, bisect_right(self.paragraphs, offset, key=lambda paragraph: paragraph[0]) - 1)

    def paragraph_of(self, id_: str) -> int:
        return self.paragraph_at(self.components[id_].start)

    def words(self, paragraph: int) -> list[Range]:
        return Document(self.id, self.text).tokens(*self.paragraphs[paragraph])

    def whole_words(self, start: int, end: int) -> Range:
        """The words that a stretch touches. A tagger can learn nothing finer."""
        if not 0 <= start < end <= len(self.text):
            raise ArgoraError(f"{start} to {end} is no stretch of the text, which has {len(self.text):,} characters.")
        touched = [n for n, (first, last) in enumerate(self.paragraphs) if first < end and start < last]
        if touched[1:]:
            raise ArgoraError("A component must lie within one paragraph. Mark each part, and link them.")
        if not (words := [(a, b) for n in touched for a, b in self.words(n) if a < end and start < b]):
            raise ArgoraError("Select at least one word.")
        return words[0][0], words[-1][1]

    def overlapping(self, start: int, end: int) -> list[str]:
        first = bisect_right(self._ids, start, key=lambda id_: self.components[id_].end)
        return self._ids[first : bisect_left(self._ids, end, key=lambda id_: self.components[id_].start)]

    @cached_property
    def _ids(self) -> list[str]:
        return list(self.components)

    def above(self, id_: str | None) -> Iterator[str]:
        """The component, the one that it links to, and so on to the top of its tree."""
        for _ in self.components:
            if id_ is None:
                return
            yield id_
            id_ = self.components[id_].target

    def quoted(self, mark: Mark) -> str:
        words = " ".join(self.text[mark.start : mark.end].split())
        return f"“{words[:_QUOTED].rstrip()}{'…' * (len(words) > _QUOTED)}”"

    def next_number(self) -> int:
        """For the id of a new component."""
        return max((int(id_[1:]) for id_ in self.components), default=0) + 1

    def component_fact(self, id_: str, mark: Mark | None) -> Changes:
        return {(f"components {self.number}", id_): mark and mark.model_dump(exclude_defaults=True)}

    def state_fact(self, paragraph: int, state: State) -> Changes:
        return {(f"paragraphs {self.number}", str(paragraph)): state}

    def as_facts(self) -> Changes:
        known: dict[tuple[str, str], Any] = {}
        known["texts", str(self.number)] = {"id": self.id, "text": self.text, "paragraphs": self.paragraphs}
        for id_, mark in self.components.items():
            known |= self.component_fact(id_, mark)
        return known


def text_in(facts: Facts, number: int) -> Text:
    stored = facts["texts"][str(number)]
    marks = {id_: Mark(**fields) for id_, fields in facts.get(f"components {number}", {}).items()}
    if unknown := {mark.target for mark in marks.values() if mark.target} - marks.keys():
        raise KeyError(min(unknown))
    ranges = [(start, end) for start, end in stored["paragraphs"]]
    return Text(number, stored["id"], stored["text"], ranges, _in_order(marks), states_in(facts, number))


def states_in(facts: Facts, number: int) -> dict[int, State]:
    return {int(paragraph): state for paragraph, state in facts.get(f"paragraphs {number}", {}).items()}


def place_of(changes: Changes) -> tuple[int, int] | None:
    """The document and the paragraph in which an edit was made."""
    places = ((int(kind.split()[1]), int(key)) for kind, key in changes if kind.startswith("paragraphs "))
    return next(places, None)


def marks_of(mined: MinedText, first_number: int = 1) -> dict[str, Mark]:
    ids = {component.id: f"T{n}" for n, component in enumerate(mined.components, start=first_number)}
    links = {link.source: {"target": ids[link.target], "link": link.type} for link in mined.relations}
    return _in_order({ids[c.id]: Mark(**{**vars(c), **links.get(c.id, {})}) for c in mined.components})


def text_from(mined: MinedText, number: int) -> Text:
    """A result that was edited by hand can break the rules that every later edit relies on."""
    try:
        text = Text(number, mined.id, mined.text, [], marks_of(mined), {})
    except ValueError as error:
        raise ArgoraError(f"In {mined.id}, a component or a link has a value of the wrong kind.") from error
    marks = list(text.components.values())
    faults = {
        "a component lies outside the text": any(not 0 <= m.start < m.end <= len(mined.text) for m in marks),
        "two components overlap": any(one.end > other.start for one, other in pairwise(marks)),
        "a component has two outgoing links": len({link.source for link in mined.relations}) < len(mined.relations),
        "links form a circle": any(id_ in text.above(mark.target) for id_, mark in text.components.items()),
    }
    if fault := next((fault for fault, is_found in faults.items() if is_found), None):
        raise ArgoraError(f"In {mined.id}, {fault}. Mine the document again.")
    return replace(text, paragraphs=_paragraphs(mined.text, marks))


def _in_order(marks: dict[str, Mark]) -> dict[str, Mark]:
    return dict(sorted(marks.items(), key=lambda item: item[1].start))


def _paragraphs(text: str, marks: list[Mark]) -> list[Range]:
    """One that is too long to check at a sitting is cut between sentences. No cut falls within a component."""
    found: list[Range] = []
    for start, end in paragraphs(Document("", text)):
        cuts = [start]
        for offset in sentence_starts(text[start:end]) if end - start > _LONGEST_PARAGRAPH else ():
            if start + offset - cuts[-1] > _LONGEST_PARAGRAPH / 2:
                cuts.append(start + offset)
        for first, last in pairwise([*cuts, end]):
            n_begun = bisect_left(marks, first, key=lambda mark: mark.start)
            if found and n_begun and marks[n_begun - 1].end > first:
                first = found.pop()[0]
            found.append((first, last))
    return found
