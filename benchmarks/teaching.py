"""Teaching and audits on the sets that people coded.

    python benchmarks/teaching.py DATA_FOLDER taught | peers | noisy | audits | speed [WORK_FOLDER]

taught  from each set's first 100 answers, or a third; and from 100, 200 and 300 random ones of the large sets
peers   from the large sets' first 300, beside logistic regression on TF-IDF, and on one set SetFit
noisy   from 300 answers, of which a tenth or a fifth have another answer's codes
audits  112 draws on each large set, with the labels also teaching
speed   2,000 coded answers and 100,000 scored again, against the first run

F1 and miscount are on the answers that were not shown. WORK_FOLDER is as for coded.py.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from coded import CodedSet, agreement, model_for
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import argora
from argora._inputs.decisions import with_coded_texts
from argora._inputs.key_points import as_points
from argora._keypoints.analysis import Analysis
from argora._keypoints.languages import matcher_for
from argora._models.encoders.vectors import Vectors
from argora._models.hub import TORCH_REPOSITORY
from argora._statistics.shares import share_of

LARGE, N_DRAWS, SETFIT_SETS = 1000, 112, ("nhs-good",)
Row = dict[str, object]


class Trial:
    """One set, encoded once."""

    def __init__(self, coded: CodedSet, work: str | None, texts: list[str] | None = None) -> None:
        self.name, self.true, self.undecided = coded.folder.name, coded.pairs("labels"), coded.pairs("undecided")
        self.texts, self.ids = texts or list(coded.answers["text"]), list(coded.codes["key_point_id"])
        self.matcher = matcher_for(self.texts, model_for(coded, work))[0]
        self.rows = [argora.Response(id=str(n), text=t, topic=coded.about["topic"]) for n, t in enumerate(self.texts)]
        self.vectors, self.given = Vectors(self.matcher.encoder), as_points(coded.codes.to_dict("records"), source="")

    def taught(self, shown: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, Analysis]:
        rows = list(self.rows)
        for row in shown.tolist():
            own = {id_: bool(labels[row, n]) for n, id_ in enumerate(self.ids) if not self.undecided[row, n]}
            rows[row] = replace(rows[row], decisions=own)
        analysis, made = Analysis(with_coded_texts(rows), self.matcher, self.vectors), np.zeros_like(self.true)
        for scored in analysis.scores(analysis.key_points(self.given)).values():
            columns = [self.ids.index(point.id) for point in scored.points]
            made[np.ix_(scored.rows, columns)] = scored.making(self.matcher.calibration.strictness)
        return made, analysis

    def measured(self, made: np.ndarray, shown: np.ndarray) -> Row:
        rest = np.setdiff1d(np.arange(len(self.true)), shown)
        figures = agreement(made[rest], self.true[rest], self.undecided[rest])
        return {"set": self.name, "f1": figures["f1"], "miscount": figures["miscount"]}


def taught(trial: Trial) -> Iterator[Row]:
    shown = np.arange(min(100, len(trial.true) // 3))
    yield {"way": "first 100", **trial.measured(trial.taught(shown, trial.true)[0], shown)}
    for size in (100, 200, 300) if len(trial.true) >= LARGE else ():
        made, analysis = trial.taught(shown := np.random.default_rng(0).permutation(len(trial.true))[:size], trial.true)
        own = analysis.teacher.teaching(trial.matcher.calibration.strictness)
        said = {"cross-validated": own.f1, "said of twice as many": own.f1_doubled}
        yield {"way": f"random {size}", **trial.measured(made, shown), **said}


def by_regression(features: np.ndarray, labels: np.ndarray, **options: object) -> np.ndarray:
    def predicted(own: np.ndarray) -> np.ndarray:
        if own.all() or not own.any():
            return np.full(features.shape[0], own[0])
        return LogisticRegression(max_iter=1000, **options).fit(features[: len(own)], own).predict(features)

    return np.column_stack([predicted(own) for own in labels.T])


def by_setfit(texts: list[str], labels: np.ndarray) -> np.ndarray:
    """Tunstall et al. 2022: for each example 20 pairs that share a code and 20 that do not, then a linear head."""
    import torch
    from sentence_transformers import SentenceTransformer

    model, rng, shares = SentenceTransformer(TORCH_REPOSITORY).train(), np.random.default_rng(0), labels @ labels.T
    kinds = [(row, same) for row in range(len(labels)) for same in (True, False) if (shares[row] == same).any()]
    pairs = [(row, other, same) for row, same in kinds for other in rng.choice(np.flatnonzero(shares[row] == same), 20)]
    optimizer = torch.optim.AdamW(model.parameters(), 2e-5)
    for batch in np.array_split(rng.permutation(pairs), len(pairs) // 16):
        one, other = (model(model.tokenize([texts[row] for row in rows]))["sentence_embedding"] for rows in batch.T[:2])
        optimizer.zero_grad()
        (torch.cosine_similarity(one, other) - torch.tensor(batch[:, 2])).square().mean().backward()
        optimizer.step()
    return by_regression(model.encode(texts), labels, class_weight="balanced", C=10)


def peers(trial: Trial) -> Iterator[Row]:
    shown, words = np.arange(300), TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2))
    ways = {
        "Argora": lambda: trial.taught(shown, trial.true)[0],
        "TF-IDF": lambda: by_regression(words.fit_transform(trial.texts), trial.true[:300], class_weight="balanced"),
    }
    ways |= {"SetFit": lambda: by_setfit(trial.texts, trial.true[:300])} if trial.name in SETFIT_SETS else {}
    for way, run in ways.items():
        start = time.perf_counter()
        yield {"way": way, **trial.measured(run(), shown), "seconds": time.perf_counter() - start}


def noisy(trial: Trial) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    shown = rng.permutation(len(trial.true))[:300]
    for share in (0, 0.1, 0.2):
        labels, wrong = trial.true.copy(), shown[: round(share * len(shown))]
        labels[wrong] = trial.true[rng.integers(len(labels), size=len(wrong))]
        yield {"way": f"{share:.0%} wrong", **trial.measured(trial.taught(shown, labels)[0], shown)}


def audits(trial: Trial) -> Iterator[Row]:
    analysis, rng = Analysis(trial.rows, trial.matcher, trial.vectors), np.random.default_rng(0)
    points, people = analysis.key_points(trial.given), np.array(list(analysis.sample.rows))
    true = dict(zip(trial.ids, trial.true.T, strict=True))
    for size in (100, 300):
        for _ in range(N_DRAWS):
            sample = rng.choice(people, size, replace=False)
            labels = {id_: dict(zip(sample.tolist(), own[sample].tolist(), strict=True)) for id_, own in true.items()}
            for point in analysis.counts(points, trial.matcher.calibration.strictness, labels=labels):
                (low, high), share = point.audit.interval, true[point.id][people].mean()
                wilson = np.ptp(share_of(point.audit.people, size).interval)
                band = "over 10%" if share > 0.1 else "3 to 10%" if share > 0.03 else "to 3%"
                figures = {"covers": low <= share <= high, "narrower": 1 - (high - low) / wilson}
                yield {"way": f"{size}, {band}", "set": trial.name, **figures}


def speed(coded: CodedSet, work: str | None) -> Row:
    """The answers are pairs of the set's own, joined, with the codes of both."""
    texts, rng = list(coded.answers["text"]), np.random.default_rng(0)
    pairs = rng.integers(len(texts), size=(100_000, 2))
    trial = Trial(coded, work, [f"{texts[a].rstrip('.')} and {texts[b]}" for a, b in pairs.tolist()])
    start = time.perf_counter()
    analysis = Analysis(trial.rows, trial.matcher, trial.vectors)
    analysis.counts(points := analysis.key_points(trial.given), 0.4)
    first, labels = time.perf_counter() - start, trial.true[pairs[:2000]].any(axis=1).tolist()
    analysis.counts(points, 0.4, lambda row: dict(zip(trial.ids, labels[row], strict=True)) if row < 2000 else {})
    again = time.perf_counter() - start - first
    return {"first run": round(first), "teaching and scoring again": round(again), "ratio": round(again / first, 3)}


def main(data: Path, name: str, work: str | None = None) -> object:
    if name == "speed":
        return speed(CodedSet(data / "coded/nhs-ambulance"), work)
    measure = {"taught": taught, "peers": peers, "noisy": noisy, "audits": audits}[name]
    trials = (Trial(CodedSet(folder), work) for folder in sorted((data / "coded").iterdir()))
    frame = pd.DataFrame(row for t in trials if name == "taught" or len(t.true) >= LARGE for row in measure(t))
    tables = [frame, *([frame[frame["set"].isin(SETFIT_SETS)]] if name == "peers" else [])]
    return "\n".join(table.groupby("way").mean(numeric_only=True).round(3).to_string() for table in tables)


if __name__ == "__main__":
    print(main(Path(sys.argv[1]), *sys.argv[2:]))
