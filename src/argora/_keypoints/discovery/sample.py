"""The passages that discovery works on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from argora._keypoints.discovery.lexicon import Lexicon
from argora._keypoints.matching.context import residuals
from argora._keypoints.matching.people import hashed_people
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._models.encoders.encoder import unit_length
from argora._records.responses import Scope
from argora._text.campaigns import usual_text


class _Said(NamedTuple):
    """`person` is a hash. The passage `is_cut` from a longer sentence, or `is_all` that its answer says."""

    person: int
    text: str
    is_cut: bool
    is_all: bool
    campaign: str


class Sample:
    """The passages of some people who answered one topic, in an order that does not depend on that of the rows.

    Someone's passages weigh the square root of their number together, and so do the copies of one passage.
    `n_people` counts a campaign as one. Only the passages that `are_open` are drawn.
    """

    def __init__(
        self, scopes: Sequence[ScopeAnswers], scope: Scope, most_passages: int, are_open: np.ndarray | bool = True
    ) -> None:
        said = sorted({one for answers in scopes for one in _passages(answers, most_passages // len(scopes), are_open)})
        self.texts, self.is_cut, self.is_all = (
            [getattr(one, name) for one in said] for name in ("text", "is_cut", "is_all")
        )
        self.people = np.unique(np.array([one.person for one in said], dtype=np.uint64), return_inverse=True)[1]
        copies = Counter(self.texts)
        sizes = np.bincount(self.people)[self.people] * [copies[text] for text in self.texts]
        self.weights = (sizes**-0.5).astype(np.float32)
        self.n_people = len({one.campaign or one.person for one in said})
        self.answers = scopes[0].of_passages(scope, self.texts)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.texts, self.people)

    def cosines(self, labels: Sequence[str]) -> np.ndarray:
        """(texts, labels), without the context."""
        return np.asarray(self._residuals @ residuals(self.answers.vectors.of(labels), self.answers.context).T)

    def centrality(self, labels: Sequence[str], members: np.ndarray) -> np.ndarray:
        """The cosine of each label with the mean of its members, which are (texts, labels).

        It stays above 0, since where everyone says one thing, that is the context and what is left is noise.
        """
        own = residuals(self.answers.vectors.of(labels), self.answers.context)
        return np.asarray(np.maximum((own * unit_length(members.T @ self._residuals)).sum(axis=1), 0.05))

    def people_in(self, is_chosen: np.ndarray) -> int:
        return len(np.unique(self.people[is_chosen]))

    @cached_property
    def _residuals(self) -> np.ndarray:
        return residuals(self.answers.vectors.of(self.texts), self.answers.context)


def are_usable(answers: ScopeAnswers) -> np.ndarray:
    """In answer to an open question, a sentence's clauses are separate points. In an argument, they are its steps."""
    pieces = answers.passages
    return np.asarray(
        answers.is_fair & ~(pieces.is_joined | (pieces.is_part if answers.is_proposition else pieces.is_split))
    )


def _passages(answers: ScopeAnswers, most: int, are_open: np.ndarray | bool) -> Iterator[_Said]:
    """What only one sender adds to a campaign's text is left out, since the variants would crowd out everyone else."""
    pieces, people = answers.passages, hashed_people(answers.texts, answers.author_names, answers.scope.stance)
    rows = np.flatnonzero(are_usable(answers) & are_open)
    owners = pieces.owners[rows]
    last = np.sort(people[owners])[:most].max(initial=0)
    is_drawn, sizes = people[owners] <= last, np.bincount(pieces.owners)
    drawn = list(zip(rows[is_drawn].tolist(), owners[is_drawn].tolist(), strict=True))
    senders: dict[str | None, Counter[str]] = defaultdict(Counter)
    for owner in {owner for _, owner in drawn if answers.campaigns[owner]}:
        senders[answers.campaigns[owner]][answers.texts[owner]] += 1
    usual = {campaign: usual_text(texts) for campaign, texts in senders.items()}
    uses = Counter(pieces.texts[row] for row, _ in drawn)
    for row, owner in drawn:
        text, campaign = pieces.texts[row], answers.campaigns[owner]
        if not campaign or uses[text] > 1 or answers.texts[owner] == usual[campaign]:
            yield _Said(int(people[owner]), text, bool(pieces.is_part[row]), bool(sizes[owner] == 1), campaign or "")
