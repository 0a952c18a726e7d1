"""The pages that show each document's brief, and its text with the components marked beside its argument map."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from argora._records.arguments import CLAIMS, Component, Link, MinedText
from argora._records.documents import Document
from argora._reporting.brief import Brief, Statement, brief_of, claims_in, statements_of
from argora._reporting.pages import Piece, render, shaded
from argora._text.layout import paragraphs

_CHARACTERS_IN_PAGE = 400_000
_DOCUMENT_OVERHEAD = 600
_MOST_ROWS = 5000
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
    statement: Statement
    telling: list[str]


class Sheet(NamedTuple):
    number: int
    document: MinedText
    paragraphs: list[list[MarkedStretch]]
    nodes: list[Node]
    counts: Counter[str]
    brief: Brief


class Row(NamedTuple):
    """In the table of all claims. `home` is the address of the document."""

    document: str
    home: str
    statement: Statement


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
    names = page_names(documents, stem)
    for index, name in enumerate(names):
        members.setdefault(name, []).append(index)
    for name, indices in members.items():
        sheets = [_sheet(index + 1, documents[index]) for index in indices]
        rows = list(islice(_rows(documents, names), _MOST_ROWS + 1)) if len(documents) > 1 and name == names[0] else []
        shown = [row.statement for row in rows] + [node.statement for sheet in sheets for node in sheet.nodes]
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
            rows=rows[:_MOST_ROWS],
            has_more_rows=len(rows) > _MOST_ROWS,
            actors=[actor for actor, _ in Counter(one.holder for one in shown if one.holder).most_common()],
            kinds=[kind for kind, _ in Counter(kind for one in shown for kind in one.kinds).most_common()],
        )
        yield name, page.encode()


def _rows(documents: Sequence[MinedText], names: Sequence[str]) -> Iterator[Row]:
    for number, (document, name) in enumerate(zip(documents, names, strict=True), start=1):
        home = f"{name * (name != names[0])}#d{number}"
        yield from (Row(document.id, home, statement) for statement in claims_in(statements_of(document)))


def _sheet(number: int, document: MinedText) -> Sheet:
    branches, statements = list(document._trees()), statements_of(document)
    depths = [min(branch.depth, _DEEPEST) for branch in branches]
    nodes = [
        Node(component, link, depth, depth - after + 1, statements[component.id], _telling(document, component))
        for (component, link, _), depth, after in zip(branches, depths, [*depths[1:], 0], strict=False)
    ]
    counts = Counter(component.type for component in document.components)
    return Sheet(number, document, list(_paragraphs(document)), nodes, counts, brief_of(document, statements))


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
