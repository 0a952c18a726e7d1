"""Choose labels by what they count: each in turn is the one that best covers what those before it left."""

from collections.abc import Container, Sequence

import numpy as np

from argora._keypoints.discovery.candidates import Candidate
from argora._keypoints.discovery.sample import Sample
from argora._models.encoders.encoder import unit_length
from argora._models.rater import DiscoverySettings
from argora._records.key_points import KeyPoint


class Selection:
    """Candidates of one kind, each tried against the sample as if it were the only key point.

    The passages that are `settled` need no cover, and a candidate that would mostly count those again is passed over.
    """

    def __init__(
        self, sample: Sample, candidates: Sequence[Candidate], settled: np.ndarray, settings: DiscoverySettings
    ) -> None:
        self._points, self._weights = [candidate.point for candidate in candidates], sample.weights
        labels, lexicon = [point.text for point in self._points], sample.lexicon
        chances = sample.answers.scores(sample.answers.lone_scorer(self._points)).astype(np.float32)
        self._matched = chances >= sample.answers.matcher.calibration.strictness
        cover = np.maximum(chances - settings.least_chance, 0, out=chances)
        cover /= 1 - settings.least_chance
        is_others = sample.people[:, None] != [candidate.author for candidate in candidates]
        members = cover**2 * is_others * self._weights[:, None]
        fitness, self._settings = sample.centrality(labels, members) ** 2, settings
        if self._points[0].kind == "theme":
            fitness /= (members.sum(axis=0) + 1) ** (1 / 6)
            cover = cover**2 * np.where(lexicon.echoes(labels), np.float32(1), np.float32(settings.unnamed_cover))
        else:
            fitness *= lexicon.typicality(labels, members) ** 2
        del members
        self._directions = unit_length(cover.T * self._weights)
        self._cover, self._by_others = cover, np.ascontiguousarray((cover * is_others).T)
        self._settled = settled.astype(np.float32)
        is_new = 2 * (self._weights * self._settled) @ cover < self._weights @ cover
        self._merits = fitness * [candidate.merit for candidate in candidates] * is_new

    def chosen(self, gain: float, n_usual: int, n_most: int, rejected: Container[str]) -> list[KeyPoint]:
        """For as long as a candidate newly covers `gain` people. One much like an earlier choice is passed over.

        One whose passages the earlier choices mostly match needs a sure gain. After the usual number, every one needs
        that, and those are passed over.
        """
        settings, totals = self._settings, self._weights @ self._cover
        merits, sure = (
            self._merits * [point.id not in rejected for point in self._points],
            max(gain, settings.sure_gain),
        )
        covered, bounds, found = self._settled, (self._by_others @ self._weights).round(3) + 1e-3, list[int]()
        while len(found) < n_most:
            is_within = (
                self._weights * self._matched[:, found].max(axis=1, initial=0)
            ) @ self._cover > settings.most_overlap * totals
            exact, least = set(), np.where(is_within, *((sure, gain) if len(found) < n_usual else (np.inf, sure)))
            while (best := int((values := (bounds * merits * (bounds >= least)).round(6)).argmax())) not in exact:
                bounds[best] = round(float(np.maximum(self._by_others[best] - covered, 0) @ self._weights), 3)
                exact.add(best)  # A gain only falls, so the others need no second look.
            if values[best] <= 0:
                break
            found.append(best)
            covered = np.maximum(covered, self._cover[:, best])
            merits = merits * ((self._directions @ self._directions[best]).round(4) <= settings.most_overlap)
        return [self._points[index] for index in found]
