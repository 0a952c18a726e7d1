"""Teach a matcher the similarities that the teacher sees within each topic, and the stances of the same texts.

    python recipes/distil_matcher.py START OUT SEED

Run it in the folder that teacher.py wrote to. The target is a mix of the teacher's similarities and the student's own
at the start, since the two together match better than either. Opposites and surveys are rehearsed in between.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from prepare_matcher_data import Record, records
from safetensors.torch import load_file
from teacher import lesson_texts, training_topics
from torch import Tensor
from torch.nn import functional as F

from argora._cli.terminal import showing_progress
from argora._models.matcher import Matcher, load_matcher
from argora._training.adapter import adapter_of
from argora._training.matcher.batches import Chunk, chunk_batches
from argora._training.matcher.network import HEAD_GAIN, MatcherNetwork
from argora._training.matcher.stages import Joint
from argora._training.matcher.steps import Bench, Lesson, learn
from argora._training.matcher.weights import as_arrays, stacked, weight_changes
from argora._training.transformer import Transformer, encoder_folder

STAGE, MAX_TOKENS = Joint(epochs=2, learning_rate=6e-4, rank=64, anchor=10), 64
TEACHERS_SHARE = 0.65
ANSWERS, POINTS, SMALL_TOPICS = 40, 8, 4
"""In one batch."""
REHEARSED = {"remedies": 0.3, "opposites": 0.4, "patterns": 0.15, "civic": 0.4, "feedback": 0.3, "reviews": 0.3}
"""The share of each file's topics."""
REHEARSED_BATCHES = 0.6


def lesson_batches(lessons: Sequence[Record], rng: random.Random) -> Iterator[list[Record]]:
    """A batch leans to one side, where the differences are finest."""
    small = []
    for lesson in lessons:
        answers = sorted(lesson["answers"], key=lambda answer: 0.6 * answer[1] + 2 * rng.random())
        size = -(-len(answers) // -(-len(answers) // ANSWERS))
        for first in range(0, len(answers), size):
            points = rng.sample(lesson["points"], min(POINTS, len(lesson["points"])))
            part = lesson | {"points": points, "answers": answers[first : first + size]}
            if points:
                yield [part]
            else:
                small.append(part)
    rng.shuffle(small)
    yield from (small[first : first + SMALL_TOPICS] for first in range(0, len(small), SMALL_TOPICS))


def rehearsals(rng: random.Random) -> list[list[Chunk]]:
    files = {name: training_topics(Path(), name) for name in REHEARSED}
    topics = [t for name, theirs in files.items() for t in rng.sample(theirs, int(REHEARSED[name] * len(theirs)))]
    batches = chunk_batches(topics, STAGE, rng)
    return rng.sample(batches, int(REHEARSED_BATCHES * len(batches)))


def similarities(vectors: Tensor, mean_weight: int) -> Tensor:
    """The first vector is the topic's. It and the others' mean are taken out, as in a run."""
    topic, others = vectors[0], vectors[1:]
    context = 0.9 * F.normalize(topic + mean_weight * F.normalize(others.mean(dim=0), dim=0), dim=0)
    residuals = F.normalize(others - torch.outer(others @ context, context), dim=-1)
    return residuals @ residuals.T


class Student(MatcherNetwork):
    def __init__(self, start: Matcher, taught: dict[str, Tensor]) -> None:
        encoder = Transformer.load(encoder_folder(), MAX_TOKENS)
        encoder.change(weight_changes(start.weights))
        encoder.add_adapter(STAGE.rank)
        super().__init__(encoder, start.weights, STAGE.anchor)
        self.taught = taught
        self.first_traits = [torch.tensor(start.weights[f"traits.{part}"]) for part in ("weight", "bias")]

    def lesson_loss(self, batch: Sequence[Record], rng: random.Random) -> Tensor:
        items = [[(lesson["topic"], 1), *lesson["points"], *lesson["answers"]] for lesson in batch]
        vectors = self([text for theirs in items for text, _ in theirs]).split(list(map(len, items)))
        losses = [
            len(theirs) * self._topic_loss(theirs, len(lesson["points"]), part, rng.choice([1, 2]))
            for lesson, theirs, part in zip(batch, items, vectors, strict=True)
        ]
        return torch.stack(losses).sum() / sum(map(len, items))

    def _topic_loss(self, items: Sequence[tuple[str, int]], n_points: int, vectors: Tensor, mean_weight: int) -> Tensor:
        taught, first = (
            torch.stack([known[text] for text, _ in items]).to(vectors) for known in (self.taught, self.anchors)
        )
        target = similarities(first, mean_weight).lerp(similarities(taught, mean_weight), TEACHERS_SHARE)
        stances = torch.tensor([stance for _, stance in items], device=vectors.device)
        same_side = (torch.outer(stances, stances) > 0).float()
        # Pairs count for more if they are on one side, if they are alike, and if one is a key point.
        weights = (1 + 2 * same_side[1:, 1:] * (1 + 3 * target.clamp(min=0))).fill_diagonal_(0)
        weights[:n_points] *= 2
        weights[:, :n_points] *= 2
        polarity = self.polarity(HEAD_GAIN * vectors)
        sides = F.binary_cross_entropy_with_logits(polarity @ polarity.T, 0.02 + 0.96 * same_side, reduction="none")
        return (
            40 * (weights * (similarities(vectors, mean_weight) - target) ** 2).sum() / weights.sum()
            + 0.3 * (sides[1:, 1:].mean() + sides[: n_points + 1].mean())
            + 0.5 * (1 - (vectors * first).sum(dim=1).mean())
            + 0.03
            * F.mse_loss(self.traits(HEAD_GAIN * vectors), F.linear(first, *(t.to(first) for t in self.first_traits)))
        )


def main(start: Matcher, out: Path, seed: int) -> None:
    torch.manual_seed(seed)
    rng, lessons = random.Random(seed), records(Path("lessons.jsonl"))
    taught = dict(zip(lesson_texts(lessons), load_file("teacher.safetensors")["vectors"].float(), strict=True))
    student, rehearsed = Student(start, taught), rehearsals(rng)
    texts = sorted({*taught, *(text for batch in rehearsed for chunk in batch for text in chunk.texts)})
    batches = [batch for _ in range(STAGE.epochs) for batch in lesson_batches(lessons, rng)]
    steps = [partial(student.lesson_loss, batch, rng) for batch in batches]
    steps += [partial(student.loss, batch, rng) for batch in rehearsed]
    with showing_progress(quiet=False) as progress:
        student.anchors = dict(zip(texts, torch.from_numpy(start.encoder.encode(texts, progress)), strict=True))
        lesson = Lesson(student, rng.sample(steps, len(steps)), [student.scale, student.bias])
        learn(lesson, STAGE, Bench(seed, None, progress))
    trained = {**student.export(), **as_arrays(adapter_of(student.encoder.model))}
    replace(start, weights=stacked(start.weights, trained), name=out.name).save(out)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(load_matcher(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
