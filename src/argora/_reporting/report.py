"""Arrange a summary as the report: one offline HTML file."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from argora._keypoints.counting import natural_order, people_of, share_of
from argora._keypoints.records import KeyPoint, Match, Response, Share
from argora._reporting.pages import Piece, render, shaded
from argora._reporting.votes import vote_rankings

if TYPE_CHECKING:
    from argora._api.summary import Summary

_QUOTE_CHARACTERS = 4_000_000
_QUOTE_OVERHEAD = 250
_CONTEXT_CHARACTERS = 1500
"""How much of a very long answer is shown on each side of the marked passage."""
STANCE_NAMES = {1: "for", -1: "against", None: ""}


@dataclass(frozen=True)
class Quote:
    response: Response
    before: str
    passage: list[Piece]
    after: str
    score: float | None
    copies: int


@dataclass(frozen=True)
class Quotes:
    """The quotes that fit in the page, and how many more there are."""

    shown: list[Quote]
    left_out: int


@dataclass(frozen=True)
class Entry:
    point: KeyPoint
    whole: Share
    """The point with everything nested under it."""
    quotes: Quotes
    children: list["Entry"]


@dataclass(frozen=True)
class Section:
    """The key points of one topic, in one ranking for each denominator."""

    topic: str | None
    rankings: list[tuple[str, list[Entry]]]
    scale: float
    stances: dict[str, Share]
    disputes: list[tuple[KeyPoint, KeyPoint]]
    comparisons: list[tuple[str, list[str], list[KeyPoint]]]


def render_report(summary: "Summary") -> str:
    responses = summary.responses
    evidence = summary._evidence()
    unmatched = [response for response in responses if response.status == "unmatched"]
    unmatched.sort(key=lambda r: (-(r.votes or (0, 0))[0], -r.copies, r.text))
    budget = _budget([[r for r, _ in pairs] for pairs in evidence.values()] + [unmatched])
    by_topic = defaultdict(list)
    for point in summary.key_points:
        by_topic[point.topic].append(point)
    quotes = {point.id: _quotes(evidence[point.id], budget) for point in summary.key_points}
    return render(
        "report.html",
        summary=summary,
        totals=summary.totals,
        sections=[_section(summary, topic, points, quotes) for topic, points in by_topic.items()],
        unmatched=_quotes([(response, None) for response in unmatched], budget),
        votes=vote_rankings(responses),
        non_answers=Counter(sorted(r.text.strip()[:100] for r in responses if r.status == "non_answer")).most_common(4),
        exclusions=sorted(Counter(r.reason for r in responses if r.status == "excluded").items()),
        has_authors=any(response.author for response in responses),
        anchors={point.id: f"point-{n}" for n, point in enumerate(summary.key_points, start=1)},
        stance_names=STANCE_NAMES,
    )


def _section(summary: "Summary", topic: str | None, points: list[KeyPoint], quotes: dict[str, Quotes]) -> Section:
    by_id = {point.id: point for point in points}

    def entries(members: Sequence[KeyPoint]) -> list[Entry]:
        return [
            Entry(p, share_of(p.subtree_people, p.base), quotes[p.id], entries([c for c in points if c.parent == p.id]))
            for p in sorted(members, key=lambda point: -point.subtree_people)
        ]

    roots = [point for point in points if point.parent not in by_id]
    if summary.stances_given and any(point.stance for point in roots):
        titles = {1: "Among those for", -1: "Among those against", None: "No stance"}
        rankings = [(title, entries([p for p in roots if p.stance == stance])) for stance, title in titles.items()]
    else:
        rankings = [("", entries(roots))]
    rankings = [ranking for ranking in rankings if ranking[1]]
    ordered = [point for _, ranking in rankings for point in _flatten(ranking)]
    disputes = [(p, by_id[other]) for p in points for other in p.opposes if other in by_id]
    columns = sorted({column for point in points for column in point.groups})
    return Section(
        topic=topic,
        rankings=rankings,
        scale=max(entry.whole.interval[1] for _, ranking in rankings for entry in ranking),
        stances=_stances([r for r in summary.responses if r.answered and topic in (None, r.topic)]),
        disputes=[
            (b, a) if a.stance == -1 else (a, b) for a, b in disputes if points.index(a) < points.index(b) and b.people
        ],
        comparisons=[
            (column, sorted({value for p in points for value in p.groups.get(column, {})}, key=natural_order), ordered)
            for column in columns
        ],
    )


def _flatten(entries: Sequence[Entry]) -> Iterator[KeyPoint]:
    for entry in entries:
        yield entry.point
        yield from _flatten(entry.children)


def _stances(responses: Sequence[Response]) -> dict[str, Share]:
    base = len(people_of(responses, range(len(responses))))
    sides = {side: people_of(responses, [i for i, r in enumerate(responses) if r.stance == side]) for side in (1, -1)}
    return {STANCE_NAMES[side]: share_of(len(people), base) for side, people in sides.items() if any(sides.values())}


def _cost(response: Response) -> int:
    return min(len(response.text), 2 * _CONTEXT_CHARACTERS) + _QUOTE_OVERHEAD


def _budget(lists: Sequence[Sequence[Response]]) -> int:
    """The characters that one list of quotes may take: what short lists leave goes to the long ones."""
    remaining, costs = _QUOTE_CHARACTERS, sorted(sum(map(_cost, responses)) for responses in lists)
    for n_done, cost in enumerate(costs):
        fair = remaining // (len(costs) - n_done)
        if cost > fair:
            return fair
        remaining -= cost
    return _QUOTE_CHARACTERS


def _quotes(pairs: Sequence[tuple[Response, Match | None]], budget: int) -> Quotes:
    """One quote for each distinct text, in the order given."""
    copies = Counter(response.text for response, _ in pairs)
    shown: dict[str, Quote] = {}
    for response, match in pairs:
        text = response.text
        if text in shown:
            continue
        budget -= _cost(response)
        if budget < 0 and shown:
            break
        start, end = (match.start, match.end) if match else (0, 0)
        first, last = max(0, start - _CONTEXT_CHARACTERS), end + _CONTEXT_CHARACTERS * (1 if match else 2)
        cut = " [… the whole answer is in responses.jsonl] "
        shown[text] = Quote(
            response,
            before=cut * (first > 0) + text[first:start],
            passage=shaded(text, start, end, match.words) if match else [],
            after=text[end:last] + cut * (last < len(text)),
            score=match.score if match else None,
            copies=copies[text],
        )
    return Quotes(list(shown.values()), len(copies) - len(shown))
