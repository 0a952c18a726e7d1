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
    """A response meets the points of its own topic and stance.

    A point without a topic meets every topic, unless a blank is a topic of its own: that is, some responses lack
    one while some points have one. Where no response has a topic, the points' topics are ignored. Likewise stances.
    """

    def meets(mine: object, theirs: object, all_mine: set[object], all_theirs: set[object]) -> bool:
        blank_is_its_own = None in all_theirs and all_mine != {None}
        return mine == theirs or all_theirs == {None} or (mine is None and not blank_is_its_own)

    point_topics: set[object] = {point.topic for point in points}
    scope_topics: set[object] = {scope.topic for scope in scopes}
    scope_stances: set[object] = {scope.stance for scope in scopes}
    met = {}
    for scope in scopes:
        on_topic = [point for point in points if meets(point.topic, scope.topic, point_topics, scope_topics)]
        point_stances: set[object] = {point.stance for point in on_topic}
        met[scope] = [point for point in on_topic if meets(point.stance, scope.stance, point_stances, scope_stances)]
    return met
