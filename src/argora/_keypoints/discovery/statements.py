"""The ways in which a passage could be worded as a key point."""

import re

_LEAD_IN = re.compile(
    r"^(?:[\s\-–—•*#>\"“'(.,:;]+|\d{1,2}[.)]\s+|"
    r"(?:and|but|also|so|or|plus|because|however|finally|lastly|honestly|frankly|personally|overall|again|"
    r"additionally|furthermore|moreover|secondly|firstly|then|otherwise|somehow|please|pls|in my (?:opinion|view)|"
    r"i (?:really |also |do |just )?(?:think|feel|believe)(?: that| like)?(?! (?:in|safe|unsafe|very|so)\b))\b[\s,]+|"
    r"(?:yes|no|well|first|second|third|also|in addition)\s*[,:-]\s+)+",
    re.IGNORECASE,
)
_TAIL = re.compile(r"(?:[\s,;:.!/\-–—\"”…]|\b(?:and|but|etc|please|thanks|thank you)\b)+$", re.IGNORECASE)
_REASON = re.compile(
    r"(?<!just)(?<!only)\s(?:because|since|as(?= (?:it|they|this|the|there|people|we)\b))\s+(?!of\b)", re.I
)
_ASIDE = re.compile(r", |\s[(–—-]")
_QUOTES = (('"', '"'), ("“", "”"))


def wordings(passage: str) -> list[str]:
    """The passage without its lead-in; then each half of "X because Y", and what precedes an aside."""
    pieces = [passage, *_REASON.split(passage, maxsplit=1), _ASIDE.split(passage, maxsplit=1)[0]]
    trimmed = [" ".join(_TAIL.sub("", _LEAD_IN.sub("", piece)).split()) for piece in pieces]
    trimmed = [text + next((c for o, c in _QUOTES if re.search(f" {o}[^{c}]+$", text)), "") for text in trimmed]
    return list(dict.fromkeys(text[0].upper() + text[1:] for text in trimmed if text)) or [passage]
