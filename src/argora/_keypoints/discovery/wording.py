"""Which of the respondents' words can stand alone as a key point."""

import re

from argora._text.language import is_foreign
from argora._text.passages import passages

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
_DANGLING_START = re.compile(
    r"(?:it|its|it['’]s|this|that|these|those|they|their|them|he|she|his|her|which|such|both|instead|especially|"
    r"(?:the )?same|including|like|e\.?g|i\.?e|doing so|for example|"
    r"(?:das|dies|diese|sie) (?:ist|sind|soll\w*|muss|müssen|kann|wird|wäre|würde)|cela|ça|esto|eso|isso|ciò)\b",
    re.IGNORECASE,
)
_DUMMY_IT = re.compile(r"it(?: is|['’]s| was| has become| would be| takes)\b.*\b(?:to|that)\s\w", re.IGNORECASE)
_DANGLING_INSIDE = re.compile(r"\b(?:it|they|them|this|these|those|etc|also|too$|as well$)\b", re.IGNORECASE)
_PRONOUN = re.compile(
    r"(?<!make )(?<!makes )(?<!making )\b(?:it|they|them|him|these|those(?! who| with| in))\b|\b(?:this|that|so)$", re.I
)
_NEW_CLAUSE = re.compile(
    r",|\b(?:and|but|or|because|since|as|so|if|when|before|after|until|than|that|who|what)\b", re.I
)
_ASIDE = re.compile(r"\s*[(:]|\s[-–—]|,?\s(?:especially|particularly|so|in order)\s|,\s(?:which|including)\s", re.I)
_DETAIL = re.compile(
    _ASIDE.pattern + r"|,?\s(?:such as|like|throughout|across|along|around|near|inside|within|during|in|on|at|by)\s",
    re.I,
)
_HOLDS_IN_GENERAL = re.compile(
    r"\b(?:more|better|improve\w*|fix\w*|repair\w*|attract|done about|too (?:much|many|high|expensive)|"
    r"terrible|awful|horrible)\b",
    re.IGNORECASE,
)
"""Whoever wants more parks in one place wants more parks. Whoever wants dogs banned in one place does not want that."""
_UNFINISHED = re.compile(
    r"\b(?:an?|the|to|of|for|with|and|or|is|are|be|been|not|no|more|less|too|very|would|should|can|will|have|has|"
    r"needs?|we|i|you|they|that|focus|spend|spent|spending|invest|depends?|rely|results?|based|work|put|look|"
    r"done|made|something|anything)$",
    re.IGNORECASE,
)
_LIMITING = re.compile(
    r"\b(?:no|(?:can)?not|never|nobody|none|without|only|except|if|unless|stop\w*|ban(?:s|ned|ning)?|prohibit\w*|"
    r"forbid\w*|illegal|restrict\w*|limit\w*)\b|n['’]t\b",
    re.IGNORECASE,
)
_PERSONAL = re.compile(r"\b(?:I|my|me|MY|My|ME)\b")
_FRAGMENT_START = re.compile(r"(?:if|when|while|with|without|to|of|for|by|as|in|on|at|from|even|not)\b", re.IGNORECASE)
_QUOTES = (('"', '"'), ("“", "”"))
_FEWEST_WORDS, _MOST_WORDS = 3, 8


def wordings(passage: str) -> list[str]:
    """The passage without its lead-in, its clauses, and each half of "X because Y", with a capital letter."""
    clauses = [passage[part.start : part.end] for part in passages(passage) if part.is_part]
    pieces = [passage, *_REASON.split(passage, maxsplit=1), *clauses]
    trimmed = [" ".join(_TAIL.sub("", _LEAD_IN.sub("", piece)).split()) for piece in pieces]
    trimmed = [text + next((c for o, c in _QUOTES if re.search(f" {o}[^{c}]+$", text)), "") for text in trimmed]
    return list(dict.fromkeys(text[0].upper() + text[1:] for text in trimmed if text)) or [passage]


def shortenings(text: str) -> list[str]:
    """The wording without a detail at its end. "No parking in May" is never cut: it would say more than was said."""
    cuts = [
        text[: found.start()]
        for found in ([] if _LIMITING.search(text) or is_foreign(text) else _DETAIL.finditer(text))
        if _ASIDE.fullmatch(found[0]) or _HOLDS_IN_GENERAL.search(text, 0, found.start())
    ]
    return [cut for cut in cuts if len(cut.split()) >= _FEWEST_WORDS and not _UNFINISHED.search(cut)][:2]


def dangles(text: str) -> bool:
    """Whether a pronoun points outside the text: it opens the text, or stands in the first clause."""
    if _DUMMY_IT.match(text):
        return False
    pronoun, joint = _PRONOUN.search(text), _NEW_CLAUSE.search(text)
    return bool(_DANGLING_START.match(text) or (pronoun and not (joint and joint.start() < pronoun.start())))


def awkwardness(text: str) -> float:
    """0 for a short statement that needs nothing before it. From 1 up, it should head a point only as a last resort."""
    n_words, letters = len(text.split()), [character for character in text if character.isalpha()]
    faults = [
        1.5 if dangles(text) else 0.5 if _DUMMY_IT.match(text) else 0.25 * bool(_DANGLING_INSIDE.search(text)),
        0.6 * bool(_UNFINISHED.search(text)),
        0.15 * bool(_PERSONAL.search(text)),
        0.3 * bool(_FRAGMENT_START.match(text)),
        0.6 * text.endswith("?"),
        0.4 * (len(letters) > 6 and sum(map(str.isupper, letters)) > 0.6 * len(letters)),
        0.5 * (text.count("(") != text.count(")") or text.count('"') % 2),
        0.1 * len(re.findall(r"[,;:/(&]|\band\b|\s[-–—]|\d", text)),
        0.3 * max(0, _FEWEST_WORDS - n_words),
        0.04 * max(0, n_words - _MOST_WORDS) + 0.05 * max(0, n_words - 2 * _MOST_WORDS),
    ]
    return sum(faults)
