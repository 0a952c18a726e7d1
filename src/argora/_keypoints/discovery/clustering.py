"""Group passages that make the same point."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from argora._keypoints.matching.context import residuals
from argora._keypoints.matching.space import Space
from argora._models.encoders.encoder import unit_length

_LINK = 0.12
"""The mean closeness at which two groups of passages are joined."""
_JOIN = 0.18
"""The closeness to a group's centre at which a passage belongs to it."""
_MERGE = 0.58
"""The closeness at which two groups' centres say the same thing."""
_SMALL_GROUP, _SIZE_PENALTY = 5, 0.025
"""The centres of large groups have little noise and so look closer. They need more to merge."""
_SEED = 0.07
"""In a large run, a few passages are close by chance, so a group needs more people to start with."""
_ALIKE, _CLASH = 0.3, -2.5
"""Two passages clash if they are this similar, and the log-odds that they agree are this low."""
_FEWEST_IN_CAMP, _CAMP_SHARE = 2, 0.05
_ROUNDS = 3
_BLOCK = 512


def cluster(space: Space, vectors: np.ndarray, authors: Sequence[set[int]], fewest: int) -> list[np.ndarray]:
    """The passages of each group that at least `fewest` of their authors make, largest first.

    Average linkage finds tight groups. Passages then move to the nearest centre, and centres that come together merge.
    """
    labels = _linked(space, vectors)
    seeds = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    groups = supported(seeds, authors, fewest + (fewest > 1) * int(_SEED * len(vectors) ** 0.5))
    for _ in range(_ROUNDS):
        if not groups:
            break
        closeness = space.closeness(vectors, _centres(vectors, _regrouped(space, vectors, groups)))
        nearest = np.where(closeness.max(axis=1) >= _JOIN + space.slack, closeness.argmax(axis=1), -1)
        groups = supported([np.flatnonzero(nearest == i) for i in range(closeness.shape[1])], authors, fewest)
    return supported(_regrouped(space, vectors, groups), authors, fewest)


def centrality(space: Space, candidates: np.ndarray, members: np.ndarray, sources: Sequence[int]) -> np.ndarray:
    """The closeness of each candidate to the centre of the members, without the one that it comes from."""
    plain = residuals(members, space.context)
    centres = unit_length(plain.sum(axis=0) - plain[list(sources)] * (len(members) > 1))
    whole = members.mean(axis=0, keepdims=True)
    penalty = space.closeness(candidates, whole) - space.similarity(candidates, whole)
    return (residuals(candidates, space.context) * centres).sum(axis=1) + penalty[:, 0]


def _linked(space: Space, vectors: np.ndarray) -> np.ndarray:
    if len(vectors) < 2:
        return np.ones(len(vectors), dtype=int)
    distances = [
        np.maximum(1 - row[index + 1 :], 0)
        for start in range(0, len(vectors), _BLOCK)
        for index, row in enumerate(space.closeness(vectors[start : start + _BLOCK], vectors[start:]))
    ]
    tree = linkage(np.concatenate(distances, dtype=np.float64), method="average")
    return np.asarray(fcluster(tree, 1 - _LINK - space.slack, criterion="distance"))


def _centres(vectors: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    return np.array([vectors[group].mean(axis=0) for group in groups])


def _regrouped(space: Space, vectors: np.ndarray, groups: list[np.ndarray]) -> list[np.ndarray]:
    return [camp for group in _merged(space, vectors, groups) for camp in _camps(space, vectors, group)]


def _camps(space: Space, vectors: np.ndarray, group: np.ndarray) -> list[np.ndarray]:
    """The group, or its two sides. Passages that take no side, such as "Cycle lanes", can hold opposites together."""
    if space.one_side or len(group) < 2 * _FEWEST_IN_CAMP:
        return [group]
    members = vectors[group]
    agreement, is_alike = space.agreement(members, members), space.similarity(members, members) > _ALIKE + space.slack
    clashes = is_alike & (agreement < _CLASH)
    lone = clashes.sum(axis=1).argmax()
    one, other = clashes[clashes[lone]].any(axis=0) & ~clashes[lone], clashes[lone]
    if min(one.sum(), other.sum()) < max(_FEWEST_IN_CAMP, _CAMP_SHARE * len(group)):
        return [group]
    leans_to_one = agreement[:, one].mean(axis=1) > agreement[:, other].mean(axis=1)
    return [camp for camp in (group[leans_to_one], group[~leans_to_one]) if len(camp)]


def _merged(space: Space, vectors: np.ndarray, groups: list[np.ndarray]) -> list[np.ndarray]:
    groups, centres = list(groups), _centres(vectors, groups)
    while len(groups) > 1:
        sizes = np.log(np.maximum([len(group) / _SMALL_GROUP for group in groups], 1)) ** 2
        closeness = np.triu(space.closeness(centres, centres) - _SIZE_PENALTY * np.minimum.outer(sizes, sizes), 1)
        first, second = np.unravel_index(closeness.argmax(), closeness.shape)
        if closeness[first, second] < _MERGE:
            break
        groups[first] = np.concatenate([groups[first], groups.pop(second)])
        centres = np.delete(centres, second, axis=0)
        centres[first] = vectors[groups[first]].mean(axis=0)
    return groups


def supported(groups: list[np.ndarray], authors: Sequence[set[int]], fewest: int) -> list[np.ndarray]:
    counted = [(len(set().union(*(authors[index] for index in group))), group) for group in groups]
    return [group for people, group in sorted(counted, key=lambda pair: -pair[0]) if people >= fewest]
