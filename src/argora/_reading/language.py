"""Tell English from other languages."""

import re
import unicodedata

_ENGLISH = re.compile(
    r"\b(?:the|of|to|and|is|are|it|for|that|not|too|be|we|i|my|should|more|with|have|they|this|on|at|was|need|you)\b"
)
_FOREIGN = re.compile(
    r"\b(?:der|das|und|ist|nicht|sind|für|mehr|ein|eine|zu|werden|les|le|des|est|sont|pas|une|trop|et|nous|pour|"
    r"los|las|el|que|muy|una|por|para|más|es|y|che|sono|di|não|uma|het|een|niet|zijn|och|jest|nie|się)\b"
)


def may_be_english(text: str) -> bool:
    text = text.casefold()
    letters = [character for character in text if character.isalpha()]
    accented = [letter for letter in letters if not letter.isascii()]
    if 2 * sum("LATIN" not in unicodedata.name(letter, "") for letter in accented) > len(letters):
        return False
    return len(_FOREIGN.findall(text)) + min(len(accented), 1) < 2 + len(_ENGLISH.findall(text))
