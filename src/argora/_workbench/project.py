"""An open project: its file, and what follows from the facts in it."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from argora._api.summarizing import summary_of
from argora._api.summary import Summary
from argora._errors import ArgoraError
from argora._keypoints.corpus import Vectors
from argora._keypoints.languages import language_warnings
from argora._keypoints.pipeline import Reading, matched, read
from argora._keypoints.records import KeyPoint
from argora._keypoints.sampling import Sheets
from argora._models.matcher import matcher_of_run
from argora._progress import Progress, silent
from argora._reading.responses import Row
from argora._storage import reading
from argora._workbench import facts
from argora._workbench.live import Decided, Live, Scored
from argora._workbench.store import Store


class Project:
    """Use it within `current`, which lets one thread in at a time."""

    def __init__(self, path: Path, model: str | None) -> None:
        self.name, self.store = path.stem, Store(path)
        with reading(path):
            self.matcher = matcher_of_run(model, self.settings.model_digest)
        self.vectors = Vectors(self.matcher.encoder)
        saved = self.store.vectors(self.matcher.digest)
        self.vectors.known.add(saved.keys(), saved.values())
        self._saved, self._lock = set(self.vectors.known), threading.RLock()
        self._live: tuple[list[object], Live] | None = None
        with reading(path):
            _ = self.points, self.live

    @contextmanager
    def current(self) -> Iterator["Project"]:
        with self._lock:
            self.store.refresh()
            yield self

    @property
    def settings(self) -> facts.Settings:
        return facts.settings_in(self.store.facts)

    @property
    def points(self) -> list[KeyPoint]:
        return facts.points_in(self.store.facts)

    @property
    def decided(self) -> Decided:
        return self.store.facts.get("decisions", {})

    @property
    def sheets(self) -> Sheets:
        return self.store.facts.get("audit", {})

    @property
    def live(self) -> Live:
        """Read anew when a file of answers has come or gone."""
        files = [records for _, records in sorted(self.store.facts["rows"].items())]
        if self._live is None or self._live[0] != files:
            self._live = files, Live(self.read(facts.rows_in(self.store.facts)))
        self._live = files, self._live[1]  # The same objects next time, which compare at once.
        return self._live[1]

    def read(self, rows: Sequence[Row], progress: Progress = silent) -> Reading:
        """Passages that are new are encoded, and their vectors kept."""
        found = read(rows, self.matcher, self.vectors, progress)
        if new := {text: self.vectors.known[text] for text in set(self.vectors.known) - self._saved}:
            self.store.keep_vectors(self.matcher.digest, new)
            self._saved |= new.keys()
        return found

    def point(self, id_: str) -> KeyPoint:
        if (point := next((point for point in self.points if point.id == id_), None)) is None:
            raise ArgoraError(f"There is no key point {id_!r}.")
        return point

    def scored(self) -> list[Scored]:
        return self.live.scored(self.points, self.decided)

    def rows_making(self, ids: Collection[str] | None = None) -> set[int]:
        """Those that make any of these points, or any point at all."""
        rows: set[int] = set()
        for scored in self.scored():
            columns = [ids is None or point.id in ids for point in scored.points]
            rows.update(scored.rows[(scored.final[:, columns] >= self.settings.strictness).any(axis=1)].tolist())
        return rows

    def unmatched_rows(self) -> set[int]:
        return {row for rows in self.live.reading.members.values() for row in rows} - self.rows_making()

    def counts(self) -> list[KeyPoint]:
        return self.live.counts(self.points, self.decided, self.sheets, self.settings.strictness)

    def remarks(self) -> list[str]:
        texts = (response.text for response in self.live.reading.responses if response.answered)
        return [*self.settings.remarks, *language_warnings(texts, self.matcher)]

    def summary(self) -> Summary:
        live, points, settings = self.live, self.points, self.settings
        responses = [
            replace(response, decisions=dict(self.decided[key])) if key in self.decided else response
            for response, key in zip(live.reading.responses, live.keys, strict=True)
        ]
        responses = live.sample.applied(responses, live.sample.labels(self.sheets, points))
        analysis = matched(
            live.reading._replace(responses=responses), points, settings.strictness, silent, movable=set()
        )
        summary = summary_of(
            analysis,
            self.matcher,
            self.vectors,
            settings.strictness,
            settings.title,
            facts.reading_in(self.store.facts),
            self.remarks(),
        )
        summary = replace(summary, tagger=settings.tagger, tagger_digest=settings.tagger_digest)
        return summary.for_publishing(redact=settings.redacted, min_group=settings.min_group)
