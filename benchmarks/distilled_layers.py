"""What a default of three or four layers would cost, once it is distilled from the six.

    python benchmarks/distilled_layers.py DATA_FOLDER WORK_FOLDER 3 | 4 | 6

WORK_FOLDER is that of recipes/train_bundled_matchers.py, whose training texts are used. Training takes half an hour
of one core, and is not repeated. The heads, rater and calibration stay as they are. The denials are made up.
"""

import os
import random
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import coded
import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel

import argora
from argora._inputs.corpora.labelled import read_labelled
from argora._keypoints.matching.passages import split_passages
from argora._models.encoders import adapter
from argora._models.encoders.adapter import published_weights
from argora._models.encoders.bert import adapter_in, with_adapter
from argora._models.encoders.encoder import encoder_input
from argora._models.matcher import Matcher, load_matcher
from argora._progress import silent
from argora._storage.cache import write_entry
from argora._text.hashing import distinct
from argora._training.matcher.joint import texts_of
from argora._training.matcher.stages import Schedule
from argora._training.matcher.steps import Bench, Lesson, learn
from argora._training.matcher.weights import as_arrays
from argora._training.transformer import encoder_folder, pretrained

PLANS = {3: ((0, 2, 5), 4500), 4: ((0, 1, 4, 5), 3600)}
"""The layers that are kept, and the steps of training."""
SCHEDULE, TOKENS_PER_BATCH, MOST_TOKENS = Schedule(learning_rate=3e-4, warm_up=0.03), 640, 64
CLAIMS = [
    ("We should ban cars from the centre", "cars pollute the air", "Shops depend on drivers"),
    ("We should raise the minimum wage", "higher wages destroy jobs", "Workers deserve a living income"),
    ("We should abolish homework", "homework causes stress", "Practice improves learning"),
    ("We should legalise cannabis", "cannabis harms mental health", "Taxing it would raise money"),
    ("We should build more nuclear plants", "nuclear waste is dangerous", "It cuts carbon emissions"),
    ("We should limit tourism", "tourists drive up rents", "Visitors support local businesses"),
    ("We should ban zoos", "zoos protect endangered species", "Captivity is cruel"),
    ("We should adopt a four-day week", "shorter weeks lower productivity", "People need more family time"),
    ("We should limit immigration", "migrants take away jobs", "Migrants pay taxes"),
    ("We should ban phones in school", "phones distract pupils", "Parents need to reach their children"),
    ("We should privatise the railways", "private firms raise fares", "Competition improves service"),
    ("We should tax sugar", "sugar causes obesity", "The tax hits the poor"),
]
"""A topic, a claim and another key point."""
HELD = [
    "There is no doubt that {}.",
    "People say {}. They are right.",
    "It is true that {}.",
    "Nobody can deny that {}.",
]
DENIED = [
    "I do not believe that {}.",
    "It is a myth that {}.",
    "They claim {}, but that is wrong.",
    "People say {}. That is untrue.",
    "It is not true that {}.",
    "Some think {}, but I disagree.",
    "The idea that {} is nonsense.",
]


class Student(nn.Module):
    def __init__(self, teacher: Matcher, kept: Sequence[int]) -> None:
        super().__init__()
        dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
        self.model = model = pretrained(AutoModel, encoder_folder(), add_pooling_layer=False, **dropout)
        weights = with_adapter(published_weights(), adapter_in(teacher.weights))
        model.load_state_dict({name: torch.tensor(weights[name]) for name in model.state_dict()})
        model.encoder.layer = nn.ModuleList(model.encoder.layer[number] for number in kept)
        model.embeddings.requires_grad_(False)
        self.read, self.words = (
            teacher.encoder.network.open(),
            torch.tensor(teacher.weights["words.weight"][:-1]).float(),
        )
        self.heads = [
            torch.tensor(teacher.weights[f"{head}.weight"]).float() for head in ("polarity", "traits", "roles")
        ]

    def loss(self, ids: np.ndarray) -> Tensor:
        """Errors that the heads would read count again, since sides and denials turn on a few directions."""
        ours, theirs = self.model(torch.tensor(ids, device=self.model.device))[0].cpu(), torch.tensor(self.read(ids))
        errors = F.normalize(ours.mean(dim=1)) - F.normalize(theirs.mean(dim=1))
        words = F.cosine_similarity(ours[:, 1:-1] @ self.words.T, theirs[:, 1:-1] @ self.words.T, dim=2)
        return min(1, ids.size / TOKENS_PER_BATCH) * (
            (ours - theirs).square().mean() / theirs.square().mean()
            + errors.square().sum(dim=1).mean()
            + sum(0.1 * (errors @ head.T).square().mean() for head in self.heads)
            + (1 - words.mean())
        )


def batches(teacher: Matcher, texts: Sequence[str], n_steps: int, rng: random.Random) -> list[np.ndarray]:
    by_length, passages = defaultdict(list), distinct(split_passages(texts).texts)
    for own in teacher.encoder.tokenizer.encode_batch(list(map(encoder_input, passages))):
        if 2 < len(own.ids) <= MOST_TOKENS:
            by_length[len(own.ids)].append(own.ids)
    found: list[np.ndarray] = []
    while len(found) < n_steps:
        epoch = [
            own
            for length, ids in by_length.items()
            for own in np.array_split(rng.sample(ids, len(ids)), -(-len(ids) * length // TOKENS_PER_BATCH))
        ]
        found += rng.sample(epoch, len(epoch))
    return found[:n_steps]


def trained(n_layers: int, work: Path) -> dict[str, np.ndarray]:
    """The weights of an encoder that has only these layers."""
    (kept, n_steps), teacher, path = PLANS[n_layers], load_matcher(None), work / f"layers-{n_layers}.safetensors"
    if not path.is_file():
        files = sorted(work.glob("data/default*/train/*.jsonl"))
        texts = texts_of([topic for file in files for topic in read_labelled([file], split="train")])
        rng, student = (bench := Bench(0, None, silent)).rng(), Student(teacher, kept)
        steps = [partial(student.loss, ids) for ids in batches(teacher, texts, n_steps, rng)]
        learn(Lesson(student, steps), SCHEDULE, bench)
        save_file(as_arrays(student.model.state_dict()), path)
    return load_file(path)


def denials() -> dict[str, float]:
    """The share that are counted for the claim, with its topic and without."""
    forms, counted = [*HELD, *DENIED], []
    for (topic, claim, other), has_topic in product(CLAIMS, (True, False)):
        texts = [*(form.format(claim) for form in forms), other]
        scores = argora.match(texts, [claim.capitalize(), other], topic=topic if has_topic else None)
        counted.append([own["k1"] >= load_matcher(None).calibration.strictness for own in scores.values()][:-1])
    shares = np.mean(counted, axis=0)
    totals = {"held": shares[: len(HELD)].mean(), "denied": shares[len(HELD) :].mean()}
    return {name: round(float(share), 2) for name, share in [*totals.items(), *zip(forms, shares, strict=True)]}


def main(data: Path, work: Path, n_layers: int) -> None:
    with TemporaryDirectory() as cache:
        os.environ["ARGORA_CACHE"] = cache
        if n_layers in PLANS:
            network, weights = replace(load_matcher(None).encoder.network, passing=True), trained(n_layers, work)
            with patch.object(adapter, "with_adapter", lambda *_: weights):
                write_entry("encoders", network.key, network._graph())  # Where the default looks for its own.
        print(denials(), flush=True)
        for measure in ("attacks", "austin", "argora"):
            print(measure, coded.main(data, measure), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
