"""Turn a page of simple HTML into a Word document that uses Word's own styles, so that it can be edited."""

import io
import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from argora._storage.runs import WORKBOOK_DATE
from argora._text.characters import xml_text

_STYLES = {"h1": "Title", "h2": "Heading 1", "h3": "Heading 2", "h4": "Heading 3", "blockquote": "Quote"}
_STYLES |= {"p": "Normal", "li": "List Bullet", "caption": "Caption"}
_PAGE_MM, _MARGIN_MM = (210, 297), 20
_TEXT_MM = _PAGE_MM[0] - 2 * _MARGIN_MM
_CELL_MM, _NARROWEST_FIRST_MM = 30, 42


def word_bytes(html: str, pictures: Mapping[str, bytes] = MappingProxyType({})) -> bytes:
    """It knows h1 to h4, p, blockquote, li, table, img, b, i, small and br. `pictures` are PNG files by their `src`."""
    import docx
    from docx.shared import Mm, Pt
    from lxml.html import document_fromstring

    page, document = document_fromstring(xml_text(html)), docx.Document()
    (section,), about = document.sections, document.core_properties
    section.page_width, section.page_height = map(Mm, _PAGE_MM)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(_MARGIN_MM)
    about.author, about.comments, about.title = "Argora", "", (page.findtext(".//h1") or "")[:255]
    about.created = about.modified = WORKBOOK_DATE
    styles: Any = document.styles
    styles["Normal"].font.name, styles["Normal"].font.size, styles["Title"].font.size = "Calibri", Pt(10.5), Pt(22)
    styles["Normal"].paragraph_format.space_after, styles["Quote"].paragraph_format.left_indent = Pt(6), Mm(8)
    _add_blocks(document, page.body, pictures)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _add_blocks(document: Any, parent: Any, pictures: Mapping[str, bytes]) -> None:
    from docx.shared import Mm

    for element in parent:
        if element.tag in _STYLES:
            _add_text(document.add_paragraph(style=_STYLES[element.tag]), element)
        elif element.tag == "table":
            _add_table(document, element)
        elif element.tag == "img":
            picture = document.add_picture(io.BytesIO(pictures[element.get("src")]), width=Mm(_TEXT_MM))
            if (excess := picture.height / Mm(_PAGE_MM[1] - 4 * _MARGIN_MM)) > 1:
                picture.width, picture.height = int(picture.width / excess), int(picture.height / excess)
            picture._inline.docPr.set("descr", element.get("alt", ""))
        else:
            _add_blocks(document, element, pictures)


def _add_text(paragraph: Any, element: Any, points: float | None = None) -> None:
    from docx.shared import Pt

    is_opening = True
    for piece in element.xpath(".//text() | .//br"):
        if getattr(piece, "tag", None):
            paragraph.add_run().add_break()
            is_opening = True
        elif text := re.sub(r"[ \t\r\n]+", " ", piece.lstrip() if is_opening else piece):
            holder = piece.getparent().getparent() if piece.is_tail else piece.getparent()
            tags, run = {holder.tag, *(above.tag for above in holder.iterancestors())}, paragraph.add_run(text)
            run.bold, run.italic = bool({"b", "thead"} & tags) or None, "i" in tags or None
            size = 8.5 if "small" in tags else points
            run.font.size, is_opening = size and Pt(size), text.endswith(" ")


def _add_table(document: Any, element: Any) -> None:
    """The first column holds labels, and the header is repeated on every page."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Mm, Pt

    rows = element.findall(".//tr")
    n_others = max(map(len, rows)) - 1
    table = document.add_table(0, n_others + 1, "Table Grid")
    table.autofit, width = False, min(_CELL_MM, (_TEXT_MM - _NARROWEST_FIRST_MM) / max(n_others, 1))
    for column, millimetres in zip(table.columns, [_TEXT_MM - width * n_others] + [width] * n_others, strict=True):
        column.width = Mm(millimetres)
    for source in rows:
        row = table.add_row()
        for mark in ["w:cantSplit"] + ["w:tblHeader"] * (source.getparent().tag == "thead"):
            row._tr.get_or_add_trPr().append(OxmlElement(mark))
        for place, (cell, content) in enumerate(zip(row.cells, source, strict=False)):
            _add_text(paragraph := cell.paragraphs[0], content, 9)
            layout = paragraph.paragraph_format
            layout.space_after, layout.space_before, layout.line_spacing = Pt(1), Pt(1), 1
            layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT if place else None
            layout.left_indent = Mm(4) if "under" in content.classes else None
    document.add_paragraph()
