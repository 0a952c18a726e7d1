"""Read the text layer of a PDF as paragraphs, without running heads and page numbers."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from argora._errors import ArgoraError
from argora._reading.layout import ITEM
from argora._reading.tables import read_bytes

_log = logging.getLogger(__name__)

_BROKEN_WORD = "\x02"
"""PDFium's mark for a hyphen at the end of a line."""
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": _BROKEN_WORD})
_EDGE_LINES = 2
_APART = 1.25
"""A step between lines that is so many times the usual one is a gap."""
_FEWEST_LETTERS = 60
"""A page with a picture and fewer letters than this is a scan, perhaps with a stamp."""
_PAGE_NUMBER = re.compile(r"\W*(?:page\s*)?#(?:\s*(?:of|/)\s*#)?\W*")
_SENTENCE_END = re.compile(r"[.!?:][\"”’)\]]*$")


class _Line(NamedTuple):
    page: int
    text: str
    left: float
    right: float
    bottom: float
    height: float


def read_pdf(path: Path) -> tuple[str, tuple[int, ...]]:
    """The text, with a blank line between paragraphs, and the offset at which each page begins."""
    try:
        with pypdfium2.PdfDocument(read_bytes(path)) as pdf:
            read = [_page(pdf[number], number) for number in range(len(pdf))]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise ArgoraError(f"{path} is locked with a password. Save a copy without one.") from error
        raise ArgoraError(f"{path} is not a PDF that can be opened: {error}") from error
    pages, scans = [lines for lines, _ in read], [number for number, (_, is_scan) in enumerate(read, 1) if is_scan]
    if all(is_scan or not lines for lines, is_scan in read):
        raise ArgoraError(
            f"{path} has no text layer: it seems to be a scan. Run it through OCR first, with OCRmyPDF for example."
        )
    if scans:
        listed = ", ".join(map(str, scans[:10])) + ", …" * (len(scans) > 10)
        _log.warning("%s has pages with pictures and no text. If they are scans, run OCR first: %s.", path, listed)
    return _flowed(_without_furniture(pages) or [line for lines in pages for line in lines], len(pages))


def _page(page: Any, number: int) -> tuple[list[_Line], bool]:
    """Its lines, and whether it is a scan."""
    layer, lines = page.get_textpage(), []
    codes = (raw.FPDFText_GetUnicode(layer, index) for index in range(layer.count_chars()))
    characters = "".join(chr(code) if 0 < code <= 0x10FFFF else " " for code in codes)
    for found in re.finditer(r"[^\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\s\x02\ufffe])?[\x02\ufffe]?", characters):
        first, last = (layer.get_charbox(index, loose=True) for index in (found.start(), found.end() - 1))
        text = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LIGATURES)
        middle = layer.get_charbox(found.start() + len(found[0][: len(found[0]) // 2 + 1].rstrip()) - 1, loose=True)
        lines.append(_Line(number, " ".join(text.split()), first[0], last[2], middle[1], middle[3] - middle[1]))
    is_scan = len(characters) < _FEWEST_LETTERS and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    layer.close()
    page.close()
    return lines, is_scan


def _without_furniture(pages: Sequence[Sequence[_Line]]) -> list[_Line]:
    """What stands at one height at the top or foot of many pages, alike but for its numbers."""

    def key(line: _Line) -> tuple[str, int]:
        return " ".join(sorted(re.sub(r"\d+", "#", line.text.casefold()).split())), round(line.bottom / 4)

    def is_number(line: _Line) -> bool:
        return bool(_PAGE_NUMBER.fullmatch(re.sub(r"\d{1,3}", "#", line.text.casefold())))

    ordered = [sorted(lines, key=lambda line: line.bottom) for lines in pages if lines]
    pitch, fewest_uses = _pitch([line for lines in pages for line in lines]), dict[_Line, int]()
    for inwards in (*ordered, *(lines[::-1] for lines in ordered)):
        edge = inwards[: _EDGE_LINES + 1]
        is_apart = len(edge) <= _EDGE_LINES
        for line, inner in reversed(list(zip(edge[:_EDGE_LINES], [*edge[1:], edge[-1]], strict=False))):
            is_apart |= abs(line.bottom - inner.bottom) > _APART * pitch
            fewest_uses[line] = 2 if is_apart else 4
    uses = Counter(map(key, fewest_uses))
    dropped = {line for line, fewest in fewest_uses.items() if uses[key(line)] >= max(fewest, 0.4 * len(pages))}
    dropped |= {line for lines in ordered for line in (lines[0], lines[-1]) if is_number(line)}
    return [line for lines in pages for line in lines if line not in dropped]


def _flowed(lines: Sequence[_Line], n_pages: int) -> tuple[str, tuple[int, ...]]:
    whole_words = set(re.findall(r"\w+-\w+", " ".join(line.text for line in lines).casefold()))
    pieces, starts, length = [], dict[int, int](), 0
    for line, after, is_break in zip(lines, [*lines[1:], None], [*_breaks(lines), True], strict=True):
        starts.setdefault(line.page, length)
        text = line.text.removesuffix(_BROKEN_WORD)
        if after is None:
            pieces.append(text + "\n")
        elif text != line.text or re.search(r"\w-$", text[-2:]):
            compound = re.split(r"\W", text.rstrip("-"))[-1] + "-" + re.split(r"\W", after.text)[0]
            is_hyphenated = compound.casefold() in whole_words or not compound.replace("-", "")[1:].islower()
            pieces.append(text.removesuffix("-") + "-" * is_hyphenated)
        else:
            pieces.append(text + ("\n\n" if is_break else " "))
        length += len(pieces[-1])
    for page in reversed(range(n_pages)):
        starts.setdefault(page, starts.get(page + 1, length))
    return "".join(pieces), tuple(starts[page] for page in range(n_pages))


def _pitch(lines: Sequence[_Line]) -> float:
    """The usual step from one line of a paragraph to the next."""
    within = [a.bottom - b.bottom for a, b in pairwise(lines) if a.bottom > b.bottom and b.text[0].islower()]
    return median(within) if within else 1.2 * median(line.height for line in lines)


def _breaks(lines: Sequence[_Line]) -> Iterator[bool]:
    """A paragraph ends before a gap or another size of type, or where the next word would have fitted on the line."""
    pitch = _pitch(lines)
    for index, (line, after) in enumerate(pairwise(lines)):
        near = lines[max(0, index - 8) : index + 9]
        margin = max(
            [line.right, *(other.right for other in near if other.left < line.right and line.left < other.right)]
        )
        next_word = (after.right - after.left) * (len(after.text.split(maxsplit=1)[0]) + 3) / len(after.text)
        is_short, step = line.right + next_word < margin - line.height, line.bottom - after.bottom
        is_apart = line.page == after.page and step > _APART * pitch
        is_resized = abs(line.height - after.height) > 0.2 * line.height
        is_ended = bool(_SENTENCE_END.search(line.text))
        is_indented = is_ended and line.height < after.left - line.left < 5 * line.height
        runs_on = after.text[0].islower() and not is_ended
        yield is_apart or (
            not runs_on and (is_short or is_resized or is_indented or (is_ended and bool(ITEM.match(after.text))))
        )
