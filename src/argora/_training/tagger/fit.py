"""Train the attention BiLSTM: Adam, gradients clipped to norm 1, and early stopping on the dev set's weighted F1."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from argora._errors import ArgoraError
from argora._evaluation.tagger import token_figures
from argora._inputs.corpora.tags import label_of, tag_set
from argora._mining.sequences import TokenSequence
from argora._models.taggers.bilstm_inputs import Architecture
from argora._models.taggers.bilstm_tagger import BiLSTMTagger
from argora._models.taggers.windows import windows
from argora._models.taggers.word_vectors import WordVectors
from argora._progress import Progress, silent
from argora._training.tagger.checkpoint import History, restore_checkpoint, save_checkpoint
from argora._training.tagger.network import TaggerNetwork
from argora._training.tagger.recipe import TaggerRecipe

_Example = tuple[list[str], list[int]]

_LENGTH_NOISE = 0.3
_WARM_UP_STEPS = 300
"""Patience is not spent before this many steps, which a small corpus takes to get past tagging everything O."""


def fit(
    train: Sequence[TokenSequence],
    dev: Sequence[TokenSequence],
    vectors: WordVectors,
    architecture: Architecture,
    recipe: TaggerRecipe,
    checkpoint: Path | None = None,
    progress: Progress = silent,
) -> tuple[BiLSTMTagger, History]:
    """The tagger of the best epoch. Each epoch has a seed of its own, so a resumed run ends as an unbroken one."""
    tags = tag_set(sorted({label for sequence in train for tag in sequence.tags if (label := label_of(tag))}))
    letters = Counter(character for sequence in train for word in sequence.words for character in word)
    alphabet = "".join(sorted(character for character, n in letters.items() if n > 1))
    untrained = BiLSTMTagger(
        name="tagger", architecture=architecture, task=recipe.task, tags=tags, alphabet=alphabet, weights={}
    )
    examples = [example for s in train for example in _examples(s, tags, architecture.context_length)]
    n_tokens = sum(len(words) for words, _ in examples)

    torch.manual_seed(recipe.seed)
    network = TaggerNetwork(architecture, vectors, alphabet, tags, recipe.dropout)
    if network.crf:
        network.crf.start_from(path for _, path in examples)
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    optimizer = torch.optim.Adam(network.parameters(), lr=recipe.learning_rate, fused=True)
    history = restore_checkpoint(checkpoint, network, optimizer) if checkpoint else History()
    warm_up = _WARM_UP_STEPS // -(-len(examples) // recipe.batch_size)
    while (epoch := len(history.losses)) < min(recipe.epochs, max(history.best_epoch + recipe.patience, warm_up)):
        progress(f"Epoch{history.note}", epoch, recipe.epochs)
        rng = random.Random(f"{recipe.seed} {epoch}")
        torch.manual_seed(rng.getrandbits(32))
        total, weights = _epoch(network, optimizer, _batches(examples, recipe.batch_size, rng))
        if not total < float("inf"):
            raise ArgoraError(f"Training diverged in epoch {epoch + 1}. Try a lower --learning-rate.")
        said = replace(untrained, weights=weights | vectors.tensors()).tag([sequence.words for sequence in dev])
        figures = token_figures([sequence.tags for sequence in dev], [result.tags for result in said])
        history.add(total / n_tokens, figures["weighted_f1"], weights)
        if checkpoint:
            save_checkpoint(checkpoint, network, optimizer, history)

    return replace(untrained, weights=history.best | vectors.tensors()), history


def _epoch(
    network: TaggerNetwork, optimizer: torch.optim.Optimizer, batches: Sequence[Sequence[_Example]]
) -> tuple[float, dict[str, np.ndarray]]:
    """The total loss, and the weights averaged over the steps (Polyak), which score far more steadily than the last."""
    total, sums = 0.0, {name: np.zeros(weight.shape) for name, weight in network.export().items()}
    for batch in batches:
        loss = network.loss([words for words, _ in batch], [ids for _, ids in batch])
        optimizer.zero_grad()
        torch.autograd.backward(loss / len(batch))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        total += loss.item()
        for name, weight in network.export().items():
            sums[name] += weight
    return total, {name: (weight / len(batches)).astype(np.float32) for name, weight in sums.items()}


def _examples(sequence: TokenSequence, tags: list[str], length: int) -> list[_Example]:
    """A window that opens inside a span begins it again, or the CRF could not reach the true path."""
    examples = []
    for window in windows(len(sequence.words), length):
        first, *others = sequence.tags[window.start : window.end]
        opening = f"B-{first[2:]}" if first.startswith("I-") else first
        examples.append((sequence.words[window.start : window.end], [tags.index(tag) for tag in (opening, *others)]))
    return examples


def _batches(examples: Sequence[_Example], size: int, rng: random.Random) -> list[list[_Example]]:
    """Of roughly one length, so that little is padding."""
    ordered = sorted(examples, key=lambda example: len(example[0]) * rng.uniform(1 - _LENGTH_NOISE, 1))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return rng.sample(batches, len(batches))
