"""Which responses meet which key points."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

from argora._keypoints.records import KeyPoint, Response
from argora._reading.key_points import Point

P = TypeVar("P", Point, KeyPoint)


class Scope(NamedTuple):
    """The responses of one topic and, if the user gave stances, of one stance."""

    topic: str | None
    stance: int | None


def scope_of(response: Response, *, stances_given: bool) -> Scope:
    return Scope(response.topic, response.stance if stances_given else None)


def points_by_scope(points: Sequence[P], scopes: Collection[Scope]) -> dict[Scope, list[P]]:
    """A response meets the points of its own topic and stance. Where either has none, it is no obstacle."""

    def meets(mine: object, theirs: object) -> bool:
        return mine is None or theirs is None or mine == theirs

    return {
        scope: [p for p in points if meets(p.topic, scope.topic) and meets(p.stance, scope.stance)] for scope in scopes
    }


def is_one_sided(scope: Scope, points: Sequence[KeyPoint]) -> bool:
    """Whether the user has said that these answers and points all take one side."""
    return scope.stance is not None and all(point.stance == scope.stance for point in points)
