"""Spans as one tag for each token: B- begins a span, I- continues it, and O is outside any."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from argora._records.documents import Range, Span

OUTSIDE = "O"


class Stretch(NamedTuple):
    """The tokens from `first` up to, but not including, `last`."""

    label: str
    first: int
    last: int


def tag_set(labels: Iterable[str]) -> list[str]:
    return [OUTSIDE, *(f"{prefix}-{label}" for label in labels for prefix in "BI")]


def label_of(tag: str) -> str | None:
    return None if tag == OUTSIDE else tag[2:]


def owners_of(rows: Sequence[Sequence[Range]], spans: Iterable[Span]) -> list[list[Span | None]]:
    """The span that each token lies in, wholly or in part. Where spans overlap, the longer one has the token."""
    tokens = [token for row in rows for token in row]
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    owners: list[Span | None] = [None] * len(tokens)
    for span in sorted(spans, key=lambda span: (sum(end - start for start, end in span.fragments), -span.start)):
        for start, end in span.fragments:
            for index in range(bisect_right(ends, start), bisect_left(starts, end)):
                owners[index] = span
    flat = iter(owners)
    return [list(islice(flat, len(row))) for row in rows]


def tags_of(owners: Sequence[Span | None]) -> list[str]:
    """For one sequence. A span that runs on from the one before, or resumes after a gap, begins again."""
    return [
        OUTSIDE if span is None else f"{'I' if index and owners[index - 1] is span else 'B'}-{span.label}"
        for index, span in enumerate(owners)
    ]


def stretches(tags: Sequence[str]) -> list[Stretch]:
    """An I- that continues nothing begins a span."""
    found: list[Stretch] = []
    for index, tag in enumerate(tags):
        if (label := label_of(tag)) is None:
            continue
        if tag.startswith("I") and index and label_of(tags[index - 1]) == label:
            found[-1] = found[-1]._replace(last=index + 1)
        else:
            found.append(Stretch(label, index, index + 1))
    return found
