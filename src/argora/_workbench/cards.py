"""What a reviewer is shown: doubtful matches, a point's answers, unmatched ones, and the audit's next person."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from argora._errors import ArgoraError
from argora._explaining.shading import ShadedPassage, passage_of
from argora._keypoints.analysis import Analysis
from argora._keypoints.discovery.candidates import best_wording_of
from argora._keypoints.matching.context import residuals
from argora._keypoints.matching.mentions import enter, mentions_in
from argora._keypoints.matching.scope_scores import ScopeScores
from argora._records.key_points import KeyPoint
from argora._records.match_table import MatchTable
from argora._records.matches import Sentiment
from argora._statistics.evidence import with_sentiment
from argora._storage import short_digest
from argora._text.characters import searchable
from argora._text.hashing import distinct
from argora._workbench.project import Project, Scoring

_MOST_TO_SPLIT = 1500


class _Cell(NamedTuple):
    scored: ScopeScores
    answer: int
    column: int


@dataclass(frozen=True)
class Card:
    """An answer against a key point. `answer` is the key of its text, and `words` are (start, end, weight).

    `copies` are the rows that have that text under its `topic`.
    """

    answer: str
    id: str
    text: str
    topic: str | None
    copies: int
    key_point: str | None = None
    start: int = 0
    end: int = 0
    score: float = 0.0
    decision: bool | None = None
    words: tuple[tuple[int, int, float], ...] = ()

    @property
    def mark(self) -> str:
        return _mark(self.answer, self.key_point)


@dataclass(frozen=True)
class Cards:
    """Some of a list that has `total`, from `offset` on."""

    total: int
    cards: list[Card]
    offset: int = 0


@dataclass(frozen=True)
class Wanted:
    """The answers that have all the words in `search`, and are in the `group`, such as "age: 65+"."""

    search: str = ""
    group: str = ""

    def rows(self, scoring: Scoring) -> np.ndarray:
        if self.group and self.group not in scoring.groups:
            raise ArgoraError(f"There is no group {self.group!r}.")
        is_wanted = np.full(len(scoring.keys), not self.group)
        is_wanted[scoring.groups[self.group] if self.group else []] = True
        for term in searchable(self.search).split():
            is_wanted &= [term in text for text in scoring.searchable]
        return is_wanted


@dataclass(frozen=True)
class AuditTurn:
    """A sampled `person`, their `number` in the sample, and their `key_points`. `earlier` has their labels so far."""

    done: int
    total: int
    number: int
    person: str | None
    topics: list[str | None]
    texts: list[str]
    key_points: list[str]
    earlier: dict[str, bool]


def doubtful(
    project: Project, point: str | None, wanted: Wanted, offset: int, limit: int, skipped: Collection[str] = ()
) -> Cards:
    """Pairs that no one has decided, those whose score is nearest the strictness first. `skipped` are cards' marks."""
    strictness, keys = project.settings.strictness, project.scoring.keys
    ranks = [
        (scored, np.where([point in (None, p.id) for p in scored.points], scored.doubt(strictness), np.inf))
        for scored in project.scored().values()
    ]
    total, cells = _ranked(project, ranks, wanted)
    cells = (c for c in cells if _mark(keys[c.scored.rows[c.answer]], c.scored.points[c.column].id) not in skipped)
    return _page(project, (total, cells), offset, limit)


def answers_of(project: Project, point: str, wanted: Wanted, offset: int, limit: int, *, making: bool = True) -> Cards:
    """Those that make a point, surest first. Or those that do not: first any that were rejected, then the nearest."""
    strictness, ranks = project.settings.strictness, []
    for scored in project.scored().values():
        is_listed = (scored.making(strictness) == making) & [other.id == point for other in scored.points]
        order = -scored.best - (0 if making else scored.final != scored.best)
        ranks.append((scored, np.where(is_listed, order, np.inf)))
    return _page(project, _ranked(project, ranks, wanted), offset, limit)


def sentiment_of(project: Project, point: str) -> Mapping[Sentiment, int]:
    """As a summary has it."""
    answers, responses = project.answers, list(project.answers.responses)
    for scope, scored in project.scored().items():
        if point in (ids := [other.id for other in scored.points]):
            own = scored.only(ids.index(point))
            for (answer, _), label in own.decisions.items():
                responses[own.rows[answer]] = responses[own.rows[answer]]._with(decisions={point: label})
            enter([mentions_in(own, responses, answers.sentiments(scope), project.settings.strictness)], responses)
    return with_sentiment([project.point(point)], MatchTable(responses), answers.tally.person)[0].sentiment


def unmatched(project: Project, wanted: Wanted, offset: int, limit: int) -> Cards:
    """The commonest first, each with its nearest point."""
    live, nearest = project.scoring, dict[int, _Cell]()
    rows = project.unmatched_rows().intersection(np.flatnonzero(wanted.rows(live)).tolist())
    for scored in project.scored().values():
        cells = enumerate(zip(scored.rows.tolist(), scored.final.argmax(axis=1).tolist(), strict=True))
        nearest |= {row: _Cell(scored, answer, column) for answer, (row, column) in cells if row in rows}
    copies = defaultdict(list)
    for row in sorted(rows):
        copies[live.keys[row], project.answers.responses[row].topic].append(row)
    found = [own[0] for own in sorted(copies.values(), key=lambda own: (-len(own), live.keys[own[0]]))]
    shown = found[offset : offset + limit]
    return Cards(
        len(found),
        [_card(project, nearest[r], shade=False) if r in nearest else _bare(project, r) for r in shown],
        offset,
    )


def audit_turn(project: Project, number: int | None = None) -> AuditTurn:
    """The first who lacks a label, or one before them. Ticks that have just been undone are offered again."""
    sample, sheets = project.answers.sample, project.sheets
    drawn = sample.drawn(project.settings.audit_size, project.points)
    waits = [any(point.id not in sheets.get(sample.keys[p], ()) for point in met) for p, met in drawn.items()]
    place = min([*waits, True].index(True), len(drawn) if number is None else number - 1)
    progress = waits.count(False), len(drawn), place + 1
    if place == len(drawn):
        return AuditTurn(*progress, None, [], [], [], {})
    key = sample.keys[person := list(drawn)[place]]
    responses, earlier = [project.answers.responses[row] for row in sample.rows[person]], sheets.get(key)
    if earlier is None and project.store.stacks()[1]:
        earlier = project.store.reversal(redo=True)[1].get(("audit", key))
    return AuditTurn(
        *progress,
        person=key,
        topics=[response.topic for response in responses],
        texts=[response.text for response in responses],
        key_points=[point.id for point in sorted(drawn[person], key=lambda point: point.name.casefold())],
        earlier=dict(earlier or {}),
    )


def split_wordings(project: Project, point: KeyPoint) -> list[str]:
    """The wordings that were merged into it. Or else one for each half of its passages."""
    for scope, scored in () if point.also else project.scored().items():
        if point.id in (ids := [other.id for other in scored.points]):
            answers, rows = (
                project.analysis.scopes[scope],
                scored.scores[:, ids.index(point.id)] >= project.settings.strictness,
            )
            if len(texts := distinct(answers.passages.texts[row] for row in np.flatnonzero(rows))[:_MOST_TO_SPLIT]) > 3:
                halves = fcluster(linkage(residuals(answers.vectors.of(texts), answers.context), "ward"), 2, "maxclust")
                groups = [[text for text, half in zip(texts, halves, strict=True) if half == n] for n in set(halves)]
                groups.sort(key=len, reverse=True)
                return [best_wording_of(answers, project.analysis.rating, group) for group in groups]
    return [point.text, *point.also]


def _mark(answer: str, point: str | None) -> str:
    return short_digest(f"{answer} {point}".encode())[:8]


def _ranked(
    project: Project, ranks: Sequence[tuple[ScopeScores, np.ndarray]], wanted: Wanted
) -> tuple[int, Iterator[_Cell]]:
    """The pairs with a finite rank, lowest first, and how many they are. Copies of an answer come once."""
    cells, is_wanted = [np.zeros((0, 4))], wanted.rows(project.scoring)
    for number, (scored, theirs) in enumerate(ranks):
        kept = np.flatnonzero(is_wanted[scored.rows])
        firsts = np.sort(kept[np.unique(project.scoring.text_numbers[scored.rows[kept]], return_index=True)[1]])
        answers, columns = np.nonzero(np.isfinite(theirs[firsts]))
        cells.append(
            np.column_stack([theirs[firsts[answers], columns], [number] * len(columns), firsts[answers], columns])
        )
    together = np.concatenate(cells)
    ordered = together[np.argsort(together[:, 0], kind="stable"), 1:].astype(int)
    return len(ordered), (_Cell(ranks[number][0], int(answer), int(column)) for number, answer, column in ordered)


def _page(project: Project, ranked: tuple[int, Iterable[_Cell]], offset: int, limit: int) -> Cards:
    return Cards(
        ranked[0], [_card(project, pair, shade=True) for pair in islice(ranked[1], offset, offset + limit)], offset
    )


def _bare(project: Project, row: int) -> Card:
    key, responses = project.scoring.keys[row], project.answers.responses
    n_copies = sum(responses[other].topic == responses[row].topic for other in project.scoring.copies[key])
    return Card(key, responses[row].id, responses[row].text, responses[row].topic, n_copies)


def _card(project: Project, pair: _Cell, *, shade: bool) -> Card:
    scored, answer, column = pair
    bare, id_ = _bare(project, scored.rows[answer]), scored.points[column].id
    match, analysis = scored.best_match(answer, column, bare.text), project.answers
    if shade and isinstance(analysis, Analysis):
        content, scope = analysis.contents[scored.rows[answer]], analysis.responses[scored.rows[answer]]._scope
        (tokens,) = analysis.vectors.tokens([passage := passage_of(match, content)])
        match = ShadedPassage(passage, tokens, analysis.vectors).with_words(match, content, analysis.scorers[scope])
    decision = scored.decisions.get((answer, column))
    return replace(
        bare, key_point=id_, start=match.start, end=match.end, score=match.score, decision=decision, words=match.words
    )
