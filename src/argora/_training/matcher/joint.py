"""Argora's own method: matches, sides and traits learned together."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch.nn import functional as F

from argora._inputs.corpora.labelled import LabelledTopic
from argora._models.encoders.adapter import Adapted
from argora._models.encoders.encoder import Encoder
from argora._models.encoders.vectors import Vectors
from argora._text.hashing import distinct
from argora._text.propositions import is_proposition
from argora._training.matcher.batches import chunk_batches
from argora._training.matcher.network import Frozen, MatcherNetwork
from argora._training.matcher.stages import Joint, Schedule
from argora._training.matcher.steps import Bench, learn
from argora._training.matcher.weights import Weights
from argora._training.transformer import Transformer, best_device

_HEADS_ALONE = Schedule(epochs=8, batch_size=36, learning_rate=3e-3)
_ANSWERS_FOR_HEADS = 2400
_TEXTS_FOR_WORDS = 400


def train_jointly(
    encoder: Transformer, topics: Sequence[LabelledTopic], stage: Joint, start: Weights | None, bench: Bench
) -> tuple[Weights, list[float]]:
    """The heads, and the loss at each step. `encoder` is left with its trained adapter."""
    rng = bench.rng()
    encoder.add_adapter(stage.rank)
    network, batches = MatcherNetwork(encoder, start, stage.anchor), chunk_batches(topics, stage, rng)
    if not (start and "words.weight" in start):
        with torch.no_grad():
            network.begin_words(torch.cat(list(encoder.eval().states(distinct(texts_of(topics))[:_TEXTS_FOR_WORDS]))))
    if stage.anchor:
        means = encoder.to(best_device()).read(texts_of(topics), bench.progress)
        network.anchors = {text: F.normalize(mean, dim=0) for text, mean in means.items()}
    if stage.anchor and stage.restore:
        _restore(network, topics, stage.restore)
    losses = learn(network.lesson(batches, rng), stage, bench)
    return network.export(), losses


def train_heads(
    vectors: Vectors, topics: Sequence[LabelledTopic], bench: Bench, most_answers: int = _ANSWERS_FOR_HEADS
) -> Weights:
    """For an encoder that another method trained, and that stays as it is. A sample of the answers is enough."""
    rng = bench.rng()
    drawn = set(distinct(answer.text for topic in topics for answer in topic.answers)[:most_answers])
    sample = [replace(t, answers=theirs) for t in topics if (theirs := [a for a in t.answers if a.text in drawn])]
    vectors.add(texts := texts_of(sample), bench.progress)
    network = MatcherNetwork(Frozen(dict(zip(texts, torch.from_numpy(vectors.of(texts)), strict=True))))
    learn(network.lesson(chunk_batches(sample, _HEADS_ALONE, rng), rng), _HEADS_ALONE, bench)
    return network.export()


def texts_of(topics: Sequence[LabelledTopic]) -> list[str]:
    said = {text for t in topics for text in (t.topic, *(a.text for a in t.answers), *(p.text for p in t.points))}
    return sorted(filter(None, said))


def _restore(network: MatcherNetwork, topics: Sequence[LabelledTopic], share: float) -> None:
    """Move the anchors of answers to open questions back towards the base encoder's vectors.

    Training on debates teaches a model to look past the subject, which is what tells a survey's answers apart.
    """
    texts = texts_of([replace(topic, topic="") for topic in topics if not is_proposition(topic.topic)])
    for text, base in zip(texts, Encoder(Adapted({})).encode(texts), strict=True):
        anchor = network.anchors[text]
        network.anchors[text] = F.normalize(anchor.lerp(torch.from_numpy(base).to(anchor), share), dim=0)
