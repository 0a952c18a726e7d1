"""The classifier that Schroter et al. compare with, after Kapadnis et al. 2021 (team Enigma)."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from argora._errors import ArgoraError
from argora._inputs.corpora.labelled import LabelledTopic
from argora._models.cross_encoder import Wording, for_features, one_sequence
from argora._models.encoders.features import TextFeatures
from argora._models.matcher import Matcher
from argora._training.matcher.calibration import minimise
from argora._training.matcher.siamese import LabelledPair, labelled_pairs
from argora._training.matcher.stages import CrossEncoder
from argora._training.matcher.steps import Bench, Lesson, learn, shuffled_batches
from argora._training.matcher.weights import Weights, as_arrays
from argora._training.transformer import Transformer


def separator_of(encoder: Transformer) -> str:
    if not encoder.tokenizer.sep_token:
        raise ArgoraError("A cross-encoder needs an encoder whose vocabulary has a separator token.")
    return f"{encoder.tokenizer.sep_token} "


def train_cross_encoder(
    encoder: Transformer, topics: Sequence[LabelledTopic], stage: CrossEncoder, bench: Bench
) -> tuple[TextFeatures | None, Weights, list[float]]:
    """logit = w . [the mean of the sequence's token states; features] + b, with binary cross-entropy."""
    rng, separator = bench.rng(), separator_of(encoder)
    pairs = [pair for topic in topics for pair in labelled_pairs(topic)]
    features, counted = None, torch.zeros(len(pairs), 0)
    if stage.features:
        features = TextFeatures.fitted(stage.features, texts := [for_features(_wording(pair)) for pair in pairs])
        counted = torch.from_numpy(features.of(texts))
    head = nn.Linear(encoder.width + counted.shape[1], 1)

    def step(rows: list[int]) -> Tensor:
        means = encoder.means([one_sequence(_wording(pairs[row]), separator) for row in rows])
        logits = head(torch.hstack([means, counted[rows].to(means)]))[:, 0]
        return F.binary_cross_entropy_with_logits(logits, torch.tensor([pairs[row].label for row in rows]).to(logits))

    steps = [partial(step, rows) for rows in shuffled_batches(range(len(pairs)), stage, rng)]
    losses = learn(Lesson(nn.ModuleList([encoder, head]), steps, list(head.parameters())), stage, bench)
    return features, as_arrays({"dense.weight": head.weight, "dense.bias": head.bias}), losses


def calibrate_cross_encoder(matcher: Matcher, topics: Sequence[LabelledTopic]) -> Matcher:
    """Scale and shift its log-odds to fit these topics' labels (Platt 1999)."""
    pairs = [pair for topic in topics for pair in labelled_pairs(topic)]
    if not (pairs and matcher.cross_encoder):
        return matcher
    logits = torch.from_numpy(matcher.cross_encoder.logits(list(map(_wording, pairs)))).double()
    labels = torch.tensor([pair.label for pair in pairs]).double()
    (line,) = minimise(
        lambda fit: F.binary_cross_entropy_with_logits(fit[0].exp() * logits + fit[1], labels),
        {"log_scale": 0.0, "shift": 0.0},
    )
    weight, bias = (math.exp(line["log_scale"]) * matcher.weights[f"dense.{part}"] for part in ("weight", "bias"))
    return replace(matcher, weights={**matcher.weights, "dense.weight": weight, "dense.bias": bias + line["shift"]})


def _wording(pair: LabelledPair) -> Wording:
    return Wording(pair.text, pair.key_point, pair.topic)
