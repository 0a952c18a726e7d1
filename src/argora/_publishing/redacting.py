"""Take out of a result whatever says who wrote: contact details, names, and the text of rows that were left out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from argora._publishing.person_names import PersonNames
from argora._records.key_points import KeyPoint, Share
from argora._records.match_table import MatchTable
from argora._records.responses import Response
from argora._statistics.evidence import with_quotes
from argora._statistics.warnings import READ_FIRST
from argora._text.edited import Range
from argora._text.masks import MASK, masked, masked_among, with_masks

MASKED = "E-mail and web addresses, phone numbers, long identifying numbers, postcodes, numbered street addresses, "
_WITHOUT_NAMES = "signatures and authors' names are masked. Other names, places, job titles, and stories that identify "
_WITH_NAMES = (
    "signatures and people's names are masked. Some names are missed, and places, job titles, and stories that "
)
MASKING_LIMITS = {
    False: f"{MASKED}{_WITHOUT_NAMES}someone are not.{READ_FIRST}",
    True: f"{MASKED}{_WITH_NAMES}identify someone stay.{READ_FIRST}",
}
"""By whether names were looked for."""
_WORD = re.compile(r"[^\W\d_]+")
_TOO_SHORT = re.compile(r".{0,5}|\d{6}")
"""To be a contact detail. This only saves time."""
_MOST_NAME_WORDS = 6


def redacted(
    points: Sequence[KeyPoint], responses: Sequence[Response], people: PersonNames | None
) -> tuple[list[KeyPoint], list[Response]]:
    """With `people`, their names are masked in the texts, and so are those of the authors, who are numbered."""
    names = _Names(response.author for response in responses if response.author and people)
    id_of = _numbered_ids(responses)
    value_of = _pseudonyms((v for r in responses for v in (*r.groups.values(), *_options(r))), "group", _needs_mask)
    with_contacts, topic_of = masked_among(response.text for response in responses), cache(masked)
    hidden_words: set[str] = set()

    @lru_cache(maxsize=1 << 16)
    def without_names(text: str, shown: str) -> str:
        return with_masks(names.masked(shown), people.spans(text)) if people else shown

    def mask(text: str) -> str:
        return without_names(text, masked(text))

    def cleaned(response: Response) -> Response:
        text = "" if response.status == "excluded" else with_contacts.get(response.text, response.text)
        text = names.masked_in_own(without_names(response.text, text), response.author) if people and text else text
        hidden_words.update(hidden := _hidden_words(response.text, text))
        id_, topic = id_of(response.id), response.topic and topic_of(response.topic)
        groups = {column: value_of(value) for column, value in response.groups.items()}
        if not (names or response.model_labels) and (id_, text, topic, groups) == (
            response.id,
            response.text,
            response.topic,
            response.groups,
        ):
            return response
        if mined := response.mined:
            components = tuple(
                replace(c, text=text[c.start : c.end], actor=c.actor and _without(hidden, c.actor))
                for c in mined.components
            )
            mined = replace(mined, id=id_, text=text, components=components)
        return response._with(
            id=id_,
            text=text,
            author=response.author and names.numbers.get(response.author, response.author),
            topic=topic,
            groups=groups,
            options={column: tuple(map(value_of, theirs)) for column, theirs in response.options.items()},
            mined=mined,
            model_labels={mask(wording): label for wording, label in response.model_labels.items()},
        )

    def by_pseudonym(groups: Mapping[str, Mapping[str, Share]]) -> dict[str, dict[str, Share]]:
        return {column: {value_of(value): share for value, share in own.items()} for column, own in groups.items()}

    responses = list(map(cleaned, responses))
    return [
        replace(
            point,
            text=mask(point.text),
            label=point.label and mask(point.label),
            waves={value_of(wave): share for wave, share in point.waves.items()},
            also=tuple(map(mask, point.also)),
            description=point.description and mask(point.description),
            examples=tuple(map(mask, point.examples)),
            topic=point.topic and masked(point.topic),
            telling_words=tuple(w for w in point.telling_words if hidden_words.isdisjoint(re.findall(r"\w+", w))),
            must_contain=tuple(map(mask, point.must_contain)),
            never_contain=tuple(map(mask, point.never_contain)),
            groups=by_pseudonym(point.groups),
            group_audits=by_pseudonym(point.group_audits),
        )
        for point in with_quotes(points, MatchTable(responses))
    ], responses


def _hidden_words(text: str, shown: str) -> set[str]:
    if not shown or shown == text:
        return set()
    hidden = "".join(old if new == MASK else " " for old, new in zip(text, shown, strict=True))
    return set(re.findall(r"\w+", hidden.casefold()))


def _without(words: set[str], text: str) -> str:
    return with_masks(text, (word.span() for word in re.finditer(r"\w+", text) if word[0].casefold() in words))


class _Names:
    """The authors' names. "row 7" is none: it only ties one row's answers together."""

    def __init__(self, authors: Iterable[str]) -> None:
        named = [author for author in dict.fromkeys(authors) if not re.fullmatch(r"(?:row|author) \d+", author)]
        self.numbers = {author: f"author {number}" for number, author in enumerate(named, start=1)}
        words = (tuple(_WORD.findall(author.casefold())) for author in named if not _needs_mask(author))
        self._whole = {order for name in words if 1 < len(name) <= _MOST_NAME_WORDS for order in (name, name[::-1])}

    def __bool__(self) -> bool:
        return bool(self.numbers)

    def masked(self, text: str) -> str:
        """Any author's whole name."""
        return with_masks(text, self._found(text)) if self._whole else text

    def masked_in_own(self, text: str, author: str | None) -> str:
        """Any part of the writer's own name, where it has a capital."""
        parts = (
            {word for word in _WORD.findall((author or "").casefold()) if word[2:]} if author in self.numbers else ()
        )
        found = (m.span() for m in _WORD.finditer(text) if m[0][0].isupper() and m[0].casefold() in parts)
        return with_masks(text, found) if parts else text

    def _found(self, text: str) -> Iterator[Range]:
        found = list(_WORD.finditer(text))
        words = [word[0].casefold() for word in found]
        for first in range(len(words)):
            for last in range(first + 1, min(first + _MOST_NAME_WORDS, len(words))):
                if tuple(words[first : last + 1]) in self._whole:
                    yield found[first].start(), found[last].end()


def _numbered_ids(responses: Sequence[Response]) -> Callable[[str], str]:
    """Ids are kept if they are serial numbers, such as 17 or R17. Any other may be a name, or lead to one."""
    ids = dict.fromkeys(response.id for response in responses)
    forms = {id_: "0" if id_.isdecimal() else re.sub(r"\d+", "0", id_) for id_ in ids}
    uses = Counter(forms.values())

    def is_private(id_: str) -> bool:
        return (forms[id_] != "0" and 2 * uses[forms[id_]] <= max(len(ids), 2)) or (
            not _TOO_SHORT.fullmatch(id_) and _needs_mask(id_)
        )

    return _pseudonyms(ids, "row", is_private)


def _options(response: Response) -> Iterator[str]:
    return (option for theirs in response.options.values() for option in theirs)


def _needs_mask(name: str) -> bool:
    return masked(name) != name


def _pseudonyms(names: Iterable[str], kind: str, is_private: Callable[[str], bool]) -> Callable[[str], str]:
    """Masks would make two names alike, so a private one gets the number of its place among them instead."""
    places = enumerate(dict.fromkeys(names), start=1)
    numbers = {name: f"{kind} {MASK}{number}" for number, name in places if is_private(name)}
    return lambda name: numbers.get(name, name)
