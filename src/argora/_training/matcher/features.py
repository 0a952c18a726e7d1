"""The siamese network with counted features (Schroter et al., section 3.5)."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from argora._inputs.corpora.labelled import LabelledTopic
from argora._models.encoders.encoder import Encoder, encoder_input
from argora._models.encoders.features import TextFeatures
from argora._training.matcher.siamese import batch_loss, labelled_pairs, pair_batches, sides_of
from argora._training.matcher.stages import Features
from argora._training.matcher.steps import Bench, Lesson, learn
from argora._training.matcher.weights import Weights, as_arrays


def train_features(
    encoder: Encoder, topics: Sequence[LabelledTopic], stage: Features, bench: Bench
) -> tuple[TextFeatures, Weights, list[float]]:
    """The encoder is frozen, and both halves share one layer: vector = tanh(W [mean; features] + b).

    W starts as the identity, so training begins from what the encoder has learned.
    """
    rng = bench.rng()
    texts = sorted({text for topic in topics for side in sides_of(labelled_pairs(topic), stage) for text in side})
    features = TextFeatures.fitted(stage.kind, read := list(map(encoder_input, texts)))
    inputs = torch.hstack(
        [torch.from_numpy(part) for part in (encoder.means(texts, bench.progress), features.of(read))]
    )
    row = {text: index for index, text in enumerate(texts)}
    dense = nn.Linear(inputs.shape[1], inputs.shape[1])
    nn.init.eye_(dense.weight)
    nn.init.zeros_(dense.bias)

    def encode(batch: Sequence[str]) -> Tensor:
        return dense(inputs[[row[text] for text in batch]].to(dense.weight)).tanh()

    steps = [partial(batch_loss, encode, batch, stage) for batch in pair_batches(topics, stage, rng)]
    losses = learn(Lesson(dense, steps), stage, bench)
    return features, as_arrays({"dense.weight": dense.weight, "dense.bias": dense.bias}), losses
