"""Word a group of passages as one of its members did: the wording that best stands for them all."""

from collections.abc import Sequence

import numpy as np

from argora._keypoints.clustering import centrality
from argora._keypoints.corpus import distinct
from argora._keypoints.matching import Answers
from argora._keypoints.pairs import Space
from argora._keypoints.vocabulary import GroupWords, stem_counts, stems
from argora._keypoints.wording import awkwardness, dangles, shortenings, wordings

RESTATES_TOPIC = 0.88
_CANDIDATES = 12
_PIECE = 0.3
"""A piece of a sentence is a fault of this size, since it may have been cut in the wrong place."""
_TYPICAL, _PARTICULAR = 0.25, 0.035


class Namer:
    """`claim` is the topic's vector if the topic is a proposition. `texts` are all the passages that were grouped."""

    def __init__(self, answers: Answers, space: Space, claim: np.ndarray | None, texts: Sequence[str]) -> None:
        self._vectors, self._space, self._claim = answers.vectors, space, claim
        self._topic_words = frozenset() if claim is None else stems(answers.scope.topic or "")
        self._overall, self._n_all = stem_counts(texts), len(texts)
        pieces = answers.pieces
        self._sentences = {text for text, is_part in zip(pieces.texts, pieces.is_part, strict=True) if not is_part}

    def stands_alone(self, text: str) -> bool:
        """It needs no earlier sentence, and says more than yes or no to the topic."""
        return not dangles(text) and bool(stems(text) - self._topic_words)

    def name(self, members: list[str]) -> str:
        """A wording must be encoded to be judged, so only those of the most promising members are."""
        passages, words = self._vectors.of(members), GroupWords(members, self._overall, self._n_all)
        options = [self._styles(member, words) for member in members]
        promise = self._merit(passages, passages) + [max(styles.values()) for styles in options]
        styles: dict[str, float] = {}
        for index in np.argsort(-promise, kind="stable")[:_CANDIDATES][::-1]:
            styles |= dict(sorted(options[index].items(), key=lambda item: -item[1])[:2])
        texts = distinct(styles)
        return texts[int((self._merit(self._vectors.of(texts), passages) + [styles[text] for text in texts]).argmax())]

    def _styles(self, member: str, words: GroupWords) -> dict[str, float]:
        """Each wording of the member, and how well it would read as the group's heading."""
        whole = wordings(member)
        styles = {}
        for text in dict.fromkeys([*whole, *(short for wording in whole for short in shortenings(wording))]):
            is_piece = text != whole[0] or member not in self._sentences
            faults = awkwardness(text) + _PIECE * is_piece + (not self.stands_alone(text))
            styles[text] = _TYPICAL * words.typicality(text) - _PARTICULAR * words.particulars(text) - 0.3 * faults
        return styles

    def _merit(self, candidates: np.ndarray, members: np.ndarray) -> np.ndarray:
        traits = self._space.matcher.traits(candidates)
        restates = 0 if self._claim is None else np.maximum(candidates @ self._claim - RESTATES_TOPIC + 0.1, 0)
        manner = 0.1 * traits.quality + 0.1 * traits.concision + 0.3 * traits.opinion
        return np.asarray(centrality(self._space, candidates, members) + manner - 3 * restates)
