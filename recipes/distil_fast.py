"""Train the fast model to give the default's vectors.

    python recipes/distil_fast.py PUBLIC_DATA WORK_FOLDER OUT

WORK_FOLDER holds what prepare_matcher_data.py wrote. The result has the default's heads, and is not yet calibrated.
"""

import random
import sys
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from teacher import training_topics
from torch import Tensor, nn
from torch.nn import functional as F

from argora._cli.terminal import showing_progress
from argora._inputs.corpora.similarities import read_argq
from argora._keypoints.matching.passages import split_passages
from argora._models.encoders.encoder import encoder_input
from argora._models.encoders.shallow import token_table
from argora._models.encoders.vector_cache import vector_cache
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Matcher, load_matcher
from argora._text.hashing import distinct
from argora._training.matcher.joint import texts_of
from argora._training.matcher.stages import Schedule
from argora._training.matcher.steps import Bench, Lesson, learn
from argora._training.matcher.weights import as_arrays

FILES = ("argkp", "perspectrum", "civic", "debates", "feedback", "reviews", "remedies", "opposites", "patterns")
N_ARGUMENTS, HIDDEN, TOKENS_PER_BATCH = 16_000, 160, 800
SCHEDULE = Schedule(epochs=10, learning_rate=2e-3, warm_up=0.03)


class Student(nn.Module):
    """The network of argora._models.shallow."""

    def __init__(self, table: Tensor, teacher: Matcher) -> None:
        super().__init__()
        self.register_buffer("table", table)
        width = table.shape[1]
        self.heads = [torch.tensor(teacher.weights[f"{head}.weight"]) for head in ("polarity", "traits")]
        self.down, self.up, self.gate = nn.Linear(width, HIDDEN), nn.Linear(HIDDEN, width), nn.Linear(HIDDEN, 1)
        self.near, self.far = nn.Linear(3 * HIDDEN, HIDDEN), nn.Linear(3 * HIDDEN, HIDDEN)
        self.whole = nn.Linear(HIDDEN, HIDDEN)
        nn.init.zeros_(self.up.weight)

    def forward(self, ids: Tensor) -> Tensor:
        def with_neighbours(hidden: Tensor) -> Tensor:
            return torch.cat([hidden, *(F.pad(hidden, (0, 0, step, -step)) for step in (1, -1))], dim=2)

        hidden = self.down(rows := self.table[ids])
        hidden = hidden + F.gelu(self.near(with_neighbours(hidden)))
        hidden = hidden + F.gelu(self.far(with_neighbours(hidden)) + self.whole(hidden.mean(dim=1, keepdim=True)))
        return F.normalize((F.softplus(self.gate(hidden)) * rows).mean(dim=1) + self.up(hidden.mean(dim=1)))

    def loss(self, ids: Tensor, targets: Tensor) -> Tensor:
        """Errors that the heads would read count again, since sides turn on a few directions."""
        errors = self(ids.to(self.table.device)) - targets.to(self.table)
        return errors.square().sum(dim=1).mean() + sum(
            0.1 * (errors @ head.to(errors).T).square().mean() for head in self.heads
        )


def main(public: Path, work: Path, out: Path) -> None:
    teacher = load_matcher(None)
    texts = texts_of([topic for name in FILES for topic in training_topics(work, name)])
    texts += distinct(pair.left for pair in read_argq(public / "argq30k"))[:N_ARGUMENTS]
    texts, by_length = distinct(split_passages(texts).texts), defaultdict(list)
    with showing_progress(quiet=False) as progress, vector_cache(True) as cache:
        (vectors := Vectors(teacher.encoder, cache=cache)).add(texts, progress)
        for text in texts:
            ids = teacher.encoder.tokenizer.encode(encoder_input(text)).ids
            by_length[len(ids)].append((torch.tensor(ids), torch.from_numpy(vectors.known[text])))
        rng = (bench := Bench(0, None, progress)).rng()
        student = Student(torch.from_numpy(token_table(teacher.encoder.network)), teacher)

        def step(batch: list[tuple[Tensor, Tensor]]) -> Tensor:
            share = min(1, len(batch) * len(batch[0][0]) / TOKENS_PER_BATCH)
            return share * student.loss(*map(torch.stack, zip(*batch, strict=True)))

        steps = [partial(step, batch) for _ in range(SCHEDULE.epochs) for batch in epoch(by_length, rng)]
        losses = learn(Lesson(student, steps), SCHEDULE, bench)
    print(f"Passages: {len(texts):,}. Loss at the end: {sum(losses[-200:]) / 200:.3f}")
    heads = {name: weight for name, weight in teacher.weights.items() if not name.startswith("adapter.")}
    own = as_arrays({f"shallow.{name}": weight.half() for name, weight in student.named_parameters()})
    replace(teacher, weights=heads | own, base="fast", name=out.name).save(out)


def epoch(by_length: dict[int, list], rng: random.Random) -> list[list]:
    batches = []
    for length, examples in by_length.items():
        order, size = rng.sample(examples, len(examples)), max(1, TOKENS_PER_BATCH // length)
        batches += [order[first : first + size] for first in range(0, len(order), size)]
    return rng.sample(batches, len(batches))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
