"""A document's brief: what was held, who claims what, and the grounds for and against. Every word of it is quoted."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from argora._inputs.decisions import csv_bytes
from argora._records.arguments import CLAIMS, LEGAL_TYPE, VOICE, Component, MinedText
from argora._reporting.pages import render
from argora._reporting.pinpoints import NUMBER, Pinpoints
from argora._reporting.word import word_bytes

MOST_IN_WORD = 200
"""Of a large table's rows, a Word document would be slow to write and to open."""

_LIKELY = 0.5
_DEEPEST = 2
_SENTENCE_END = re.compile(r"[^.!?;:(\r\n]{0,160}(?=[.!?;:(\r\n]|$)")
_ENDED = re.compile(r"[ \t”’\"')\]]*(?:[.!?;:(\r\n]|$)")
_COLUMNS = (
    "document",
    "id",
    "place",
    "actor",
    "voice",
    "main",
    "rejected",
    "legal_type",
    "for",
    "against",
    "claim",
    "quotation",
)
_WRITERS = ("court", "author")


class Statement(NamedTuple):
    """A component among the words `before` and `after` it in its sentence, which may qualify or even deny it."""

    component: Component
    before: str
    after: str
    place: str

    @property
    def text(self) -> str:
        return " ".join(self.component.text.split())

    @property
    def holder(self) -> str:
        actor = self.component.actor or ""
        is_lower = self.component.attributes.get(VOICE) == "lower-court" and actor not in ("lower court", "court")
        return f"{actor} (lower court)" if is_lower else actor

    @property
    def legal_type(self) -> str:
        return self.component.attributes.get(LEGAL_TYPE, "").replace("-", " ")

    @property
    def kinds(self) -> list[str]:
        """All that it can be filtered by."""
        flags = ["main"] * self.component.main + ["rejected"] * self.component.rejected
        return [self.component.type, *flags, *filter(None, [self.legal_type])]


class Ground(NamedTuple):
    """`relation` is to the claim, or at a `depth` above 1 to the last ground that is less deep."""

    statement: Statement
    relation: str
    depth: int


class Entry(NamedTuple):
    """`answers` is the view that this one attacks."""

    statement: Statement
    grounds: list[Ground]
    answers: Statement | None

    def count_of(self, relation: str) -> int:
        return sum(ground.relation == relation and ground.depth == 1 for ground in self.grounds)


class Brief(NamedTuple):
    """`main` has the holdings or the thesis, and `others` the remaining claims under the name of their holder."""

    heading: str
    main: list[Entry]
    others: dict[str, list[Entry]]


def statements_of(document: MinedText) -> dict[str, Statement]:
    if not document.components:
        return {}
    text, pinpoints, found = document.text, Pinpoints(document), {}
    leads = [c.words[0][0] if c.words else c.start for c in document.components]
    for component, lead, next_lead in zip(document.components, leads, [*leads[1:], len(text)], strict=True):
        number = NUMBER.match(text, lead, component.start)
        before = text[number.end() if number else lead : component.start].lstrip(" ,;:.)")
        rest = _SENTENCE_END.match(text, component.end)
        after = rest[0].rstrip() if rest and rest.end() <= next_lead and any(map(str.isalpha, rest[0])) else ""
        after += " …" * (not _ENDED.match(text, component.end + len(after)))
        around = (re.sub(r"\s+", " ", words) for words in (before, after))
        found[component.id] = Statement(component, next(around), next(around), pinpoints.of(component.start))
    return found


def brief_of(document: MinedText, statements: dict[str, Statement]) -> Brief:
    """What is more likely wrong than right is left out. A claim that is shown as a ground is not listed again."""
    likely = {c.id for c in document.components if c.score >= _LIKELY or c.main or c.rejected}
    links = {r.source: r for r in document.relations if r.score >= _LIKELY and {r.source, r.target} <= likely}

    def grounds(component: Component, depth: int) -> Iterator[Ground]:
        for child, link in document._children.get(component.id, ()):
            if child.id in links:
                yield Ground(statements[child.id], link.type, depth)
                yield from grounds(child, depth + 1) if depth < _DEEPEST and not child.main else ()

    def entry(component: Component) -> Entry:
        link = links.get(component.id)
        answers = statements[link.target] if link and link.type == "attack" else None
        return Entry(statements[component.id], list(grounds(component, 1)), answers)

    main = [entry(component) for component in document.components if component.main]
    others: dict[str, list[Entry]] = {}
    for component in (c for c in document.components if _is_claim(c) and c.id in likely and not c.main):
        target = statements[link.target].component if (link := links.get(component.id)) else None
        is_denial = target and target.rejected and component.actor in _WRITERS
        if not (target and _is_claim(target) and (is_denial or target.actor == component.actor)):
            others.setdefault(statements[component.id].holder, []).append(entry(component))
    is_judgment = any(entry.statement.component.actor == "court" for entry in main)
    ordered = sorted(others, key=lambda holder: (holder == "other", holder in _WRITERS))
    heading = "Holdings" if is_judgment else "Thesis" if len(main) == 1 else "Main claims"
    return Brief(heading, main, {holder: others[holder] for holder in ordered})


def _is_claim(component: Component) -> bool:
    """A view that is worth stating as a holding, or in order to reject it, is one whatever its type."""
    return component.main or component.rejected or component.type in CLAIMS


def as_word(documents: Sequence[MinedText], made: str) -> Iterator[tuple[str, bytes]]:
    briefs = [(document, brief_of(document, statements_of(document))) for document in documents[:MOST_IN_WORD]]
    yield "brief.docx", word_bytes(render("brief_word.html", briefs=briefs, n_documents=len(documents), made=made))


def as_table(documents: Sequence[MinedText]) -> Iterator[tuple[str, bytes]]:
    """A row for every claim."""
    rows: list[Sequence[object]] = [_COLUMNS]
    for document in documents:
        for one in claims_in(statements_of(document)):
            claim = one.component
            about = claim.actor or "", claim.attributes.get(VOICE, ""), int(claim.main), int(claim.rejected)
            relations = [link.type for _, link in document._children.get(claim.id, ()) if link.score >= _LIKELY]
            counts, words = map(relations.count, ("support", "attack")), (one.text, one.before + one.text + one.after)
            rows.append((document.id, claim.id, one.place, *about, one.legal_type, *counts, *words))
    yield "claims.csv", csv_bytes(rows)


def claims_in(statements: dict[str, Statement]) -> list[Statement]:
    return [one for one in statements.values() if _is_claim(one.component)]
