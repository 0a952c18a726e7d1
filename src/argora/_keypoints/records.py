"""What a summary is made of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from argora._reading.arguments import MinedText

Status = Literal["matched", "unmatched", "non_answer", "empty", "excluded"]
Bare = Literal["yes", "no", "none"]
STATUSES: tuple[Status, ...] = ("matched", "unmatched", "non_answer", "empty", "excluded")


@dataclass(frozen=True, slots=True)
class Match:
    """The passage `text[start:end]` makes the key point, with probability `score`.

    `words` holds (start, end, weight) for each word of the passage, where the report shades it.
    """

    key_point: str
    start: int
    end: int
    score: float
    words: tuple[tuple[int, int, float], ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Response:
    """One input row and what became of it.

    `near_misses` scored below the strictness. `copies` is the number of rows with this text, this one included.
    Rows with the same `campaign` are copies or near copies that many people sent.
    `stance` is 1 for the topic and -1 against it. `votes` are Polis's agrees and disagrees. Where claims are
    counted, `mined` has the row's claims and premises. An answer is `bare` if it says only "yes", "no" or "none".
    For a group column in which several could be ticked, `options` has those that were.

    By key point id, `decisions` are a reviewer's, and `audit` has the labels of this person if they were sampled.
    """

    id: str
    text: str
    status: Status
    matches: tuple[Match, ...] = ()
    near_misses: tuple[Match, ...] = ()
    author: str | None = None
    topic: str | None = None
    stance: int | None = None
    groups: Mapping[str, str] = field(default_factory=dict)
    votes: tuple[int, int] | None = None
    reason: str | None = None
    copies: int = 1
    campaign: str | None = None
    weight: float | None = None
    decisions: Mapping[str, bool] = field(default_factory=dict)
    audit: Mapping[str, bool] = field(default_factory=dict)
    mined: MinedText | None = field(default=None, repr=False)
    bare: Bare | None = None
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def _is_scored(self) -> bool:
        """A bare answer is in the denominator, but it makes no point."""
        return self.answered and not self.bare

    @property
    def _claims(self) -> list[tuple[int, int]] | None:
        """The parts of the text that are scored, if not all of it is."""
        return [(claim.start, claim.end) for claim in self.mined.claims] if self.mined else None

    @property
    def answered(self) -> bool:
        return self.status in ("matched", "unmatched")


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


@dataclass(frozen=True, kw_only=True)
class KeyPoint:
    """A key point and its counts.

    `people` made this point itself, out of the `base` who gave an answer that could meet it. `subtree_people` made
    it or any point nested under it. `groups[column][value]` is its share within one group.

    `audit` is the share corrected by an audit, with the counts in its sample. `subtree` and `subtree_audit` are the
    shares with the points nested under it, if it has any. An answer can also match by the wordings in `also`.
    `without_campaigns` is the share among the other answers, if any that could meet the point is in a campaign.
    """

    id: str
    text: str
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
    opposes: tuple[str, ...] = ()
    discovered: bool = False
    telling_words: tuple[str, ...] = ()
    groups: Mapping[str, Mapping[str, Share]] = field(default_factory=dict)

    @property
    def _own(self) -> Share:
        return Share(self.people, self.base, self.share, self.interval)


def by_wording(points: Iterable[KeyPoint]) -> list[KeyPoint]:
    """A point for each wording, under the id of the point that has it."""
    return [replace(point, text=text, also=()) for point in points for text in (point.text, *point.also)]


def lineage(points: Iterable[KeyPoint], id_: str | None) -> list[str]:
    """The ids of a point and of all that it is nested under."""
    parents, line = {point.id: point.parent for point in points}, []
    while id_ is not None:
        line.append(id_)
        id_ = parents[id_]
    return line
