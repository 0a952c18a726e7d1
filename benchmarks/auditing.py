"""Audits and reviews, with a reviewer simulated from ArgKP's labels. An undecided pair counts as no match.

python benchmarks/auditing.py ARGKP_FOLDER [SPLIT...]

Each topic and stance is resampled to 5,000 answers, and matched to its true key points.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import argora
from argora import KeyPoint
from argora._inputs.corpora.labelled import read_labelled
from argora._keypoints.analysis import Analysis
from argora._keypoints.matching.scope_scores import ScopeScores
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import load_matcher
from argora._statistics.counting import LOWEST_STRICTNESS
from argora._statistics.shares import audited_share, share_of

N_ANSWERS, N_DRAWS, AUDITS = 5000, 1000, (100, 300)
DECISIONS, N_RANDOM_ORDERS = (0, 25, 50, 100), 5
MATCHER = load_matcher(None)
STRICTNESS = MATCHER.calibration.strictness


class Group(NamedTuple):
    """`scored` and `true` (answers, points) are for the distinct answers. `drawn` gives the one each row copies."""

    split: str
    analysis: Analysis
    scored: ScopeScores
    true: np.ndarray
    drawn: np.ndarray


def groups(folder: Path, splits: list[str]) -> Iterator[Group]:
    """Copies change no score, since a scorer adapts to distinct passages."""
    vectors, rng = Vectors(MATCHER.encoder), np.random.default_rng(0)
    for split in splits:
        for topic in read_labelled([folder], split=split):
            for stance in (1, -1):
                theirs = list({answer.text: answer for answer in topic.answers if answer.stance == stance}.values())
                points = [KeyPoint(id=p.id, text=p.text, stance=stance) for p in topic.points if p.stance == stance]
                rows = [argora.Response(id=a.id, text=a.text, topic=topic.topic, stance=stance) for a in theirs]
                analysis = Analysis(rows, MATCHER, vectors)
                (scored,) = analysis.scores(points).values()
                true = np.array([[theirs[row].labels.get(p.id, False) for p in scored.points] for row in scored.rows])
                yield Group(split, analysis, scored, true, rng.integers(len(true), size=N_ANSWERS))


def audits(group: Group) -> Iterator[dict[str, object]]:
    rng, weights = np.random.default_rng(1), np.ones(N_ANSWERS)
    kept = np.where(group.scored.best >= LOWEST_STRICTNESS, group.scored.best, 0)
    for size in AUDITS:
        samples = [rng.choice(N_ANSWERS, size, replace=False) for _ in range(N_DRAWS)]
        for scores, true in zip(kept[group.drawn].T.copy(), group.true[group.drawn].T.copy(), strict=True):
            truth, row = true.mean(), {"size": size, "share": true.mean()}
            found = {
                "audit": [audited_share(scores, weights, sample, true[sample]) for sample in samples],
                "wilson": [share_of(int(true[sample].sum()), size) for sample in samples],
                "model": [share_of(int((scores >= STRICTNESS).sum()), N_ANSWERS)],
            }
            for name, shares in found.items():
                low, high = np.array([share.interval for share in shares]).T
                row |= {
                    f"{name}_covers": ((low <= truth) & (truth <= high)).mean(),
                    f"{name}_width": (high - low).mean(),
                }
            yield row


def reviews(group: Group, order: str, seed: int) -> Iterator[dict[str, object]]:
    """A decision is on one answer and one point. "rows" lack the very rows reviewed, and "texts" their copies too."""
    scored, rng, copies = group.scored, np.random.default_rng(seed), np.bincount(group.drawn, minlength=len(group.true))
    decided: dict[int, dict[str, bool]] = defaultdict(dict)
    for n_decided in range(max(DECISIONS) + 1):
        if n_decided in DECISIONS:
            is_new = np.ones(len(copies), dtype=int)
            is_new[[answer for answer, _ in scored.decisions]] = 0
            views = {"rows": (scored, copies - 1 + is_new), "texts": (scored, copies * is_new)}
            for view, (theirs, weights) in (views | {"texts, untuned": (group.scored, copies * is_new)}).items():
                said = theirs.making(STRICTNESS)
                counts = {
                    "hits": weights @ (said & group.true).sum(axis=1),
                    "misses": weights @ (said != group.true).sum(axis=1),
                }
                yield {"split": group.split, "order": order, "decisions": n_decided, "view": view, **counts}
        ranks = scored.doubt(STRICTNESS) if order == "doubtful" else rng.random(group.true.shape)
        for cell in scored.decisions:
            ranks[cell] = np.inf
        cell = tuple(map(int, np.unravel_index(ranks.argmin(), ranks.shape)))
        decided[scored.rows[cell[0]]][scored.points[cell[1]].id] = bool(group.true[cell])
        (scored,) = group.analysis.scores(scored.points, decided.__getitem__).values()


def review_table(found: list[Group]) -> pd.DataFrame:
    orders = [("doubtful", 0), *(("random", seed) for seed in range(N_RANDOM_ORDERS))]
    frame = pd.DataFrame(row for group in found for order in orders for row in reviews(group, *order))
    sums = frame.groupby(["split", "view", "order", "decisions"]).sum()
    return (2 * sums["hits"] / (2 * sums["hits"] + sums["misses"])).unstack().round(3)


def audit_table(found: list[Group]) -> pd.DataFrame:
    frame = pd.DataFrame(row for group in found for row in audits(group))
    frame["narrower"] = 1 - frame["audit_width"] / frame["wilson_width"]
    frame["band"] = pd.cut(frame["share"], [-1, 0.03, 0.1, 1], labels=["to 3%", "3 to 10%", "over 10%"])
    means = {
        name: (name, "mean") for name in ("audit_covers", "wilson_covers", "model_covers", "narrower", "audit_width")
    }
    table = frame.groupby(["size", "band"], observed=True)
    return table.agg(points=("share", "size"), least_cover=("audit_covers", "min"), **means).round(3)


if __name__ == "__main__":
    every = list(groups(Path(sys.argv[1]), sys.argv[2:] or ["dev", "test"]))
    print(
        audit_table(every).to_string(),
        "\nPair F1 of the answers not reviewed:",
        review_table(every).to_string(),
        sep="\n",
    )
