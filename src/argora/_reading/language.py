"""Tell English from other languages."""

import re
import unicodedata

_ENGLISH = re.compile(
    r"\b(?:the|of|to|and|is|are|it|for|that|not|too|be|we|i|my|should|more|with|have|they|this|on|at|was|need|you)\b"
)
_FOREIGN = re.compile(
    r"\b(?:der|das|und|ist|nicht|sind|für|mehr|ein|eine|zu|werden|von|auf|bei|mit|statt|oder|keine?|soll(?:en|te)?|"
    r"weniger|zu[mr]|durch|gegen|\w{4,}(?:ungen|ieren|keit|schaffen)|"
    r"les|le|des|est|sont|pas|une|trop|et|nous|pour|du|los|las|el|que|muy|una|por|para|más|es|"
    r"y|che|sono|di|não|uma|het|een|niet|zijn|och|jest|nie|się)\b(?!['’])"
)


def may_be_english(text: str) -> bool:
    return _foreignness(text) < 2


def leans_foreign(text: str) -> bool:
    """On less evidence than `may_be_english` asks for: enough not to apply the rules of English grammar."""
    return _foreignness(text) > 0


def _foreignness(text: str) -> float:
    """The signs of another language, less those of English."""
    text = text.casefold()
    accented = [] if text.isascii() else [letter for letter in text if letter.isalpha() and not letter.isascii()]
    if accented and 2 * sum("LATIN" not in unicodedata.name(a, "") for a in accented) > sum(map(str.isalpha, text)):
        return float("inf")
    signs = len(_FOREIGN.findall(text)) + bool(accented)
    return signs and signs - len(_ENGLISH.findall(text))
