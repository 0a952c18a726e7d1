"""The name that a run's answers keep using: their town, employer or product. It is context, like a topic."""

import re
from collections import Counter
from collections.abc import Sequence

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*")
_LEAST_SHARE = 0.06
_FEWEST_PASSAGES = 10


def common_name(passages: Sequence[str]) -> str | None:
    """The capitalised name that most distinct passages use in mid-sentence, if enough do."""
    counts = Counter(name for passage in passages for name in set(_NAME.findall(passage)))
    name = min(counts, key=lambda name: (-counts[name], name), default="")
    return name if counts[name] >= max(_FEWEST_PASSAGES, _LEAST_SHARE * len(passages)) else None
