"""Find and mask contact details. A mask is as long as what it hides, so every offset still holds."""

import ipaddress
import re
from collections.abc import Iterable, Iterator

from argora._processes import in_processes
from argora._text.edited import Range
from argora._text.letters import signatures
from argora._text.markup import without_markup
from argora._text.phones import long_numbers

MASK = "█"
_TEXTS_AT_ONCE = 8192

_ENDINGS = "com|org|net|edu|gov|info|biz|io|eu|uk|de|fr|nl|ch|ca|au|nz|ie|es|me"
"""Of a domain. Those that are also common words, such as "it", count only before a path or after an @."""
_USER, _LABEL = r"(?<![\w.+'-])[\w.+'-]{1,80}", r"[\w-]{1,63}"
_DOT = r"(?:\.{1,2}| ?[\[(]dot[\])] ?)"
_KNOWN_DOMAIN = rf"(?:{_LABEL}(?: ?[.,] ?| dot |{_DOT})){{1,3}}(?:{_ENDINGS})\b(?:(?:\.| dot )[a-z]{{2}}\b)?"
_EMAIL = re.compile(
    rf"{_USER}(?: ?[@＠]{{1,2}} ?{_KNOWN_DOMAIN}"
    rf"|(?:[@＠]{{1,2}}| ?[\[(]at[\])] ?)(?=\d*[^\W\d]){_LABEL}(?:{_DOT}{_LABEL}){{0,5}}"
    rf"| ?[@＠] ?(?-i:[a-z]{_LABEL}(?:\.[a-z]{{2,10}}){{1,3}})\b"
    rf"| at (?:{_LABEL} dot ){{1,3}}(?:{_ENDINGS})\b)"
    rf"|(?<![\w.+'-])[\w+'-]{{1,40}}(?:\.|_| dot )[\w.+'-]{{1,40}} at {_KNOWN_DOMAIN}"
    rf"|{_USER} at (?:gmail|yahoo|hotmail|outlook|icloud|aol)(?:\.[a-z]{{2,3}}){{1,2}}\b"
    r"|(?<![\w@])@[A-Za-z_][\w.]{1,30}\w",
    re.IGNORECASE,
)
_PATH = r"[^\s<>\"]*[^\s<>\".,;:!?)\]]"
_LINK = re.compile(
    rf"(?i:https?://|www\.){_PATH}"
    rf"|(?<![\w@.-])(?:{_LABEL}\.){{1,5}}(?:(?:{_ENDINGS}|[a-z]{{2}})/{_PATH}|(?:{_ENDINGS}|COM|ORG|GOV)\b(?:/{_PATH})?)"
)
_MAY_HOLD_AN_ADDRESS = re.compile(r"[@＠]|\.\w\w|://|\((?:at|AT)\)|\[(?:at|AT)\]| dot | DOT ")

_IPV6 = re.compile(r"(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}\b", re.IGNORECASE)
_CODE = re.compile(
    r"\b(?:\d{1,3}(?:\.\d{1,3}){3}"
    r"|(?-i:[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?)"
    r"|(?:[A-Z]{2}|(?-i:[A-Z]{2} ))\d{2} ?\d{2} ?\d{2} ?[A-D]"
    r"|[A-Z]{1,2}\d[A-Z\d]? ?(?!\d(?:st|nd|rd|th|am|pm|hr|gb)\b)\d[A-Z]{2}|[A-Z]\d[A-Z][ -]?\d[A-Z]\d"
    r"|p\.? ?o\.? box \d+)\b",
    re.IGNORECASE,
)
"""IP addresses, bank accounts, national insurance numbers, postcodes and post boxes."""
_DIGIT_WORDS = (
    "zero",
    "oh",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "double",
    "triple",
)
_DIGIT_WORD = f"(?:{'|'.join(_DIGIT_WORDS)})"
_SPELLED = re.compile(rf"{_DIGIT_WORD}(?:[ ,-]{{1,2}}{_DIGIT_WORD}){{6,}}\b")

_STREETS = "street|st|road|rd|avenue|ave|ln|boulevard|blvd|crescent|terrace|mews|parkway|pkwy"
_PLACES = "lane|drive|dr|close|court|ct|place|way|gardens|grove|square|hill|row|walk|rise|parade|circle|trail|cove"
"""Common words too, so they count only with a capital, or between the right words."""
_NO_NAME = (
    "an?|the|on|in|of|for|per|to|at|and|or|is|are|my|our|this|that|more|lanes?|way|miles?|km|years?|minutes?|hours?|mph"
)
_HOUSE = r"(?<![\w.,/$£€#-])(?:(?:flat|apt\.?|apartment|unit) \d{1,4}[a-z]?,? )?\d{1,5}[a-z]?(?:[-/]\d{1,4})?,? "
_NAME_WORD = rf"(?!(?:{_NO_NAME})\b)\w[\w'’.-]{{0,24}} "
_CAPITAL = r"(?=(?-i:[A-ZÀ-Þ\d]))"
_ENDS = r"(?! (?!(?:and|in|is|was|has|near|for|to|which|where|since|but|so|on|at)\b)[^\W\d])"
_ADDRESS = re.compile(
    rf"{_HOUSE}(?:(?:{_CAPITAL}{_NAME_WORD}){{1,3}}(?=(?-i:[A-Z][a-z]))(?:{_STREETS}|{_PLACES})"
    rf"|(?:rue|allée|chemin|impasse)(?: d[eu]s?| l[ae]){{0,2}} [\w'’-]{{1,30}})\b"
    # Without capitals to tell by, an address is known by the words around it.
    rf"|(?:^|(?<=\b(?:at|on|is|of|to|in) )|(?<=(?:from|side) )|(?<=[,:.] )|(?<=[(\n]))"
    rf"{_HOUSE}(?:(?:{_NAME_WORD}){{1,3}}(?:{_STREETS}|{_PLACES})|(?-i:The [A-Z][a-z]{{2,20}}))\b{_ENDS}"
    r"|\b(?:[\w-]{1,30} ?(?:stra(?:ß|ss)e|str\.)|[\w-]{3,30}(?:weg|gasse|allee|platz|straat|gatan)"
    r"|(?-i:Calle|Avenida|Rua)(?: [^\W\d]{1,24}){1,4},?) \d{1,4}[a-z]?\b",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")


def contact_details(text: str) -> Iterator[Range]:
    """In a text without markup. They come in no order, and can overlap."""
    patterns = [_EMAIL, _LINK] if _MAY_HOLD_AN_ADDRESS.search(text) else []
    if _DIGIT.search(text):
        patterns += [_CODE, _ADDRESS]
        yield from long_numbers(text)
        yield from (found.span() for found in _IPV6.finditer(text if ":" in text else "") if _is_ip_address(found[0]))
    patterns += [_SPELLED] * (sum(map(text.count, _DIGIT_WORDS)) > 6)
    yield from (found.span() for pattern in patterns for found in pattern.finditer(text))


def masked(text: str) -> str:
    """With a letter's signature, and with what only the markup holds, such as a link's address."""
    plain = without_markup(text)
    found = [plain.original(*span) for span in (*contact_details(plain.text), *signatures(plain.text))]
    return with_masks(text, [*found, *(contact_details(text) if "<" in text else ())])


def masked_among(texts: Iterable[str]) -> dict[str, str]:
    """Those that have something to mask, each with its masked form."""
    listed = list(dict.fromkeys(texts))
    chunks = [listed[first : first + _TEXTS_AT_ONCE] for first in range(0, len(listed), _TEXTS_AT_ONCE)]
    return {text: shown for found in in_processes(_changed, chunks) for text, shown in found}


def _changed(texts: Iterable[str]) -> list[tuple[str, str]]:
    return [(text, shown) for text in texts if (shown := masked(text)) != text]


def with_masks(text: str, spans: Iterable[Range]) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans):
        if (start := max(start, position)) < end:
            pieces += [text[position:start], MASK * (end - start)]
            position = end
    return "".join(pieces) + text[position:] if pieces else text


def _is_ip_address(text: str) -> bool:
    try:
        return bool(ipaddress.IPv6Address(text))
    except ValueError:
        return False
