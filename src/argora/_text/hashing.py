"""An order of texts that is as good as random, and always the same."""

import hashlib
from collections.abc import Iterable


def distinct(texts: Iterable[str]) -> list[str]:
    """In an order that depends only on the texts, and in which any stretch is a fair sample."""
    return sorted(set(texts), key=stable_hash)


def stable_hash(text: str) -> int:
    """A number below 2 ** 64 that is as good as drawn at random, and always the same for this text."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
