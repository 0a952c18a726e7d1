"""Read HTML as the text that its reader sees."""

import re
from collections.abc import Mapping

from lxml import etree

from argora._inputs.files import File
from argora._inputs.limits import MARKUP

_UNSEEN = {"head", "script", "style", "template", "noscript", "nav", "svg", "select", "del", "s", "strike"}
_BLOCK = re.compile(r"p|div|h\d|li|d[dt]|tr|blockquote|pre|section|article|header|footer|aside|address|caption|hr")
_HIDING = re.compile(r"display:\s*none", re.IGNORECASE)
_BREAK = "\x1e"


class _Reader:
    """A target for lxml's parser, which then builds no tree and fetches nothing."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._n_hiding = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._n_hiding or tag in _UNSEEN or "hidden" in attributes or _HIDING.search(attributes.get("style", "")):
            self._n_hiding += 1
        else:
            self._pieces.append(_BREAK if _BLOCK.fullmatch(tag) else {"br": "\n", "td": "\t", "th": "\t"}.get(tag, ""))

    def end(self, tag: str) -> None:
        if self._n_hiding:
            self._n_hiding -= 1
        elif _BLOCK.fullmatch(tag):
            self._pieces.append(_BREAK)

    def data(self, text: str) -> None:
        if not self._n_hiding:
            self._pieces.append(re.sub(r"\s+", " ", text))

    def close(self) -> list[str]:
        blocks = re.sub(" +", " ", "".join(self._pieces)).split(_BREAK)
        return [text for block in blocks if (text := "\n".join(map(str.strip, block.split("\n"))).strip())]


def paragraphs_of_html(source: str) -> list[str]:
    """Without menus, scripts, and what is hidden or struck out."""
    parser = etree.HTMLParser(target=_Reader(), huge_tree=True, encoding="utf-8")
    parser.feed(source.encode() or b" ")
    return parser.close()


def read_html(file: File) -> str:
    return "\n\n".join(paragraphs_of_html(file.text(MARKUP))) + "\n"
