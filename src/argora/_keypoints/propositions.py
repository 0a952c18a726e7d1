"""Tell a topic that one can be for or against from a heading or an open question."""

import re

_OPEN = re.compile(
    r"\W*(?:what|how|why|which|who|where|when|please|tell|describe|give|share|list|explain|any|anything|other|your|"
    r"if there|in your|(?:do|would|can|could) you (?:have|tell|like to|describe|explain|share|suggest)|"
    r"(?:is|are) there)\b"
    r"|.*[,.:;?]\s*(?:what|how|which)\b",
    re.IGNORECASE,
)
_CLAIM = re.compile(
    r"\b(?:should|must|ought|shall|is|are|was|were|will|would|can|cannot|do|does|has|have|needs?|brings?|causes?|"
    r"makes?|harms?|helps?|\w+n['’]t)\s+\w"
    r"|^\W*(?:ban|abolish|legali[sz]e|allow|build|close|cut|end|introduce|raise|lower|scrap|adopt|make|keep|stop)\s+\w",
    re.IGNORECASE,
)


def is_proposition(topic: str | None) -> bool:
    """True of "We should ban cars" and "Should cars be banned?". False of "Transport" and "What should change?"."""
    return bool(topic and not _OPEN.match(topic) and _CLAIM.search(topic))
