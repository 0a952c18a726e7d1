"""Learning curves: does annotating what `argora suggest` ranks first beat annotating at random?

python benchmarks/suggestions.py ESSAYS

The essays' training paragraphs are the unlabelled pool. Annotation costs by the word, so budgets are in tokens. Each
finished curve is added to results/suggestions.jsonl and is not run again.
"""

import json
import random
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import pandas as pd

from argora._evaluation.tagger import tagger_figures
from argora._inputs.corpora.reader import read_corpus
from argora._mining.cues import known_cue_words
from argora._mining.sequences import TokenSequence, sequences_of
from argora._mining.suggesting import suggestions
from argora._mining.tagging import tag
from argora._models.taggers.loading import Tagger
from argora._models.taggers.word_vectors import derived_vectors
from argora._training.tagger.fit import fit
from argora._training.tagger.recipe import TaggerRecipe
from argora._training.tagger.splits import fixed_split

RESULTS = Path(__file__).parent / "results/suggestions.jsonl"
BUDGETS = (5_000, 10_000, 20_000)
METHODS = ("random", "attention", "uncertainty")
SEEDS = range(3)
SETTING = TaggerRecipe(epochs=20, patience=5, batch_size=8).changed({"output": "softmax"})


def filled(chosen: Sequence[TokenSequence], offered: Iterable[TokenSequence], budget: int) -> list[TokenSequence]:
    chosen, spent = list(chosen), sum(len(sequence.words) for sequence in chosen)
    for sequence in offered:
        if spent >= budget:
            break
        chosen.append(sequence)
        spent += len(sequence.words)
    return chosen


def main(essays: Path) -> None:
    pool, dev, test = (sequences_of(documents, SETTING.task) for documents in fixed_split(read_corpus([essays])))

    def trained(sequences: Sequence[TokenSequence], seed: int) -> Tagger:
        vectors = derived_vectors([word for sequence in sequences for word in sequence.words])
        tagger = fit(sequences, dev, vectors, SETTING.architecture, SETTING.changed({"seed": seed}))[0]
        return replace(tagger, cue_words=known_cue_words(sequences, tag(tagger, sequences)))

    @cache
    def start(seed: int) -> tuple[list[TokenSequence], Tagger]:
        chosen = filled([], random.Random(seed).sample(pool, len(pool)), BUDGETS[0])
        return chosen, trained(chosen, seed)

    RESULTS.parent.mkdir(exist_ok=True)
    records = [json.loads(line) for line in RESULTS.read_text().splitlines()] if RESULTS.exists() else []
    for seed, method in product(SEEDS, METHODS):
        if any((record["seed"], record["method"]) == (seed, method) for record in records):
            continue
        (chosen, tagger), record = start(seed), {"method": method, "seed": seed}
        for budget in BUDGETS:
            if budget > BUDGETS[0]:
                ranked = suggestions(tagger, pool, method, annotated=chosen, seed=seed)
                chosen = filled(chosen, (suggestion.sequence for suggestion in ranked), budget)
                tagger = trained(chosen, seed)
            record[str(budget)] = round(tagger_figures(tagger, test)["model"]["weighted_f1"], 4)
        records.append(record)
        with RESULTS.open("a") as file:
            print(json.dumps(record), file=file)
    print(pd.DataFrame(records).drop(columns="seed").groupby("method").agg(["mean", "std"]).round(3).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
