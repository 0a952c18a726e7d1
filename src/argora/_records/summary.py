"""The data of a summary."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from argora._records.key_points import KeyPoint, Share
from argora._records.responses import STATUSES, Response, Scope, TopicKind
from argora._records.sources import Notice, Source
from argora._records.teaching import Teaching


class ScorerState(NamedTuple):
    """What a run learns from its answers, without labels.

    `pull` moves each key point towards the passages that clearly make it. `regression` predicts from a passage's vector
    how clearly it makes each point, as fitted to the scorer's own verdicts. Its last column is the intercept.
    """

    context: np.ndarray
    pull: np.ndarray
    regression: np.ndarray


class SavedScorer(NamedTuple):
    key_points: tuple[str, ...]
    state: ScorerState


@dataclass(frozen=True)
class TopicShares:
    """Of the people who answered a topic: those on each of its `sides`, and those who gave each `bare` answer.

    With their weights they tell as much as `effective_people` would without.
    """

    topic: str | None
    sides: Mapping[str, Share]
    bare: Mapping[str, Share]
    effective_people: int


@dataclass(frozen=True, kw_only=True, repr=False)
class SummaryData:
    key_points: tuple[KeyPoint, ...]
    responses: tuple[Response, ...]
    warnings: tuple[str, ...]
    title: str | None
    strictness: float
    stances_given: bool
    model: str
    model_digest: str
    tagger: str | None = None
    tagger_digest: str | None = None
    redacted: bool = False
    min_group: int = 0
    version: str
    topic_kind: TopicKind | None = None
    sources: tuple[Source, ...] = ()
    withheld_groups: tuple[str, ...] = ()
    withheld_weights: bool = False
    teaching: Teaching | None = None
    _scorers: Mapping[Scope, SavedScorer] = field(compare=False)
    _notices: tuple[Notice, ...] = ()
    _weighted_topics: tuple[TopicShares, ...] = ()
    """Kept when the weights are withheld, since they cannot be worked out again."""
    _folder: Path | None = field(default=None, compare=False)
    """Where it was loaded from, as masked as it is now."""

    @property
    def totals(self) -> dict[str, int]:
        """The rows, how many have each status, and the people who gave an answer."""
        statuses = Counter(response.status for response in self.responses)
        people = {response.author or index for index, response in enumerate(self.responses) if response.answered}
        by_status = {str(status): statuses[status] for status in STATUSES}
        return {"rows": len(self.responses), **by_status, "people": len(people)}

    @property
    def _counts_documents(self) -> bool:
        return bool(self.tagger) and not any(response.author for response in self.responses)

    @property
    def _is_weighted(self) -> bool:
        return self.withheld_weights or any(response.weight is not None for response in self.responses)


AnySummary = TypeVar("AnySummary", bound=SummaryData)
