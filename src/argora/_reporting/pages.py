"""What every HTML page shares: the templates, and text cut into marked and shaded pieces."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from argora._storage import write_bytes
from argora._storage.results import check_own_file
from argora._text.markup import readable

SHADES = 4


class Piece(NamedTuple):
    """`shade` runs from -SHADES (holds the score down most) to SHADES (raises it most)."""

    text: str
    shade: int = 0
    weight: float | None = None


def shaded(
    text: str, start: int, end: int, words: Iterable[tuple[int, int, float]], heaviest: float = 0
) -> list[Piece]:
    """`text[start:end]` in pieces, each word shaded against the heaviest, unless a `heaviest` weight is given."""
    words = list(words)
    heaviest = heaviest or max((abs(weight) for *_, weight in words), default=0) or 1
    pieces = []
    for word_start, word_end, weight in words:
        pieces += [
            Piece(text[start:word_start]),
            Piece(text[word_start:word_end], round(SHADES * weight / heaviest), weight),
        ]
        start = word_end
    return [piece for piece in (*pieces, Piece(text[start:end])) if piece.text]


def percent(share: float) -> str:
    """A whole percentage that never rounds some to none, or nearly all to all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def write_page(path: Path, page: str) -> None:
    check_own_file(path, lambda opening: '<meta name="generator" content="Argora">' in opening)
    write_bytes(path, page.encode())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(script_named=_script)
    environment.filters.update(readable=readable, percent=percent, counted=counted, thousands="{:,}".format)
    return environment


def _script(name: str) -> tuple[str, str]:
    """The code, and the digest by which a page allows it and no other."""
    code = (files(__package__) / "templates" / name).read_text(encoding="utf-8")
    return code, base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
