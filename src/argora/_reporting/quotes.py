"""The evidence that a report shows under each point, within a limit on the page's size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from argora._keypoints.records import Match, Response
from argora._reading.arguments import Component
from argora._reporting.grounds import Grounds, Place
from argora._reporting.pages import Piece, shaded

_QUOTE_CHARACTERS = 4_000_000
_QUOTE_OVERHEAD = 250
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


@dataclass(frozen=True)
class Quotes:
    """The quotes that fit in the page, and how many more there are."""

    shown: list[Quote]
    left_out: int


def _cost(quote: Quote) -> int:
    texts = [quote.before, quote.after, *(piece.text for piece in quote.passage)]
    texts += [place.branch.component.text for place in quote.places[1 : MOST_GROUNDS + 1]]
    return sum(map(len, texts)) + _QUOTE_OVERHEAD * (1 + len(quote.places[1 : MOST_GROUNDS + 1]))


def budget_for(lists: Sequence[Sequence[Quote]]) -> int:
    """The characters that one list of quotes may take: what short lists leave goes to the long ones."""
    remaining, costs = _QUOTE_CHARACTERS, sorted(sum(map(_cost, quotes)) for quotes in lists)
    for n_done, cost in enumerate(costs):
        fair = remaining // (len(costs) - n_done)
        if cost > fair:
            return fair
        remaining -= cost
    return _QUOTE_CHARACTERS


def fitting(quotes: Sequence[Quote], budget: int) -> Quotes:
    n_shown = max(1, sum(cost <= budget for cost in accumulate(map(_cost, quotes))))
    return Quotes(list(quotes[:n_shown]), len(quotes[n_shown:]))


def quotes_of(pairs: Sequence[tuple[Response, Match | None]], grounds: Grounds) -> list[Quote]:
    """One quote for each distinct text, or for each claim of it, in the order given."""
    copies = Counter(response.text for response in {id(response): response for response, _ in pairs}.values())
    shown: dict[tuple[str, int], Quote] = {}
    for response, match in pairs:
        places = grounds.of(response, match) if match else []
        key = response.text, places[0].branch.component.start if places else 0
        if key not in shown:
            before, after = _context(response, match, places[0].branch.component if places else None)
            passage = shaded(response.text, match.start, match.end, match.words) if match else []
            score = match.score if match else None
            shown[key] = Quote(response, before, passage, after, score, copies[response.text], places)
    return list(shown.values())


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
