"""Read Markdown as the text that its reader sees."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from argora._inputs.documents.web_pages import paragraphs_of_html
from argora._inputs.files import File

_FRONT_MATTER = re.compile(r"---\r?\n(?:(?:[\w-]+:|[ \t#]|- ).*\n)+?(?:---|\.\.\.)\r?\n")
_NOTE = re.compile(r"^\[\^([^\]\s]+)\]:", re.MULTILINE)
_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|tr|td|th|h\d)\b[^<>]*>", re.IGNORECASE)
_DEEPEST = 100


def read_markdown(file: File) -> str:
    """A paragraph for each heading, paragraph, list item, table row and block of code."""
    source = file.text()
    front = _FRONT_MATTER.match(source)
    source = _NOTE.sub(r"\n\\[^\1\\]", source[front.end() if front else 0 :])
    blocks: list[str] = []
    is_in_row, number = False, ""
    for token in MarkdownIt(options_update={"maxNesting": _DEEPEST}).enable(["table", "strikethrough"]).parse(source):
        if token.type in ("tr_open", "tr_close"):
            is_in_row = token.type == "tr_open"
            blocks += [""] * is_in_row
        elif token.type == "list_item_open" and token.info:
            number = f"{token.info}{token.markup} "
        elif token.type == "inline" and is_in_row:
            blocks[-1] += "\t" + "".join(_pieces(token))
        elif token.type == "inline":
            blocks.append(number + "".join(_pieces(token)))
            number = ""
        elif token.type == "html_block":
            blocks += paragraphs_of_html(token.content)
        elif token.type in ("fence", "code_block"):
            blocks.append(token.content)
    return "\n\n".join(filter(None, map(str.strip, blocks))) + "\n"


def _pieces(token: Token) -> Iterator[str]:
    """Without what is struck out."""
    n_struck = 0
    for child in token.children or ():
        n_struck += {"s_open": 1, "s_close": -1}.get(child.type, 0)
        if child.type == "html_inline":
            yield " " * bool(_BLOCK_TAG.match(child.content))
        elif not n_struck:
            yield {"softbreak": " ", "hardbreak": "\n"}.get(child.type, child.content)
