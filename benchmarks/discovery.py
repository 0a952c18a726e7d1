"""Discovery against people's coding, and whether the mark "check this" picks out the worse codes.

    python benchmarks/discovery.py DATA_FOLDER argora | bertopic | checks [WORK_FOLDER]

Recovery is, for each code that 2% of the answers have, the best F1 of any of the 40 largest themes and points found,
averaged by the codes' sizes. WORK_FOLDER is as for coded.py.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from coded import CodedSet, model_for

import argora

LARGEST, COMMON, FEWEST_CHECKED = 40, 0.02, 5


def recovery(coded: CodedSet, found: np.ndarray) -> float:
    true = coded.pairs("labels")
    true = true[:, true.mean(axis=0) >= COMMON].astype(float)
    found = found[:, np.argsort(-found.sum(axis=0), kind="stable")[:LARGEST]]
    best = (2 * true.T @ found / (true.sum(axis=0)[:, None] + found.sum(axis=0))).max(axis=1, initial=0)
    return float(np.average(best, weights=true.sum(axis=0)))


def by_argora(coded: CodedSet) -> np.ndarray:
    return argora.summarize(coded.answers["text"], topic=coded.about["topic"]).to_frame("coded").to_numpy()


def by_bertopic(coded: CodedSet) -> np.ndarray:
    """With its defaults, on whole answers. Its outliers are no topic."""
    with tempfile.TemporaryDirectory() as folder:
        peer, out = Path(__file__).with_name("bertopic_peer.py"), Path(folder, "clusters.json")
        subprocess.run([sys.executable, peer, coded.folder / "answers.csv", "text", out], check=True)
        clusters = np.array(json.loads(out.read_text()))
    return clusters[:, None] == np.arange(clusters.max() + 1)


def checks(sets: list[CodedSet], work: str | None) -> pd.DataFrame:
    """The sets' own codes, by whether they are marked."""
    rows = []
    for coded in sets:
        model, topic = model_for(coded, work), coded.about["topic"]
        run = argora.summarize(coded.answers["text"], topic=topic, key_points=coded.codes, model=model)
        true = dict(zip(coded.codes["key_point_id"], coded.pairs("labels").T, strict=True))
        for point, ours in zip(run.key_points, run.to_frame("coded").to_numpy().T, strict=True):
            if point.people >= FEWEST_CHECKED:
                hits = ours @ true[point.id]
                rows.append((bool(point.check), hits / point.people, 2 * hits / (point.people + true[point.id].sum())))
    by_mark = pd.DataFrame(rows, columns=["marked", "precision", "f1"]).groupby("marked")
    return by_mark.mean().assign(codes=by_mark.size()).round(3)


def main(data: Path, name: str, work: str | None = None) -> object:
    sets = [CodedSet(folder) for folder in sorted((data / "coded").iterdir())]
    if name == "checks":
        return checks(sets, work)
    find = {"argora": by_argora, "bertopic": by_bertopic}[name]
    figures = {coded.folder.name: recovery(coded, find(coded)) for coded in sets}
    return pd.Series(figures | {"mean": np.mean(list(figures.values()))}).round(3)


if __name__ == "__main__":
    print(main(Path(sys.argv[1]), *sys.argv[2:]))
