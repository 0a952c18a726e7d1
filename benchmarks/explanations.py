"""Faithfulness, stability and time of each explanation method, against random weights, `lime` and `shap`.

python benchmarks/explanations.py DATA_FOLDER RESULTS.jsonl

Each result is appended as it comes, so a stopped run goes on where it was.
"""

import json
import math
import random
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import shap
from lime.lime_text import LimeTextExplainer

import argora
from argora._api.explaining import pair_weights
from argora._api.replay import Replay
from argora._explaining.pair import PAIR_ROOM, ExplainedPair
from argora._explaining.words import Game
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import load_matcher
from argora._text.words import word_spans

N_PAIRS = 200
N_RESEEDED = 20
N_FOR_LIME_PACKAGE = 50
"""It takes ten times as long as any other method."""
SAMPLING = ("random", "lime", "shapley", "lime package")


def lime_package(pair: ExplainedPair, seed: int) -> np.ndarray:
    def both_classes(texts: list[str]) -> np.ndarray:
        scores = pair.score_texts(list(texts))
        return np.column_stack([1 - scores, scores])

    weights = dict(LimeTextExplainer(random_state=seed).explain_instance(pair.text, both_classes).as_list())
    return np.array([weights.get(pair.text[start:end], 0) for start, end in word_spans(pair.text)])


def shap_package(pair: ExplainedPair, _: int) -> np.ndarray:
    explained = shap.Explainer(lambda texts: pair.score_texts(list(map(str, texts))), shap.maskers.Text())(
        [pair.text], silent=True
    )
    by_character = np.zeros(len(pair.text))
    np.add.at(
        by_character,
        np.cumsum([0, *map(len, explained.data[0])])[:-1].clip(max=len(pair.text) - 1),
        explained.values[0],
    )
    return np.array([by_character[start:end].sum() for start, end in word_spans(pair.text)])


METHODS: dict[str, Callable[[ExplainedPair, int], np.ndarray]] = {
    "random": lambda pair, seed: np.random.default_rng([seed, *pair.text.encode()]).random(len(word_spans(pair.text))),
    "tokens": lambda pair, seed: pair_weights(pair, "tokens", "text", seed, None),
    "loo": lambda pair, seed: pair_weights(pair, "loo", "text", seed, None),
    "lime": lambda pair, seed: pair_weights(pair, "lime", "text", seed, None),
    "shapley": lambda pair, seed: pair_weights(pair, "shapley", "text", seed, None),
    "shap package": shap_package,
    "lime package": lime_package,
}


def matched_pairs(argkp: Path) -> list[ExplainedPair]:
    """Pairs that are labelled as matches and that a run on the dev split matches."""
    arguments = pd.read_csv(argkp / "arguments_dev.csv")
    labelled = set(
        pd.read_csv(argkp / "labels_dev.csv")
        .query("label == 1")[["arg_id", "key_point_id"]]
        .itertuples(index=False, name=None)
    )
    run = argora.summarize(
        arguments["argument"],
        ids=arguments["arg_id"],
        topic=arguments["topic"],
        stances=arguments["stance"],
        key_points=argkp / "key_points_dev.csv",
    )
    replay = Replay(run, None)
    found = [
        (r, point)
        for r in run.responses
        for point in sorted({m.key_point for m in r.matches})
        if (r.id, point) in labelled
    ]
    return [replay.pairs(r.text, r._scope)[point] for r, point in random.Random(0).sample(found, N_PAIRS)]


def top_fifth(weights: np.ndarray) -> np.ndarray:
    return np.isin(np.arange(len(weights)), np.argsort(-weights, kind="stable")[: math.ceil(len(weights) / 5)])


def measure(pair: ExplainedPair, method: str, *, reseed: bool) -> dict[str, float]:
    """Time is CPU time over all threads, from an empty vector cache."""
    cold = replace(pair, vectors=Vectors(pair.scorer.matcher.encoder, PAIR_ROOM))
    start = time.process_time()
    top = top_fifth(METHODS[method](cold, 0))
    seconds = time.process_time() - start
    whole, without, only = Game(pair.text, cold.score_texts)(np.array([top | True, ~top, top]))
    result = {"comprehensiveness": whole - without, "sufficiency": whole - only, "seconds": seconds}
    if reseed:
        result["stability"] = (top & top_fifth(METHODS[method](cold, 1))).sum() / top.sum() if method in SAMPLING else 1
    return result


def main(data: Path, results: Path, *methods: str) -> None:
    pairs, digest = matched_pairs(data / "argkp2021"), load_matcher(None).digest
    records = [json.loads(line) for line in results.read_text().splitlines()] if results.exists() else []
    records = [record for record in records if record["model"] == digest]
    done = {(record["method"], record["pair"]) for record in records}
    for method in methods or METHODS:
        for number, pair in enumerate(pairs[:N_FOR_LIME_PACKAGE] if method == "lime package" else pairs):
            if (method, number) not in done:
                records.append(
                    {
                        "model": digest,
                        "method": method,
                        "pair": number,
                        **measure(pair, method, reseed=number < N_RESEEDED),
                    }
                )
                with results.open("a") as file:
                    print(json.dumps(records[-1]), file=file)
    frame = pd.DataFrame(records).drop(columns="model")
    for n_pairs, table in ((N_PAIRS, frame[frame["method"] != "lime package"]), (N_FOR_LIME_PACKAGE, frame)):
        means = table[table["pair"] < n_pairs].drop(columns="pair").groupby("method", sort=False).mean()
        print(f"On {n_pairs} pairs:", means.round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
