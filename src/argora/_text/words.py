"""Whole words with their offsets, in any script."""

import re
import unicodedata
from functools import cache

_WORD = re.compile(r"[wm]+(?:[j](?=w)[wm]+)*|s[m]*")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")


def word_spans(text: str) -> list[tuple[int, int]]:
    """Words keep their apostrophes, hyphens and accents. An emoji or a Chinese character is a word by itself."""
    return [found.span() for found in _WORD.finditer("".join(map(_kind, text)))]


def is_unspaced(character: str) -> bool:
    return bool(_UNSPACED.match(character))


@cache
def _kind(character: str) -> str:
    category = unicodedata.category(character)
    if category == "So" or is_unspaced(character):
        return "s"
    if category[0] == "M":
        return "m"
    return "w" if character.isalnum() else "j" if character in "'’-_" else " "
