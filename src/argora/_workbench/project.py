"""An open project: its file, and what follows from the facts in it."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from argora._api.from_rows import summary_of
from argora._api.summary import Summary
from argora._errors import ArgoraError
from argora._keypoints.analysis import Analysis
from argora._keypoints.languages import language_warnings
from argora._keypoints.matching.scope_scores import ScopeScores
from argora._keypoints.scored_answers import ModelName, ScoredAnswers
from argora._keypoints.stored_scores import StaleScoresError, StoredScores, packed_passages, packed_scores
from argora._keypoints.teaching.labels import DecisionsOf
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import BUNDLED, Matcher, load_matcher, matcher_of_run
from argora._progress import Progress, silent
from argora._publishing.person_names import PersonNames
from argora._publishing.summaries import with_redaction
from argora._records.key_points import KeyPoint
from argora._records.responses import Response, Scope
from argora._records.teaching import Teaching
from argora._statistics.audit_sample import Sheets
from argora._statistics.groups import natural_order
from argora._statistics.tally import Labels, numbered
from argora._storage import reading
from argora._storage.projects import MIGRATION, Changes, Facts, PackedScores, ProjectFile, with_changes
from argora._text.characters import searchable
from argora._workbench import facts

_MOST_REMEMBERED = 150_000


class Scoring:
    """Some rows under some model. `keys` are those of the rows' texts."""

    def __init__(self, answers: ScoredAnswers, known: Facts) -> None:
        self.answers, self._basis = answers, _basis(known)
        self._answers_key, self._scores_key = facts.answers_key(known), facts.scores_key(known)
        self.keys = [facts.text_key(response.text) for response in answers.responses]

    def remember(self) -> None:
        """So that an edit is quick, unless the project is too large to have room for it."""
        scopes = self.answers.scopes.values() if isinstance(self.answers, Analysis) else ()
        if sum(len(own.passages.texts) for own in scopes) <= _MOST_REMEMBERED:
            for own in (own for own in scopes if own.passages.texts):
                own.remember()

    def holds_for(self, known: Facts) -> bool:
        basis = _basis(known)
        if is_same := basis == self._basis:
            self._basis = basis  # The same objects next time, which compare at once.
        return is_same and (isinstance(self.answers, Analysis) or facts.scores_key(known) == self._scores_key)

    def decisions(self, known: Facts) -> DecisionsOf:
        decided = known.get("decisions", {})
        return lambda row: decided.get(self.keys[row], {})

    def labels(self, known: Facts) -> Labels:
        return self.answers.sample.labels(known.get("audit", {}), facts.points_in(known))

    def scores(self, known: Facts) -> dict[Scope, ScopeScores]:
        return self.answers.scores(facts.points_in(known), self.decisions(known), self.labels(known))

    def packed(self, known: Facts, *, with_passages: bool) -> PackedScores:
        """What is to be stored with these facts. Stored scores are only checked to cover them."""
        points, scores = facts.points_in(known), self.scores(known)
        if not isinstance(self.answers, Analysis):
            return {}
        spans = {scope: (own.passages.owners, own.spans) for scope, own in self.answers.scopes.items()}
        passages = packed_passages(self.answers, spans) if with_passages else None
        return facts.filed(self._answers_key, known, passages, packed_scores(self.answers, points, scores))

    @cached_property
    def copies(self) -> dict[str, list[int]]:
        """The rows that have each text."""
        rows = defaultdict(list)
        for row, key in enumerate(self.keys):
            rows[key].append(row)
        return dict(rows)

    @cached_property
    def text_numbers(self) -> np.ndarray:
        """The same for rows with the same text."""
        return numbered(self.keys)

    @cached_property
    def searchable(self) -> list[str]:
        return [searchable(response.text) for response in self.answers.responses]

    @cached_property
    def groups(self) -> dict[str, list[int]]:
        """The rows of each question and group, by a name such as "age: 65+"."""
        rows, several = defaultdict(list), len({scope.topic for scope in self.answers.rows}) > 1
        for row, response in enumerate(self.answers.responses):
            for column, value in ({"question": response.topic} if several else {}).items() | response.groups.items():
                for option in response.options.get(column, (value,)):
                    rows[f"{column}: {option}"].append(row)
        return {name: rows[name] for name in sorted(rows, key=natural_order)}


class Project:
    """Use it within `current`, which lets one thread in at a time.

    If its model is at hand, that scores each edit, and the scores are stored with the edit. Otherwise the stored
    scores give the counts, and `matcher` is the model with which it can be scored again.
    """

    def __init__(self, path: Path, model: str | None) -> None:
        self.name, self.store, self._lock = path.stem, ProjectFile(path), threading.RLock()
        self._scorings: list[Scoring] = []
        with reading(path):
            if "model" not in self.store.facts:
                self._migrate(matcher_of_run(model, self.settings.model_digest))
            own = facts.model_in(self.store.facts)
            self._use(load_matcher(model or (own.base if own.base in BUNDLED else None)))
            self.counts()

    @contextmanager
    def current(self) -> Iterator["Project"]:
        with self._lock:
            self.store.refresh()
            yield self

    @property
    def settings(self) -> facts.ProjectSettings:
        return facts.settings_in(self.store.facts)

    @property
    def points(self) -> list[KeyPoint]:
        return facts.points_in(self.store.facts)

    @property
    def decided(self) -> Mapping[str, Mapping[str, bool]]:
        """By the key of an answer's text, and then by key point id."""
        return self.store.facts.get("decisions", {})

    @property
    def sheets(self) -> Sheets:
        return self.store.facts.get("audit", {})

    @property
    def scoring(self) -> Scoring:
        return self._scoring(self.store.facts)

    @property
    def answers(self) -> ScoredAnswers:
        return self.scoring.answers

    @property
    def analysis(self) -> Analysis:
        """For what only the model can do."""
        if not isinstance(answers := self.answers, Analysis):
            raise StaleScoresError(answers.model)
        return answers

    def commit(self, revision: int, description: str, changes: Changes, reverts: int | None = None) -> None:
        after, scores = with_changes(self.store.facts, changes), dict[tuple[str, str], bytes]()
        if kinds := {kind for kind, _ in changes} & {"rows", "points", "decisions", "audit", "model"}:
            try:
                scores |= self._scoring(after).packed(after, with_passages=bool(kinds & {"rows", "model"}))
            except StaleScoresError:
                if reverts is not None:
                    name = facts.model_in(after).name
                    raise ArgoraError(
                        f"This step needs the model {name} as it was then, which is not in use."
                    ) from None
                if kinds - {"points", "decisions", "audit"} or not isinstance(stored := self.answers, StoredScores):
                    raise
                changes, scores = self._frozen(stored, changes)
        if "rows" in kinds and reverts is None:
            changes = {**changes, **facts.people_fact(self._scoring(after).answers)}
        self.store.commit(revision, description, changes, scores, reverts)

    def _frozen(self, stored: StoredScores, changes: Changes) -> tuple[Changes, dict[tuple[str, str], bytes]]:
        """An edit made on stored scores. The model would count otherwise after it, so they get an identity apart."""
        model = stored.model.frozen(f"stored-{self.store.revision}")
        after = with_changes(self.store.facts, changes := {**changes, **facts.model_fact(model)})
        stored.scores(facts.points_in(after))
        return changes, dict(facts.filed(facts.answers_key(after), after, *stored.packed))

    def encode(self, rows: Sequence[Response], progress: Progress) -> None:
        """Beforehand, since it is slow. The vectors are kept."""
        Analysis(rows, self.matcher, self._vectors, progress, topic_kind=self.settings.topic_kind)

    def rescored(self) -> tuple[Changes, list[KeyPoint]]:
        """The change to `matcher`, and the counts that it would give."""
        changes = facts.model_fact(ModelName.of(self.matcher))
        return changes, self._counts(with_changes(self.store.facts, changes))

    def point(self, id_: str) -> KeyPoint:
        if (point := next((point for point in self.points if point.id == id_), None)) is None:
            raise ArgoraError(f"There is no key point {id_!r}.")
        return point

    def rows_with(self, key: str) -> list[int]:
        """Those whose text has this key."""
        scoring = self.scoring
        if not (rows := [row for row in scoring.copies.get(key, ()) if scoring.answers.responses[row]._is_scored]):
            raise ArgoraError(f"There is no answer with the key {key!r} that could make a point.")
        return rows

    def scored(self) -> dict[Scope, ScopeScores]:
        return self.scoring.scores(self.store.facts)

    def rows_making(self, ids: Collection[str] | None = None) -> set[int]:
        """Those that make any of these points, or any point at all."""
        rows: set[int] = set()
        for scored in self.scored().values():
            columns = [ids is None or point.id in ids for point in scored.points]
            rows.update(scored.rows[scored.making(self.settings.strictness)[:, columns].any(axis=1)].tolist())
        return rows

    def unmatched_rows(self) -> set[int]:
        return {row for rows in self.answers.rows.values() for row in rows.tolist()} - self.rows_making()

    def counts(self) -> list[KeyPoint]:
        return self._counts(self.store.facts)

    def remarks(self) -> list[str]:
        texts = (response.text for response in self.answers.responses if response.answered)
        return [
            *self.settings.remarks,
            *(language_warnings(texts, self.matcher) if isinstance(self.answers, Analysis) else ()),
        ]

    def accuracy(self) -> tuple[list[KeyPoint], Teaching | None]:
        """The counts, with what the labels say of each point and of all."""
        counted, strictness = self.counts(), self.settings.strictness
        if not isinstance(answers := self.answers, Analysis):
            return counted, None
        return [answers.teacher.taught(point, strictness) for point in counted], answers.teacher.teaching(strictness)

    def summary(self, *, shade: bool = True) -> Summary:
        known, points, settings = self.store.facts, self.points, self.settings
        people, log = (self.scoring.decisions(known), self.scoring.labels(known)), facts.reading_in(known)
        summary = summary_of(self.answers, points, settings.strictness, log, self.remarks(), *people, shade=shade)
        return replace(summary, title=settings.title, tagger=settings.tagger, tagger_digest=settings.tagger_digest)

    def published(self, *, shade: bool) -> Summary:
        """With its masks, and without its small groups."""
        summary = self.summary(shade=shade).for_publishing(min_group=self.settings.min_group)
        return with_redaction(summary, self.names(self.settings.names)) if self.settings.redacted else summary

    def names(self, corrections: Mapping[str, bool], progress: Progress = silent) -> PersonNames:
        """What the model finds in a text is kept in the file."""
        with self.current():
            points, responses, is_sought = self.points, self.answers.responses, self.settings.find_names
        if not is_sought:
            return PersonNames({}, corrections, is_sought=False)
        return PersonNames.of(points, responses, corrections, progress, self.store)

    def _use(self, matcher: Matcher) -> None:
        self.matcher, self._vectors = matcher, Vectors(matcher.encoder, cache=self.store)

    def _counts(self, known: Facts) -> list[KeyPoint]:
        scoring, points = self._scoring(known), facts.points_in(known)
        return scoring.answers.counts(points, self.settings.strictness, scoring.decisions(known), scoring.labels(known))

    def _scoring(self, known: Facts) -> Scoring:
        """The last two are kept, so that an edit can be tried beside what holds now."""
        if (found := next((scoring for scoring in self._scorings if scoring.holds_for(known)), None)) is None:
            rows, model, kind = facts.rows_in(known), facts.model_in(known), self.settings.topic_kind
            if model.identity == self.matcher.identity:
                found = Scoring(Analysis(rows, self.matcher, self._vectors, topic_kind=kind), known)
                found.remember()
            elif packed := self.store.scores(facts.answers_key(known), facts.scores_key(known)):
                found = Scoring(StoredScores(rows, packed, model, kind), known)
            else:
                raise StaleScoresError(model)
        self._scorings = [found, *(other for other in self._scorings if other is not found)][:2]
        return found

    def _migrate(self, matcher: Matcher) -> None:
        """Format 1 has no scores, so it is counted afresh."""
        self._use(matcher)
        if not (original := self.store.path.with_name(f"{self.store.path.name}.format-1")).exists():
            self.store.copy_to(original)
        whose = "the model" if matcher.digest == self.settings.model_digest else "another model than it began with:"
        said = f"Upgraded the file, and counted with {whose} {matcher.name} ({matcher.identity})"
        self.store.forget_vectors()  # They are filed under another name now.
        changes = facts.model_fact(ModelName.of(matcher))
        self.commit(self.store.revision, f"{said}. The original is {original.name}", changes, MIGRATION)


def _basis(known: Facts) -> list[object]:
    return [known["model"][""], *(records for _, records in sorted(known["rows"].items()))]
