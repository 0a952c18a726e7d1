"""Read the text of a Word document."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from argora._errors import ArgoraError
from argora._reading.tables import read_bytes

_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_HIDDEN = {
    qn("w:del"),
    qn("w:moveFrom"),
    qn("w:pPr"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}


def read_word(path: Path) -> str:
    """Paragraphs, table cells and text boxes in order, then footnotes and endnotes. Tracked changes are accepted."""
    content = read_bytes(path)
    try:
        document = docx.Document(io.BytesIO(content))
        notes = [link.target_part for link in document.part.rels.values() if link.reltype.endswith("notes")]
        parts = [document.element.body, *(parse_xml(part.blob) for part in notes)]
        paragraphs = [text.strip() for part in parts for text in _paragraphs(part)]
    except Exception as error:  # The library passes on the errors of its ZIP and XML readers.
        raise ArgoraError(
            f"{path} is not a Word document that can be opened. If it has a password, save a copy without one."
        ) from error
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _paragraphs(part: Any) -> Iterator[str]:
    for paragraph in part.iter(qn("w:p")):
        if not any(ancestor.tag in _HIDDEN for ancestor in paragraph.iterancestors()):
            yield "".join(_pieces(paragraph))


def _pieces(element: Any) -> Iterator[str]:
    for child in element:
        if child.tag == qn("w:t"):
            yield child.text or ""
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag not in _HIDDEN and child.tag != qn("w:p"):
            yield from _pieces(child)
