"""Mined documents in the formats of other tools: brat, CoNLL and xAIF."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any

from argora._inputs.corpora.brat import brat_files, file_names
from argora._inputs.corpora.conll import conll_text
from argora._records.arguments import FLAGS, Component, MinedText
from argora._records.documents import Attributes, Document, Relation, Span
from argora._storage import json_bytes
from argora._text.layout import reflowed

_SCHEMES = {"support": ("RA", "Default Inference"), "attack": ("CA", "Default Conflict")}


def as_brat(documents: Sequence[MinedText]) -> Iterator[tuple[str, bytes]]:
    for name, text in brat_files(list(map(_annotated, documents))):
        yield f"brat/{name}", text.encode()


def as_conll(documents: Sequence[MinedText]) -> Iterator[tuple[str, bytes]]:
    """A sequence for each paragraph. The format has no place for actors."""
    text, _ = conll_text([reflowed(_annotated(document)) for document in documents])
    yield "arguments.conll", text.encode()


def as_xaif(documents: Sequence[MinedText]) -> Iterator[tuple[str, bytes]]:
    for document, name in zip(documents, file_names(document.id for document in documents), strict=True):
        yield f"xaif/{name}.json", json_bytes(_graph(document))


def _annotated(mined: MinedText) -> Document:
    spans = [Span(c.id, c.type, ((c.start, c.end),), _attributes(c)) for c in mined.components]
    links = [Relation(f"R{n}", r.type.capitalize(), r.source, r.target) for n, r in enumerate(mined.relations, start=1)]
    return Document(mined.id, mined.text, tuple(spans), tuple(links))


def _attributes(component: Component) -> Attributes:
    """A value in brat is one word."""
    values = {**component.attributes, **({"actor": component.actor} if component.actor else {})}
    flags = dict.fromkeys(name for name in FLAGS if getattr(component, name))
    return {**{name: "_".join(value.split()) for name, value in values.items()}, **flags}


def _graph(mined: MinedText) -> dict[str, Any]:
    """A component is said (L) by its actor, which asserts (YA) its content (I). Contents are linked by RA and CA."""
    nodes: list[dict[str, str]] = []
    edges: list[dict[str, str]] = []

    def node(kind: str, text: str) -> str:
        nodes.append({"nodeID": str(len(nodes) + 1), "text": text, "type": kind})
        return nodes[-1]["nodeID"]

    def join(source: str, kind: str, text: str, target: str) -> None:
        between = node(kind, text)
        for first, last in ((source, between), (between, target)):
            edges.append({"edgeID": str(len(edges) + 1), "fromID": first, "toID": last})

    speakers = {name: n for n, name in enumerate(dict.fromkeys(c.actor or "author" for c in mined.components), start=1)}
    contents, locutions, marked, position = {}, [], [], 0
    for component in mined.components:
        speaker, said = component.actor or "author", " ".join(component.text.split())
        locution, contents[component.id] = node("L", f"{speaker}: {said}"), node("I", said)
        join(locution, "YA", "Asserting", contents[component.id])
        locutions.append({"nodeID": locution, "personID": speakers[speaker]})
        span = f'<span class="highlighted" id="node{locution}">{_markup(component.text)}</span>'
        marked += [_markup(mined.text[position : component.start]), span]
        position = component.end
    for link in mined.relations:
        join(contents[link.source], *_SCHEMES[link.type], contents[link.target])
    people = [{"participantID": number, "firstname": name, "surname": ""} for name, number in speakers.items()]
    return {
        "AIF": {
            "nodes": nodes,
            "edges": edges,
            "schemefulfillments": [],
            "participants": people,
            "locutions": locutions,
        },
        "text": "".join(marked) + _markup(mined.text[position:]),
        "dialog": False,
        "OVA": {"firstname": "", "surname": "", "url": "", "nodes": [], "edges": []},
    }


def _markup(text: str) -> str:
    """xAIF's `text` is HTML."""
    return re.sub(r"\r\n?|\n", "<br>", html.escape(text, quote=False))
