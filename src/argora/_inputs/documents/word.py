"""Read the text of a Word document."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from argora._errors import ArgoraError, ScanError
from argora._inputs.archives import check_word
from argora._inputs.files import File
from argora._inputs.limits import TEXT, check_limit

_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_HIDDEN = {
    qn("w:del"),
    qn("w:moveFrom"),
    qn("w:pPr"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}


def read_word(file: File) -> str:
    """Paragraphs, table cells and text boxes in order, then footnotes and endnotes. Tracked changes are accepted."""
    check_word(path := file.path, io.BytesIO(file.content))
    try:
        document = docx.Document(io.BytesIO(file.content))
        notes = [link.target_part for link in document.part.rels.values() if link.reltype.endswith("notes")]
        parts = [document.element.body, *(parse_xml(part.blob) for part in notes)]
        paragraphs = [text.strip() for part in parts for text in _paragraphs(part)]
    except Exception as error:  # The library passes on the errors of its ZIP and XML readers.
        raise ArgoraError(
            f"{path} is not a Word document that can be opened. Save it again as an ordinary one, with no password."
        ) from error
    check_limit(path, TEXT, sum(map(len, paragraphs)))
    if not any(paragraphs) and any(link.reltype.endswith("image") for link in document.part.rels.values()):
        raise ScanError(f"{path} holds only pictures: it seems to be a scan. Run it through OCR first.")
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
        elif child.tag not in _HIDDEN and child.tag != qn("w:p") and not _is_withdrawn(child):
            yield from _pieces(child)


def _is_withdrawn(run: Any) -> bool:
    """Hidden or struck out."""
    styles = (run.find(f"{qn('w:rPr')}/{qn(name)}") for name in ("w:vanish", "w:strike", "w:dstrike"))
    return any(style is not None and style.get(qn("w:val")) not in ("0", "false", "off") for style in styles)
