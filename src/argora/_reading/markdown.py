"""Read Markdown as the text that its reader sees."""

import html
import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from argora._reading.tables import read_text

_FRONT_MATTER = re.compile(r"---\r?\n(?:[\w-]+:.*\n)(?:.*\n)*?---\r?\n")
_TAG = re.compile(r"<!--.*?-->|</?[a-zA-Z][^<>]*>", re.DOTALL)


def read_markdown(path: Path) -> str:
    """A paragraph for each heading, paragraph, list item, table row and block of code."""
    source = read_text(path)
    front = _FRONT_MATTER.match(source)
    blocks: list[str] = []
    is_in_row = False
    for token in MarkdownIt().enable(["table", "strikethrough"]).parse(source[front.end() if front else 0 :]):
        if token.type in ("tr_open", "tr_close"):
            is_in_row = token.type == "tr_open"
            blocks += [""] * is_in_row
        elif token.type == "inline" and is_in_row:
            blocks[-1] += "\t" + _inline(token)
        elif token.type == "inline":
            blocks.append(_inline(token))
        elif token.type == "html_block":
            blocks.append(html.unescape(_TAG.sub("", token.content)))
        elif token.type in ("fence", "code_block"):
            blocks.append(token.content)
    return "\n\n".join(filter(None, map(str.strip, blocks))) + "\n"


def _inline(token: Token) -> str:
    breaks = {"softbreak": " ", "hardbreak": "\n"}
    return "".join(
        " " * child.content.startswith("<br") if child.type == "html_inline" else breaks.get(child.type, child.content)
        for child in token.children or ()
    )
