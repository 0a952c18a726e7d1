"""Find the points that several people make, and word each as one of them did."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argora._keypoints.discovery.clustering import cluster, supported
from argora._keypoints.discovery.naming import RESTATES_TOPIC, ExtractiveNamer, Namer
from argora._keypoints.discovery.pruning import pruned
from argora._keypoints.matching.passages import sentence_of
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._keypoints.matching.space import space_of
from argora._models.matcher import Matcher
from argora._records.key_points import KeyPoint, by_wording, in_scoring_order
from argora._text.campaigns import usual_text
from argora._text.hashing import distinct, stable_hash

_FIRST_LOOK, _LATER_LOOKS = 12_000, 40_000
"""The passages in the samples on which points are found and judged. Matching then sees every passage."""
_MOST_PASSAGES = 6000
"""Clustering takes quadratic memory, so it sees no more than these. Those with many authors are likelier to be seen."""
_MANY_PEOPLE, _RARE, _GROUPED = 2000, 0.0035, 0.6
"""A later look keeps a point that this share of people make, if its group holds this share of so many."""
_TIGHTER, _FURTHER = 0.25, 0.08
"""What is left over is mostly loose talk around the known points. A rare point must be tighter, and further off."""
_CORE = 0.4
"""Its group must be this share of the people whom it then matches, or it is a catch-all."""
_N_LATER_LOOKS = 2
_MOST_GROUPS, _MOST_POINTS = 50, 30
_SUPPORT = 0.6
"""A point needs this many people for each square root of the largest group's distinct passages."""
_ENOUGH = 3
_LEAST_OPINION, _LEAST_GROUP_OPINION = 0.3, 0.88
_SAME_WORDING, _WORDING_SLACK = 0.42, 0.75
_LARGE_GROUP, _LARGE_GROUP_MARGIN = 100, 0.06
"""To lose a large point is worse than to repeat one."""
_FEW_PEOPLE = 5
"""Among so few, one person is enough to make a point."""


def discover(
    answers: ScopeAnswers, known: Sequence[KeyPoint], strictness: float, namer: Namer | None
) -> list[KeyPoint]:
    """New key points, largest first. Among many people it then looks again, for rare points in what is left."""
    order = _in_drawing_order(answers)
    found = _look(_drawn(answers, order, _FIRST_LOOK), known, strictness, None, namer)
    if len(set(answers.authors.tolist())) >= _MANY_PEOPLE:
        sample = _drawn(answers, order, _LATER_LOOKS)
        for _ in range(_N_LATER_LOOKS):
            rare = _look(sample, [*known, *found], strictness, _RARE * len(set(sample.authors.tolist())), namer)
            found += rare
            if len(rare) < _MOST_POINTS:
                break
    return found


def _in_drawing_order(answers: ScopeAnswers) -> np.ndarray:
    """Any first stretch is a fair sample of the answers, with copies in proportion, whatever the rows' order."""
    seen: Counter[str] = Counter()
    lots = []
    for text, author in zip(answers.texts, answers.author_names, strict=True):
        said = f"{author or ''} {text}"
        lots.append(stable_hash(f"{seen[said]} {said}"))
        seen[said] += 1
    return np.argsort(np.array(lots, dtype=np.uint64))


def _drawn(answers: ScopeAnswers, order: np.ndarray, n_passages: int) -> ScopeAnswers:
    """A campaign's endless variants would crowd out the rest. So for a sentence that no other sender has, a sender is
    taken to have sent the usual text.
    """
    pieces, edges = answers.passages, np.searchsorted(answers.passages.owners, np.arange(len(order) + 1))
    sizes = np.diff(edges)[order]
    rows = {
        n: list(range(edges[n], edges[n + 1])) for n in sorted(order[np.cumsum(sizes) - sizes < n_passages].tolist())
    }
    members = defaultdict(list)
    for index in rows:
        members[answers.campaigns[index]].append(index)
    members.pop(None, None)
    for senders in members.values():
        text = usual_text(Counter(answers.texts[index] for index in senders))
        usual = next(rows[index] for index in senders if answers.texts[index] == text)
        uses = Counter(pieces.texts[row] for index in senders for row in rows[index])
        for index in senders:
            shared = [row for row in rows[index] if uses[pieces.texts[sentence_of(pieces.spans, row)]] > 1]
            rows[index] = shared if shared == rows[index] else shared + usual
    return answers.among(rows)


def _look(
    answers: ScopeAnswers, known: Sequence[KeyPoint], strictness: float, rare: float | None, namer: Namer | None
) -> list[KeyPoint]:
    """Among the passages that make none of the `known` points. `rare` is how many people a point needs, if given."""
    matcher, vectors, (topic, stance) = answers.matcher, answers.vectors, answers.scope
    if not answers.passages.texts:
        return []
    known = by_wording(in_scoring_order(known))
    covered = answers.scores(answers.scorer(known)).max(axis=1) >= strictness if known else None
    space = space_of(matcher, answers.subject, answers.sample, one_side=stance is not None)
    claim = answers.subject if answers.is_proposition else None

    authors = _authors_by_passage(answers, covered, by_clause=claim is None)
    texts = distinct(sorted(authors, key=lambda text: stable_hash(text) // len(authors[text]))[:_MOST_PASSAGES])
    share_seen = len(texts) / max(len(authors), 1)
    says_something = _says_something(matcher, vectors.of(texts), claim)
    texts = [text for text, keep in zip(texts, says_something, strict=True) if keep] or texts
    if not texts:
        return []
    passages = vectors.of(texts)
    fewest = 1 if len(set(answers.authors.tolist())) <= _FEW_PEOPLE else 2
    authors_of = [authors[text] for text in texts]
    groups = cluster(replace(space, slack=space.slack + _TIGHTER) if rare else space, passages, authors_of, fewest)
    opinion = matcher.traits(passages).opinion
    groups = [group for group in groups if opinion[group].mean() >= _LEAST_GROUP_OPINION] or groups
    if rare is not None:
        fewest = max(fewest, round(_GROUPED * rare * share_seen))
    elif groups and fewest > 1:
        by_size = 0 if claim is None else min(_ENOUGH, _SUPPORT / 2 * math.sqrt(len(texts)))
        fewest = max(fewest, round(by_size), round(_SUPPORT * math.sqrt(max(map(len, groups)))))
    groups = supported(groups, authors_of, fewest)

    members = [[texts[index] for index in group] for group in groups[:_MOST_GROUPS]]
    own = ExtractiveNamer(answers, space, claim, members)
    named = list(zip(namer(members) if namer else own.names(), groups, strict=False))
    found: dict[str, int] = {}
    alone = [(text, group) for text, group in named if own.stands_alone(text)]
    for text, group in alone if alone or rare else named:
        repeats = space.closeness(vectors.of([*(point.text for point in known), *found]), vectors.of([text]))
        doubt = -_FURTHER if rare else _LARGE_GROUP_MARGIN * (len(group) >= _LARGE_GROUP)
        if not (repeats >= _SAME_WORDING + _WORDING_SLACK * space.slack + doubt).any():
            found[text] = len(set().union(*(authors_of[index] for index in group)))
    points = [KeyPoint(id="", text=text, topic=topic, stance=stance, discovered=True) for text in found]
    most = [people / share_seen / _CORE if rare else math.inf for people in found.values()]
    return pruned(answers, known, points, rare or fewest, most)[:_MOST_POINTS]


def _authors_by_passage(answers: ScopeAnswers, covered: np.ndarray | None, *, by_clause: bool) -> dict[str, set[int]]:
    """In answer to an open question, a sentence's clauses are separate points. In an argument, they are its steps."""
    pieces = answers.passages
    passed_over = (pieces.is_split if by_clause else pieces.is_part) | pieces.is_joined
    left_out = passed_over | (False if covered is None else covered)
    authors = defaultdict(set)
    for text, author, out in zip(pieces.texts, answers.authors[pieces.owners].tolist(), left_out, strict=True):
        if not out:
            authors[text].add(author)
    return authors


def _says_something(matcher: Matcher, passages: np.ndarray, claim: np.ndarray | None) -> np.ndarray:
    is_opinion = matcher.traits(passages).opinion >= _LEAST_OPINION
    return is_opinion if claim is None else is_opinion & (passages @ claim < RESTATES_TOPIC)
