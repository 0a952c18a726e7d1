"""Train a few of the default encoder's layers to give the token states that all six give."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel

from argora._keypoints.matching.passages import split_passages
from argora._models.encoders.adapter import published_weights
from argora._models.encoders.bert import adapter_in, with_adapter
from argora._models.encoders.encoder import encoder_input
from argora._models.matcher import Matcher
from argora._progress import Progress
from argora._text.hashing import distinct
from argora._training.matcher.stages import Schedule
from argora._training.matcher.steps import Bench, Lesson, learn
from argora._training.transformer import encoder_folder, pretrained

KEPT, N_STEPS, TOKENS_PER_BATCH, MOST_TOKENS = (0, 1, 4, 5), 4000, 640, 64
SCHEDULE = Schedule(learning_rate=3e-4, warm_up=0.03)


class Student(nn.Module):
    def __init__(self, teacher: Matcher) -> None:
        super().__init__()
        dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
        self.model = model = pretrained(AutoModel, encoder_folder(), add_pooling_layer=False, **dropout)
        weights = with_adapter(published_weights(), adapter_in(teacher.weights))
        model.load_state_dict({name: torch.tensor(weights[name]) for name in model.state_dict()})
        model.encoder.layer = nn.ModuleList(model.encoder.layer[number] for number in KEPT)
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


def batches(teacher: Matcher, texts: Sequence[str], rng: random.Random) -> list[np.ndarray]:
    by_length, passages = defaultdict(list), distinct(split_passages(texts).texts)
    for own in teacher.encoder.tokenizer.encode_batch(list(map(encoder_input, passages))):
        if 2 < len(own.ids) <= MOST_TOKENS:
            by_length[len(own.ids)].append(own.ids)
    found: list[np.ndarray] = []
    while len(found) < N_STEPS:
        epoch = [
            own
            for length, ids in by_length.items()
            for own in np.array_split(rng.sample(ids, len(ids)), -(-len(ids) * length // TOKENS_PER_BATCH))
        ]
        found += rng.sample(epoch, len(epoch))
    return found[:N_STEPS]


def with_few_layers(teacher: Matcher, texts: Sequence[str], seed: int, folder: Path, progress: Progress) -> Matcher:
    """It keeps the adapter, from which the layers' changes are counted and later training goes on."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, student = (bench := Bench(seed, folder, progress)).rng(), Student(teacher)
    learn(Lesson(student, [partial(student.loss, ids) for ids in batches(teacher, texts, rng)]), SCHEDULE, bench)
    trained = {
        f"{number}.{name}": weight.cpu().numpy()
        for number, layer in zip(KEPT, student.model.encoder.layer, strict=True)
        for name, weight in layer.state_dict().items()
    }
    return replace(teacher, weights={**teacher.weights, **packed(teacher, trained)})


def packed(teacher: Matcher, trained: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """As `with_layers` reads them."""
    before, found = with_adapter(published_weights(), adapter_in(teacher.weights)), {}
    for name, weight in trained.items():
        if weight.ndim == 1:
            found[f"layers.{name}"] = weight.astype(np.float16)
            continue
        change = weight - before[f"encoder.layer.{name}"]
        found[f"layers.{name}.step"] = step = np.maximum(np.abs(change).max(axis=1, keepdims=True), 1e-9) / 7
        high, low = np.hsplit((np.rint(change / step) + 8).astype(np.uint8), 2)
        found[f"layers.{name}"] = high << 4 | low
    return found
