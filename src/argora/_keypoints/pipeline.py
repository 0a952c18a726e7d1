"""From rows to key points and scored responses."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._keypoints.corpus import Vectors, best_of_each, distinct
from argora._keypoints.counting import count, decide
from argora._keypoints.discovery import discover
from argora._keypoints.matching import Answers, best_wording, in_scoring_order
from argora._keypoints.pairs import space_of
from argora._keypoints.propositions import is_proposition
from argora._keypoints.ranking import for_ranking
from argora._keypoints.records import KeyPoint, Response, by_wording
from argora._keypoints.relations import with_opposites, with_parents
from argora._keypoints.scopes import Scope, points_by_scope, scope_of
from argora._keypoints.scoring import Scorer
from argora._keypoints.screening import screened
from argora._keypoints.tuning import by_column, tuned
from argora._models.matcher import Matcher
from argora._progress import Progress
from argora._reading.cells import name_key
from argora._reading.key_points import Point, free_ids
from argora._reading.responses import Row
from argora._text.content import content_of
from argora._text.edited import Edited


class Analysis(NamedTuple):
    points: tuple[KeyPoint, ...]
    responses: tuple[Response, ...]
    scorers: Mapping[Scope, tuple[Scorer, tuple[str, ...]]]
    """With the ids of the scorer's points."""
    stances_given: bool
    contents: Sequence[Edited]


class Reading(NamedTuple):
    """Rows that have been screened, cut and encoded. `members` are the indices of each scope's responses."""

    responses: list[Response]
    members: dict[Scope, list[int]]
    scopes: dict[Scope, Answers]
    stances_given: bool
    contents: list[Edited]


def analyse(
    rows: Sequence[Row],
    given: Sequence[Point],
    matcher: Matcher,
    vectors: Vectors,
    *,
    discovering: bool,
    strictness: float,
    progress: Progress,
) -> Analysis:
    """Discovery yields only texts, which are then matched as given points are. So passing them back changes nothing."""
    reading = read(rows, matcher, vectors, progress)
    points = _key_points(given, reading.scopes)
    if discovering:
        points += discovered(reading.scopes, points, strictness, progress)
    keep_parents = any(point.parent for point in given)
    movable = {point.id for point in points if point.discovered or not keep_parents}
    return matched(reading, with_stances(reading, points), strictness, progress, movable=movable)


def matched(
    reading: Reading, points: Sequence[KeyPoint], strictness: float, progress: Progress, *, movable: set[str]
) -> Analysis:
    """The points with ids in `movable` may be nested under others."""
    responses, members, scopes, stances_given, contents = list(reading.responses), *reading[1:]
    scorers = {}
    for done, (scope, met) in enumerate(points_by_scope(in_scoring_order(points), scopes).items()):
        progress("Matching", done, len(scopes))
        if not met or not (answers := scopes[scope]).pieces.texts:
            continue
        scorer, scores = answers.scored(met)
        scorers[scope] = scorer, tuple(point.id for point in by_wording(met))
        decisions = by_column((responses[index].decisions for index in members[scope]), met)
        scores = tuned(answers, scores, decisions, scorer.setting.context)
        found = answers.matches(scores, met, confirmed=[pair for pair, label in decisions.items() if label])
        infers = not stances_given and scorer.kind == "two_sides"
        stances = answers.stances(scorer) if infers else [scope.stance] * len(answers.texts)
        for index, matches, stance in zip(members[scope], found, stances, strict=True):
            responses[index] = decide(responses[index], strictness, matches, stance)

    people = defaultdict(set)
    for index, response in enumerate(responses):
        for match in response.matches:
            people[match.key_point].add(response.author or index)
    points = _related(scopes, [replace(point, people=len(people[point.id])) for point in points], movable)
    counted = count(points, responses, stances_given=stances_given)
    return Analysis(counted, tuple(responses), scorers, stances_given, contents)


def score_all(
    rows: Sequence[Row],
    given: Sequence[Point],
    matcher: Matcher,
    vectors: Vectors,
    progress: Progress,
    *,
    ranking: bool = False,
) -> tuple[list[dict[str, float]], list[dict[str, float]]]:
    """Each row's probability for every point that it meets, however low, and its scores for `ranking`, if asked."""
    reading = responses, members, scopes, stances_given, _ = read(rows, matcher, vectors, progress)
    points = with_stances(reading, _key_points(given, scopes))
    row_scopes = [scope_of(response, stances_given=stances_given) for response in responses]
    listed = points_by_scope(points, set(row_scopes))
    scores = [dict.fromkeys((point.id for point in listed[scope]), 0.0) for scope in row_scopes]
    ranked = [dict(theirs) for theirs in scores] if ranking else []
    for scope, met in points_by_scope(in_scoring_order(points), scopes).items():
        if met and (answers := scopes[scope]).pieces.texts:
            scorer = answers.scorer(by_wording(met))
            best = best_of_each(answers.scores(scorer, digits=8), answers.pieces, len(answers.texts))
            tables = [(scores, best)]
            if ranking:
                tables.append((ranked, for_ranking(answers, scorer, best) if scorer.one_side else best))
            for table, values in tables:
                for index, theirs in zip(members[scope], best_wording(values, met).tolist(), strict=True):
                    table[index].update(zip((point.id for point in met), theirs, strict=True))
    return scores, ranked


def read(rows: Sequence[Row], matcher: Matcher, vectors: Vectors, progress: Progress) -> Reading:
    stances_given = any(row.stance is not None for row in rows)
    contents = [content_of(row.text) for row in rows]
    responses = screened(rows, [content.text for content in contents], stances_given=stances_given)
    members: dict[Scope, list[int]] = defaultdict(list)
    for index, response in enumerate(responses):
        if response._is_scored:
            members[scope_of(response, stances_given=stances_given)].append(index)
    scopes = {}
    for scope in sorted(members, key=lambda scope: (scope.topic or "", (1, -1, None).index(scope.stance))):
        theirs = [responses[index] for index in members[scope]]
        columns = [contents[index] for index in members[scope]], [r.author for r in theirs], [r._claims for r in theirs]
        scopes[scope] = Answers(matcher, vectors, scope, *columns, [r.campaign for r in theirs])
    vectors.add(distinct(text for answers in scopes.values() for text in answers.pieces.texts), progress)
    return Reading(responses, members, scopes, stances_given, contents)


def _key_points(given: Sequence[Point], scopes: Collection[Scope]) -> list[KeyPoint]:
    """A point's topic is spelled as the answers spell it. If they all have one topic, so has every point."""
    topics = {scope.topic for scope in scopes}
    spellings = {name_key(topic or ""): topic for topic in sorted(topics, key=str)} | {t: t for t in topics if t}
    if len(topics) == 1:
        spellings[""] = next(iter(topics))
    points = [
        KeyPoint(
            id=point.id,
            text=point.text,
            topic=spellings.get(point.topic or "") or spellings.get(name_key(point.topic or "")) or point.topic,
            stance=point.stance,
            parent=point.parent,
            also=point.also,
        )
        for point in given
    ]
    if points and scopes and not any(points_by_scope(points, scopes).values()):
        topic, stance = next(iter(scopes))
        raise ArgoraError(
            f"No key point has the topic and stance of any answer. One key point has {given[0].topic!r} and "
            f"{given[0].stance}, for example, and one answer {topic!r} and {stance}."
        )
    return points


def discovered(
    scopes: Mapping[Scope, Answers], given: Sequence[KeyPoint], strictness: float, progress: Progress
) -> list[KeyPoint]:
    """Answers that take neither side come last, and add only what the two sides have not said."""
    ids = free_ids({point.id for point in given})
    found: list[KeyPoint] = []
    for done, (scope, answers) in enumerate(scopes.items()):
        progress("Finding key points", done, len(scopes))
        known = by_wording(points_by_scope([*given, *found], [scope])[scope])
        found += [replace(point, id=next(ids)) for point in discover(answers, known, strictness)]
    return found


def with_stances(reading: Reading, points: Sequence[KeyPoint]) -> list[KeyPoint]:
    """Sides are inferred only if the rows have none. A point that serves several topics takes no side."""
    if reading.stances_given:
        return list(points)
    scopes = reading.scopes
    met = points_by_scope(in_scoring_order(points), scopes)
    n_scopes = Counter(point.id for theirs in met.values() for point in theirs)
    sided: dict[str, KeyPoint] = {}
    for scope, theirs in met.items():
        if is_proposition(scope.topic) and (own := [point for point in theirs if n_scopes[point.id] == 1]):
            sided |= {point.id: point for point in scopes[scope].with_stances(own)}
    return [sided.get(point.id, point) for point in points]


def _related(scopes: Mapping[Scope, Answers], points: Sequence[KeyPoint], movable: set[str]) -> list[KeyPoint]:
    if not scopes:
        return list(points)
    first = next(iter(scopes.values()))
    by_topic: dict[str | None, list[KeyPoint]] = defaultdict(list)
    for point in in_scoring_order(points):
        by_topic[point.topic].append(point)
    related = []
    for topic, theirs in by_topic.items():
        vectors = first.vectors.of([point.text for point in theirs])
        space = space_of(first.matcher, first.vectors.of_topic(topic), vectors, one_side=False)
        opposed = with_opposites(space, theirs, vectors)
        related += with_parents(space, opposed, vectors, movable) if movable else opposed
    return related
