"""Measures that `argora evaluate matcher` does not cover: open answers, and BERTopic's clusters.

python benchmarks/accuracy.py DATA_FOLDER austin|austin-fast|austin-multilingual|bertopic-dev|bertopic-test
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

import argora
from argora._evaluation.measures import discovery
from argora._inputs.corpora.labelled import read_labelled

HERE = Path(__file__).parent


def f1(found: set[object], true: set[object]) -> dict[str, float]:
    hits = len(found & true)
    return {
        "precision": hits / (len(found) or 1),
        "recall": hits / (len(true) or 1),
        "f1": 2 * hits / (len(found) + len(true)),
    }


def austin(data: Path, model: str | None = None) -> dict[str, float]:
    """Against model-labelled answers. Pairs labelled "maybe" count neither way."""
    labels = json.loads((HERE / "austin-labels.json").read_text(encoding="utf-8"))
    frame = pd.read_csv(data / "austin/dataset_austin.csv")
    run = argora.summarize(frame["text"], ids=frame["id"], key_points=labels["key_points"], model=model)
    yes, maybe = (
        {(id_, point) for id_, answer in labels["answers"].items() for point in answer.get(kind, ())}
        for kind in ("yes", "maybe")
    )
    return f1({(r.id, m.key_point) for r in run.responses if r.id in labels["answers"] for m in r.matches} - maybe, yes)


def bertopic(data: Path, split: str) -> dict[str, float | None]:
    source = data / f"argkp2021/arguments_{split}.csv"
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "clusters.json")
        subprocess.run(
            [sys.executable, HERE / "bertopic_peer.py", source, "argument", out, "topic", "stance"], check=True
        )
        clusters = zip(pd.read_csv(source)["arg_id"], json.loads(out.read_text()), strict=True)
    return discovery(
        read_labelled([source.parent], split=split), {id_: [str(c)] if c >= 0 else [] for id_, c in clusters}
    )


if __name__ == "__main__":
    folder, (name, *rest) = Path(sys.argv[1]), sys.argv[2].split("-")
    print(json.dumps({"austin": austin, "bertopic": bertopic}[name](folder, *rest), indent=2))
