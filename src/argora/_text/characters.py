"""Make any string one that can be stored and shown. Every input passes here once."""

import re

_INVALID = re.compile("[\0\ud800-\udfff]")


def valid_text(text: str) -> str:
    """NULs and lone surrogates become the replacement character. No offset moves."""
    return _INVALID.sub("\ufffd", text)
