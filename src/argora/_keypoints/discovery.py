"""Find the points that several people make, and word each as one of them did."""

import math
from collections import Counter
from collections.abc import Container, Sequence

import numpy as np

from argora._keypoints.clustering import centrality, cluster
from argora._keypoints.corpus import Pieces, Vectors, distinct
from argora._keypoints.matching import Answers
from argora._keypoints.pairs import Space, space_of
from argora._keypoints.propositions import is_proposition
from argora._keypoints.wording import awkwardness, wordings
from argora._models.matcher import Matcher

_MOST_PASSAGES = 6000
"""Clustering takes quadratic memory, so it sees a sample. Matching then sees every passage."""
_MOST_POINTS = 30
_SUPPORT = 0.3
_PIECE = 0.3
_CANDIDATES = 30
_LEAST_OPINION, _LEAST_GROUP_OPINION = 0.3, 0.88
_SAME_WORDING = 0.35
_LARGE_GROUP, _LARGE_GROUP_MARGIN = 100, 0.06
"""To lose a large point is worse than to repeat one."""
_RESTATES_TOPIC = 0.88
_FEW_ANSWERS = 5
"""Up to this many answers, one person is enough to make a point."""


def discover(answers: Answers, known: Sequence[str] = (), covered: np.ndarray | None = None) -> list[str]:
    """New key points, largest first. `covered` marks the passages that already make one of the `known` points."""
    matcher, vectors, pieces = answers.matcher, answers.vectors, answers.pieces
    space = space_of(matcher, answers.subject, answers.passages, one_side=answers.scope.stance is not None)
    claim = answers.subject if is_proposition(answers.scope.topic) else None

    people = _people_by_passage(pieces, covered, by_clause=claim is None)
    texts = distinct(people)[:_MOST_PASSAGES]
    says_something = _says_something(matcher, vectors.of(texts), claim)
    texts = [text for text, keep in zip(texts, says_something, strict=True) if keep] or texts
    if not texts:
        return []
    passages = vectors.of(texts)
    few_answers = len(set(pieces.owners.tolist())) <= _FEW_ANSWERS
    fewest = 1 if few_answers else max(2.0, _SUPPORT * math.sqrt(len(texts)))
    groups = cluster(space, passages, np.array([people[text] for text in texts]), fewest)

    opinion = matcher.traits(passages).opinion
    groups = [group for group in groups if opinion[group].mean() >= _LEAST_GROUP_OPINION] or groups

    sentences = {text for text, is_part in zip(pieces.texts, pieces.is_part, strict=True) if not is_part}
    found: list[str] = []
    for group in groups[:_MOST_POINTS]:
        text = _best_wording(space, vectors, [texts[index] for index in group], sentences, claim)
        repeats = space.closeness(vectors.of([*known, *found]), vectors.of([text]))
        doubt = _LARGE_GROUP_MARGIN * (len(group) >= _LARGE_GROUP)
        if not (repeats >= _SAME_WORDING + space.slack + doubt).any():
            found.append(text)
    return found


def _people_by_passage(pieces: Pieces, covered: np.ndarray | None, *, by_clause: bool) -> Counter[str]:
    """In answer to an open question, a sentence's clauses are separate points. In an argument, they are its steps."""
    is_split = (pieces.is_part == 0) & (np.append(pieces.is_part[1:], 0) == 1)
    left_out = (is_split if by_clause else pieces.is_part == 1) | (False if covered is None else covered)
    said = {(text, owner) for text, owner, out in zip(pieces.texts, pieces.owners, left_out, strict=True) if not out}
    return Counter(text for text, _ in said)


def _says_something(matcher: Matcher, passages: np.ndarray, claim: np.ndarray | None) -> np.ndarray:
    is_opinion = matcher.traits(passages).opinion >= _LEAST_OPINION
    return is_opinion if claim is None else is_opinion & (passages @ claim < _RESTATES_TOPIC)


def _best_wording(
    space: Space, vectors: Vectors, members: Sequence[str], sentences: Container[str], claim: np.ndarray | None
) -> str:
    """A whole sentence is preferred to a piece of one, which may have been cut in the wrong place."""
    passages = vectors.of(members)

    def merit(faults: Sequence[float], candidates: np.ndarray) -> np.ndarray:
        traits = space.matcher.traits(candidates)
        restates = 0 if claim is None else np.maximum(candidates @ claim - _RESTATES_TOPIC + 0.1, 0)
        style = 0.1 * traits.quality + 0.1 * traits.concision + 0.3 * traits.opinion - 0.3 * np.array(faults)
        return np.asarray(centrality(space, candidates, passages) + style - 3 * restates)

    options = [
        {
            text: awkwardness(text) + _PIECE * (n > 0 or member not in sentences)
            for n, text in enumerate(wordings(member))
        }
        for member in members
    ]
    promising = np.argsort(-merit([min(faults.values()) for faults in options], passages), kind="stable")[:_CANDIDATES]
    faults = {text: fault for index in promising[::-1] for text, fault in options[index].items()}
    texts = distinct(faults)
    return texts[int(merit([faults[text] for text in texts], vectors.of(texts)).argmax())]
