"""Find a document's paragraphs and sentences, however its lines were wrapped."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from nupunkt import sent_spans

from argora._records.documents import Document, Range
from argora._text.passages import on_one_line

_WRAP_WIDTHS = range(30, 160)
_FULL = 0.85
_LONGEST_ASIDE = 600
ITEM = re.compile(r"\s*(?:[-*•–▪●]|\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]{1,5})[.)])\s")
_TITLE = re.compile(r"(?:(?<![\w'’])(?:vs?|cf|Cf|e\.g|i\.e|Mrs?|Ms|Dr|Prof)\.|§)\s*$")
_BEFORE_NUMBER = re.compile(r"(?<![\w'’])(?:[Nn]os?|[Aa]rts?|[Pp]aras?|pp?|ss?|[Ss]ec|Cir|App|Supp|Reg)\.\s*$")
_BREAK = re.compile(r"\r*\n|\r")
_NUMBER = re.compile(r"\s*\(?(?:\d{1,3}(?:\.\d+)*|[A-Za-z]|[IVX]+)[.)]\s*")
_ASIDE = re.compile(rf"\((?:[^()]|\([^()]{{0,{_LONGEST_ASIDE}}}\)){{0,{_LONGEST_ASIDE}}}\)")
_CONTINUES = re.compile(r"\s*(?:[a-z]+\b|§|[,;)]|\(\d{4}\)|\[\d{4}\])")


def paragraphs(document: Document) -> list[Range]:
    """The lines, but joined where a line break only wraps the text."""
    lines, text = document.lines(), document.text
    if document.tokenised:
        return lines
    width, found = _wrap_width([text[start:end] for start, end in lines]), lines[:1]
    for (start, end), (next_start, next_end) in pairwise(lines):
        line, after, n_breaks = text[start:end], text[next_start:next_end], len(_BREAK.findall(text, end, next_start))
        is_double_spaced = n_breaks == 2 and width and after.lstrip()[0].islower()
        if (n_breaks == 1 or is_double_spaced) and _runs_on(line, after, width):
            found[-1] = found[-1][0], next_end
        else:
            found.append((next_start, next_end))
    return found


def reflowed(document: Document) -> Document:
    """With each paragraph on one line. No offset moves."""
    pieces, position = [], 0
    for start, end in paragraphs(document):
        pieces += [document.text[position:start], on_one_line(document.text[start:end])]
        position = end
    return replace(document, text="".join(pieces) + document.text[position:])


def sentence_starts(paragraph: str) -> list[int]:
    """Where each sentence but the first begins. None begins within brackets or a citation, or after its own number."""
    text = re.sub(r"\s", " ", paragraph)
    asides = [aside.span() for aside in _ASIDE.finditer(text)]
    starts, n_closed = [0], 0
    for start, _ in sent_spans(text)[1:]:
        while n_closed < len(asides) and asides[n_closed][1] <= start:
            n_closed += 1
        is_aside = n_closed < len(asides) and asides[n_closed][0] < start
        is_cited = _is_cited(text[max(0, start - 20) : start], text[start : start + 9])
        is_sloppy = text[starts[-1] : start].islower()
        if not (is_aside or is_cited or _NUMBER.fullmatch(text, starts[-1], start)) and (
            is_sloppy or not _CONTINUES.match(text, start)
        ):
            starts.append(start)
    return starts[1:]


def _is_cited(before: str, after: str) -> bool:
    """Whether a full stop ends an abbreviation. "No." and "art." do so only before a number that opens no item."""
    opens_number = re.match(r"\s*(?:\d|[IVX]+\b(?! [a-z]|['’]))", after) and not ITEM.match(after)
    return bool(_TITLE.search(before) or (opens_number and _BEFORE_NUMBER.search(before)))


def _wrap_width(lines: Sequence[str]) -> int | None:
    """Text was wrapped if many of its longest lines break off in the middle of a sentence."""
    if len(lines) < 2:
        return None
    width = sorted(len(line.rstrip()) for line in lines)[len(lines) * 9 // 10]
    full = [after.lstrip()[0].islower() for line, after in pairwise(lines) if _is_full(line, after, width)]
    return width if width in _WRAP_WIDTHS and full and sum(full) >= 0.3 * len(full) else None


def _is_full(line: str, after: str, width: int) -> bool:
    return len(line.rstrip()) + 1 + len(after.split(maxsplit=1)[0]) > _FULL * width


def _runs_on(line: str, after: str, width: int | None) -> bool:
    if _is_cited(line[-20:], after):
        return True
    if ITEM.match(after):
        return False
    if width:
        return _is_full(line, after, width) and len(line) < width / _FULL**2
    return len(line) >= _WRAP_WIDTHS.start and after.lstrip()[0].islower() and line.rstrip()[-1] not in ".!?:;"
