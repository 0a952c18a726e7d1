"""Learn from other labelled sets first: STS and ArgQ-30k (Schroter et al., section 3.1, after Kapadnis et al.)."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import torch
from sentence_transformers.sentence_transformer.losses import CosineSimilarityLoss
from torch import Tensor

from argora._inputs.corpora.similarities import Similarity
from argora._training.matcher.stages import Argq, Schedule
from argora._training.matcher.steps import Lesson, shuffled_batches
from argora._training.transformer import Transformer


def similarity(encoder: Transformer, pairs: Sequence[Similarity], stage: Schedule, rng: random.Random) -> Lesson:
    """The squared error between each pair's cosine and its score."""
    loss = CosineSimilarityLoss(encoder)

    def step(batch: list[Similarity]) -> Tensor:
        lefts, rights, scores = zip(*batch, strict=True)
        vectors = encoder.means(lefts + rights)
        return loss.compute_loss_from_embeddings(list(vectors.chunk(2)), torch.tensor(scores).to(vectors))

    return Lesson(encoder, [partial(step, batch) for batch in shuffled_batches(pairs, stage, rng)])


def quality_pairs(pairs: Sequence[Similarity], stage: Argq, rng: random.Random) -> list[Similarity]:
    """An argument's quality stands for its similarity to its topic."""
    by_topic = defaultdict(list)
    for pair in pairs:
        by_topic[pair.right].append(pair)
    most = stage.arguments_per_topic or len(pairs)
    return [pair for theirs in by_topic.values() for pair in rng.sample(theirs, min(most, len(theirs)))]
