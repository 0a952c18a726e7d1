"""The evidence that a report shows under each point, within a limit on the page's size."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np

from argora._records.arguments import Component
from argora._records.matches import Match, Sentiment
from argora._records.responses import Response
from argora._reporting.pages import Piece, shaded
from argora._reporting.premises import Place, PremiseIndex
from argora._text.markup import readable

_ROOM = 4_000_000
_QUOTE_MARKUP, _SHADE_MARKUP = 250, 25
_CONTEXT_CHARACTERS = 1500
"""How much of a very long answer is shown on each side of the marked passage."""
MOST_GROUNDS = 8


@dataclass(frozen=True)
class Quote:
    response: Response
    before: str
    passage: list[Piece]
    after: str
    score: float | None
    copies: int
    places: Sequence[Place] = ()
    """The claim that the passage is in, and what bears on it."""
    sentiment: Sentiment | None = None


@dataclass(frozen=True)
class Quotes:
    """The quotes that fit in the page, and how many more there are."""

    shown: list[Quote]
    left_out: int


class Evidence(NamedTuple):
    """The row of each of the `pairs`, which are made only as far as they are shown."""

    rows: np.ndarray
    pairs: Iterable[tuple[Response, Match | None]]


def quotes_within_room(lists: Sequence[Evidence], responses: Sequence[Response], grounds: PremiseIndex) -> list[Quotes]:
    """Each list's first quotes, and at least one. What room the short lists leave goes to the long ones."""
    remaining, found, numbers = _ROOM, {}, dict[object, int]()
    sources = np.array([numbers.setdefault(_source(response), len(numbers)) for response in responses], dtype=int)
    for n_done, index in enumerate(sorted(range(len(lists)), key=lambda index: len(lists[index].rows))):
        copies = Counter(sources[np.unique(lists[index].rows)].tolist())
        room = remaining // (len(lists) - n_done)
        found[index], spent = _fitting(lists[index], numbers, copies, grounds, room)
        remaining -= spent
    return [found[index] for index in range(len(lists))]


def _fitting(
    evidence: Evidence, numbers: Mapping[object, int], copies: Counter[int], grounds: PremiseIndex, room: int
) -> tuple[Quotes, int]:
    """One quote for each distinct text or campaign, or for each claim of it, in the order given. And their bytes.

    `copies` are the rows of each source, by its number.
    """
    shown: list[Quote] = []
    seen, spent, is_full = set(), 0, False
    for response, match in evidence.pairs:
        if is_full and not response.mined:
            return Quotes(shown, len(copies) - len(shown)), spent
        places = grounds.of(response, match) if match and response.mined else []
        if (key := (_source(response), places[0].branch.component.start if places else 0)) not in seen and not is_full:
            before, after = _context(response, match, places[0].branch.component if places else None)
            passage = shaded(response.text, match.start, match.end, match.words) if match else []
            quote = Quote(
                response,
                readable(before).lstrip(),
                [p if (text := readable(p.text)) == p.text else p._replace(text=text) for p in passage],
                readable(after).rstrip(),
                match.score if match else None,
                copies[numbers[_source(response)]],
                places,
                match.sentiment if match else None,
            )
            if not (is_full := bool(shown) and spent + _size(quote) > room):
                shown.append(quote)
                spent += _size(quote)
        seen.add(key)
    return Quotes(shown, len(seen) - len(shown)), spent


def _source(response: Response) -> object:
    """Near copies of a document have their claims in different places, so those stay apart."""
    return (response.campaign,) if response.campaign and not response.mined else response.text


def _size(quote: Quote) -> int:
    """About its bytes in the page."""
    premises = [place.branch.component.text for place in quote.places[1 : MOST_GROUNDS + 1]]
    about = [quote.response.id, *quote.response.groups, *quote.response.groups.values()]
    text = "".join([quote.before, quote.after, *(piece.text for piece in quote.passage), *premises, *about])
    markup = _QUOTE_MARKUP * (1 + len(premises)) + _SHADE_MARKUP * sum(bool(piece.shade) for piece in quote.passage)
    return len(escape(text).encode()) + markup


def _context(response: Response, match: Match | None, claim: Component | None) -> tuple[str, str]:
    """What is shown before and after the passage. Of a document that matches nothing, its claims."""
    text, cut = response.text, " [… the whole answer is in responses.jsonl] "
    if match and claim:
        return text[claim.start : match.start], text[match.end : claim.end]
    if response.mined:
        text, cut = "\n".join(" ".join(claim.text.split()) for claim in response.mined.claims) or text, " […]"
    start, end = (match.start, match.end) if match else (0, 0)
    first, last = max(0, start - _CONTEXT_CHARACTERS), end + _CONTEXT_CHARACTERS * (1 if match else 2)
    return cut * (first > 0) + text[first:start], text[end:last] + cut * (last < len(text))
