"""Tell a topic that one can be for or against from a heading or an open question."""

import re
from typing import Any, get_args

from argora._errors import ArgoraError
from argora._records.responses import NOT_GIVEN, TopicKind

_NUMBERING = re.compile(r"^\s*(?:(?:q|question)\s*\d+[a-z]?[.):]?|\d+[a-z]?[.):]|[a-z]\))[\s-]+", re.IGNORECASE)
_OPEN = re.compile(
    r"\W*(?:(?:in|to|for|of|on) wh(?:at|ich)|name|suggest\w*|ideas|comments|one thing|things|ways|"
    r"what|how|why|which|who|where|when|please|tell|describe|give|share|list|explain|any|anything|other|your|"
    r"if there|in your|(?:do|would|can|could) you (?:have|tell|like to|describe|explain|share|suggest)|"
    r"(?:is|are) there)\b"
    r"|.*[,.:;?]\s*(?:what|how|which)\b",
    re.IGNORECASE,
)
_CLAIM = re.compile(
    r"(?<!\bto )(?<!\bthat )(?<!\bwhich )(?<!\bwho )"
    r"\b(?:should|must|ought|shall|is|are|was|were|will|would|can|cannot|do|does|has|have|needs?|"
    r"brings?|causes?|makes?|harms?|helps?|\w+n['’]t)\s+\w"
    r"|^\W*(?:ban|abolish|legali[sz]e|allow|build|close|cut|end|introduce|raise|lower|scrap|adopt|make|keep|stop)\s+\w",
    re.IGNORECASE,
)


def is_proposition(topic: str | None, kind: TopicKind | None = None) -> bool:
    """True of "We should ban cars" and "Should cars be banned?". False of "Transport" and "What should change?".

    That is a guess, which the user's `kind` overrides.
    """
    if kind:
        return kind == "proposition" and topic not in (None, NOT_GIVEN)
    topic = _NUMBERING.sub("", topic or "")
    return bool(not _OPEN.match(topic) and _CLAIM.search(topic))


def checked_kind(kind: Any) -> TopicKind | None:
    if kind is not None and kind not in get_args(TopicKind):
        raise ArgoraError(f'The kind of topic must be "question" or "proposition", not {kind!r}.')
    return kind
