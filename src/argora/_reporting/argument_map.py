"""The pages that show each document with its components marked, beside its argument map."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from argora._records.arguments import CLAIMS, Component, Link, MinedText
from argora._records.documents import Document
from argora._reporting.pages import Piece, render, shaded
from argora._text.layout import paragraphs

_CHARACTERS_IN_PAGE = 400_000
_DOCUMENT_OVERHEAD = 600
_DEEPEST = 6
_WORDS_NAMED = 4
_SLIGHT = 0.1


class MarkedStretch(NamedTuple):
    """Part of a paragraph: plain text, then the words that introduce a component, then the component."""

    plain: str
    lead: list[Piece]
    component: Component | None = None
    pieces: Sequence[Piece] = ()


class Node(NamedTuple):
    """`closes` is the number of branches that end with it."""

    component: Component
    link: Link | None
    depth: int
    closes: int
    page: int | None
    telling: list[str]


class Sheet(NamedTuple):
    number: int
    document: MinedText
    paragraphs: list[list[MarkedStretch]]
    nodes: list[Node]
    counts: Counter[str]


def page_names(documents: Sequence[MinedText], stem: str) -> list[str]:
    """The page that each document is on. Each page stays quick to open."""
    names, number, used = [], 1, 0
    for document in documents:
        cost = len(document.text) + _DOCUMENT_OVERHEAD
        number, used = (number + 1, cost) if used and used + cost > _CHARACTERS_IN_PAGE else (number, used + cost)
        names.append(f"{stem}.html" if number == 1 else f"{stem}-{number}.html")
    return names


def map_pages(
    documents: Sequence[MinedText], model: str, warnings: Sequence[str] = (), stem: str = "arguments"
) -> Iterator[tuple[str, bytes]]:
    members: dict[str, list[int]] = {f"{stem}.html": []}
    counts = Counter(component.type for document in documents for component in document.components)
    for index, name in enumerate(page_names(documents, stem)):
        members.setdefault(name, []).append(index)
    for name, indices in members.items():
        sheets = [_sheet(index + 1, documents[index]) for index in indices]
        page = render(
            "arguments.html",
            sheets=sheets,
            pages=list(members),
            name=name,
            n_documents=len(documents),
            counts=counts,
            model=model,
            warnings=warnings,
            claims=CLAIMS,
        )
        yield name, page.encode()


def _sheet(number: int, document: MinedText) -> Sheet:
    branches = list(document._trees())
    depths = [min(branch.depth, _DEEPEST) for branch in branches]
    nodes = [
        Node(
            component, link, depth, depth - after + 1, document._page_of(component.start), _telling(document, component)
        )
        for (component, link, _), depth, after in zip(branches, depths, [*depths[1:], 0], strict=False)
    ]
    return Sheet(number, document, list(_paragraphs(document)), nodes, Counter(c.type for c in document.components))


def _paragraphs(document: MinedText) -> Iterator[list[MarkedStretch]]:
    text, waiting = document.text, list(reversed(document.components))
    for position, end in paragraphs(Document("", "" if document.excluded else text)):
        stretches = []
        while waiting and waiting[-1].start < end:
            component = waiting.pop()
            lead = component.words[0][0] if component.words else component.start
            before, own = (
                shaded(text, a, b, (word for word in component.words if a <= word[0] < b), _heaviest(component))
                for a, b in ((lead, component.start), (component.start, component.end))
            )
            stretches.append(MarkedStretch(text[position:lead], before, component, own))
            position = component.end
        yield [*stretches, MarkedStretch(text[position:end], [])]


def _heaviest(component: Component) -> float:
    """Where no word weighs much, none is to look as if it did."""
    return max([_SLIGHT, *(abs(weight) for *_, weight in component.words)])


def _telling(document: MinedText, component: Component) -> list[str]:
    least = _heaviest(component) / 4
    ranked = sorted((word for word in component.words if word[2] > least), key=lambda word: -word[2])
    words = (document.text[start:end] for start, end, _ in ranked)
    return list(dict.fromkeys(word for word in words if any(map(str.isalnum, word))))[:_WORDS_NAMED]
