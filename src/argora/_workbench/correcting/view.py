"""What the editor shows around the reader's place, and where each of its keys leads."""

from bisect import bisect_right
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import urlencode

from pydantic import BaseModel

from argora._errors import ArgoraError
from argora._records.documents import Range
from argora._text.layout import sentence_starts
from argora._text.passages import on_one_line
from argora._workbench.correcting.edits import link_fault
from argora._workbench.correcting.texts import LinkType, Text

PAGE = 40
"""Paragraphs shown at once."""


class Place(BaseModel):
    """The address's query. A component is chosen by its id, or by the `number` that is shown on it.

    `start` and `end` are selected words. While a link is being made, `source` is where it begins.
    """

    paragraph: int = 0
    component: str | None = None
    number: int | None = None
    start: int | None = None
    end: int | None = None
    source: str | None = None
    link: LinkType = "support"


class Run(NamedTuple):
    """A component, or the text between two. Each piece comes with whether it is selected."""

    component: str | None
    pieces: list[tuple[str, bool]]


class View:
    """A place that an edit or another tab has done away with falls back to its paragraph."""

    def __init__(self, text: Text, place: Place) -> None:
        self.text, self.link = text, place.link
        self.numbers = {id_: number for number, id_ in enumerate(text.components, start=1)}
        self.source = place.source if place.source in self.numbers else None
        self.chosen = place.component if place.component in self.numbers else None
        if place.number is not None:
            if not 1 <= place.number <= len(self.numbers):
                raise ArgoraError(f"There is no component {place.number}. This document has {len(self.numbers):,}.")
            self.chosen = list(self.numbers)[place.number - 1]
        self.selection: Range | None = None
        self.paragraph = min(max(place.paragraph, 0), len(text.paragraphs) - 1)
        if place.start is not None and place.end is not None:
            self.selection, self.chosen, self.source = text.whole_words(place.start, place.end), None, None
            self.paragraph = text.paragraph_at(self.selection[0])
        elif self.chosen:
            self.paragraph = text.paragraph_of(self.chosen)
        first = self.paragraph - self.paragraph % PAGE
        self.page = range(first, min(first + PAGE, len(text.paragraphs)))

    def within(self, paragraph: int) -> list[str]:
        return self.text.overlapping(*self.text.paragraphs[paragraph])

    def runs(self, paragraph: int) -> list[Run]:
        """HTML would turn CR LF into one character, and shift every offset after it. So line breaks become spaces."""
        (start, end), (first, last) = self.text.paragraphs[paragraph], self.selection or (0, 0)
        owners = {(mark := self.text.components[id_]).start: (mark.end, id_) for id_ in self.within(paragraph)}
        runs = []
        for a, b in pairwise(sorted({start, end, *owners, *(last for last, _ in owners.values())})):
            cuts = pairwise(sorted({a, b, *(cut for cut in (first, last) if a < cut < b)}))
            pieces = [(on_one_line(self.text.text[c:d]), first <= c < last) for c, d in cuts]
            runs.append(Run(owners[a][1] if a in owners else None, pieces))
        return runs

    def words_of(self, id_: str) -> str:
        mark = self.text.components[id_]
        return self.text.text[mark.start : mark.end]

    def linked_to(self, id_: str) -> list[str]:
        return [other for other, mark in self.text.components.items() if mark.target == id_]

    def link_fault(self) -> str | None:
        return link_fault(self.text, self.source, self.chosen) if self.source and self.chosen else None

    def to(self, **place: Any) -> str:
        """The query of another place. A link that is being made is carried along."""
        return urlencode(place | ({"source": self.source, "link": self.link} if self.source else {}))

    def to_paragraph(self, paragraph: int) -> str | None:
        return self.to(paragraph=paragraph) if 0 <= paragraph < len(self.text.paragraphs) else None

    def to_component(self, id_: str) -> str:
        return self.to(paragraph=self.text.paragraph_of(id_), component=id_)

    def to_neighbour(self, step: int) -> str | None:
        """The next component, or with -1 the one before. A link's own source is passed over."""
        here = self.text.components[self.chosen].start if self.chosen else self.text.paragraphs[self.paragraph][0] - 0.5
        beyond = [id_ for id_, m in self.text.components.items() if (m.start - here) * step > 0 and id_ != self.source]
        return self.to_component(beyond[::step][0]) if beyond else None

    def to_moved(self, start_step: int, end_step: int) -> str | None:
        """The selection, with its ends moved by so many words."""
        words, (start, end) = self.text.words(self.paragraph), self.selection or (0, 0)
        first = bisect_right(words, start, key=lambda word: word[0]) - 1 + start_step
        last = bisect_right(words, end, key=lambda word: word[1]) - 1 + end_step
        return self.to(start=words[first][0], end=words[last][1]) if 0 <= first <= last < len(words) else None

    def to_unmarked(self, step: int) -> str | None:
        """The paragraph's next unmarked sentence, or what is unmarked of one. It goes round at the end."""
        here = self.selection[0] if self.selection else self.text.components[self.chosen].start if self.chosen else -1
        free = self._unmarked()[::step]
        found = [stretch for stretch in free if (stretch[0] - here) * step > 0] or free
        return self.to(start=found[0][0], end=found[0][1]) if found else None

    def _unmarked(self) -> list[Range]:
        """Without the punctuation at either end, as the corpora mark them."""
        text, (start, end) = self.text, self.text.paragraphs[self.paragraph]
        marked = {text.components[id_].start: text.components[id_].end for id_ in self.within(self.paragraph)}
        cuts = {start, end, *(start + n for n in sentence_starts(text.text[start:end])), *marked, *marked.values()}
        words = [(a, b) for a, b in text.words(self.paragraph) if text.text[a].isalnum()]
        stretches = ([word for word in words if a <= word[0] < b] for a, b in pairwise(sorted(cuts)))
        spans = [(theirs[0][0], theirs[-1][1]) for theirs in stretches if theirs]
        return [(a, b) for a, b in spans if not any(first < b and a < last for first, last in marked.items())]
