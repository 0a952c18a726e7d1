"""Fit the coefficients that turn a network's similarities into probabilities, on topics that it has not seen.

Each topic is replayed as several runs: whole and sampled, with and without its topic and its stances. So one
calibration serves a survey of thousands and a single pair alike.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import brentq
from torch import Tensor

from argora._inputs.corpora.labelled import LabelledAnswer, LabelledPoint, LabelledTopic
from argora._keypoints.matching.reading import Reading, read
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._keypoints.matching.scoring import Evidence, Scorer
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Calibration, Coefficients, Matcher
from argora._records.key_points import KeyPoint
from argora._records.responses import Scope
from argora._text.edited import Edited
from argora._training.matcher.batches import UNDECIDED

_SAMPLES = ((None, None, 3.0), (None, 4, 0.5), (20, None, 0.3), (8, 2, 0.1), *[(1, 1, 0.01)] * 8)
"""The most answers and key points in a replayed run, and its weight."""
_MOST_WEIGHT = 500
"""A topic counts as its answers do, up to so many."""
_RIDGE = 2e-5
_SIGNS = {"length": -1, "joined": -1, "margin": 1}
"""Whatever a few topics suggest, these terms may not change sign. Nor may a contradiction raise a score."""

_RARE = ("swap", "sentiment", "mention")
"""Ordinary topics have too few pairs to fit these on."""

_POINT = {"constant": -1.0, "similarity": 5.0, "lead": 0.7}
_POINT |= dict.fromkeys(("coverage", "wording", "feedback", "peers", "margin", "joined", "length"), 0.0)
_ARGUED = _POINT | dict.fromkeys(("context", "pull", "part", "opinion"), 0.0)
_OPEN = _POINT | {"look-alike": 0.0}
_DENIED = {"reported": 1.0, "rejected": 5.0}
_OPPOSED = _DENIED | {"contradiction": 0.0, "sentence": 0.0}
UNFITTED = Calibration(
    point={"one_side": _ARGUED, "two_sides": _ARGUED, "open": _OPEN | {"swap": 0.0}, "theme": _OPEN},
    side={
        "one_side": {"constant": 4.0, **_DENIED},
        "two_sides": {"constant": 1.0, "agreement": 0.5, "stance": 0.5, "author": 0.0, **_OPPOSED},
        "open": {"constant": 1.0, "agreement": 1.0, "sentiment": 0.0, "mention": 0.0, **_OPPOSED},
    },
    stance={"topic_alone": 1.0, "topic": 0.3, "agreement": 0.5, "similarity": 0.5},
    strictness=0.4,
)
"""Where fitting starts for a model that does not go on from another."""


@dataclass(frozen=True)
class _Run:
    scorer: Scorer
    answers: Sequence[LabelledAnswer]
    reading: Reading
    targets: np.ndarray
    weight: float
    judged: np.ndarray | None
    """If the topic's labels are of sides only, the pairs that are known to be on the same matter."""


class _Pairs(NamedTuple):
    """The first four have a row for each passage and point. The others have one for each answer and point."""

    point: Tensor
    side: Tensor
    is_judged: Tensor
    pair: Tensor
    targets: Tensor
    weights: Tensor
    is_counted: Tensor

    def scores(self, point: Tensor, side: Tensor) -> Tensor:
        same_side = torch.sigmoid(self.side @ side) if len(side) else 1
        by_passage = torch.where(self.is_judged, 1, torch.sigmoid(self.point @ point)) * same_side
        return torch.zeros_like(self.targets).scatter_reduce(0, self.pair, by_passage, "amax").clamp(1e-6, 1 - 1e-6)


def calibrate(
    matcher: Matcher,
    topics: Sequence[LabelledTopic],
    vectors: Vectors,
    seed: int,
    strictness: float | None = None,
    *,
    rare: bool = False,
) -> Calibration:
    """What the topics give no evidence for stays as it was. It fits either the `rare` terms alone, or all the others.

    With a `strictness`, each kind's scores are then shifted so that as many pairs reach it as are true.
    """
    rng = random.Random(seed)
    runs = [run for topic in topics if topic.points for run in _replay(matcher, vectors, topic, rng)]
    runs = [run for run in runs if run.scorer.kind == "open" or not rare]
    start = _with_all_terms(matcher.calibration)
    with_stance = replace(start, stance=_fit_stance([run for run in runs if run.scorer.kind == "two_sides"], start))
    matcher = replace(matcher, calibration=with_stance)
    evidence = [replace(run.scorer, matcher=matcher).evidence(run.reading) for run in runs]
    point, side = dict(start.point), dict(start.side)
    for kind in ["open"] if rare else start.point:
        parts = [
            _pairs(run, own, columns, point[kind], side.get(kind, {}))
            for run, own in zip(runs, evidence, strict=True)
            if (columns := np.where(run.scorer.is_theme, "theme", run.scorer.kind) == kind).any()
            and (run.judged is None or kind in side)
        ]
        if parts:
            point[kind], fitted = _fit_match(_joined(parts), point[kind], side.get(kind, {}), strictness, rare=rare)
            side |= {kind: fitted} if fitted else {}
    return replace(with_stance, point=point, side=side)


def _with_all_terms(own: Calibration) -> Calibration:
    """Those of an earlier model, with 0 for any that it lacks."""

    def filled(usual: Mapping[str, Coefficients], theirs: Mapping[str, Coefficients]) -> dict[str, Coefficients]:
        return {kind: {name: theirs.get(kind, theirs["open"]).get(name, 0.0) for name in usual[kind]} for kind in usual}

    return replace(own, point=filled(UNFITTED.point, own.point), side=filled(UNFITTED.side, own.side))


def _replay(matcher: Matcher, vectors: Vectors, topic: LabelledTopic, rng: random.Random) -> Iterator[_Run]:
    sides = [side for side in (1, -1) if any(point.stance == side for point in topic.points)]
    ways = (
        [(side, True, 1.0) for side in sides]
        + [(None, True, 1.0)] * bool(sides)
        + [(None, False, 0.05 if sides else 1)]
    )
    for side, with_stances, share in ways:
        all_answers = [a for a in topic.answers if side in (None, a.stance)]
        all_points = [p for p in topic.points if side in (None, p.stance)]
        for n_answers, n_points, weight in _SAMPLES if all_answers else ():
            answers = rng.sample(all_answers, min(n_answers or len(all_answers), len(all_answers)))
            points = rng.sample(all_points, min(n_points or len(all_points), len(all_points)))
            if n_answers == 1 and rng.random() < 0.3:
                points = [p for p in all_points if answers[0].labels.get(p.id)][:1] or points
            title = topic.topic if rng.random() < (0.8 if with_stances else 0.5) else None
            scope = ScopeAnswers(matcher, vectors, Scope(title or None, side), [Edited(a.text) for a in answers])
            if not scope.passages.texts:
                continue
            scorer = scope.scorer(
                [
                    KeyPoint(
                        id=p.id, text=p.text, kind=p.kind, stance=p.stance if with_stances else None, parent=p.parent
                    )
                    for p in points
                ]
            )
            targets = np.array([[_target(answer, point) for point in points] for answer in answers])
            judged = np.array([[_is_judged(a, p) for p in points] for a in answers]) if topic.sides_only else None
            weight *= share * min(len(all_answers), _MOST_WEIGHT) / len(answers)
            yield _Run(scorer, answers, read(scope.passages, vectors), targets, weight, judged)


def _is_judged(answer: LabelledAnswer, point: LabelledPoint) -> bool:
    return point.id in answer.denies or any(answer.labels.get(id_) for id_ in (point.id, *point.opposes))


def _target(answer: LabelledAnswer, point: LabelledPoint) -> float:
    opposed = (answer.stance or 0) * (point.stance or 0) < 0
    return float(answer.labels.get(point.id, 0 if opposed else UNDECIDED))


def _fit_stance(runs: Sequence[_Run], start: Calibration) -> Coefficients:
    """An answer's side is the balance of its sentences'."""
    rows, weights = [], []
    for run in runs:
        pieces, stances = run.reading.passages, np.array([answer.stance or 0 for answer in run.answers])
        own = (pieces.owners == np.flatnonzero(stances)[:, None]) & pieces.is_sentence
        features = _matrix(run.scorer.stance_features(run.reading), start.stance, len(pieces.texts))
        balance = own * stances[stances != 0, None] / np.sqrt(np.maximum(own.sum(axis=1, keepdims=True), 1))
        rows.append(torch.tensor(balance) @ features)
        weights += [run.weight] * len(own)
    if not weights:
        return start.stance
    signed, share = torch.cat(rows), torch.tensor(weights) / sum(weights)
    return minimise(lambda stance: (share * torch.nn.functional.softplus(-signed @ stance)).sum(), start.stance)[0]


def _pairs(run: _Run, evidence: Evidence, columns: np.ndarray, point: Coefficients, side: Coefficients) -> _Pairs:
    targets, owners = run.targets[:, columns], run.reading.passages.owners
    pair = (targets.shape[1] * owners[:, None] + np.arange(targets.shape[1])).ravel()
    weights = run.weight * (np.ones(targets.size) if run.judged is None else run.judged[:, columns].ravel())
    matrices = (
        _matrix({name: values[:, columns] for name, values in features.items()}, names, len(pair))
        for features, names in zip(evidence, (point, side), strict=True)
    )
    is_counted = (targets.ravel() != UNDECIDED) & (run.judged is None)
    arrays = np.full(len(pair), run.judged is not None), pair, targets.ravel(), weights, is_counted
    return _Pairs(*matrices, *map(torch.tensor, arrays))


def _joined(parts: Sequence[_Pairs]) -> _Pairs:
    firsts = np.cumsum([0, *(len(part.targets) for part in parts)]).tolist()
    moved = [part._replace(pair=part.pair + first) for part, first in zip(parts, firsts, strict=False)]
    return _Pairs(*map(torch.cat, zip(*moved, strict=True)))


def _fit_match(
    pairs: _Pairs, point: Coefficients, side: Coefficients, strictness: float | None, *, rare: bool
) -> list[Coefficients]:
    start, is_fixed = (
        torch.tensor([*point.values(), *side.values()]),
        torch.tensor([(n in _RARE) != rare for n in (*point, *side)]),
    )

    def loss(point_weights: Tensor, side_weights: Tensor) -> Tensor:
        signs = torch.tensor([_SIGNS.get(name, 0) for name in point] + [name != "constant" for name in side])
        weights = torch.cat([point_weights, side_weights])
        forbidden = torch.where(is_fixed, weights - start, (signs * weights).clamp(max=0))
        scores = pairs.scores(point_weights, side_weights)
        fit = torch.nn.functional.binary_cross_entropy(scores, pairs.targets, pairs.weights, reduction="sum")
        return fit / (5 * pairs.weights @ pairs.targets + 1) + forbidden.square().sum()

    def shifted(shift: float) -> Coefficients:
        return {**fitted[0], "constant": round(fitted[0]["constant"] + shift, 4)}

    def excess(shift: float) -> float:
        scores = pairs.scores(*(torch.tensor(list(own.values())).double() for own in (shifted(shift), fitted[1])))
        return float(((scores >= (strictness or 0)).double() - pairs.targets) @ (pairs.weights * pairs.is_counted))

    fitted = minimise(loss, point, side)
    if strictness and excess(-2) < 0 < excess(2):
        return [shifted(brentq(excess, -2, 2, xtol=0.005)), fitted[1]]
    return fitted


def _matrix(features: Mapping[str, np.ndarray], names: Mapping[str, float], n_rows: int) -> Tensor:
    matrix = np.zeros((n_rows, len(names)))
    for column, name in enumerate(names):
        matrix[:, column] = features[name].ravel() if name in features else 0
    return torch.from_numpy(matrix)


def minimise(loss: Callable[..., Tensor], *starts: Coefficients) -> list[Coefficients]:
    origins = [torch.tensor(list(start.values()), dtype=torch.float64) for start in starts]
    fitted = [origin.clone().requires_grad_() for origin in origins]
    optimizer = torch.optim.LBFGS(fitted, max_iter=100, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss(*fitted) + _RIDGE * (torch.cat(fitted) - torch.cat(origins)).square().sum()
        torch.autograd.backward(total)
        return total

    optimizer.step(step)
    return [
        {name: round(value, 4) for name, value in zip(start, values.tolist(), strict=True)}
        for start, values in zip(starts, fitted, strict=True)
    ]
