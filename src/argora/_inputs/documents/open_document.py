"""Read the text of an OpenDocument (.odt) or Rich Text (.rtf) file."""

import io
from collections.abc import Iterator
from typing import Any

from lxml import etree
from striprtf.striprtf import rtf_to_text

from argora._errors import ArgoraError
from argora._inputs.archives import open_archive, unpacked
from argora._inputs.files import File
from argora._inputs.limits import MARKUP, check_limit

_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_PARAGRAPHS = ("p", "h")
_HIDDEN = {"tracked-changes", "annotation", "note-citation", "table-of-content"}


def read_open_document(file: File) -> str:
    """Paragraphs and table cells in order, each followed by its notes. Tracked changes are accepted."""
    try:
        with open_archive(file.path, io.BytesIO(file.content)) as archive:
            check_limit(file, MARKUP, (member := archive.getinfo("content.xml")).file_size)
            root = etree.fromstring(unpacked(file.path, archive, member), etree.XMLParser(resolve_entities=False))
    except (KeyError, etree.XMLSyntaxError) as error:
        raise ArgoraError(f"{file} is not an OpenDocument text that can be opened. Has it a password?") from error
    seen = (p for p in root.iter("{*}p", "{*}h") if _HIDDEN.isdisjoint(map(_name, p.iterancestors())))
    return "\n\n".join(filter(None, ("".join(_pieces(paragraph)).strip() for paragraph in seen))) + "\n"


def read_rich_text(file: File) -> str:
    check_limit(file, MARKUP, len(file.content))
    try:
        if not file.content.lstrip().startswith(rb"{\rtf"):
            raise ValueError("it does not begin as one")
        text = rtf_to_text(file.content.decode("latin-1"))
    except (ValueError, LookupError) as error:
        raise ArgoraError(f"{file} is not a Rich Text file that can be opened: {error}.") from error
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF writes an emoji in two halves.
    return "\n\n".join(filter(None, map(str.strip, whole.split("\n")))) + "\n"


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _pieces(element: Any) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if _name(child) in _CHARACTERS:
            yield _CHARACTERS[_name(child)]
        elif isinstance(child.tag, str) and _name(child) not in (*_HIDDEN, *_PARAGRAPHS):
            yield from _pieces(child)
        yield child.tail or ""
