"""Cite a place in a document as a lawyer would: by its own paragraph numbers, or else by page or by counting."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from argora._records.arguments import MinedText
from argora._records.documents import Document, Range
from argora._text.layout import paragraphs

NUMBER = re.compile(r"\s*(?:\[(\d{1,4})\]|¶ ?(\d{1,4})\.?|(\d{1,4})(?:\.(?!\d)|(?=\s+[A-Z])))\s*")

_LONGEST_STEP = 3
"""A few numbers may be missing, or lost in a page break."""
_LEAST_NUMBERED = 1 / 3
"""Of the text. With less, the numbers are those of a list or of headings."""


class Pinpoints:
    def __init__(self, document: MinedText) -> None:
        self._document, text = document, document.text
        self._paragraphs = paragraphs(Document("", text))
        numbers = _own_numbers(text, self._paragraphs)
        self._labels, latest = list[str | None](), None
        for index, (start, end) in enumerate(self._paragraphs):
            if index in numbers:
                latest = f"¶ {numbers[index]}"
            elif latest and latest.startswith("¶") and text[start:end].isupper():
                latest = f"after {latest}"
            self._labels.append(latest or (f"before ¶ {min(numbers.values())}" if numbers else None))

    def of(self, offset: int) -> str:
        index = max(0, bisect_right(self._paragraphs, (offset + 1,)) - 1)
        label, page = self._labels[index], self._document._page_of(offset)
        return ", ".join(filter(None, (label, f"p. {page}" if page else None))) or f"paragraph {index + 1}"


def _own_numbers(text: str, places: Sequence[Range]) -> dict[int, int]:
    """By paragraph, from the rising run of numbers that covers most text. Headings and lists have runs of their own."""
    best: dict[int, tuple[int, int]] = {}
    before: dict[int, tuple[int, int]] = {}
    for index, (start, end) in enumerate(places):
        if found := NUMBER.match(text, start, end):
            number = int(found[found.lastindex or 0])
            length, previous = max(best.get(number - step, (0, -1)) for step in range(1, _LONGEST_STEP + 1))
            before[index] = previous, number
            best[number] = max(best.get(number, (0, -1)), (length + end - start, index))
    length, index = max(best.values(), default=(0, -1))
    numbers = {}
    while index >= 0:
        numbers[index], index = before[index][1], before[index][0]
    return numbers if len(numbers) > 1 and length >= _LEAST_NUMBERED * len(text) else {}
