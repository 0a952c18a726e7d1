"""Weigh the words of a run's matches, and find the words that tell most for each key point."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from argora._explaining.tokens import passage_shares, words_of_tokens
from argora._keypoints.analysis import Analysis
from argora._keypoints.matching.scoring import Scorer
from argora._models.encoders.encoder import Tokens
from argora._models.encoders.vectors import Vectors
from argora._records.matches import Match
from argora._records.responses import Response, Scope
from argora._statistics.best import Best
from argora._text.edited import Edited
from argora._text.markup import without_markup
from argora._text.words import word_spans

SHADING_ROOM = 1_200_000
"""For how many characters a run keeps token vectors (115 MB). Beyond that, only each point's best quotes are shaded."""
_BEST_QUOTES = 30
_TELLING_WORDS = 5
_FUNCTION_WORD = re.compile(
    r"an?|the|and|or|but|of|to|in|on|at|for|from|by|with|as|is|are|was|were|be|been|being|it|it'?s|this|that|these|"
    r"those|i|we|you|they|s?he|my|y?our|their|me|us|them|have|has|had|do|does|did|will|would|can|could|should|so|"
    r"there|which|who|what|if|than|then|also|very|just|because|about"
)


def shaded_responses(responses: Sequence[Response], contents: Sequence[Edited], analysis: Analysis) -> list[Response]:
    """With the words of their matches, which are those of the analysis's latest scores."""
    vectors, scorers = analysis.vectors, analysis.scorers
    places = _places(responses, contents, vectors) if scorers and vectors.encoder.has_tokens else {}
    passages, changed = sorted(places, key=len), dict[int, list[Match]]()
    for text, tokens in zip(passages, vectors.tokens(passages), strict=True):
        passage, shaded = ShadedPassage(text, tokens, vectors), dict[tuple[Scope, Match, int], Match]()
        for row, number in places[text]:
            response, content = responses[row], contents[row]
            scope, match = response._scope, response.matches[number]
            if (key := (scope, match, id(content.starts))) not in shaded:
                shaded[key] = passage.with_words(match, content, scorers[scope])
            changed.setdefault(row, list(response.matches))[number] = shaded[key]
    return [r._with(matches=tuple(changed[row])) if row in changed else r for row, r in enumerate(responses)]


def passage_of(match: Match, content: Edited) -> str:
    """As it was scored."""
    start, end = content.own(match.start, match.end)
    return content.text[start:end]


class ShadedPassage:
    def __init__(self, text: str, tokens: Tokens, vectors: Vectors) -> None:
        (self._vector,), self._words = vectors.with_words([text])
        self._tokens, self._spans = tokens, word_spans(text)
        self._owners = np.array(words_of_tokens(self._spans, tokens.spans), dtype=int) + 1

    def with_words(self, match: Match, content: Edited, scorer: Scorer) -> Match:
        """Weighed against the point's nearest wording."""
        columns = (column for column, wording in enumerate(scorer.wordings) if wording.id == match.key_point)
        each = [passage_shares(scorer, column, self._tokens, self._vector, self._words) for column in columns]
        weights = np.bincount(self._owners, max(each, key=np.sum) if each[1:] else each[0], len(self._spans) + 1)
        start, pairs = (
            content.own(match.start, match.end)[0],
            zip(self._spans, weights[1:].round(3).tolist(), strict=True),
        )
        words = tuple((*content.original(start + a, start + b), weight) for (a, b), weight in pairs)
        return Match(match.key_point, match.start, match.end, match.score, words, match.sentiment)


def _places(
    responses: Sequence[Response], contents: Sequence[Edited], vectors: Vectors
) -> Mapping[str, list[tuple[int, int]]]:
    """For each passage to be shaded, its rows and its places among their matches."""
    quotes, places, shadeable = defaultdict[str, Best](lambda: Best(_BEST_QUOTES)), defaultdict(list), vectors.shadeable
    for response, content in zip(responses, contents, strict=True):
        for match in response.matches:
            if (own := quotes[match.key_point]).may_take((-match.score,)):
                own.offer(passage := passage_of(match, content), (-match.score, passage))
    best = {text for own in quotes.values() for text in own.ranks()}
    for row, (response, content) in enumerate(zip(responses, contents, strict=True)):
        for number, match in enumerate(response.matches):
            if (passage := passage_of(match, content)) in best or passage in shadeable:
                places[passage].append((row, number))
    vectors.read(list(places))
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
            if word := _telling(text[start:end]):
                totals[point][word] += round(1000 * weight)
    return {
        point: tuple(sorted((w for w in total if total[w] > 0), key=lambda w: (-total[w], w))[:_TELLING_WORDS])
        for point, total in totals.items()
    }


@lru_cache(maxsize=1 << 14)
def _telling(word: str) -> str | None:
    plain = without_markup(word).text.casefold().replace("’", "'")
    return None if _FUNCTION_WORD.fullmatch(plain) else plain
