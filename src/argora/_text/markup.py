"""Undo what forms and exports do to a text: HTML tags, entities, and UTF-8 that was read in another encoding."""

import html
import re
from collections.abc import Iterator

from argora._text.edited import Edit, Edited

_BLOCKS = "p|div|li|[uo]l|tr|table|tbody|h[1-6]|blockquote|hr|html|body"
_INLINE = "a|b|i|u|em|strong|span|font|su[bp]|small|img|o:p"
_TAG = re.compile(
    rf"</?(?:(?P<block>{_BLOCKS})|(?P<line>br)|(?P<cell>t[dh])|{_INLINE})(?:\s+[\w:-]+=[^<>]*|\s*/?)>", re.IGNORECASE
)
"""Only the tags that editors write. Anything else in angle brackets is the writer's own."""
_BARE_BREAKS = re.compile(r"(?:</?(?:p|div|br|li|[uo]l) ?/?>)+", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)?(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]+|(?P<space>[\xa0\u2007\u202f])")


def without_markup(text: str) -> Edited:
    decoded = _decoded(Edited(text).with_edits(_tags(text)) if "<" in text else Edited(text))
    if decoded.text.isascii():
        return decoded
    return decoded.with_edits((*m.span(), " " * bool(m["space"])) for m in _INVISIBLE.finditer(decoded.text))


def readable(text: str) -> str:
    """For a quotation: entities and garbled letters are put right, and tags that only break a line do so."""
    if text.isascii() and "&" not in text and "<" not in text:
        return text
    return _decoded(Edited(_BARE_BREAKS.sub("\n", text))).text


def _tags(text: str) -> Iterator[Edit]:
    for tag in _TAG.finditer(text):
        yield *tag.span(), "\n\n" if tag["block"] else "\n" if tag["line"] else " " if tag["cell"] else ""


def _decoded(edited: Edited) -> Edited:
    if "&" in edited.text:
        entities = ((m, html.unescape(html.unescape(m[0]))) for m in _ENTITY.finditer(edited.text))
        edited = edited.with_edits((*m.span(), new) for m, new in entities if new != m[0] and len(new) < 3)
    if edited.text.isascii():
        return edited
    from ftfy import fix_encoding
    from ftfy.badness import is_bad

    if not is_bad(edited.text):
        return edited
    # A garbled letter is known by its neighbours, so each run is mended between two ordinary ones.
    runs = ((m, fix_encoding(f"a{m[0]}a")[1:-1]) for m in _NOT_ASCII.finditer(edited.text))
    return edited.with_edits((*m.span(), new) for m, new in runs if new != m[0])
