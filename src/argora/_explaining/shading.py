"""Weigh the words of a run's matches, and find the words that tell most for each key point."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from heapq import nsmallest

import numpy as np

from argora._explaining.tokens import similarity_direction, split_over_words
from argora._explaining.words import word_spans
from argora._keypoints.corpus import Vectors
from argora._keypoints.pipeline import Analysis
from argora._keypoints.records import Match, Response
from argora._keypoints.scopes import Scope, scope_of
from argora._keypoints.scoring import Scorer
from argora._keypoints.vocabulary import FUNCTION_WORD
from argora._models.encoder import Tokens

SHADING_ROOM = 1_200_000
"""For how many characters a run keeps token vectors (230 MB). Beyond that, only each point's best quotes are shaded."""
_BEST_QUOTES = 30
_TELLING_WORDS = 5


def with_shading(analysis: Analysis, vectors: Vectors) -> Analysis:
    places = _places(analysis.responses, vectors)
    passages, changed = sorted(places, key=len), dict[int, list[Match]]()
    for passage, tokens in zip(passages, vectors.tokens(passages), strict=True):
        shaded: dict[tuple[Scope, Match], Match] = {}
        for row, number in places[passage]:
            response = analysis.responses[row]
            scope, match = key = scope_of(response, stances_given=analysis.stances_given), response.matches[number]
            if key not in shaded:
                shaded[key] = with_words(match, passage, tokens, vectors.known[passage], *analysis.scorers[scope])
            changed.setdefault(row, list(response.matches))[number] = shaded[key]
    responses = tuple(
        replace(response, matches=tuple(changed[row])) if row in changed else response
        for row, response in enumerate(analysis.responses)
    )
    telling = _telling_words(responses)
    points = tuple(replace(point, telling_words=telling.get(point.id, ())) for point in analysis.points)
    return analysis._replace(points=points, responses=responses)


def with_words(
    match: Match, passage: str, tokens: Tokens, vector: np.ndarray, scorer: Scorer, ids: Sequence[str]
) -> Match:
    """Weighed against the point's nearest wording. `ids` are those of the scorer's wordings."""
    directions = [similarity_direction(scorer, n, vector) for n, id_ in enumerate(ids) if id_ == match.key_point]
    spans = word_spans(passage)
    weights = split_over_words(spans, tokens, max(directions, key=vector.__matmul__)).round(3).tolist()
    words = ((match.start + a, match.start + b, weight) for (a, b), weight in zip(spans, weights, strict=True))
    return replace(match, words=tuple(words))


def _places(responses: Sequence[Response], vectors: Vectors) -> Mapping[str, list[tuple[int, int]]]:
    """For each passage to be shaded, its rows and its places among their matches."""
    quotes, places = defaultdict(set), defaultdict(list)
    for response in responses:
        for match in response.matches:
            quotes[match.key_point].add((-match.score, response.text[match.start : match.end]))
    best = {text for theirs in quotes.values() for _, text in nsmallest(_BEST_QUOTES, theirs)}
    for row, response in enumerate(responses):
        for number, match in enumerate(response.matches):
            if (passage := response.text[match.start : match.end]) in best or passage in vectors.shadeable:
                places[passage].append((row, number))
    vectors.of(list(places))
    return places


def _telling_words(responses: Sequence[Response]) -> dict[str, tuple[str, ...]]:
    """By total weight over distinct passages, so that a campaign's copies count once."""
    passages = {
        (match.key_point, response.text[match.start : match.end]): (response.text, match.words)
        for response in responses
        for match in response.matches
        if match.words
    }
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for (point, _), (text, words) in passages.items():
        for start, end, weight in words:
            if not FUNCTION_WORD.fullmatch(word := text[start:end].casefold().replace("’", "'")):
                totals[point][word] += round(1000 * weight)
    return {
        point: tuple(sorted((w for w in total if total[w] > 0), key=lambda w: (-total[w], w))[:_TELLING_WORDS])
        for point, total in totals.items()
    }
