"""The encoder tagger on held-out essays, judgments and comments, and the bundled one on every kind of text.

PYTHONPATH=recipes python benchmarks/mining.py PUBLIC_DATA WORK_FOLDER [RUN...]

PUBLIC_DATA holds the folders that `argora data` writes for essays, echr, rmu-echr and cdcp. WORK_FOLDER/data is what
recipes/prepare_tagger_data.py writes. Each finished run is added to results/mining.jsonl and is not run again. Several
copies of this script share the work. A RUN is the start of some runs' names; the default is all.
"""

import json
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from mining_measures import (
    Figures,
    actor_recalls,
    agreement,
    eger_relation_f1,
    faithfulness,
    figures_of,
    sentence_baseline,
    thesis_figures,
)
from prepare_tagger_data import N_EXCERPTS
from strasbourg_judgments import self_trained
from train_zoner import decisions as unseen_decisions

from argora._evaluation.zones import zone_figures
from argora._inputs.corpora.reader import read_corpus
from argora._mining.components import settled
from argora._mining.sequences import task_label
from argora._mining.texts import Text, marked_in, text_of
from argora._models.taggers.encoder_tagger import EncoderTagger
from argora._models.taggers.loading import load_tagger
from argora._models.taggers.tagger import Task
from argora._models.taggers.zoner import load_zoner
from argora._progress import silent
from argora._records.documents import Document
from argora._training.tagger.recipe import ENCODER_RECIPE
from argora._training.tagger.splits import Split, fixed_split, folds
from argora._training.tagger.train import fit_tagger
from argora._training.workplace import claimed

RESULTS = Path(__file__).parent / "results/mining.jsonl"
CLAIMS, BOTH, OWN = Task(name="claim"), Task(name="claim-premise"), Task(name="own")
SEEDS = range(3)


def measured(tagger: EncoderTagger, documents: Sequence[Document]) -> Figures:
    """The token F1 of the simpler tasks comes from the same spans, with labels merged or left out."""
    texts = list(map(text_of, documents))
    found = list(map(settled, texts, tagger.parse([text.outline for text in texts])))
    figures = figures_of(list(zip(texts, found, strict=True)), tagger.task)
    for task in (CLAIMS, BOTH):
        renamed = [[s._replace(label=task_label(task, s.label), link=None) for s in spans] for spans in found]
        simpler = [(text, [span for span in spans if span.label]) for text, spans in zip(texts, renamed, strict=True)]
        figures[f"weighted_f1_{task.name}"] = figures_of(simpler, task)["weighted_f1"]
    if tagger.task == OWN:
        figures["eger_relation_f1"] = eger_relation_f1(
            [(marked_in(t, OWN), s) for t, s in zip(texts, found, strict=True)]
        )
    elif any(span.label == "MajorClaim" for document in documents for span in document.spans):
        figures |= thesis_figures([(marked_in(t, OWN), s) for t, s in zip(texts, found, strict=True)])
    n_marked = sum(span.last - span.first for spans in found for span in spans)
    return figures | {"marked": n_marked / sum(int(text.outline.edges[-1]) for text in texts)}


def trained(split: Split, out: Path, **settings: object) -> list[Figures]:
    fit_tagger(split, ENCODER_RECIPE.changed(settings), out, silent)
    return [measured(replace(load_tagger(out), passing=True), split.test)]


def bare(document: Document) -> Document:
    """Without the voices and flags that the ECHR corpus lacks."""
    return replace(document, spans=tuple(replace(span, attributes={}) for span in document.spans))


def taught(public: Path, split: Split, teacher: Path, out: Path) -> list[Figures]:
    """Self-training as for the bundled tagger, by a teacher that has not seen the test judgment either."""
    rng, start = random.Random(0), load_tagger(teacher)
    excerpts = self_trained(rng.sample(unseen_decisions(public)["train"], N_EXCERPTS), start, rng)
    return trained(split._replace(train=[*split.train, *map(bare, excerpts)]), out, start=start, epochs=2)


def decisions(public: Path) -> list[Text]:
    return list(map(text_of, read_corpus([public / "rmu-echr/decisions/test"]).documents))


def runs(public: Path, work: Path) -> Iterator[tuple[str, Callable[[], list[Figures]]]]:
    """A run's name is its group, and after a space its seed or fold."""
    essays, comments = (fixed_split(read_corpus([public / name])) for name in ("essays/essays", "cdcp/comments"))
    for seed in SEEDS:
        yield f"essays {seed}", partial(trained, essays, work / f"essays-{seed}", task=OWN, epochs=6, seed=seed)
    judgments = folds(read_corpus([public / "echr/judgments"]))
    for number, split in enumerate(judgments, start=1):
        yield f"echr {number}", partial(trained, split, work / f"echr-{number}")
    annotations = read_corpus([public / "echr/annotation"]).documents
    made_up = [
        list(map(bare, read_corpus(sorted((work / "data/corpus" / part).glob("judgments-*.ann"))).documents))
        for part in ("train", "dev")
    ]
    for number, split in enumerate(judgments, start=1):
        others = [document for document in annotations if document.digest != split.test[0].digest]
        more = Split([*others, *made_up[0]], made_up[1], split.test)
        teacher = work / f"more-echr-{number}"
        yield f"more-echr {number}", partial(trained, more, teacher, epochs=6)
        yield f"self-trained {number}", partial(taught, public, more, teacher, work / f"self-trained-{number}")
    for task in (CLAIMS, BOTH):
        yield f"annotators-{task.name}", partial(agreement, annotations, task)
    for seed in SEEDS:
        yield f"cdcp {seed}", partial(trained, comments, work / f"cdcp-{seed}", epochs=4, seed=seed)
    yield "sentences", lambda: [sentence_baseline(comments.train, comments.test)]
    held_out = {folder.name: read_corpus([folder]).documents for folder in sorted((work / "data/held-out").iterdir())}
    for name, documents in (held_out | {"essays": essays.test}).items():
        yield f"bundled-{name}", lambda documents=documents: [measured(load_tagger(None), documents)]
    yield "bundled-zones", lambda: [zone_figures(load_zoner(), decisions(public))]
    yield "bundled-actors", lambda: [actor_recalls(load_tagger(None), decisions(public))]
    argued = [document for name in ("everyday", "judgment", "comments") for document in held_out[name]]
    yield "bundled-words", lambda: [faithfulness(load_tagger(None), argued)]


def results() -> list[dict]:
    return list(map(json.loads, RESULTS.read_text().splitlines())) if RESULTS.exists() else []


def main(public: Path, work: Path, wanted: tuple[str, ...]) -> None:
    for name, run in runs(public, work):
        with claimed(work, name, wait=False) as is_mine:
            if is_mine and name.startswith(wanted or "") and name not in {line["run"] for line in results()}:
                lines = [{"run": name} | {key: round(value, 4) for key, value in row.items()} for row in run()]
                with RESULTS.open("a") as file:
                    file.writelines(json.dumps(line) + "\n" for line in lines)
    frame = pd.DataFrame(results())
    for group, theirs in frame.drop(columns="run").groupby(frame["run"].str.split().str[0]):
        print(f"\n{group} ({len(theirs)})", theirs.dropna(axis=1).agg(["mean", "std"]).T.round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), tuple(sys.argv[3:]))
