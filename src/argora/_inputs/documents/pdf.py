"""Read the text layer of a PDF as paragraphs, without running heads and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from argora._errors import ArgoraError, ScanError
from argora._inputs.archives import check_pdf
from argora._inputs.files import File
from argora._inputs.limits import PAGES, TEXT, check_limit
from argora._inputs.reading_log import warn
from argora._text.layout import ITEM

_BROKEN_WORD = "\x02"
"""PDFium's mark for a hyphen at the end of a line."""
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": _BROKEN_WORD})
_EDGE_LINES, _IN_MARGIN, _NEAR_EDGE = 2, 0.07, 0.18
_FEWEST_NUMBERED = 12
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
    inset: float
    """How far it is from the nearer end of the page, as a share of the page's height."""


def read_pdf(file: File) -> tuple[str, tuple[int, ...]]:
    """The text, with a blank line between paragraphs, and the offset at which each page begins."""
    check_pdf(path := file.path, file.content)
    read, n_characters = [], 0
    try:
        with pypdfium2.PdfDocument(file.content) as pdf:
            check_limit(path, PAGES, len(pdf))
            for number in range(len(pdf)):
                layer = (page := pdf[number]).get_textpage()
                check_limit(path, TEXT, n_characters := n_characters + layer.count_chars())
                read.append(_page(page, layer, number))
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise ArgoraError(f"{path} is locked with a password. Save a copy without one.") from error
        raise ArgoraError(f"{path} is not a PDF that can be opened: {error}") from error
    pages, scans = [lines for lines, _ in read], [number for number, (_, is_scan) in enumerate(read, 1) if is_scan]
    if all(is_scan or not lines for lines, is_scan in read):
        raise ScanError(
            f"{path} has no text layer: it seems to be a scan. Run it through OCR first, with OCRmyPDF for example."
        )
    if scans:
        listed = ", ".join(map(str, scans[:10])) + ", …" * (len(scans) > 10)
        warn(file.name, f"Some pages have pictures and no text. If they are scans, run OCR first: {listed}.")
    return _flowed(_without_furniture(pages) or [line for lines in pages for line in lines], len(pages))


def _page(page: Any, layer: Any, number: int) -> tuple[list[_Line], bool]:
    """Its lines, and whether it is a scan."""
    lines = []
    _, foot, _, top = page.get_cropbox()
    codes = (raw.FPDFText_GetUnicode(layer, index) for index in range(layer.count_chars()))
    characters = "".join(chr(code) if 0 < code <= 0x10FFFF else " " for code in codes)
    for found in re.finditer(r"[^\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\s\x02\ufffe])?[\x02\ufffe]?", characters):
        first, last = (layer.get_charbox(index, loose=True) for index in (found.start(), found.end() - 1))
        text = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LIGATURES)
        middle = layer.get_charbox(found.start() + len(found[0][: len(found[0]) // 2 + 1].rstrip()) - 1, loose=True)
        inset = min(middle[1] - foot, top - middle[3]) / max(top - foot, 1)
        lines.append(_Line(number, " ".join(text.split()), first[0], last[2], middle[1], middle[3] - middle[1], inset))
    is_scan = len(characters) < _FEWEST_LETTERS and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    layer.close()
    page.close()
    return _without_line_numbers(lines), is_scan


def _without_line_numbers(lines: list[_Line]) -> list[_Line]:
    """As on a pleading, where nearly every line of a page opens with its own number."""
    numbered = [line for line in lines if line.text.partition(" ")[0].isdecimal()]
    firsts = [line.text.partition(" ")[0] for line in numbered]
    if len(firsts) < max(_FEWEST_NUMBERED, 0.8 * len(lines)) or firsts != [str(n + 1) for n in range(len(firsts))]:
        return lines
    bare = (line._replace(text=line.text.partition(" ")[2]) if line in numbered else line for line in lines)
    return [line for line in bare if line.text]


def _without_furniture(pages: Sequence[Sequence[_Line]]) -> list[_Line]:
    """What stands at one height at the top or foot of many pages, alike but for its numbers."""

    def key(line: _Line) -> tuple[str, int]:
        return " ".join(sorted(re.sub(r"\d+", "#", line.text.casefold()).split())), round(line.bottom / 4)

    def is_number(line: _Line) -> bool:
        return bool(_PAGE_NUMBER.fullmatch(re.sub(r"\d{1,3}", "#", line.text.casefold())))

    ordered = [sorted(lines, key=lambda line: line.bottom) for lines in pages if lines]
    edges = {line for lines in ordered for line in (*lines[:_EDGE_LINES], *lines[-_EDGE_LINES:])}
    fewest_uses = {line: 4 for line in edges if line.inset < _NEAR_EDGE and not _SENTENCE_END.search(line.text)}
    fewest_uses |= {line: 2 for line in edges if line.inset < _IN_MARGIN}
    uses = Counter(map(key, fewest_uses))
    dropped = {line for line, fewest in fewest_uses.items() if uses[key(line)] >= max(fewest, 0.4 * len(pages))}
    dropped |= {line for lines in ordered for line in (lines[0], lines[-1]) if is_number(line)}
    return [line for lines in pages for line in lines if line not in dropped]


def _flowed(lines: Sequence[_Line], n_pages: int) -> tuple[str, tuple[int, ...]]:
    words = set(re.findall(r"\w+(?:-\w+)?", " ".join(line.text for line in lines).casefold()))
    halves = {
        line: (re.split(r"\W", line.text[:-1])[-1], re.split(r"\W", after.text)[0])
        for line, after in pairwise(lines)
        if re.fullmatch(r"\w[-\x02]", line.text[-2:])
    }
    # Most word processors break a line only at a hyphen that belongs to the word.
    breaks_words = any("".join(pair).casefold() in words for pair in halves.values())
    pieces, starts, length = [], dict[int, int](), 0
    for line, after, is_break in zip(lines, [*lines[1:], None], [*_breaks(lines), True], strict=True):
        starts.setdefault(line.page, length)
        text = line.text.replace(_BROKEN_WORD, "-")
        if after is None:
            pieces.append(text + "\n")
        elif pair := halves.get(line):
            is_whole = breaks_words and "-".join(pair).casefold() not in words and "".join(pair)[1:].islower()
            pieces.append(line.text[:-1] + "-" * (not is_whole))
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
