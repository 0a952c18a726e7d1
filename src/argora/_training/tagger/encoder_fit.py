"""Train the encoder tagger: AdamW at a rate that warms up and falls to zero."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch
from torch import nn

from argora._errors import ArgoraError
from argora._evaluation.tagger import tagger_figures
from argora._inputs.corpora.tags import tag_set
from argora._mining.sequences import TokenSequence, documents_of
from argora._mining.texts import text_of
from argora._models.taggers.encoder_tagger import EncoderArchitecture, EncoderTagger
from argora._progress import Progress, silent
from argora._training.tagger.averaging import RunningAverage
from argora._training.tagger.checkpoint import History, restore_checkpoint, save_checkpoint
from argora._training.tagger.encoder_examples import allowed_links, attributes_in, batches, example_of
from argora._training.tagger.encoder_network import EncoderNetwork
from argora._training.tagger.recipe import TaggerRecipe

_WARM_UP = 0.05
_HEAD_RATE = 2.0
"""The new layers learn so many times faster than the adapter."""


def fit_encoder(
    train: Sequence[TokenSequence],
    dev: Sequence[TokenSequence],
    architecture: EncoderArchitecture,
    recipe: TaggerRecipe,
    checkpoint: Path | None = None,
    progress: Progress = silent,
) -> tuple[EncoderTagger, History]:
    """Each epoch has a seed of its own, so a resumed run ends as an unbroken one.

    The last epoch is kept. A small dev set can favour an early one by luck, before the network has learned much.
    """
    examples = [example_of(text_of(document), recipe.task) for document in documents_of(train)]
    labels = sorted({span.label for example in examples for span in example.spans})
    attributes, allowed = attributes_in(examples), {"allowed": allowed_links(examples, labels)}
    untrained = EncoderTagger(
        name="tagger",
        architecture=architecture,
        task=recipe.task,
        tags=tag_set(labels),
        attributes=attributes,
        weights={},
        passing=True,
    )

    torch.manual_seed(recipe.seed)
    network = EncoderNetwork(architecture, labels, attributes, recipe.dropout)
    if recipe.start:
        network.start_from(recipe.start)
    else:
        network.crf.start_from(example.path.tolist() for example in examples)
    network.to("cuda" if torch.cuda.is_available() else "cpu").train()
    trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    groups = [[w for name, w in trained.items() if name.startswith("encoder.") == is_adapter] for is_adapter in (1, 0)]
    optimizer = torch.optim.AdamW([{"params": group} for group in groups], fused=True)
    average = RunningAverage(list(trained.values()))
    state = nn.ModuleList([network, average])
    history = restore_checkpoint(checkpoint, state, optimizer) if checkpoint else History()
    history.keeps_last = True
    for epoch in range(len(history.losses), recipe.epochs):
        rng, losses = random.Random(f"{recipe.seed} {epoch}"), []
        torch.manual_seed(rng.getrandbits(32))
        steps = batches(examples, recipe.batch_size, rng)
        for step, batch in enumerate(steps):
            progress(f"Epoch {epoch + 1} of {recipe.epochs}{history.note}", step, len(steps))
            done = (epoch + (step + 0.5) / len(steps)) / recipe.epochs
            for group, factor in zip(optimizer.param_groups, (1, _HEAD_RATE), strict=True):
                group["lr"] = factor * recipe.learning_rate * min(done / _WARM_UP, 1 - done)
            loss = network.loss(batch)
            if not loss.isfinite():
                raise ArgoraError(f"Training diverged in epoch {epoch + 1}. Try a lower --learning-rate.")
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(list(trained.values()), 1.0)
            optimizer.step()
            average.update()
            losses.append(loss.item())
        with average.in_place():
            weights = network.export() | allowed
        figures = tagger_figures(replace(untrained, weights=weights), dev)["model"]
        history.add(fmean(losses), figures["weighted_f1"], weights)
        if checkpoint:
            save_checkpoint(checkpoint, state, optimizer, history)
    return replace(untrained, weights=history.best), history
