"""Word a group of passages as one of its members did: the wording that best stands for them all."""

from collections.abc import Callable, Sequence

import numpy as np

from argora._keypoints.discovery.clustering import centrality
from argora._keypoints.discovery.vocabulary import GroupWords, stem_counts, stems
from argora._keypoints.discovery.wording import awkwardness, dangles, shortenings, wordings
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._keypoints.matching.space import Space
from argora._text.hashing import distinct

Namer = Callable[[Sequence[Sequence[str]]], Sequence[str]]
"""From groups of passages to a wording for each."""

RESTATES_TOPIC = 0.88
_CANDIDATES = 12
_PIECE, _CUT = 0.3, 0.1
"""The fault of a clause and of a shortening, since either may have been cut in the wrong place."""
_STRAY = 0.3
"""The fault of naming another group's subject, which makes a point sound narrower than what it counts."""
_TYPICAL, _PARTICULAR, _FAULT = 0.2, 0.02, 0.3


class ExtractiveNamer:
    """`claim` is the topic's vector if the topic is a proposition. `groups` are lists of passages."""

    def __init__(
        self, answers: ScopeAnswers, space: Space, claim: np.ndarray | None, groups: Sequence[list[str]]
    ) -> None:
        self._vectors, self._space, self._claim, self._groups = answers.vectors, space, claim, groups
        self._topic_words = frozenset() if claim is None else stems(answers.scope.topic or "")
        overall, n_all = stem_counts(text for group in groups for text in group), sum(map(len, groups))
        self._words = [GroupWords(group, overall, n_all) for group in groups]
        self._subjects = frozenset().union(*(words.subjects for words in self._words)) - self._topic_words
        pieces = answers.passages
        self._sentences = {text for text, is_part in zip(pieces.texts, pieces.is_part, strict=True) if not is_part}

    def stands_alone(self, text: str) -> bool:
        """It needs no earlier sentence, and says more than yes or no to the topic."""
        return not dangles(text) and bool(stems(text) - self._topic_words)

    def names(self) -> list[str]:
        return [self._name(*pair) for pair in zip(self._groups, self._words, strict=True)]

    def _name(self, members: list[str], words: GroupWords) -> str:
        """A wording must be encoded to be judged, so only those of the most promising members are."""
        passages = self._vectors.of(members)
        options = self._promising(members, self._merit(passages, passages, range(len(members))).tolist(), words)
        source = {
            text: index
            for index in reversed(options)
            for text in sorted(options[index], key=options[index].__getitem__, reverse=True)[:2]
        }
        texts = distinct(source)
        merits = self._merit(self._vectors.of(texts), passages, [source[text] for text in texts])
        return texts[int((merits + [options[source[text]][text] for text in texts]).argmax())]

    def _promising(self, members: list[str], merits: list[float], words: GroupWords) -> dict[int, dict[str, float]]:
        """The styles of the members with most merit and style together, best first. No style is above `_TYPICAL`."""
        best: list[tuple[float, int]] = []
        styles = {}
        for index in sorted(range(len(members)), key=merits.__getitem__, reverse=True):
            if len(best) == _CANDIDATES and merits[index] + _TYPICAL < -best[-1][0]:
                break
            styles[index] = self._styles(members[index], words)
            best = sorted([*best, (-merits[index] - max(styles[index].values()), index)])[:_CANDIDATES]
        return {index: styles[index] for _, index in best}

    def _styles(self, member: str, words: GroupWords) -> dict[str, float]:
        """Each wording of the member, and how well it would read as the group's heading."""
        styles: dict[str, float] = {}
        for index, wording in enumerate(wordings(member)):
            is_piece = index > 0 or member not in self._sentences
            for text in (wording, *shortenings(wording)):
                faults = awkwardness(text) + _PIECE * is_piece + _CUT * (text != wording)
                faults += _STRAY * words.strays(text, self._subjects) + (not self.stands_alone(text))
                style = _TYPICAL * words.typicality(text) - _PARTICULAR * words.particulars(text) - _FAULT * faults
                styles.setdefault(text, style)
        return styles

    def _merit(self, candidates: np.ndarray, members: np.ndarray, sources: Sequence[int]) -> np.ndarray:
        traits = self._space.matcher.traits(candidates)
        restates = 0 if self._claim is None else np.maximum(candidates @ self._claim - RESTATES_TOPIC + 0.1, 0)
        manner = 0.1 * traits.quality + 0.1 * traits.concision + 0.3 * traits.opinion
        return np.asarray(centrality(self._space, candidates, members, sources) + manner - 3 * restates)
