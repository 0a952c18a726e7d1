"""Agreement with people's coding of real surveys, reviews and forums, given their codes and no examples.

python benchmarks/coded.py DATA_FOLDER argora [WORK_FOLDER] | cosine | attacks | austin

F1 is over all (answer, code) pairs. Miscount is the sum over codes of the error in the count, as a share of all the
coders' counts. WORK_FOLDER is that of recipes/train_bundled_matchers.py, whose models score the sets of a source
that the bundled model was calibrated on. A peer gets the one threshold that gives it the best mean F1.
"""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import argora
from argora._models.hub import MULTILINGUAL, TORCH_REPOSITORY


@dataclass(frozen=True)
class CodedSet:
    folder: Path

    @property
    def about(self) -> dict[str, str]:
        return json.loads((self.folder / "about.json").read_text(encoding="utf-8"))

    @property
    def answers(self) -> pd.DataFrame:
        return self._table("answers")

    @property
    def codes(self) -> pd.DataFrame:
        return self._table("key_points")

    def pairs(self, name: str) -> np.ndarray:
        """(answers, codes): whether the file of that name lists the pair."""
        rows = self._table(name) if (self.folder / f"{name}.csv").exists() else {"id": [], "key_point_id": []}
        return self.matrix(zip(rows["id"], rows["key_point_id"], strict=True))

    def matrix(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        listed, codes = set(pairs), list(self.codes["key_point_id"])
        return np.array([[(answer, code) in listed for code in codes] for answer in self.answers["id"]])

    def _table(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"{name}.csv", dtype=str, keep_default_na=False)


def agreement(matched: np.ndarray, true: np.ndarray, undecided: np.ndarray) -> dict[str, float]:
    ours = matched & ~undecided
    hits = (ours & true).sum()
    return {
        "f1": 2 * hits / (ours.sum() + true.sum()),
        "precision": hits / max(ours.sum(), 1),
        "recall": hits / true.sum(),
        "miscount": np.abs(ours.sum(axis=0) - true.sum(axis=0)).sum() / true.sum(),
    }


def model_for(coded: CodedSet, work: str | None) -> Path | None:
    """One that was calibrated without this set's source, if the bundled one was not."""
    model = Path(work or "", f"without-{coded.folder.name.partition('-')[0]}")
    return model if work and model.is_dir() else None


def by_argora(coded: CodedSet, model: str | Path | None = None) -> np.ndarray:
    answers, topic = coded.answers, coded.about["topic"]
    run = argora.summarize(answers["text"], ids=answers["id"], topic=topic, key_points=coded.codes, model=model)
    return coded.matrix((response.id, match.key_point) for response in run.responses for match in response.matches)


def by_cosine(coded: CodedSet) -> np.ndarray:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(TORCH_REPOSITORY if coded.about["language"] == "en" else MULTILINGUAL.repository)
    return model.similarity(
        model.encode(list(coded.answers["text"])), model.encode(list(coded.codes["key_point"]))
    ).numpy()


def table(sets: list[CodedSet], score: Callable[[CodedSet], np.ndarray]) -> pd.DataFrame:
    scored = {coded.folder.name: (score(coded), coded.pairs("labels"), coded.pairs("undecided")) for coded in sets}
    tables = (
        pd.DataFrame({name: agreement(scores >= threshold, *labels) for name, (scores, *labels) in scored.items()})
        for threshold in (*np.arange(0.2, 0.9, 0.02), 0.9, 0.95, 0.98, 0.99)
    )
    best = max(tables, key=lambda figures: figures.loc["f1"].mean())
    return best.assign(mean=best.mean(axis=1)).T.round(3)


def attacks(data: Path, model: str | None = None) -> float:
    """Of the pairs in which a forum comment rebuts a point, the share that is matched."""
    coded = CodedSet(data / "coded/comarg-pledge")
    return float(by_argora(coded, model)[coded.pairs("attacks")].mean())


def austin(data: Path, model: str | None = None) -> dict[str, float]:
    """Against model-labelled passages, which were drawn from an earlier model's matches and near misses."""
    frame, pairs = pd.read_csv(data / "austin/dataset_austin.csv"), pd.read_csv(data / "austin/pairs.csv")
    points = [{"id": text, "text": text} for text in (data / "austin/points.txt").read_text("utf-8").splitlines()]
    passages = list(pairs["text"])
    scores = list(argora.match([*passages, *frame["text"]], points, model=model).values())
    own = np.array([row[point] for row, point in zip(scores, pairs["key_point"], strict=False)])
    true = pairs["label"].to_numpy() == 1
    usual, enough = own >= 0.4, own >= np.quantile(own[true], 0.3, method="lower")
    return {"precision": true[usual].mean(), "recall": usual[true].mean(), "precision_at_0.7": true[enough].mean()}


def main(data: Path, name: str, work: str | None = None) -> object:
    sets = [CodedSet(folder) for folder in sorted((data / "coded").iterdir())]
    if name in ("attacks", "austin"):
        return {"attacks": attacks, "austin": austin}[name](data)
    return table(sets, {"argora": lambda coded: by_argora(coded, model_for(coded, work)), "cosine": by_cosine}[name])


if __name__ == "__main__":
    print(main(Path(sys.argv[1]), *sys.argv[2:]))
