"""Drop the discovered points that add nothing, judged by what the matcher does without them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argora._keypoints.matching.reading import read
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._keypoints.matching.scoring import scorer_for
from argora._records.key_points import KeyPoint, free_ids

_SURE = 0.6
"""The mean score that the people of a point need, if they are only just enough."""
_NEARLY = 0.8
"""A passage would go to another point if it reaches this share of the strictness there."""
_ABSORBED = 0.8
"""A point repeats others if they would match this share of its passages in its absence."""
_SPECIAL_CASE = 0.5
"""It is a special case of another, and no repeat, if it would match less than this share of the other's."""
_LARGE = 20
"""The people that a special case needs to be worth a line."""


def pruned(
    answers: ScopeAnswers, known: Sequence[KeyPoint], found: Sequence[KeyPoint], fewest: float, most: Sequence[float]
) -> list[KeyPoint]:
    """Those of `found` that are the best match for from `fewest` to their `most` people, and repeat no other.

    The smallest go first.
    """
    if not found:
        return []
    points = [
        *known,
        *(replace(point, id=id_) for point, id_ in zip(found, free_ids({p.id for p in known}), strict=False)),
    ]
    strictness = answers.matcher.calibration.strictness
    pieces, scorer = answers.passages, answers.scorer(points)
    authors, scores = answers.authors[pieces.owners], answers.scores(scorer)
    best = _best(scores, strictness)
    kept = list(range(len(points)))

    def own(point: int) -> np.ndarray:
        return np.flatnonzero(best == point)

    def people(point: int) -> int:
        return len(np.unique(authors[own(point)]))

    def expected_people(point: int) -> float:
        surest = np.zeros(len(answers.texts))
        np.maximum.at(surest, authors[own(point)], scores[own(point), point])
        return float(surest.sum().round(4))

    def without(point: int) -> np.ndarray:
        """The scores that the point's passages would have."""
        others, theirs = [other for other in kept if other != point], np.zeros_like(scores[own(point)])
        if others and len(theirs):
            state = scorer.state._replace(pull=scorer.state.pull[others], regression=scorer.state.regression[others])
            rest = scorer_for(
                answers.matcher, answers.vectors, [scorer.wordings[n] for n in others], scorer.setting, state
            )
            rows = np.flatnonzero(np.isin(pieces.owners, pieces.owners[own(point)]))
            whole = rest.probabilities(read(pieces.at(rows, pieces.owners[rows]), answers.vectors))
            theirs[:, others] = whole[best[rows] == point]
        return theirs

    for point in sorted(range(len(known), len(points)), key=lambda point: (people(point), -point)):
        heirs = _best(instead := without(point), _NEARLY * strictness)
        stays = fewest <= people(point) <= most[point - len(known)]
        stays = stays and (fewest == 1 or expected_people(point) >= _SURE * fewest)
        if stays and (heirs >= 0).mean() >= _ABSORBED:
            heir = int(np.bincount(heirs[heirs >= 0]).argmax())
            reverse = (_best(without(heir), _NEARLY * strictness) == point).sum()
            stays = people(point) >= _LARGE and reverse < _SPECIAL_CASE * len(own(heir))
        if not stays:
            rows = own(point)
            scores[rows], best[rows] = instead, _best(instead, strictness)
            kept.remove(point)
    return [found[index - len(known)] for index in kept[len(known) :]]


def _best(scores: np.ndarray, strictness: float) -> np.ndarray:
    return np.where(scores.round(4).max(axis=1) >= strictness, scores.round(4).argmax(axis=1), -1)
