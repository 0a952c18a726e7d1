"""Tune all-mpnet-base-v2 as the bundled matcher's teacher, and have it read arguments that have no match labels.

    python recipes/teacher.py PUBLIC_DATA WORK_FOLDER

WORK_FOLDER holds what prepare_matcher_data.py wrote. It gets lessons.jsonl, the texts by topic, and
teacher.safetensors, their vectors in the order of `lesson_texts`.
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from prepare_matcher_data import Record, csv_rows
from safetensors.torch import save_file

from argora._cli.terminal import showing_progress
from argora._inputs.corpora.labelled import LabelledTopic, read_labelled
from argora._training.matcher.batches import chunk_batches
from argora._training.matcher.holdout import hold_out
from argora._training.matcher.network import MatcherNetwork
from argora._training.matcher.recipe import read_recipe
from argora._training.matcher.stages import Joint
from argora._training.matcher.steps import Bench, learn
from argora._training.transformer import Transformer, encoder_folder

REPOSITORY, REVISION = "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
STAGE, SEED, MAX_TOKENS = Joint(learning_rate=5e-4, rank=16, batch_size=40), 11, 64
TOP_NINE_LAYERS = r".*layer\.([3-9]|1[01])\..*(\.q|\.k|\.v|\.o|dense)"
ARGUMENTS_PER_TOPIC = {"argq": 300, "argkp": 160}
FEWEST_PERSPECTIVES = 5


def training_topics(work: Path, name: str) -> list[LabelledTopic]:
    return hold_out(read_labelled([work / f"{name}.jsonl"], split="train"), read_recipe("argora").held_out)[0]


def lessons(public: Path, work: Path) -> Iterator[Record]:
    """Training topics only, so the subjects of ArgKP's dev and test splits stay out. Each text has its stance."""
    rows, rng = csv_rows(public / "argq30k/arg_quality_rank_30k.csv"), random.Random(0)
    for name, size in ARGUMENTS_PER_TOPIC.items():
        for topic in training_topics(work, name):
            labelled = {answer.text for answer in topic.answers if name == "argq"}
            theirs = [row for row in rows if row["topic"] == topic.topic and row["argument"] not in labelled]
            answers = [(row["argument"], int(row["stance_WA"])) for row in rng.sample(theirs, min(size, len(theirs)))]
            yield {"topic": topic.topic, "points": [(p.text, p.stance) for p in topic.points], "answers": answers}
    for topic in training_topics(work, "perspectrum"):
        if len(topic.answers) >= FEWEST_PERSPECTIVES:
            yield {"topic": topic.topic, "points": [], "answers": [(a.text, a.stance) for a in topic.answers]}


def lesson_texts(records: list[Record]) -> list[str]:
    texts = {text for record in records for text, _ in (*record["points"], *record["answers"], (record["topic"], 1))}
    return sorted(texts, key=lambda text: (len(text), text))


def main(public: Path, work: Path) -> None:
    records = list(lessons(public, work))
    texts, topics = lesson_texts(records), training_topics(work, "argkp") + training_topics(work, "argq")
    encoder = Transformer.load(encoder_folder(REPOSITORY, REVISION), MAX_TOKENS)
    with showing_progress(quiet=False) as progress:
        rng = (bench := Bench(SEED, None, progress)).rng()
        encoder.add_adapter(STAGE.rank, TOP_NINE_LAYERS)
        learn(MatcherNetwork(encoder).lesson(chunk_batches(topics, STAGE, rng), rng), STAGE, bench)
        means = encoder.read(texts, progress)
    vectors = torch.nn.functional.normalize(torch.stack([means[text] for text in texts]))
    (work / "lessons.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    save_file({"vectors": vectors.half().cpu()}, work / "teacher.safetensors")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
