"""How each key point goes with people's ratings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from argora._records.key_points import KeyPoint, RatingEffect, lineage
from argora._statistics.tally import NOTHING, Finding, Tally

_FEWEST = 5
"""With fewer people, a mean would come close to giving away their own ratings."""
_BLOCK = 8192


def with_ratings(points: Sequence[KeyPoint], tally: Tally, findings: Mapping[str, Finding]) -> list[KeyPoint]:
    """Within each topic, a linear regression of each person's mean rating on the entries at the top of the frame.

    An entry further down takes the place of the one that it is under.
    """
    ratings = np.array([np.nan if response.rating is None else response.rating for response in tally.responses])
    by_topic, found = defaultdict(list), dict[str, RatingEffect]()
    for point in points if np.isfinite(ratings).any() else ():
        by_topic[point.topic].append(point)
    for theirs in by_topic.values():
        rows = np.unique(np.concatenate(list(map(tally.rows_meeting, theirs))))
        rows = rows[np.isfinite(ratings[rows]) & (tally.weights[tally.person[rows]] > 0)]
        people, places = np.unique(tally.person[rows], return_inverse=True)
        rated, weights = np.bincount(places, ratings[rows]) / np.bincount(places), tally.weights[people]
        makes = {p.id: np.isin(people, tally.person[findings.get(p.id, NOTHING).made]) for p in theirs}
        tops = {point.id: lineage(theirs, point.id)[-1] for point in theirs}
        fits: dict[tuple[str, ...], np.ndarray] = {}
        for id_ in (id_ for id_, own in makes.items() if own.sum() >= _FEWEST):
            terms = tuple(id_ if top == tops[id_] else top for top in dict.fromkeys(tops.values()))
            if terms not in fits:
                fits[terms] = _regression(np.column_stack([makes[term] for term in terms]), rated, weights)
            effect, low, high = fits[terms][terms.index(id_)].round(6).tolist()
            mean = round(float(np.average(rated[makes[id_]], weights=weights[makes[id_]])), 6)
            found[id_] = RatingEffect(int(makes[id_].sum()), mean, *((effect, (low, high)) if low <= high else ()))
    return [replace(point, rating=found.get(point.id)) for point in points]


def _regression(makes: np.ndarray, ratings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each column's weighted least-squares coefficient and 95% limits, or NaN where others explain the column away.

    The standard error is the larger of the classical one and HC3: a few people who agree would make HC3 too small.
    """
    root, blocks = np.sqrt(weights), [slice(first, first + _BLOCK) for first in range(0, len(ratings), _BLOCK)]

    def design(block: slice) -> np.ndarray:
        return np.column_stack([root[block], makes[block] * root[block, None]])

    gram = np.sum([(own := design(block)).T @ own for block in blocks], axis=0)
    inverse = np.linalg.pinv(gram, 1e-11, hermitian=True)
    effects = inverse @ np.sum([design(block).T @ (root * ratings)[block] for block in blocks], axis=0)
    robust, squares = np.zeros(len(effects)), 0.0
    for block in blocks:
        residuals, pulls = (root * ratings)[block] - (own := design(block)) @ effects, own @ inverse
        robust += np.square(residuals / np.maximum(1 - (pulls * own).sum(axis=1), 1e-6)) @ np.square(pulls)
        squares += residuals @ residuals
    is_told = np.diag(inverse @ gram)
    freedom = len(ratings) - round(is_told.sum())
    margins = stdtrit(freedom, 0.975) * np.sqrt(np.maximum(robust, np.diag(inverse) * squares / max(freedom, 1)))
    return np.where((is_told > 1 - 1e-6)[:, None], effects[:, None] + np.outer(margins, [0, -1, 1]), np.nan)[1:]
