"""Read the made-up documents for the tagger, and rework annotated ones. data/README.md describes the marks."""

import random
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from prepare_matcher_data import OWN_DATA

from argora._models.taggers.speakers import AUTHOR, COURT, LOWER_COURT, OTHER, PARTY
from argora._records.arguments import VOICE
from argora._records.documents import Document, Relation, Span

MARK = re.compile(
    r"\[\[(?P<lower>\^)?(?P<name>[^]]+)\]\]"
    r"|\{(?P<id>[cp]\d+)(?P<main>\*)?(?P<rejected>~)?(?:(?P<link>[>!])(?P<target>[cp]\d+))?(?P<voice>@[?>]?)? "
    r"(?P<text>[^{}]+)\}"
)


def made_up(name: str) -> list[Document]:
    _, *parts = re.split(r"^=== (.+)\n", (OWN_DATA / f"made-up/mining/{name}.txt").read_text("utf-8"), flags=re.M)
    return [unmarked(f"{name}-{id_}", marked.strip()) for id_, marked in zip(parts[::2], parts[1::2], strict=True)]


def unmarked(id_: str, marked: str) -> Document:
    """The writer is a court if the id has the word "judgment"."""
    marks, spans, relations, n_removed = list(MARK.finditer(marked)), [], [], 0
    for index, mark in enumerate(marks):
        start, words = mark.start() - n_removed, mark["name"] or mark["text"]
        n_removed += len(mark[0]) - len(words)
        if mark["name"]:
            continue
        attributes: dict[str, str | None] = dict.fromkeys(flag for flag in ("main", "rejected") if mark[flag])
        attributes[VOICE] = OTHER if mark["voice"] else COURT if "judgment" in id_ else AUTHOR
        around = {"@": marks[:index][::-1], "@>": marks[index:]}.get(mark["voice"], [])
        if speaker := next((other for other in around if other["name"]), None):
            attributes |= {VOICE: LOWER_COURT if speaker["lower"] else PARTY, "actor": as_value(speaker["name"])}
        label = "claim" if mark["id"][0] == "c" else "premise"
        spans.append(Span(f"T{mark['id']}", label, ((start, start + len(words)),), attributes))
        if mark["link"]:
            kind = "Support" if mark["link"] == ">" else "Attack"
            relations.append(Relation(f"R{mark['id']}", kind, spans[-1].id, f"T{mark['target']}"))
    return Document(id_, MARK.sub(lambda mark: mark["name"] or mark["text"], marked), tuple(spans), tuple(relations))


def as_value(name: str) -> str:
    return "_".join(name.split())


def with_attributes(document: Document, more: Callable[[Span], Mapping[str, str | None]]) -> Document:
    return replace(document, spans=tuple(replace(s, attributes={**s.attributes, **more(s)}) for s in document.spans))


def with_stances(document: Document) -> Document:
    """In a text of several paragraphs, a claim's link to the thesis becomes its stance, which holds at any distance."""
    by_id, stances, kept = {span.id: span for span in document.spans}, {}, []
    for link in document.relations:
        source, target = by_id[link.source], by_id[link.target]
        if source.label == "claim" and "main" in target.attributes and "\n" in document.text:
            stances[source.id] = {"Stance": "For" if link.label == "Support" else "Against"}
        else:
            kept.append(link)
    return with_attributes(replace(document, relations=tuple(kept)), lambda span: stances.get(span.id, {}))


def substituted(document: Document, pattern: str, new: Callable[[re.Match[str]], str]) -> Document:
    """With the spans moved to suit."""
    found = [(match, new(match)) for match in re.finditer(pattern, document.text)]
    ends, shifts = [match.end() for match, _ in found], [0, *accumulate(len(to) - len(match[0]) for match, to in found)]
    spans = [
        replace(s, fragments=tuple(tuple(at + shifts[bisect_right(ends, at)] for at in part) for part in s.fragments))
        for s in document.spans
    ]
    words = iter(to for _, to in found)
    return replace(document, text=re.sub(pattern, lambda _: next(words), document.text), spans=tuple(spans))


def renamed(document: Document, names: Mapping[str, Sequence[str]], rng: random.Random) -> Document:
    """Each speaker gets another of the `names` for its voice, so that it is known by its place in the sentence."""
    voices = {
        actor.replace("_", " ").casefold(): span.attributes[VOICE] or ""
        for span in document.spans
        if (actor := span.attributes.get("actor"))
    }
    if not voices:
        return document
    fresh = {voice: iter(rng.sample(theirs, len(theirs))) for voice, theirs in names.items()}
    new = {old: next(fresh[voice]) for old, voice in voices.items()}
    pattern = rf"(?i)\b(?:{'|'.join(map(re.escape, sorted(new, key=len, reverse=True)))})\b"
    document = substituted(document, pattern, lambda old: like(old[0], new[old[0].casefold()]))
    return with_attributes(
        document,
        lambda s: (
            {"actor": as_value(new[old.replace("_", " ").casefold()])} if (old := s.attributes.get("actor")) else {}
        ),
    )


def like(model: str, words: str) -> str:
    return words[0].upper() + words[1:] if model[0].isupper() else words


def joined(id_: str, documents: Sequence[Document], between: str) -> Document:
    text, spans, relations = "", [], []
    for number, document in enumerate(documents):
        for span in document.spans:
            fragments = tuple((len(text) + start, len(text) + end) for start, end in span.fragments)
            spans.append(replace(span, id=f"{span.id}-{number}", fragments=fragments))
        for link in document.relations:
            relations.append(
                Relation(f"{link.id}-{number}", link.label, f"{link.source}-{number}", f"{link.target}-{number}")
            )
        text += document.text.rstrip() + between
    return Document(id_, text, tuple(spans), tuple(relations))


def mixed(documents: Sequence[Document], rng: random.Random) -> Iterator[Document]:
    """Some alone and some strung together, so that neither a text's length nor its neighbours give its labels away."""
    left = rng.sample(documents, len(documents))
    while left:
        size = rng.choice((1, 1, 1, 2, 3, 5))
        yield joined(left[0].id.replace("/", "-"), left[:size], rng.choice(["\n\n", " "]))
        left = left[size:]
