"""Find phone numbers, and other numbers that are long enough to identify someone."""

import re
from collections.abc import Iterator
from functools import lru_cache

from argora._text.edited import Range

_GAP = r"[ \xa0\u2009\u202f().·_‐‑‒–—−/-]"
_LONG = re.compile(rf"(?<![\d£$€])(?<!\b\d\.)(?:\+ ?)?\(?\d(?:{_GAP}{{0,3}}\d){{6,}}")
_ANNOUNCED = re.compile(
    rf"\b(?:tel|(?:tele)?phone|call|ring|text|mobile|cell|fax)(?: me| us| no| number)?(?: on| at| is)?[.: ]{{1,3}}"
    rf"(\d(?:{_GAP}?\d){{4,5}}|(?-i:(?:1-)?\d{{3}}-[A-Z\d-]{{7,9}}))\b",
    re.IGNORECASE,
)
"""A local number, or one with letters, is known only by the word before it."""
_NEVER_A_PHONE = re.compile(
    r"\(?(?:(?:1[89]|20)\d\d\b[ –/-]*)+|\(?(?:\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4})(?: \d\d?)?"
    r"|\d\d?\.\d\d ?[–-] ?\d\d?\.\d\d|[1-9]\d{0,2}[ .]000[ .]000"
)
"""Years, dates, times and whole millions."""
_RANGE = re.compile(r"([1-9]\d*0[01]) ?[–-] ?([1-9]\d*(?:00|99))")
_ROUND = re.compile(r"[1-9]\d{0,2}(?:[ .]\d{3})?[ .]000")
_AROUND = 20


def long_numbers(text: str) -> Iterator[Range]:
    yield from (found.span(1) for found in _ANNOUNCED.finditer(text))
    for found in _LONG.finditer(text):
        if not _is_a_figure(found[0]):
            yield found.start(), found.end() + _extension(found[0], text[found.end() : found.end() + _AROUND])


def _is_a_figure(number: str) -> bool:
    if limits := _RANGE.fullmatch(number):
        return len(number) < _AROUND and int(limits[1]) < int(limits[2]) <= 10 * int(limits[1])
    return bool(_NEVER_A_PHONE.fullmatch(number) or (_ROUND.fullmatch(number) and not _is_written_as_a_phone(number)))


@lru_cache(maxsize=4096)
def _is_written_as_a_phone(number: str) -> bool:
    """Whether some country has this number, and groups its digits in this way."""
    import phonenumbers

    for region in phonenumbers.SUPPORTED_REGIONS:
        if phonenumbers.is_possible_number_string(number, region) and phonenumbers.is_valid_number(
            parsed := phonenumbers.parse(number, region)
        ):
            usual = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL)
            if re.findall(r"\d+", usual) == re.findall(r"\d+", number):
                return True
    return False


def _extension(number: str, after: str) -> int:
    """How many of the characters after a number still belong to it, as in "ext. 12"."""
    if not re.search(r"\d", after):
        return 0
    import phonenumbers

    found = phonenumbers.PhoneNumberMatcher(number + after, "US", phonenumbers.Leniency.POSSIBLE, max_tries=1)
    return max((match.end - len(number) for match in found if match.number.extension), default=0)
