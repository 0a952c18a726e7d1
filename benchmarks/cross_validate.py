"""How much the figures vary from topic to topic: train from the base encoder on folds of ArgKP's train split.

python benchmarks/cross_validate.py DATA_FOLDER WORK_FOLDER

A fold that has been trained is not trained again.
"""

import sys
from pathlib import Path

import pandas as pd

from argora._evaluation.matcher import evaluate_matching
from argora._inputs.corpora.labelled import read_labelled
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import load_matcher
from argora._progress import silent
from argora._training.matcher.planning import Data
from argora._training.matcher.recipe import read_recipe
from argora._training.matcher.train import fit_matcher

FOLDS = 3


def main(data: Path, work: Path) -> None:
    topics = sorted(read_labelled([data / "argkp2021"], split="train"), key=lambda topic: topic.topic)
    figures = []
    for fold in range(FOLDS):
        folder = work / f"fold-{fold}"
        training = [topic for number, topic in enumerate(topics) if number % FOLDS != fold]
        fit_matcher(Data({"argkp": training}), [], read_recipe("argora"), folder, silent)
        matcher = load_matcher(folder)
        vectors, strictness = Vectors(matcher.encoder), matcher.calibration.strictness
        figures += [evaluate_matching(matcher, [topic], vectors, strictness, silent) for topic in topics[fold::FOLDS]]
    print(pd.DataFrame(figures)[["strict", "relaxed", "f1", "share_error"]].describe().round(3))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
