"""The people from whose answers a run learns. A hash picks them, so the order of the rows plays no part."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from argora._text.hashing import stable_hash

MOST_SAMPLED = 12_000
"""Of one scope."""


def hashed_people(texts: Sequence[str], authors: Sequence[str | None], stance: int | None) -> np.ndarray:
    """For each answer, a hash of its author, or else of its text and of which copy it is."""
    seen, hashes = Counter[str](), np.empty(len(texts), dtype=np.uint64)
    for place, (text, author) in enumerate(zip(texts, authors, strict=True)):
        is_named = author and not author.startswith("row ")
        hashes[place] = stable_hash(author if author and is_named else f"{stance} {seen[text]} {text}")
        seen[text] += not is_named
    return hashes


def are_sampled(texts: Sequence[str], authors: Sequence[str | None], stance: int | None) -> np.ndarray:
    if len(texts) <= MOST_SAMPLED:
        return np.ones(len(texts), dtype=bool)
    people = hashed_people(texts, authors, stance)
    return np.asarray(people <= np.unique(people)[:MOST_SAMPLED].max())
