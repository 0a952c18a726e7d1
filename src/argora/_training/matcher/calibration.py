"""Fit the coefficients that turn a network's similarities into probabilities, on topics that it has not seen.

Each topic is replayed as several runs: whole and sampled, with and without its topic and its stances. So one
calibration serves a survey of thousands and a single pair alike.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from argora._inputs.corpora.labelled import LabelledAnswer, LabelledPoint, LabelledTopic
from argora._keypoints.matching.passages import Passages, split_passages
from argora._keypoints.matching.scoring import Features, Scorer, build_scorer
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Calibration, Coefficients, Matcher
from argora._text.hashing import distinct
from argora._text.propositions import is_proposition
from argora._training.matcher.batches import UNDECIDED

_SAMPLES = ((None, None, 3.0), (None, 4, 1.5), (20, None, 0.3), (8, 2, 0.1), *[(1, 1, 0.005)] * 24)
"""The most answers and key points in a replayed run, and its weight."""
_RIDGE = 2e-5

UNFITTED = Calibration(
    point={
        kind: {
            "constant": -3.0,
            "similarity": 6.0,
            "context": 0.0,
            "pull": 0.0,
            "lead": 0.5,
            "margin": 0.0,
            "popularity": 0.0,
            "part": 0.0,
            "opinion": 0.0,
        }
        for kind in ("one_side", "two_sides", "open")
    },
    side={
        "one_side": {"constant": 4.0},
        "two_sides": {"constant": 0.0, "agreement": 0.5, "contradiction": 0.0, "stance": 0.5},
        "open": {"constant": 0.0, "agreement": 1.0, "contradiction": 0.0},
    },
    stance={"topic_alone": 1.0, "topic": 0.3, "agreement": 0.5, "similarity": 0.5},
    strictness=0.4,
)
"""Where fitting starts for a model that does not go on from another."""


@dataclass(frozen=True)
class _Run:
    scorer: Scorer
    answers: Sequence[LabelledAnswer]
    pieces: Passages
    targets: np.ndarray
    weight: float
    judged: np.ndarray | None
    """If the topic's labels are of sides only, the pairs that are known to be on the same matter."""


def calibrate(matcher: Matcher, topics: Sequence[LabelledTopic], vectors: Vectors, seed: int) -> Calibration:
    """What the topics give no evidence for stays as it was."""
    rng = random.Random(seed)
    runs = [run for topic in topics if topic.points for run in _replay(matcher, vectors, topic, rng)]
    start = matcher.calibration
    with_stance = replace(start, stance=_fit_stance([r for r in runs if r.scorer.kind == "two_sides"], vectors, start))
    matcher = replace(matcher, calibration=with_stance)
    point, side = dict(start.point), dict(start.side)
    for kind in start.point:
        if chosen := [replace(r, scorer=replace(r.scorer, matcher=matcher)) for r in runs if r.scorer.kind == kind]:
            point[kind], side[kind] = _fit_match(chosen, vectors, start.point[kind], start.side[kind])
    return replace(with_stance, point=point, side=side)


def _replay(matcher: Matcher, vectors: Vectors, topic: LabelledTopic, rng: random.Random) -> Iterator[_Run]:
    sides = [side for side in (1, -1) if any(point.stance == side for point in topic.points)]
    ways = [(side, True) for side in sides] + [(None, True)] * bool(sides) + [(None, False)]
    for side, with_stances in ways:
        all_answers = [a for a in topic.answers if side in (None, a.stance)]
        all_points = [p for p in topic.points if side in (None, p.stance)]
        for n_answers, n_points, weight in _SAMPLES if all_answers else ():
            answers = rng.sample(all_answers, min(n_answers or len(all_answers), len(all_answers)))
            points = rng.sample(all_points, min(n_points or len(all_points), len(all_points)))
            if n_answers == 1 and rng.random() < 0.1:
                points = [p for p in all_points if answers[0].labels.get(p.id)][:1] or points
            title = topic.topic if rng.random() < (0.8 if with_stances else 0.4) else None
            pieces = split_passages([answer.text for answer in answers])
            if not pieces.texts:
                continue
            scorer = build_scorer(
                matcher,
                vectors.of([point.text for point in points]),
                [point.stance if with_stances else None for point in points],
                vectors.of(distinct(pieces.texts)),
                topic=vectors.of_topic(title),
                is_proposition=is_proposition(title),
                one_side=side is not None,
            )
            targets = np.array([[_target(answer, point) for point in points] for answer in answers])
            judged = np.array([[_is_judged(a, p) for p in points] for a in answers]) if topic.sides_only else None
            yield _Run(scorer, answers, pieces, targets, weight, judged)


def _is_judged(answer: LabelledAnswer, point: LabelledPoint) -> bool:
    return any(answer.labels.get(id_) for id_ in (point.id, *point.opposes))


def _target(answer: LabelledAnswer, point: LabelledPoint) -> float:
    opposed = (answer.stance or 0) * (point.stance or 0) < 0
    return float(answer.labels.get(point.id, 0 if opposed else UNDECIDED))


def _fit_stance(runs: Sequence[_Run], vectors: Vectors, start: Calibration) -> Coefficients:
    rows, signs, weights = [], [], []
    for run in runs:
        if known := [answer for answer in run.answers if answer.stance]:
            features = run.scorer.stance_features(vectors.of([answer.text for answer in known]))
            rows.append(_matrix(features, start.stance))
            signs += [answer.stance for answer in known]
            weights += [run.weight / len(known)] * len(known)
    if not rows:
        return start.stance
    signed, share = torch.cat(rows) * torch.tensor(signs)[:, None], torch.tensor(weights) / sum(weights)
    return minimise(lambda stance: (share * torch.nn.functional.softplus(-signed @ stance)).sum(), start.stance)[0]


def _fit_match(runs: Sequence[_Run], vectors: Vectors, point: Coefficients, side: Coefficients) -> list[Coefficients]:
    point_rows, side_rows, pairs, n_pairs = [], [], [], 0
    for run in runs:
        evidence = run.scorer.evidence(vectors.of(run.pieces.texts), run.pieces.is_part)
        point_rows.append(_matrix(evidence.point, point))
        side_rows.append(_matrix(evidence.side, side))
        n_points = run.targets.shape[1]
        pairs.append(n_pairs + (n_points * run.pieces.owners[:, None] + np.arange(n_points)).ravel())
        n_pairs += run.targets.size
    point_matrix, side_matrix, pair_of = (
        torch.cat(point_rows),
        torch.cat(side_rows),
        torch.tensor(np.concatenate(pairs)),
    )
    targets = torch.tensor(np.concatenate([run.targets.ravel() for run in runs]))
    weights = torch.tensor(np.concatenate([_weights(run) for run in runs]))
    is_judged = torch.tensor(
        np.concatenate([np.full(len(rows), run.judged is not None) for rows, run in zip(point_rows, runs, strict=True)])
    )

    def loss(point_weights: Tensor, side_weights: Tensor) -> Tensor:
        by_passage = torch.where(is_judged, 1, torch.sigmoid(point_matrix @ point_weights)) * torch.sigmoid(
            side_matrix @ side_weights
        )
        by_answer = torch.zeros_like(targets).scatter_reduce(0, pair_of, by_passage, "amax").clamp(1e-6, 1 - 1e-6)
        # A contradiction must never raise a score, whatever a few topics suggest.
        backwards = side_weights[[index for index, name in enumerate(side) if name != "constant"]].clamp(max=0)
        fit = torch.nn.functional.binary_cross_entropy(by_answer, targets, weights / weights.mean())
        return fit + backwards.square().sum()

    return minimise(loss, point, side)


def _weights(run: _Run) -> np.ndarray:
    counted = np.ones(run.targets.size) if run.judged is None else run.judged.ravel()
    return counted * run.weight / len(run.answers)


def _matrix(features: Features, names: Mapping[str, float]) -> Tensor:
    zeros = np.zeros_like(next(iter(features.values())))
    return torch.tensor(np.stack([features.get(name, zeros).ravel() for name in names], axis=1), dtype=torch.float64)


def minimise(loss: Callable[..., Tensor], *starts: Coefficients) -> list[Coefficients]:
    origins = [torch.tensor(list(start.values()), dtype=torch.float64) for start in starts]
    fitted = [origin.clone().requires_grad_() for origin in origins]
    optimizer = torch.optim.LBFGS(fitted, max_iter=150, line_search_fn="strong_wolfe")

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
