"""Tune all-mpnet-base-v2 as the bundled matcher's teacher, and have it read arguments that have no match labels.

    python recipes/teacher.py PUBLIC_DATA WORK_FOLDER

WORK_FOLDER holds what prepare_matcher_data.py wrote. It gets lessons.jsonl, the texts by topic, and
teacher.safetensors, their vectors in the order of `lesson_texts`.
"""

import json
import random
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from prepare_matcher_data import Record, csv_rows
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

from argora._cli.terminal import showing_progress
from argora._reading.labelled import LabelledTopic, read_labelled
from argora._training.matcher.batches import epoch
from argora._training.matcher.fit import optimise
from argora._training.matcher.holdout import hold_out
from argora._training.matcher.network import MatcherNetwork
from argora._training.matcher.recipe import Recipe
from argora._training.matcher.weights import Weights

REPOSITORY, REVISION = "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
RECIPE = Recipe(seed=11, learning_rate=5e-4, rank=16, answers_per_batch=40, max_tokens=64)
TOP_NINE_LAYERS = r".*layer\.([3-9]|1[01])\..*(\.q|\.k|\.v|\.o|dense)"
ARGUMENTS_PER_TOPIC = {"argq": 300, "argkp": 160}
FEWEST_PERSPECTIVES = 5
TEXTS_AT_ONCE = 24


class Teacher(MatcherNetwork):
    def adapted_encoder(self, recipe: Recipe, start: Weights | None) -> tuple[Any, Any]:
        plain = {"add_pooling_layer": False, "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
        encoder = AutoModel.from_pretrained(REPOSITORY, revision=REVISION, **plain)
        lora = LoraConfig(r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules=TOP_NINE_LAYERS)
        return AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION), inject_adapter_in_model(lora, encoder)

    def token_states(self, tokens: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """MPNet counts positions from 2, and adds its mask to the attention scores."""
        embedded = self.encoder.embeddings(input_ids=tokens, position_ids=positions + 2)
        return self.encoder.encoder(embedded, attention_mask=torch.where(mask, 0.0, -1e9))[0]


def training_topics(work: Path, name: str) -> list[LabelledTopic]:
    return hold_out(read_labelled([work / f"{name}.jsonl"], split="train"), Recipe.held_out)[0]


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
    torch.manual_seed(RECIPE.seed)
    teacher, rng = Teacher(RECIPE).to("cuda" if torch.cuda.is_available() else "cpu"), random.Random(RECIPE.seed)
    batches = epoch(training_topics(work, "argkp") + training_topics(work, "argq"), RECIPE, rng)
    records = list(lessons(public, work))
    texts, vectors = lesson_texts(records), []
    with showing_progress(quiet=False) as progress:
        optimise(teacher, [partial(teacher.loss, batch, rng) for batch in batches], RECIPE.learning_rate, progress)
        with torch.inference_mode():
            for first in range(0, len(texts), TEXTS_AT_ONCE):
                progress("Reading", first, len(texts))
                vectors.append(teacher(texts[first : first + TEXTS_AT_ONCE]))
    (work / "lessons.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    save_file({"vectors": torch.cat(vectors).half().cpu()}, work / "teacher.safetensors")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
