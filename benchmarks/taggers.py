"""Tables 1 and 2 of Frau et al. (2019), on held-out documents.

python benchmarks/taggers.py ESSAYS JUDGMENTS WORK_FOLDER

ESSAYS and JUDGMENTS are the folders that `argora data essays` and `argora data echr` make ready. Each finished run is
added to results/taggers.jsonl and is not run again. Several copies of this script share the work.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from scipy import stats

from argora._inputs.corpora.reader import read_corpus
from argora._models.taggers.tagger import Task
from argora._progress import silent
from argora._training.tagger.recipe import TaggerRecipe
from argora._training.tagger.splits import Split, fixed_split, folds
from argora._training.tagger.train import fit_tagger
from argora._training.workplace import claimed

RESULTS = Path(__file__).parent / "results/taggers.jsonl"
SETTING = TaggerRecipe(epochs=20, patience=5)
TASKS = ("claim-premise", "claim")
WORD, CONTEXT = ([(kind, f) for f in ("linear", "sigmoid", "tanh")] for kind in ("word", "context"))
NONE = ("none", "linear")


class Run(NamedTuple):
    corpus: str
    task: str
    attention: str
    activation: str
    context_length: int = 200
    fold: int = 0
    seed: int = 0
    output: str = "softmax"


def results() -> pd.DataFrame:
    return pd.read_json(RESULTS, lines=True) if RESULTS.exists() else pd.DataFrame(columns=Run._fields)


def first_runs(n_folds: int) -> Iterator[Run]:
    yield from (Run("essays", task, *variant) for task in TASKS for variant in (NONE, *WORD, *CONTEXT))
    yield from (Run("essays", task, "word", "sigmoid", output="crf") for task in TASKS)
    cells = [(*variant, 200) for variant in (NONE, *WORD)] + [("context", "sigmoid", length) for length in (50, 200)]
    yield from (Run("echr", task, *cell, fold) for task in TASKS for cell in cells for fold in range(n_folds))


def reseeded_runs() -> list[Run]:
    """The baseline, and the attention that was best on dev."""
    tried = results().query("corpus == 'essays' and task == 'claim-premise' and seed == 0 and attention != 'none'")
    best = tried.loc[tried.query("output == 'softmax'")["dev"].idxmax()]
    variants = (NONE, (best["attention"], best["activation"]))
    return [Run("essays", "claim-premise", *variant, seed=seed) for variant in variants for seed in (1, 2)]


def complete(runs: list[Run], splits: dict[str, list[Split]], work: Path) -> None:
    for wait, run in [(wait, run) for wait in (False, True) for run in runs]:
        name = "-".join(map(str, run))
        with claimed(work, name, wait=wait) as is_mine:
            if not is_mine or run in set(results()[list(Run._fields)].itertuples(index=False, name=None)):
                continue
            settings = {
                name: getattr(run, name) for name in ("attention", "activation", "context_length", "seed", "output")
            }
            recipe = SETTING.changed(settings | {"task": Task(name=run.task)})
            record = fit_tagger(splits[run.corpus][run.fold], recipe, work / name, silent)
            test = record["figures"]["test"]
            figures = {"dev": max(record["dev_scores"]), **test["model"], "majority": test["majority"]["weighted_f1"]}
            with RESULTS.open("a") as file:
                print(json.dumps(run._asdict() | {name: round(value, 4) for name, value in figures.items()}), file=file)


def report(frame: pd.DataFrame) -> None:
    cell = ["corpus", "task", "output", "attention", "activation", "context_length"]
    first = frame[frame["seed"] == 0].drop(columns=["seed", "fold"]).groupby(cell)
    print(first.mean().assign(deviation=first["weighted_f1"].std()).round(3).to_string())

    print("\nWeighted F1 less the baseline's on the same fold and seed, with a 95% interval:")
    same = ["corpus", "task", "output", "fold", "seed"]
    paired = frame.query("attention != 'none'").merge(
        frame.query("attention == 'none'")[[*same, "weighted_f1"]], on=same
    )
    for key, group in paired.groupby(cell):
        if len(group) > 1:
            gains = group["weighted_f1_x"] - group["weighted_f1_y"]
            low, high = stats.ttest_1samp(gains, 0).confidence_interval()
            print(*key, f"{gains.mean():+.3f} ({low:+.3f} to {high:+.3f})")
    seeds = frame[frame["corpus"] == "essays"].groupby(cell)["weighted_f1"].agg(["count", "mean", "std"])
    print("\nOver seeds:", seeds[seeds["count"] > 1].round(3).to_string(), sep="\n")


def main(essays: Path, judgments: Path, work: Path) -> None:
    RESULTS.parent.mkdir(exist_ok=True)
    splits = {"essays": [fixed_split(read_corpus([essays]))], "echr": folds(read_corpus([judgments]))}
    complete(list(first_runs(len(splits["echr"]))), splits, work)
    complete(reseeded_runs(), splits, work)
    report(results())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
