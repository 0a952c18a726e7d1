"""Mask contact details and identifying numbers. A mask is as long as what it hides, so every offset still holds."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from argora._keypoints.records import KeyPoint, Response

MASK = "█"
LIMITS = (
    "E-mail and web addresses, phone numbers, long identifying numbers, postcodes and numbered street addresses are "
    "masked. Names, places, job titles, details that are spelled out in words, and stories that identify someone are "
    "not. Read the answers before you publish them."
)

_STREETS = "Street|St|Road|Rd|Avenue|Ave|Ln|Boulevard|Blvd|Crescent|Terrace"
_PLACES = "Lane|Drive|Dr|Close|Court|Place|Way|Gardens"
"""Common words too, so they count only with capitals."""
_NO_NAME = (
    "a|an|the|on|in|of|for|per|to|at|and|or|my|our|this|that|more|new|lanes?|way|miles?|km|years?|minutes?|hours?"
)
_DETAILS = re.compile(
    r"(?<![\w.+'-])[\w.+'-]{1,80}(?:@|\s?[\[(]at[\])]\s?)[\w-]{1,80}(?:(?:\.|\s?[\[(]dot[\])]\s?)[\w-]{1,80})+"
    r"|(?i:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)]"
    r"|(?<![\w@])@[A-Za-z_][\w.]{1,30}\w"
    r"|\b\d{1,3}(?:\.\d{1,3}){3}\b"
    r"|\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b"
    r"|\b[A-Z]{2} ?\d{2} ?\d{2} ?\d{2} ?[A-D]\b"
    r"|\b(?i:[A-Z]{1,2}\d[A-Z\d]? ?(?!\d(?:st|nd|rd|th|am|pm)\b)\d[A-Z]{2})\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b"
    rf"|\b\d{{1,5}}[a-z]?,? (?:(?:[A-Z]|\d+(?:st|nd|rd|th))[\w'.]{{0,20}} ){{1,3}}(?:{_STREETS}|{_PLACES})\b"
    rf"|(?i:\b\d{{1,5}}[a-z]?,? (?:(?!(?:{_NO_NAME})\b)\w[\w'.]{{0,20}} ){{1,3}}(?:{_STREETS})\b)"
)
_NUMBER = re.compile(r"(?<![\d£$€])(?<!\b\d\.)(?:\+ ?)?\(?\d(?:[ \xa0().‐‑–/-]{0,3}\d){6,}")
_HARMLESS = re.compile(
    r"\(?(?:(?:1[89]|20)\d\d\b[ –/-]*)+|\(?(?:\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4})(?: \d\d?)?"
    r"|\d{1,3}(?:[ .]\d{3})?[ .]000|\d\d?\.\d\d ?[–-] ?\d\d?\.\d\d|\d+0[01] ?[–-] ?\d+(?:00|99)"
)
"""Years, dates, round amounts, times and ranges."""


def masked(text: str) -> str:
    text = _DETAILS.sub(lambda found: MASK * len(found[0]), text)
    return _NUMBER.sub(lambda found: found[0] if _HARMLESS.fullmatch(found[0]) else MASK * len(found[0]), text)


def redacted(points: Sequence[KeyPoint], responses: Sequence[Response]) -> tuple[list[KeyPoint], list[Response]]:
    id_of = _pseudonyms((response.id for response in responses), "row")
    author_of = _pseudonyms((response.author for response in responses if response.author), "author")
    value_of = _pseudonyms((value for response in responses for value in response.groups.values()), "group")
    hidden_words: set[str] = set()

    def cleaned(response: Response) -> Response:
        text = masked(response.text)
        if text != response.text:
            hidden = "".join(old if new == MASK else " " for old, new in zip(response.text, text, strict=True))
            hidden_words.update(re.findall(r"\w+", hidden.casefold()))
        if mined := response.mined:
            components = tuple(replace(c, text=text[c.start : c.end]) for c in mined.components)
            mined = replace(mined, id=id_of(response.id), text=text, components=components)
        return replace(
            response,
            id=id_of(response.id),
            text=text,
            author=response.author and author_of(response.author),
            topic=response.topic and masked(response.topic),
            groups={column: value_of(value) for column, value in response.groups.items()},
            mined=mined,
        )

    responses = list(map(cleaned, responses))
    return [
        replace(
            point,
            text=masked(point.text),
            also=tuple(map(masked, point.also)),
            topic=point.topic and masked(point.topic),
            telling_words=tuple(w for w in point.telling_words if hidden_words.isdisjoint(re.findall(r"\w+", w))),
        )
        for point in points
    ], responses


def _pseudonyms(names: Iterable[str], kind: str) -> Callable[[str], str]:
    """Masks would make two names alike, so a name that needs one gets a number instead."""
    private = [name for name in dict.fromkeys(names) if masked(name) != name]
    numbers = {name: f"{kind} {MASK}{number}" for number, name in enumerate(private, start=1)}
    return lambda name: numbers.get(name, name)
