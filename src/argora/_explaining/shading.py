"""Weigh the words of a run's matches, and find the words that tell most for each key point."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from heapq import nsmallest

import numpy as np

from argora._explaining.tokens import passage_shares, split_over_words
from argora._keypoints.analysis import Analysis
from argora._keypoints.matching.scoring import Scorer
from argora._models.encoders.encoder import Tokens
from argora._models.encoders.vectors import Vectors
from argora._records.responses import Match, Response, Scope
from argora._text.edited import Edited
from argora._text.markup import without_markup
from argora._text.words import word_spans

SHADING_ROOM = 1_200_000
"""For how many characters a run keeps token vectors (230 MB). Beyond that, only each point's best quotes are shaded."""
_BEST_QUOTES = 30
_TELLING_WORDS = 5
_FUNCTION_WORD = re.compile(
    r"an?|the|and|or|but|of|to|in|on|at|for|from|by|with|as|is|are|was|were|be|been|being|it|it'?s|this|that|these|"
    r"those|i|we|you|they|s?he|my|y?our|their|me|us|them|have|has|had|do|does|did|will|would|can|could|should|so|"
    r"there|which|who|what|if|than|then|also|very|just|because|about"
)


def shaded_responses(responses: Sequence[Response], analysis: Analysis) -> list[Response]:
    """With the words of their matches, which are those of the analysis's latest scores."""
    vectors, scorers = analysis.vectors, analysis.scorers
    places = _places(responses, analysis) if scorers and vectors.encoder.has_tokens else {}
    passages, changed = sorted(places, key=len), dict[int, list[Match]]()
    for passage, tokens in zip(passages, vectors.tokens(passages), strict=True):
        shaded: dict[tuple[Scope, Match, int], Match] = {}
        for row, number in places[passage]:
            response, content = responses[row], analysis.contents[row]
            scope, match = response._scope, response.matches[number]
            if (key := (scope, match, id(content.starts))) not in shaded:
                shaded[key] = with_words(match, content, tokens, vectors, scorers[scope])
            changed.setdefault(row, list(response.matches))[number] = shaded[key]
    return [replace(r, matches=tuple(changed[row])) if row in changed else r for row, r in enumerate(responses)]


def passage_of(match: Match, content: Edited) -> str:
    """As it was scored."""
    start, end = content.own(match.start, match.end)
    return content.text[start:end]


def with_words(match: Match, content: Edited, tokens: Tokens, vectors: Vectors, scorer: Scorer) -> Match:
    """Weighed against the point's nearest wording."""
    (vector,), own = vectors.with_words([passage := passage_of(match, content)])
    columns = (column for column, wording in enumerate(scorer.wordings) if wording.id == match.key_point)
    shares = max((passage_shares(scorer, column, tokens, vector, own) for column in columns), key=np.sum)
    spans, start = word_spans(passage), content.own(match.start, match.end)[0]
    weights = split_over_words(spans, tokens.spans, shares).round(3).tolist()
    words = ((*content.original(start + a, start + b), weight) for (a, b), weight in zip(spans, weights, strict=True))
    return replace(match, words=tuple(words))


def _places(responses: Sequence[Response], analysis: Analysis) -> Mapping[str, list[tuple[int, int]]]:
    """For each passage to be shaded, its rows and its places among their matches."""
    quotes, places, vectors = defaultdict(set), defaultdict(list), analysis.vectors
    for response, content in zip(responses, analysis.contents, strict=True):
        for match in response.matches:
            quotes[match.key_point].add((-match.score, passage_of(match, content)))
    best = {text for theirs in quotes.values() for _, text in nsmallest(_BEST_QUOTES, theirs)}
    for row, response in enumerate(responses):
        for number, match in enumerate(response.matches):
            if (passage := passage_of(match, analysis.contents[row])) in best or passage in vectors.shadeable:
                places[passage].append((row, number))
    vectors.of(list(places))
    return places


def telling_words(responses: Sequence[Response]) -> dict[str, tuple[str, ...]]:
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
            if not _FUNCTION_WORD.fullmatch(word := without_markup(text[start:end]).text.casefold().replace("’", "'")):
                totals[point][word] += round(1000 * weight)
    return {
        point: tuple(sorted((w for w in total if total[w] > 0), key=lambda w: (-total[w], w))[:_TELLING_WORDS])
        for point, total in totals.items()
    }
