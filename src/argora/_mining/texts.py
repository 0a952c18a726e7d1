"""A document as the encoder tagger reads it: paragraphs of words, and the structure that it is to find in them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from argora._inputs.corpora.tags import owners_of, stretches, tags_of
from argora._mining.sequences import task_label
from argora._models.taggers.outline import Outline, Paragraph, outline_of
from argora._models.taggers.tagger import Task
from argora._records.documents import Document, Range
from argora._text.layout import paragraphs, sentence_starts

_MOST_WORDS = 1000
_RELATIONS = {
    "support": re.compile(r"support|reason|evidence|citation|for$|pro$|sup$", re.IGNORECASE),
    "attack": re.compile(r"attack|rebut|undercut|contradict|against|con$|reb$|und$", re.IGNORECASE),
}
_ACTORS = {"echr": "court", "goverment": "government"}
"""As the ECHR corpus spells them."""


class Text(NamedTuple):
    """`rows` has the place of each word in the document, by paragraph."""

    document: Document
    rows: list[list[Range]]
    outline: Outline

    @property
    def words(self) -> list[Range]:
        return [word for row in self.rows for word in row]


class Marked(NamedTuple):
    """A true span over the words `first:last`. Each link is the index of another, and the relation.

    `links` is None for the later pieces of a discontinuous span.
    """

    first: int
    last: int
    label: str
    attributes: Mapping[str, str]
    links: list[tuple[int, str]] | None


def text_of(document: Document) -> Text:
    rows, read = [], []
    for start, end in paragraphs(document):
        if row := document.tokens(start, end):
            starts = {bisect_left(row, (start + offset,)) for offset in sentence_starts(document.text[start:end])}
            for first, last, own_starts in _parts(len(row), sorted({0, *starts} - {len(row)})):
                rows.append(row[first:last])
                read.append(Paragraph([document.text[a:b] for a, b in rows[-1]], own_starts))
    return Text(document, rows, outline_of(read))


def _parts(n_words: int, starts: list[int]) -> Iterator[tuple[int, int, list[int]]]:
    """An endless paragraph is read as several, cut between sentences where it has any, so that memory is bounded."""
    first = 0
    while first < n_words:
        last = min(first + _MOST_WORDS, n_words)
        if last < n_words and (start := starts[bisect_right(starts, last) - 1]) > first:
            last = start
        yield (
            first,
            last,
            [0, *(start - first for start in starts[bisect_right(starts, first) : bisect_left(starts, last)])],
        )
        first = last


def relation_of(label: str) -> str | None:
    """Whether a corpus's relation is support, attack or neither."""
    return next((relation for relation, names in _RELATIONS.items() if names.match(label)), None)


def marked_in(text: Text, task: Task) -> list[Marked]:
    document, found, index_of = text.document, [], dict[str, int]()
    spans = [replace(span, label=label) for span in document.spans if (label := task_label(task, span.label))]
    for edge, owners in zip(text.outline.edges.tolist(), owners_of(text.rows, spans), strict=False):
        for label, first, last in stretches(tags_of(owners)):
            if span := owners[first]:
                attributes = dict(_attribute(name, value) for name, value in span.attributes.items())
                found.append(Marked(edge + first, edge + last, label, attributes, None if span.id in index_of else []))
                index_of.setdefault(span.id, len(found) - 1)
    for link in document.relations:
        source, target, relation = index_of.get(link.source), index_of.get(link.target), relation_of(link.label)
        if source is None or target in (None, source) or not relation:
            continue
        if (links := found[source].links) is not None and (index_of[link.target], relation) not in links:
            links.append((index_of[link.target], relation))
    return found


def _attribute(name: str, value: str | None) -> tuple[str, str]:
    if name.casefold() == "actor" and value:
        return "actor", _ACTORS.get(value.casefold(), value)
    return name, value or "true"
