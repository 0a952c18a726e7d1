"""Make any string one that can be stored and shown. Every input passes here once."""

import re
import unicodedata

_STRAIGHT = str.maketrans("‘’ʼ´`“”„–—", "'''''" + '"""--')

_INVALID = re.compile("[\0\ud800-\udfff]")


def valid_text(text: str) -> str:
    """NULs and lone surrogates become the replacement character. No offset moves."""
    return _INVALID.sub("\ufffd", text)


def xml_text(text: str) -> str:
    """With a space for each character that XML cannot hold, so that offsets stay."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)


def searchable(text: str) -> str:
    """The same however its case, accents and quotation marks were typed."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.translate(_STRAIGHT).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
