"""Key points, their shares, and which responses meet them."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal

from argora._records.matches import Sentiment
from argora._records.responses import Scope
from argora._records.teaching import Lesson, Taught

Kind = Literal["theme", "point"]
"""A theme counts whoever talks about it, on any side. A point counts whoever asserts it."""
Doubt = Literal["near_threshold", "other_side"]
DOUBTS: Mapping[Doubt, str] = {
    "near_threshold": "The model is unsure of most of its matches.",
    "other_side": "More people make it than take its side, or most of them take the other.",
}
STANCE_NAMES = {1: "for", -1: "against", None: ""}
LISTS = ("also", "examples", "must_contain", "never_contain")
DEFINING = ("id", "text", "topic", "stance", "parent", "kind", "description", "label", *LISTS)
"""The fields that a user gives."""


@dataclass(frozen=True)
class Share:
    """`people` out of `base`. With survey weights, `share` is weighted.

    Unless the share is audited, its 95% `interval` covers sampling error alone, and not the model's mistakes.
    `differs` is 1 or -1 for a group whose share is above or below the others' by more than chance.
    """

    people: int
    base: int
    share: float
    interval: tuple[float, float]
    differs: int = 0


@dataclass(frozen=True)
class RatingEffect:
    """The `mean` rating of so many `people` who make a key point.

    `effect` is how much higher they rate than others who raise the same other themes, with its 95% `interval`. It is
    an association, not a cause, and is None if the data cannot tell.
    """

    people: int
    mean: float
    effect: float | None = None
    interval: tuple[float, float] | None = None


@dataclass(frozen=True, kw_only=True)
class KeyPoint:
    """A key point and its counts.

    Its `kind` is "theme" or "point", and is inferred if it is None. A theme also counts everyone under its points.
    `people` made this point itself, out of the `base` who gave an answer that could meet it. `subtree_people` made
    it or any point nested under it. `groups[column][value]` is its share within one group.

    `audit` is the share corrected by an audit, with the counts in its sample. `subtree` and `subtree_audit` are the
    shares with the points nested under it, if it has any. An answer can also match by the wordings in `also`, by the
    `description`, or by saying what one of the `examples` says.
    `without_campaigns` is the share among the other answers, if any that could meet the point is in a campaign.

    `sentiment` divides its people by the sentiment of their passages, and `quotes` are three typical ones. Of a theme's
    people, `theme_only` make none of its points. `check` has the reasons, if any, to doubt its count.

    A sentence counts only if it has one of the terms in `must_contain`, and none of those in `never_contain`. `taught`
    says what labels have taught it, if any have. `group_audits` are like `groups`, for those with enough audit labels.

    A `label` is shown in place of the `text`, and changes no figure. `waves` has its share in each wave, in order.
    """

    id: str
    text: str
    label: str | None = None
    kind: Kind | None = None
    topic: str | None = None
    stance: int | None = None
    parent: str | None = None
    people: int = 0
    mentions: int = 0
    share: float = 0.0
    base: int = 0
    interval: tuple[float, float] = (0.0, 1.0)
    audit: Share | None = None
    without_campaigns: Share | None = None
    subtree_people: int = 0
    subtree: Share | None = None
    subtree_audit: Share | None = None
    also: tuple[str, ...] = ()
    description: str | None = None
    examples: tuple[str, ...] = ()
    must_contain: tuple[str, ...] = ()
    never_contain: tuple[str, ...] = ()
    opposes: tuple[str, ...] = ()
    discovered: bool = False
    telling_words: tuple[str, ...] = ()
    quotes: tuple[str, ...] = ()
    sentiment: Mapping[Sentiment, int] = field(default_factory=dict)
    theme_only: int | None = None
    check: tuple[Doubt, ...] = ()
    groups: Mapping[str, Mapping[str, Share]] = field(default_factory=dict)
    group_audits: Mapping[str, Mapping[str, Share]] = field(default_factory=dict)
    waves: Mapping[str, Share] = field(default_factory=dict)
    rating: RatingEffect | None = None
    taught: Taught | None = None
    _lesson: Lesson | None = field(default=None, repr=False)
    _learned: Lesson | None = field(default=None, repr=False)
    """The lesson that it came with, and the one that it has after this run's labels."""

    @property
    def name(self) -> str:
        """What it is shown as."""
        return self.label or self.text

    @property
    def _uncounted(self) -> "KeyPoint":
        return KeyPoint(**{name: getattr(self, name) for name in (*DEFINING, "discovered", "_lesson")})

    @property
    def _has_rules(self) -> bool:
        return bool(self.must_contain or self.never_contain)

    @property
    def _wordings(self) -> tuple[str, ...]:
        described = [f"{self.text}: {self.description}"] if self.description else []
        return self.text, *self.also, *described, *self.examples

    @property
    def _own(self) -> Share:
        return Share(self.people, self.base, self.share, self.interval)


def by_wording(points: Iterable[KeyPoint]) -> list[KeyPoint]:
    """A point for each wording, under the id of the point that has it."""
    return [replace(p, text=text, also=(), description=None, examples=()) for p in points for text in p._wordings]


def lineage(points: Iterable[KeyPoint], id_: str | None) -> list[str]:
    """The ids of a point and of all that it is nested under."""
    return list(_upwards({point.id: point.parent for point in points}, id_))


def themes_above(points: Sequence[KeyPoint]) -> dict[str, list[str]]:
    """By each point's id, the ids of those themes among them that it is nested under."""
    themes, parents = {p.id for p in points if p.kind == "theme"}, {p.id: p.parent for p in points}
    return {point.id: [id_ for id_ in _upwards(parents, point.parent) if id_ in themes] for point in points}


def _upwards(parents: Mapping[str, str | None], id_: str | None) -> Iterator[str]:
    while id_ is not None and id_ in parents:
        yield id_
        id_ = parents[id_]


def free_ids(taken: Container[str]) -> Iterator[str]:
    return (id_ for id_ in map("k{}".format, count(1)) if id_ not in taken)


def points_by_scope(points: Sequence[KeyPoint], scopes: Collection[Scope]) -> dict[Scope, list[KeyPoint]]:
    """A response meets the points of its own topic and stance. Where either has none, it is no obstacle."""

    def meets(mine: object, theirs: object) -> bool:
        return mine is None or theirs is None or mine == theirs

    return {
        scope: [p for p in points if meets(p.topic, scope.topic) and meets(p.stance, scope.stance)] for scope in scopes
    }


def is_one_sided(scope: Scope, points: Sequence[KeyPoint]) -> bool:
    """Whether the user has said that these answers and points all take one side."""
    return scope.stance is not None and all(p.stance == scope.stance or p.kind == "theme" for p in points)


def in_scoring_order(points: Sequence[KeyPoint]) -> list[KeyPoint]:
    """So that not even rounding depends on the order in which points were listed."""
    return sorted(points, key=lambda point: (point.text, point.stance or 0, point.id))
