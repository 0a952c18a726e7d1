"""Weigh the words of a run's matches, and find the words that tell most for each key point."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import islice

import numpy as np

from argora._explaining.tokens import PassageShares, words_of_tokens
from argora._keypoints.analysis import Analysis
from argora._keypoints.matching.scoring import Scorer
from argora._models.encoders.encoder import Tokens
from argora._models.encoders.vectors import Vectors
from argora._records.match_table import MatchTable
from argora._records.matches import Match, PackedMatches
from argora._records.responses import Response, Scope
from argora._text.edited import Edited
from argora._text.markup import without_markup
from argora._text.words import word_spans

_ROOM = 1_200_000
"""For how many characters a run keeps token vectors (115 MB). Beyond that, only each point's best quotes are shaded."""
_MOST_ROWS = 60_000
"""A larger run keeps none. Its report has room for few other quotes, and a shaded row takes far more memory."""
_BEST_QUOTES = 30
_TELLING_WORDS = 5
_FUNCTION_WORD = re.compile(
    r"an?|the|and|or|but|of|to|in|on|at|for|from|by|with|as|is|are|was|were|be|been|being|it|it'?s|this|that|these|"
    r"those|i|we|you|they|s?he|my|y?our|their|me|us|them|have|has|had|do|does|did|will|would|can|could|should|so|"
    r"there|which|who|what|if|than|then|also|very|just|because|about"
)


def shading_room(n_rows: int) -> int:
    return _ROOM if n_rows <= _MOST_ROWS else 0


def shaded_responses(responses: Sequence[Response], contents: Sequence[Edited], analysis: Analysis) -> list[Response]:
    """With the words of their matches, which are those of the analysis's latest scores."""
    vectors, scorers = analysis.vectors, analysis.scorers
    table = MatchTable(responses if scorers and vectors.encoder.has_tokens else ())
    places, changed = _places(table, contents, vectors), dict[int, list[Match]]()
    passages = sorted(places, key=len)
    for text, tokens in zip(passages, vectors.tokens(passages), strict=True):
        passage, shaded = ShadedPassage(text, tokens, vectors), dict[tuple[Scope, Match, int], Match]()
        for line in places[text]:
            row, number = int(table.rows[line]), table.place(line)
            matches = changed.get(row) or changed.setdefault(row, list(responses[row].matches))
            scope, content = responses[row]._scope, contents[row]
            if (key := (scope, matches[number], id(content.starts))) not in shaded:
                shaded[key] = passage.with_words(matches[number], content, scorers[scope])
            matches[number] = shaded[key]
    return [r._with(matches=tuple(changed[row])) if row in changed else r for row, r in enumerate(responses)]


def passage_of(match: Match, content: Edited) -> str:
    """As it was scored."""
    return content.what_remains(match.start, match.end)


class ShadedPassage:
    def __init__(self, text: str, tokens: Tokens, vectors: Vectors) -> None:
        (vector,), words = vectors.with_words([text])
        self._shares, self._spans = cache(partial(PassageShares, tokens, vector, words)), word_spans(text)
        self._owners = np.array(words_of_tokens(self._spans, tokens.spans), dtype=int) + 1

    def with_words(self, match: Match, content: Edited, scorer: Scorer) -> Match:
        """Weighed against the point's nearest wording."""
        each = list(map(self._shares(scorer).of, scorer.columns[match.key_point]))
        weights = np.bincount(self._owners, max(each, key=np.sum) if each[1:] else each[0], len(self._spans) + 1)
        start, pairs = (
            content.own(match.start, match.end)[0],
            zip(self._spans, weights[1:].round(3).tolist(), strict=True),
        )
        words = tuple((*content.original(start + a, start + b), weight) for (a, b), weight in pairs)
        return Match(match.key_point, match.start, match.end, match.score, words, match.sentiment)


def _places(table: MatchTable, contents: Sequence[Edited], vectors: Vectors) -> Mapping[str, list[int]]:
    """For each passage to be shaded, its lines."""

    def passage(line: int) -> str:
        return contents[table.rows[line]].what_remains(table.starts[line], table.ends[line])

    best, places, shadeable = set[str](), defaultdict(list), vectors.shadeable
    for id_ in table.ids:
        quotes, tiers = dict[str, None](), table.best_first(table.of_point(id_))
        while len(quotes) < _BEST_QUOTES and (tied := next(tiers, None)):
            quotes |= dict.fromkeys(sorted(map(passage, tied)))
        best.update(islice(quotes, _BEST_QUOTES))
    for line, (row, _, start, end, _, _) in enumerate(table):
        if (text := contents[row].what_remains(start, end)) in best or text in shadeable:
            places[text].append(line)
    vectors.read(list(places))
    return places


def telling_words(responses: Sequence[Response]) -> dict[str, tuple[str, ...]]:
    """By total weight over distinct passages, so that a campaign's copies count once."""
    passages = {
        (match.key_point, response.text[match.start : match.end]): (response.text, match.words)
        for response in responses
        if not isinstance(response._matches, PackedMatches)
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
