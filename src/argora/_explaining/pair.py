"""One text and one key point under Argora's own scorer: the function that every method explains."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from argora._explaining.tokens import similarity_direction, split_over_words
from argora._explaining.words import word_spans
from argora._keypoints.matching.context import residuals, without_context
from argora._keypoints.matching.passages import Passages, best_of_each, split_passages
from argora._keypoints.matching.scoring import Scorer
from argora._models.encoders.vectors import Vectors
from argora._records.explanations import Steps
from argora._text.passages import Passage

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
        return best_of_each(self._scores(self.scorer, pieces), pieces.owners, len(texts))[:, self.column]

    def score_key_points(self, key_points: list[str]) -> np.ndarray:
        scores = []
        for wording, vector in zip(key_points, self.vectors.of(key_points), strict=True):
            points, wordings = self.scorer.points.copy(), list(self.scorer.wordings)
            points[self.column], wordings[self.column] = vector, wording
            scorer = replace(self.scorer, points=points, wordings=wordings)
            scores.append(self._scores(scorer, self._pieces)[:, self.column].max() if wording else 0)
        return np.array(scores)

    @cached_property
    def all_scores(self) -> np.ndarray:
        """The text's passages against all the scorer's points."""
        return self._scores(self.scorer, self._pieces)

    @cached_property
    def passage(self) -> Passage:
        """The one that gives the text its score."""
        return self._pieces.spans[int(self.all_scores[:, self.column].argmax())]

    def rival(self) -> int:
        """The column of the point for which that passage scores highest."""
        return int(self.all_scores[self.all_scores[:, self.column].argmax()].argmax())

    def steps(self) -> Steps:
        evidence = self.scorer.evidence(self._vector[None], np.array([self.passage.is_part], dtype=np.float32))
        calibration, kind, cell = self.scorer.matcher.calibration, self.scorer.kind, (0, self.column)
        same_point, same_side = self.scorer.factors(evidence, [self.text[self.passage.start : self.passage.end]])
        terms = {name: float(calibration.point[kind][name] * value[cell]) for name, value in evidence.point.items()}
        if same_point[cell] != self.scorer.factors(evidence)[0][cell]:
            terms = {"cross-encoder": float(logit(same_point[cell]))}
        return Steps(
            float(evidence.point["similarity"][cell]),
            float(same_point[cell]),
            float(same_side[cell]),
            terms,
            {name: float(calibration.side[kind][name] * value[cell]) for name, value in evidence.side.items()},
        )

    def text_tokens(self) -> np.ndarray:
        """Each word's share of the similarity. Words outside the passage have none."""
        start, end, _ = self.passage
        passage = self.text[start:end]
        tokens = next(self.vectors.tokens([passage]))
        shifted = replace(tokens, spans=[(start + a, start + b) for a, b in tokens.spans])
        return split_over_words(
            word_spans(self.text), shifted, similarity_direction(self.scorer, self.column, self._vector)
        )

    def key_point_tokens(self) -> np.ndarray:
        state = self.scorer.state
        own = without_context(self.scorer.points[self.column], state.context)
        length = np.linalg.norm(own) * np.linalg.norm(own / np.linalg.norm(own) + state.pull[self.column])
        direction = without_context(residuals(self._vector, state.context), state.context) / length
        return split_over_words(word_spans(self.key_point), next(self.vectors.tokens([self.key_point])), direction)

    @property
    def is_scorable(self) -> bool:
        return bool(self._pieces.texts and word_spans(self.text))

    @cached_property
    def _pieces(self) -> Passages:
        return split_passages([self.text], english=self.scorer.matcher.reads_only_english)

    @cached_property
    def _vector(self) -> np.ndarray:
        return np.asarray(self.vectors.of([self.text[self.passage.start : self.passage.end]])[0])

    def _scores(self, scorer: Scorer, pieces: Passages) -> np.ndarray:
        if not pieces.texts:
            return np.zeros((0, len(scorer.points)))
        return scorer.probabilities(self.vectors.of(pieces.texts), pieces.is_part, pieces.texts)
