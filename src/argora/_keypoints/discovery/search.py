"""Find a topic's themes, and the points that several people make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from numbers import Integral
from typing import Literal, get_args

import numpy as np

from argora._errors import ArgoraError
from argora._keypoints.discovery.candidates import candidates
from argora._keypoints.discovery.sample import Sample, are_usable
from argora._keypoints.discovery.selection import Selection
from argora._keypoints.matching.passages import unsplit
from argora._keypoints.matching.reading import read
from argora._keypoints.matching.scope_answers import ScopeAnswers, best_wording
from argora._keypoints.rating import Rating
from argora._records.key_points import KeyPoint, Kind, by_wording, in_scoring_order, points_by_scope
from argora._records.responses import Scope

Detail = Literal["coarse", "normal", "fine"]
_Limits = tuple[float, int, int]
"""How many people a label must newly cover, the usual number of labels, and the most."""

_MOST_THEMES = 200
_ROUNDS = 4
"""The choice is made again without the labels that failed their check, so many times at most."""


@dataclass(frozen=True)
class Request:
    """What the user asks of discovery. Without a number of `themes`, the answers and the `detail` decide.

    Two people must make each entry at the `strictness`.
    """

    strictness: float
    themes: int | None = None
    detail: Detail = "normal"

    def __post_init__(self) -> None:
        if self.detail not in get_args(Detail):
            raise ArgoraError(f'The detail must be "coarse", "normal" or "fine", not {self.detail!r}.')
        if self.themes is not None and not (isinstance(self.themes, Integral) and 0 <= self.themes <= _MOST_THEMES):
            raise ArgoraError(f"The number of themes must be a whole number up to {_MOST_THEMES}, not {self.themes!r}.")


def discover(
    scopes: Sequence[ScopeAnswers], known: Sequence[KeyPoint], rating: Rating, request: Request
) -> list[KeyPoint]:
    """For the scopes of one topic. Their ids are provisional.

    The sides share their themes. Answers that take neither side come last, and add only what is still unsaid.
    """
    scopes, most = [answers for answers in scopes if answers.passages.texts], rating.settings.most_passages
    samples = [Sample([answers], answers.scope, most) for answers in scopes]
    if not samples:
        return []
    topic, stance = scopes[0].scope
    everyone = Sample(scopes, Scope(topic, None), most) if stance or scopes[1:] else samples[0]
    found = _Search(everyone, known, rating, request).new("theme")
    for answers, sample in zip(scopes, samples, strict=True):
        found += _Search(sample, [*known, *found], rating, request).new("point")
        if are_usable(answers).sum() > most and request.detail != "coarse":
            found += _Search(sample, [*known, *found], rating, request).rare_points(answers)
    return found


def _scores(answers: ScopeAnswers, points: Sequence[KeyPoint]) -> np.ndarray:
    if not points:
        return np.zeros((len(answers.passages.texts), 0))
    return best_wording(answers.scores(answers.scorer(by_wording(points))), points)


class _Search:
    def __init__(self, sample: Sample, known: Sequence[KeyPoint], rating: Rating, request: Request) -> None:
        self._sample, self._rating, self._settings, self._request = sample, rating, rating.settings, request
        self._known = in_scoring_order(points_by_scope(known, [scope := sample.answers.scope])[scope])
        self._strictness = sample.answers.matcher.calibration.strictness

    def rare_points(self, answers: ScopeAnswers) -> list[KeyPoint]:
        """A second sample, of those `answers` that make no point yet, reaches more of the people who are left out.

        What it finds must be new in the first sample too, beside the known points, or it is one of them in other words.
        """
        known = [point for point in self._known if point.kind == "point"]
        owners, is_made = answers.passages.owners, _scores(answers, known).max(axis=1, initial=0) >= self._strictness
        are_open = ~np.isin(owners, owners[is_made])
        if not (rest := Sample([answers], answers.scope, self._settings.most_passages, are_open)).texts:
            return []
        limits = self._settings.sure_gain, 0, self._limits("point")[1] // 2
        if not (found := _Search(rest, self._known, self._rating, self._request).new("point", limits)):
            return []
        old, new = np.hsplit(self._scores([*known, *found]) >= self._strictness, [len(known)])
        return list(compress(found, 2 * new[old.any(axis=1)].sum(axis=0) <= new.sum(axis=0)))

    def new(self, kind: Kind, limits: _Limits | None = None) -> list[KeyPoint]:
        """Each is checked in the frame that they form together, where they compete as they will in the count."""
        if not (limits := limits or self._limits(kind))[-1] or not (
            tried := candidates(self._sample, self._rating, kind)
        ):
            return []
        taken = {text.casefold() for point in self._known for text in point._wordings}
        rejected = {candidate.point.id for candidate in tried if candidate.point.text.casefold() in taken}
        known = self._scores([point for point in self._known if kind in ("theme", point.kind)])
        selection = Selection(self._sample, tried, known.max(axis=1, initial=0) >= self._strictness, self._settings)
        authors = {candidate.point.id: candidate.author for candidate in tried}
        for _ in range(_ROUNDS):
            chosen = selection.chosen(*limits, rejected)
            scores = self._scores([*self._known, *chosen])[:, len(self._known) :]
            holds = [self._holds(p, scores[:, n], scores[:, :n], authors[p.id]) for n, p in enumerate(chosen)]
            if all(holds):
                break
            rejected |= {point.id for point, does in zip(chosen, holds, strict=True) if not does}
        kept = list(compress(chosen, holds))
        return self._under_themes(kept, scores[:, holds]) if kind == "point" else kept

    def _limits(self, kind: Kind) -> _Limits:
        settings, n_people, asked = self._settings, self._sample.n_people, self._request.themes
        if kind == "theme" and asked is not None:
            return settings.small_gain, asked, asked
        step = settings.detail_step ** (get_args(Detail).index(self._request.detail) - 1)
        scale = settings.theme_gain if kind == "theme" else settings.point_gain
        gain = scale * min(np.cbrt(n_people), settings.small_gain * n_people) / step**2
        return gain, (usual := round(settings.usual_number * step)), usual * (1 if step < 1 else 2)

    def _scores(self, points: Sequence[KeyPoint]) -> np.ndarray:
        return _scores(self._sample.answers, points)

    def _holds(self, point: KeyPoint, scores: np.ndarray, earlier: np.ndarray, author: int) -> bool:
        """Several people make it: clearly, in its own words, and for the most part not under an `earlier` choice."""
        sample, settings, is_made = self._sample, self._settings, scores >= self._strictness
        if (
            sample.people_in(is_made) < 2
            or (earlier[is_made] >= self._strictness).any(axis=1).mean() > settings.most_overlap
        ):
            return False
        is_made &= sample.people != author
        clarity = (scores[is_made].mean() - self._strictness) / (1 - self._strictness)
        fit = (clarity + sample.lexicon.typicality([point.text], is_made[:, None].astype(np.float32))[0]) / 2
        fit += sample.cosines([point.text])[is_made].mean() if point.kind == "point" else 0
        # Two or three people seldom share their words, so they are asked for less.
        least = settings.theme_fit if point.kind == "theme" else settings.point_fit
        return bool(fit >= least * (1 - (2 / sample.people_in(is_made)) ** 2))

    def _under_themes(self, points: Sequence[KeyPoint], scores: np.ndarray) -> list[KeyPoint]:
        """Each under the theme that its words are most about, of those that match half of its passages anyway."""
        answers, themes = self._sample.answers, [point for point in self._known if point.kind == "theme"]
        if not (themes and points):
            return list(points)
        is_made, labels = (
            (scores >= self._strictness).astype(float),
            read(unsplit([p.text for p in points]), answers.vectors),
        )
        shares = is_made.T @ (self._scores(themes) >= self._strictness) / is_made.sum(axis=0)[:, None]
        about = (
            best_wording(answers.lone_scorer(by_wording(themes)).probabilities(labels), themes)
            * shares
            * (2 * shares >= 1)
        )
        return [
            replace(point, parent=themes[own.argmax()].id) if own.max() >= self._strictness / 2 else point
            for point, own in zip(points, about.round(4), strict=True)
        ]
