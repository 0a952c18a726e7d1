"""What a reviewer is shown: doubtful matches, a point's answers, unmatched ones, and the audit's next person."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from argora._explaining.shading import passage_of, with_words
from argora._keypoints.analysis import Analysis
from argora._keypoints.discovery.candidates import best_wording_of
from argora._keypoints.matching.context import residuals
from argora._keypoints.matching.scope_scores import ScopeScores
from argora._records.key_points import KeyPoint
from argora._records.responses import Sentiment
from argora._statistics.counting import decide
from argora._statistics.evidence import with_sentiment
from argora._text.hashing import distinct
from argora._workbench.project import Project

_MOST_TO_SPLIT = 1500


class _Cell(NamedTuple):
    scored: ScopeScores
    answer: int
    column: int


@dataclass(frozen=True)
class Card:
    """An answer against a key point. `answer` is the key of its text, and `words` are (start, end, weight)."""

    answer: str
    id: str
    text: str
    copies: int
    key_point: str | None = None
    start: int = 0
    end: int = 0
    score: float = 0.0
    decision: bool | None = None
    words: tuple[tuple[int, int, float], ...] = ()


@dataclass(frozen=True)
class Cards:
    """Some of a list that has `total`."""

    total: int
    cards: list[Card]


@dataclass(frozen=True)
class AuditTurn:
    """The first sampled `person` who lacks a label for one of their `key_points`. `earlier` has those so far."""

    done: int
    total: int
    person: str | None
    topics: list[str | None]
    texts: list[str]
    key_points: list[str]
    earlier: dict[str, bool]


def doubtful(project: Project, point: str | None, offset: int, limit: int) -> Cards:
    """Pairs that no one has decided, those whose score is nearest the strictness first."""
    ranks = [
        (
            scored,
            np.where([point in (None, p.id) for p in scored.points], scored.doubt(project.settings.strictness), np.inf),
        )
        for scored in project.scored().values()
    ]
    return _page(project, _ranked(project, ranks), offset, limit)


def answers_of(project: Project, point: str, search: str, offset: int, limit: int, *, making: bool = True) -> Cards:
    """Those that make a point, surest first. Or those that do not: first any that were rejected, then the nearest."""
    strictness, ranks = project.settings.strictness, []
    for scored in project.scored().values():
        is_wanted = (scored.making(strictness) == making) & [other.id == point for other in scored.points]
        order = -scored.best - (0 if making else scored.final != scored.best)
        responses = project.answers.responses
        texts = [responses[row].text for row in scored.rows.tolist()]
        ranks.append((scored, np.where(is_wanted & _holding(texts, search)[:, None], order, np.inf)))
    return _page(project, _ranked(project, ranks), offset, limit)


def sentiment_of(project: Project, point: str) -> Mapping[Sentiment, int]:
    """As a summary has it."""
    answers, responses = project.answers, []
    for scope, scored in project.scored().items():
        if point in (ids := [other.id for other in scored.points]):
            own = scored.only(ids.index(point))
            found = zip(own.rows.tolist(), own.matches(answers.responses, answers.sentiments(scope)), strict=True)
            for (row, matches), decision in zip(found, own.decided[:, 0].tolist(), strict=True):
                if matches:
                    response = replace(answers.responses[row], decisions={point: decision > 0} if decision else {})
                    responses.append(decide(response, project.settings.strictness, matches))
    return with_sentiment([project.point(point)], responses)[0].sentiment


def unmatched(project: Project, search: str, offset: int, limit: int) -> Cards:
    """The commonest first, each with its nearest point."""
    live, responses, nearest = project.scoring, project.answers.responses, dict[int, _Cell]()
    rows = project.unmatched_rows()
    for scored in project.scored().values():
        cells = enumerate(zip(scored.rows.tolist(), scored.final.argmax(axis=1).tolist(), strict=True))
        nearest |= {row: _Cell(scored, answer, column) for answer, (row, column) in cells if row in rows}
    firsts = list({live.keys[row]: row for row in sorted(rows, reverse=True)}.values())
    found = np.array(firsts, dtype=int)[_holding([responses[row].text for row in firsts], search)].tolist()
    found.sort(key=lambda row: (-len(live.copies[live.keys[row]]), live.keys[row]))
    shown = found[offset : offset + limit]
    return Cards(
        len(found), [_card(project, nearest[r], shade=False) if r in nearest else _bare(project, r) for r in shown]
    )


def audit_turn(project: Project) -> AuditTurn:
    sample, sheets = project.answers.sample, project.sheets
    drawn = sample.drawn(project.settings.audit_size, project.points)
    waiting = [p for p, met in drawn.items() if any(point.id not in sheets.get(sample.keys[p], ()) for point in met)]
    if not waiting:
        return AuditTurn(len(drawn), len(drawn), None, [], [], [], {})
    key, responses = sample.keys[waiting[0]], [project.answers.responses[row] for row in sample.rows[waiting[0]]]
    return AuditTurn(
        done=len(drawn) - len(waiting),
        total=len(drawn),
        person=key,
        topics=[response.topic for response in responses],
        texts=[response.text for response in responses],
        key_points=[point.id for point in sorted(drawn[waiting[0]], key=lambda point: point.text.casefold())],
        earlier=dict(sheets.get(key, {})),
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


def _holding(texts: Sequence[str], search: str) -> np.ndarray:
    if not (terms := search.casefold().split()):
        return np.ones(len(texts), dtype=bool)
    return np.array([all(term in text for term in terms) for text in map(str.casefold, texts)], dtype=bool)


def _ranked(project: Project, ranks: Sequence[tuple[ScopeScores, np.ndarray]]) -> tuple[int, Iterator[_Cell]]:
    """The pairs with a finite rank, lowest first, and how many they are. Copies of an answer come once."""
    cells, keys = [np.zeros((0, 4))], project.scoring.keys
    for number, (scored, theirs) in enumerate(ranks):
        firsts = np.array(sorted({keys[row]: n for n, row in enumerate(scored.rows.tolist())}.values()))
        answers, columns = np.nonzero(np.isfinite(theirs[firsts]))
        cells.append(
            np.column_stack([theirs[firsts[answers], columns], [number] * len(columns), firsts[answers], columns])
        )
    together = np.concatenate(cells)
    ordered = together[np.argsort(together[:, 0], kind="stable"), 1:].astype(int)
    return len(ordered), (_Cell(ranks[number][0], int(answer), int(column)) for number, answer, column in ordered)


def _page(project: Project, ranked: tuple[int, Iterable[_Cell]], offset: int, limit: int) -> Cards:
    return Cards(ranked[0], [_card(project, pair, shade=True) for pair in islice(ranked[1], offset, offset + limit)])


def _bare(project: Project, row: int) -> Card:
    key, response = project.scoring.keys[row], project.answers.responses[row]
    return Card(key, response.id, response.text, len(project.scoring.copies[key]))


def _card(project: Project, pair: _Cell, *, shade: bool) -> Card:
    scored, answer, column = pair
    bare, id_ = _bare(project, scored.rows[answer]), scored.points[column].id
    match, analysis = scored.best_match(answer, column, bare.text), project.answers
    if shade and isinstance(analysis, Analysis):
        content, scope = analysis.contents[scored.rows[answer]], analysis.responses[scored.rows[answer]]._scope
        (tokens,) = project.matcher.encoder.tokens([passage_of(match, content)])
        match = with_words(match, content, tokens, analysis.vectors, analysis.scorers[scope])
    decision = scored.decisions.get((answer, column))
    return Card(
        bare.answer, bare.id, bare.text, bare.copies, id_, match.start, match.end, match.score, decision, match.words
    )
