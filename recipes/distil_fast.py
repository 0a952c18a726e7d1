"""Train the fast model to give the default's vectors and words. It takes over the default's heads."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from argora._inputs.corpora.labelled import LabelledTopic
from argora._keypoints.matching.passages import split_passages
from argora._models.encoders.encoder import encoder_input
from argora._models.encoders.shallow import token_table
from argora._models.matcher import Matcher
from argora._progress import Progress
from argora._text.hashing import distinct
from argora._training.matcher.joint import texts_of
from argora._training.matcher.stages import Schedule
from argora._training.matcher.steps import Bench, Lesson, learn
from argora._training.matcher.weights import as_arrays

HIDDEN, TOKENS_PER_BATCH, MOST_TOKENS = 160, 800, 64
SCHEDULE = Schedule(epochs=6, learning_rate=2e-3, warm_up=0.03)

Example = tuple[Tensor, Tensor, Tensor]
"""Token ids, and the teacher's vector and words."""


class Student(nn.Module):
    """The network of argora._models.encoders.shallow, and its projection to words."""

    def __init__(self, table: Tensor, teacher: Matcher) -> None:
        super().__init__()
        self.register_buffer("table", table)
        width = table.shape[1]
        self.heads = [torch.tensor(teacher.weights[f"{head}.weight"]) for head in ("polarity", "traits", "roles")]
        self.down, self.up, self.gate = nn.Linear(width, HIDDEN), nn.Linear(HIDDEN, width), nn.Linear(HIDDEN, 1)
        self.near, self.far = nn.Linear(3 * HIDDEN, HIDDEN), nn.Linear(3 * HIDDEN, HIDDEN)
        self.whole = nn.Linear(HIDDEN, HIDDEN)
        self.words = nn.Parameter(torch.tensor(teacher.weights["words.weight"]))
        nn.init.zeros_(self.up.weight)

    def forward(self, ids: Tensor) -> Tensor:
        def with_neighbours(hidden: Tensor) -> Tensor:
            return torch.cat([hidden, *(F.pad(hidden, (0, 0, step, -step)) for step in (1, -1))], dim=2)

        hidden = self.down(rows := self.table[ids])
        hidden = hidden + F.gelu(self.near(with_neighbours(hidden)))
        hidden = hidden + F.gelu(self.far(with_neighbours(hidden)) + self.whole(hidden.mean(dim=1, keepdim=True)))
        return F.softplus(self.gate(hidden)) * rows + self.up(hidden)

    def loss(self, ids: Tensor, vectors: Tensor, words: Tensor) -> Tensor:
        """Errors that the heads would read count again, since sides turn on a few directions."""
        states, words = self(ids.to(self.table.device)), words.to(self.table)
        errors, own = F.normalize(states.mean(dim=1)) - vectors.to(self.table), states[:, 1:-1] @ self.words.T
        return (
            errors.square().sum(dim=1).mean()
            + sum(0.1 * (errors @ head.to(errors).T).square().mean() for head in self.heads)
            + (1 - F.cosine_similarity(own[..., :-1], words[..., :-1], dim=2).mean())
            + 0.1 * F.mse_loss(own[..., -1], words[..., -1])
        )


def distilled(teacher: Matcher, sets: Mapping[str, Sequence[LabelledTopic]], seed: int, progress: Progress) -> Matcher:
    texts = distinct(split_passages(texts_of([topic for topics in sets.values() for topic in topics])).texts)
    encoder, by_length = teacher.encoder, defaultdict[int, list[Example]](list)
    windows = [
        ids for text in texts if 2 < len(ids := encoder.tokenizer.encode(encoder_input(text)).ids) <= MOST_TOKENS
    ]
    for done, (index, states) in enumerate(encoder.token_states(windows), start=1):
        words = (states[1:-1] @ teacher.weights["words.weight"].T).astype(np.float16)
        vector = F.normalize(torch.from_numpy(states.sum(axis=0)), dim=0)
        by_length[len(states)].append((torch.tensor(windows[index]), vector, torch.from_numpy(words)))
        progress("Reading", done, len(windows))
    rng = (bench := Bench(seed, None, progress)).rng()
    student = Student(torch.from_numpy(token_table()), teacher)

    def step(batch: list[Example]) -> Tensor:
        share = min(1, len(batch) * len(batch[0][0]) / TOKENS_PER_BATCH)
        return share * student.loss(*map(torch.stack, zip(*batch, strict=True)))

    steps = [partial(step, batch) for _ in range(SCHEDULE.epochs) for batch in epoch(by_length, rng)]
    learn(Lesson(student, steps), SCHEDULE, bench)
    heads = {name: weight for name, weight in teacher.weights.items() if not name.startswith("adapter.")}
    own = {f"shallow.{name}": weight.half() for name, weight in student.named_parameters() if name != "words"}
    return replace(teacher, weights=heads | as_arrays(own | {"words.weight": student.words}), base="fast")


def epoch(by_length: Mapping[int, list[Example]], rng: random.Random) -> list[list[Example]]:
    batches = []
    for length, examples in by_length.items():
        order, size = rng.sample(examples, len(examples)), max(1, TOKENS_PER_BATCH // length)
        batches += [order[first : first + size] for first in range(0, len(order), size)]
    return rng.sample(batches, len(batches))
