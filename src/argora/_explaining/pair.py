"""One text and one key point under Argora's own scorer: the function that every method explains."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from argora._explaining.tokens import PassageShares, key_point_shares, split_over_words, words_of_tokens
from argora._keypoints.matching.passages import Passages, best_of_each, split_passages
from argora._keypoints.matching.reading import Reading, read
from argora._keypoints.matching.scoring import Scorer, scorer_for
from argora._models.encoders.encoder import Tokens, word_rows
from argora._models.encoders.vectors import Vectors
from argora._models.encoders.words import Words
from argora._records.explanations import Alignment, Steps
from argora._text.passages import Passage
from argora._text.words import word_spans

PAIR_ROOM = 20_000
"""For how many characters token vectors are kept, so that "tokens" need not read its passage twice."""


@dataclass(frozen=True, eq=False)
class ExplainedPair:
    """`column` is the key point's place in the scorer. What the scorer learned from its run is held fixed.

    `text` is an answer's content.
    """

    scorer: Scorer
    column: int
    vectors: Vectors
    text: str
    key_point: str

    def score_texts(self, texts: list[str]) -> np.ndarray:
        pieces = split_passages(texts, english=self.scorer.matcher.reads_only_english)
        return best_of_each(self._scores(pieces), pieces.owners, len(texts))[:, self.column]

    def score_key_points(self, key_points: list[str]) -> np.ndarray:
        scores, own, wordings = [], self.scorer, list(self.scorer.wordings)
        self.vectors.of(key_points)
        for text in key_points:
            wordings[self.column] = replace(wordings[self.column], text=text)
            scorer = scorer_for(own.matcher, self.vectors, wordings, own.setting, own.state)
            scores.append(scorer.probabilities(self._reading)[:, self.column].max() if text else 0)
        return np.array(scores)

    @cached_property
    def all_scores(self) -> np.ndarray:
        """The text's passages against all the scorer's points."""
        return self._scores(self._pieces)

    @property
    def passage(self) -> Passage:
        """The one that gives the text its score."""
        return self._pieces.spans[self._row]

    def rival(self) -> int:
        """The column of the point for which that passage scores highest."""
        return int(self.all_scores[self._row].argmax())

    def steps(self) -> Steps:
        evidence, cell = self.scorer.evidence(self._reading), (self._row, self.column)
        same_point, same_side = self.scorer.factors(evidence, self._pieces.texts)
        point, side = ({name: float(term[cell]) for name, term in own.items()} for own in self.scorer.terms(evidence))
        if same_point[cell] != self.scorer.factors(evidence)[0][cell]:
            point = {"cross-encoder": float(logit(same_point[cell]))}
        similarity, is_theme = float(evidence.point["similarity"][cell]), self.scorer.is_theme[self.column]
        return Steps(similarity, float(same_point[cell]), float(same_side[cell]), point, {} if is_theme else side)

    def text_tokens(self) -> np.ndarray:
        """Each word's share of the similarity. Words outside the passage have none."""
        shares = PassageShares(self._tokens, *self._encoded, self.scorer).of(self.column)
        return split_over_words(word_spans(self.text), self._token_spans, shares)

    def key_point_tokens(self) -> np.ndarray:
        tokens = next(self.vectors.tokens([self.key_point]))
        shares = key_point_shares(self.scorer, self.column, tokens, *self._encoded)
        return split_over_words(word_spans(self.key_point), tokens.spans, shares)

    def alignment(self) -> tuple[Alignment, ...]:
        """For each of the key point's words. A word of several tokens is covered by what covers its heaviest."""
        if not len(words := self._encoded[1]):
            return ()
        weights, nearest, cosines = self.scorer.coverage.alignment(words, self.column)
        asked, said = word_spans(self.key_point), word_spans(self.text)
        tokens = next(self.vectors.tokens([self.key_point])).spans
        owners = np.array(words_of_tokens(asked, [tokens[row] for row in word_rows(tokens)]))
        covering = words_of_tokens(said, [self._token_spans[row] for row in word_rows(self._tokens.spans)])
        found = []
        for number, (start, end) in enumerate(asked):
            if len(own := np.flatnonzero(owners == number)):
                by, weight = covering[nearest[own[weights[own].argmax()]]], float(weights[own].sum())
                cosine = float(weights[own] @ cosines[own]) / weight
                found.append(
                    Alignment(
                        self.key_point[start:end], weight, self.text[slice(*said[by])] if by >= 0 else None, cosine
                    )
                )
        return tuple(found)

    @property
    def is_scorable(self) -> bool:
        return bool(self._pieces.texts and word_spans(self.text))

    @cached_property
    def _pieces(self) -> Passages:
        return split_passages([self.text], english=self.scorer.matcher.reads_only_english)

    @cached_property
    def _reading(self) -> Reading:
        return read(self._pieces, self.vectors)

    @cached_property
    def _row(self) -> int:
        return int(self.all_scores[:, self.column].argmax())

    @cached_property
    def _encoded(self) -> tuple[np.ndarray, Words]:
        (vector,), words = self.vectors.with_words([self._pieces.texts[self._row]])
        return vector, words

    @cached_property
    def _tokens(self) -> Tokens:
        return next(self.vectors.tokens([self._pieces.texts[self._row]]))

    @cached_property
    def _token_spans(self) -> list[tuple[int, int]]:
        return [(self.passage.start + start, self.passage.start + end) for start, end in self._tokens.spans]

    def _scores(self, pieces: Passages) -> np.ndarray:
        if not pieces.texts:
            return np.zeros((0, len(self.scorer.points)))
        return self.scorer.probabilities(read(pieces, self.vectors))
