"""The siamese network of Schroter et al., section 3.4."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from argora._inputs.corpora.labelled import LabelledTopic
from argora._training.matcher.stages import Contrastive, Siamese
from argora._training.matcher.steps import Lesson
from argora._training.transformer import Transformer

_TOPIC_WORDS = 20
"""A longer question would push the key point past the tokens that are read."""


class LabelledPair(NamedTuple):
    text: str
    key_point: str
    topic: str
    label: bool


def contrastive_loss(left: Tensor, right: Tensor, labels: Tensor, margin: float) -> Tensor:
    """The mean of y d^2 + (1 - y) max(margin - d, 0)^2, for the cosine distance d (Hadsell et al. 2006).

    left, right: (pairs, width). labels: (pairs,), 1 for a match.
    """
    distance = 1 - F.cosine_similarity(left, right)
    return (labels * distance**2 + (1 - labels) * F.relu(margin - distance) ** 2).mean()


def labelled_pairs(topic: LabelledTopic) -> list[LabelledPair]:
    """Undecided pairs are left out."""
    return [
        LabelledPair(answer.text, point.text, topic.topic, answer.labels[point.id])
        for answer in ([] if topic.sides_only else topic.answers)
        for point in topic.points
        if point.id in answer.labels
    ]


def pair_batches(topics: Sequence[LabelledTopic], stage: Contrastive, rng: random.Random) -> list[list[LabelledPair]]:
    return _drawn_batches(topics, stage, rng) if stage.shuffle else _batches_in_order(topics, stage)


def _batches_in_order(topics: Sequence[LabelledTopic], stage: Contrastive) -> list[list[LabelledPair]]:
    """One key point after another, the same in every epoch, as the authors' code reads them."""
    by_point = defaultdict[tuple[str, str], list[LabelledPair]](list)
    for pair in chain.from_iterable(map(labelled_pairs, topics)):
        by_point[pair.topic, pair.key_point].append(pair)
    pairs = list(chain.from_iterable(by_point.values()))
    return stage.epochs * [pairs[first : first + stage.batch_size] for first in range(0, len(pairs), stage.batch_size)]


def _drawn_batches(topics: Sequence[LabelledTopic], stage: Contrastive, rng: random.Random) -> list[list[LabelledPair]]:
    """A batch is made of stretches in which an answer's pairs stay together, and so do answers of one topic and side.

    The fewer stretches it has, the fewer distinct texts it has to encode.
    """
    length = max(stage.batch_size // stage.topics_per_batch, 1)
    batches, per_batch = [], stage.batch_size // length
    for _ in range(stage.epochs):
        pairs = []
        for topic in rng.sample(topics, len(topics)):
            answers = sorted(rng.sample(topic.answers, len(topic.answers)), key=lambda answer: answer.stance or 0)
            pairs += labelled_pairs(LabelledTopic(topic.topic, topic.points, answers, topic.sides_only))
        stretches = [pairs[first : first + length] for first in range(0, len(pairs), length)]
        epoch = rng.sample(stretches, len(stretches))
        batches += [list(chain(*epoch[first : first + per_batch])) for first in range(0, len(epoch), per_batch)]
    return batches


def sides_of(pairs: Sequence[LabelledPair], stage: Contrastive) -> tuple[list[str], list[str]]:
    """What each half of the network reads."""
    points = [
        " ".join([*pair.topic.split()[:_TOPIC_WORDS], pair.key_point]) if stage.topic_first else pair.key_point
        for pair in pairs
    ]
    return [pair.text for pair in pairs], points


def batch_loss(encode: Callable[[Sequence[str]], Tensor], pairs: Sequence[LabelledPair], stage: Contrastive) -> Tensor:
    """Each distinct text is encoded once."""
    sides = sides_of(pairs, stage)
    row = {text: index for index, text in enumerate(dict.fromkeys(sides[0] + sides[1]))}
    vectors = encode(list(row))
    left, right = (vectors[[row[text] for text in side]] for side in sides)
    return contrastive_loss(left, right, torch.tensor([pair.label for pair in pairs]).to(vectors), stage.margin)


def siamese(encoder: Transformer, topics: Sequence[LabelledTopic], stage: Siamese, rng: random.Random) -> Lesson:
    if stage.rank:
        encoder.add_adapter(stage.rank)
    return Lesson(encoder, [partial(batch_loss, encoder.means, b, stage) for b in pair_batches(topics, stage, rng)])
