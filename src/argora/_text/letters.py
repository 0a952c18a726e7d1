"""The parts of a letter or an e-mail that are there whatever it says: greeting, courtesies, closing and signature."""

import re
from collections.abc import Iterable, Iterator

from argora._text.edited import Range

_ADDRESSEE = r"(?: {1,3}(?:[A-ZÀ-Þ█][\w.'’/&()█-]{0,40}|or|and|und|of|/|sirs?|madam|all|there|team|council(?:lors?)?))"
_GREETING = re.compile(
    r"^[ \t]{0,8}(?:(?i:dear|hi|hello|good (?:morning|afternoon|evening)|sehr geehrte[rs]?|liebe[rs]?|bonjour)"
    rf"(?!(?: [A-Z]+){{5}}){_ADDRESSEE}{{0,6}}"
    r"|(?i:to whom it may concern)) {0,3}(?:[,:!]|(?=\n))",
    re.MULTILINE,
)
_OPENING = 300
"""A greeting can come after an address or a subject line, within so many characters."""
_OCCASION = r"(?: (?:to|on|in|into)(?: (?!(?:and|but|because|that|to|which)\b)[\w'’-]{1,30}){1,12})?"
_COURTESY = re.compile(
    r"(?:^|(?<=[.!,:] ))(?:"
    r"(?:(?:many )?thanks|thank you|(?:i|we) (?:welcome|appreciate|(?:am|are) grateful))(?: very much)?(?: for)? "
    r"(?:(?:giving (?:me|us) )?(?:the|this) (?:opportunity|chance) to "
    r"(?:respond|comment|reply|contribute|(?:give|provide|share|offer|have|submit)(?: my| our)? \w{3,10})"
    rf"{_OCCASION}|(?:your time and |your )consideration"
    r"|(?:considering|reading|taking the time to read)(?: this|(?: my| our| these| this) \w{3,12})?)"
    r"|(?:i am|i['’]m|we are) writing (?:to you )?(?:in (?:response|reply)|to respond)"
    r"(?= to (?:the|your|this) (?:\w{1,20} ){0,3}(?:consultation|survey|letter))"
    rf"{_OCCASION}|(?:i|we) look forward to (?:hearing from you|your (?:reply|response))(?: soon)?)"
    r"(?:[.,;!]|$|(?= (?:and|but|because)\b))",
    re.IGNORECASE | re.MULTILINE,
)
_FORMAL = (
    r"(?:with )?(?:kind(?:est)?|best|warm(?:est)?) (?:regards|wishes)|yours(?: (?:sincerely|faithfully|truly))?|regards"
    r"|(?:sincerely|respectfully)(?: yours| submitted)?|mit freundlichen grü(?:ß|ss)en|(?:viele|beste) grü(?:ß|ss)e"
    r"|cordialement|atentamente"
)
_NAME = r"(?:[A-ZÀ-Þ█][\w.'’█-]{0,40}(?:,? [A-ZÀ-Þ█][\w.'’█-]{0,40}){0,3})"
_SIGNED = r"(?!P\.?S\b|(?:.{0,60}?(?<!\S)(?!of|and|the|for)[a-z]\w*\b(?![.@]\w)){3}|.{0,60} [a-z]{3,20}[.!?]$).{1,60}"
"""A short line that is no sentence."""
_LINES = rf"(?:\s{{1,8}}^{_SIGNED}$){{0,8}}"
_CLOSING = re.compile(
    rf"^[ \t]{{0,8}}(?i:{_FORMAL})[ ,.]{{0,3}}$(?P<lines>{_LINES})"
    rf"|(?:^|(?<=[.!?] ))(?:(?i:{_FORMAL}),?|(?i:(?:many )?thanks|thank you|cheers|best),?(?= {{0,3}}\n))"
    rf"\s{{1,8}}(?!(?:[A-Z]+ ){{2}})(?P<name>{_NAME}(?:,? [\d█+(][^\n]{{0,40}})?,? {{0,3}}${_LINES})(?=\s{{0,8}}\Z)"
    r"|(?:^|(?<=[.!?] ))(?i:sent from (?:my|outlook|yahoo|mail for)|get outlook for) [\w ]{1,40}\.?$",
    re.MULTILINE,
)
_SIGNS_OF_COURTESY = ("thank", "opportunity", "chance", "writing", "forward", "consider", "read")
_SIGNS_OF_CLOSING = (
    *("regards", "wishes", "yours", "sincerely", "respectfully", "grü", "cordial", "atenta"),
    *("thank", "cheers", "best", "sent from", "outlook"),
)


def formalities(text: str) -> Iterator[Range]:
    if greeting := _GREETING.search(text, 0, _OPENING):
        yield greeting.span()
    courtesies = _COURTESY.finditer(text) if _holds(text, _SIGNS_OF_COURTESY) else ()
    yield from (found.span() for found in (*courtesies, *_closings(text)))


def signatures(text: str) -> Iterator[Range]:
    """The lines after a closing, which say who wrote."""
    for closing in _closings(text):
        start, end = closing.span("name" if closing["name"] else "lines")
        yield from (line.span() for line in re.compile(r"\S.*").finditer(text, max(start, 0), max(end, 0)))


def _closings(text: str) -> Iterator[re.Match[str]]:
    return _CLOSING.finditer(text) if _holds(text, _SIGNS_OF_CLOSING) else iter(())


def _holds(text: str, signs: Iterable[str]) -> bool:
    """This only saves time."""
    return any(map(text.lower().__contains__, signs))
