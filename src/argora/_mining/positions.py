"""Settle what a text's writer holds and what they reject, and make the links agree with that."""

from bisect import bisect_left
from collections.abc import Sequence
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

from argora._mining.naming import View
from argora._models.taggers.encoder_tagger import Found, Pointer
from argora._models.taggers.speakers import AUTHOR, COURT, OTHER, PARTY

STANCE = "Stance"
_RELATIONS = {"For": "support", "Against": "attack"}
_SURE_HOLDING = 2 / 3
"""That a span is a claim and a holding. A false holding costs a reader more than a missed one."""
_MOST_THESES = 2
"""A thesis may be stated at the start and again at the end."""


class Positions(NamedTuple):
    """By the index of a span."""

    main: set[int]
    rejected: set[int]
    links: dict[int, Pointer]


def positions_of(spans: Sequence[Found], views: Sequence[View]) -> Positions:
    is_judgment = any(view.voice == COURT for view in views)
    links = {index: span.link for index, span in enumerate(spans) if span.link}
    rejected = _rejected(spans, views, links, is_judgment=is_judgment)
    main = _holdings(spans, views) if is_judgment else _theses(spans, views)
    links = {n: link for n, old in links.items() if (link := _consistent(n, old, views, rejected, main))}
    for view in sorted(rejected - {link.target for n, link in links.items() if views[n].is_own}):
        if (denial := _denial(view, spans, views)) is not None:
            _add(links, denial, Pointer(view, "attack", _chance(spans[view], "rejected")))
    for index, span in enumerate(spans):
        is_reasoning = views[index].voice == COURT and span.label == "claim" and "For" in span.chances.get(STANCE, ())
        stance = "For" if is_reasoning else span.attributes.get(STANCE, "")
        if main and stance in _RELATIONS and index not in main:
            following = bisect_left(main, index) if is_judgment else 0
            if following < len(main) and (views[index].is_own or (index in rejected and stance == "Against")):
                _add(links, index, Pointer(main[following], _RELATIONS[stance], span.chances[STANCE][stance]))
    return Positions(set(main), rejected, links)


def _chance(span: Found, flag: str) -> float:
    return span.chances.get(flag, {}).get("true", 0.0)


def _holdings(spans: Sequence[Found], views: Sequence[View]) -> list[int]:
    """In the text's order. A judgment ends with its order, so the likeliest in its last tenth need not be sure.

    Where the zoner finds a decision, the likeliest span in it is a holding.
    """
    chances = {n: span.score * _chance(span, "main") for n, span in enumerate(spans) if views[n].is_own}
    marked = [index for index in chances if "main" in spans[index].attributes]
    runs = groupby(range(len(spans)), key=lambda index: index in chances and views[index].legal_type == "decision")
    decided = [max(run, key=chances.__getitem__) for is_decision, run in runs if is_decision]
    order = nlargest(1, [index for index in marked if index >= 0.9 * len(spans) - 1] or marked, chances.__getitem__)
    return sorted({*(index for index in marked if chances[index] >= _SURE_HOLDING), *order, *decided})


def _theses(spans: Sequence[Found], views: Sequence[View]) -> list[int]:
    """The likeliest of the writer's claims, even if it is not likely, and the next if that is half as likely."""
    claims = [n for n, span in enumerate(spans) if views[n].is_own and span.label == "claim" and _chance(span, "main")]
    ranked = sorted(claims, key=lambda index: -_chance(spans[index], "main"))[:_MOST_THESES]
    return [index for index in ranked if 2 * _chance(spans[index], "main") >= _chance(spans[ranked[0]], "main")]


def _rejected(
    spans: Sequence[Found], views: Sequence[View], links: dict[int, Pointer], *, is_judgment: bool
) -> set[int]:
    """A court reports every side, so there a view must both sound rejected and be attacked. Elsewhere one will do."""
    attacked = {
        link.target for n, link in links.items() if views[n].is_own and link.relation == "attack" and link.score > 0.5
    }
    signs = all if is_judgment else any
    reported = (index for index, view in enumerate(views) if not view.is_own)
    rejected = {index for index in reported if signs(("rejected" in spans[index].attributes, index in attacked))}
    if not is_judgment:  # A claim made for a rejected view is not the writer's either.
        for index, link in links.items():
            if link.target in rejected and views[index] == views[link.target] and spans[index].label == "claim":
                rejected.add(index)
    return rejected


def _consistent(
    index: int, link: Pointer, views: Sequence[View], rejected: set[int], main: Sequence[int]
) -> Pointer | None:
    """The link, changed or dropped if it would have someone argue for the other side."""
    source, target = views[index], views[link.target]
    if link.relation == "attack":
        return None if source.actor == target.actor and source.voice == PARTY else link
    if source.is_own and link.target in rejected:
        return link._replace(relation="attack")
    if source.actor == target.actor:
        return None if source.voice == AUTHOR and index in main else link
    is_cited = target.voice == AUTHOR or (target.voice == COURT and source.voice == OTHER)
    return link if (is_cited or source.voice == AUTHOR) and index not in rejected and index not in main else None


def _denial(view: int, spans: Sequence[Found], views: Sequence[View]) -> int | None:
    """The writer's first words after a rejected view and the reasons given for it, if they follow at once."""
    after = view + 1
    while after < len(spans) and views[after] == views[view] and spans[after].label == "premise":
        after += 1
    is_next = after < len(spans) and views[after].is_own and spans[after].lead - spans[after - 1].last <= 1
    return after if is_next else None


def _add(links: dict[int, Pointer], source: int, link: Pointer) -> None:
    """Unless the source has a link already, or this one would close a cycle."""
    top = link.target
    while top in links:
        top = links[top].target
    if source not in links and top != source:
        links[source] = link
