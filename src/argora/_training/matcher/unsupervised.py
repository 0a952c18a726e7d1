"""Adapt an encoder to texts that have no labels (Schroter et al., section 3.2)."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import losses, modules
from torch import Tensor
from transformers import AutoModelForMaskedLM, DataCollatorForLanguageModeling

from argora._errors import ArgoraError
from argora._training.matcher.stages import Mlm, Schedule, Simcse, Tension, Tsdae
from argora._training.matcher.steps import Lesson, shuffled_batches
from argora._training.transformer import Transformer, pretrained

_NO_LABELS = torch.empty(0)


def tsdae(encoder: Transformer, folder: Path, texts: Sequence[str], stage: Tsdae, rng: random.Random) -> Lesson:
    """A decoder that shares the encoder's weights restores a text from the first token's state of a damaged copy.

    Wang et al. 2021. The library builds both from `folder`, and `encoder` is pointed at its encoder.
    """
    reader = modules.Transformer(str(folder), max_seq_length=encoder.max_tokens)
    model = SentenceTransformer(modules=[reader, modules.Pooling(encoder.width, "cls")]).float()
    try:
        loss = losses.DenoisingAutoEncoderLoss(model).float()
    except ValueError as error:
        kind = encoder.model.config.model_type
        raise ArgoraError(f"TSDAE needs an encoder that can also decode, as BERT can. {kind} cannot.") from error
    encoder.model = model.transformers_model

    def step(damaged: list[str], whole: list[str]) -> Tensor:
        cut = {"padding": True, "truncation": True, "max_length": encoder.max_tokens, "return_tensors": "pt"}
        return loss([dict(encoder.tokenizer(side, **cut).to(model.device)) for side in (damaged, whole)], _NO_LABELS)

    batches = _batches_by_length(encoder, texts, stage, rng)
    return Lesson(loss, [partial(step, [damaged(t, stage.deletion, rng) for t in batch], batch) for batch in batches])


def damaged(text: str, deletion: float, rng: random.Random) -> str:
    """Each word is deleted with this probability, but one always stays."""
    words = text.split()
    return " ".join([word for word in words if rng.random() >= deletion] or [rng.choice(words)])


def mlm(encoder: Transformer, folder: Path, texts: Sequence[str], stage: Mlm, rng: random.Random) -> Lesson:
    """Predict masked tokens (Devlin et al. 2019). An encoder that was published without this head gets a new one."""
    if encoder.tokenizer.mask_token is None:
        raise ArgoraError("Masked language modelling needs an encoder whose vocabulary has a mask token.")
    model = pretrained(AutoModelForMaskedLM, folder, use_safetensors=True, dtype=torch.float32)
    encoder.model = model.base_model
    masked = DataCollatorForLanguageModeling(encoder.tokenizer, mlm_probability=stage.masking)

    def step(batch: list[str]) -> Tensor:
        rows = masked([encoder.tokenizer(text, truncation=True, max_length=encoder.max_tokens) for text in batch])
        labels = rows.pop("labels").to(model.device)
        logits, chosen = model(**rows.to(model.device)).logits, labels >= 0
        return torch.nn.functional.cross_entropy(logits[chosen], labels[chosen], reduction="sum") / max(chosen.sum(), 1)

    return Lesson(model, [partial(step, batch) for batch in _batches_by_length(encoder, texts, stage, rng)])


def simcse(encoder: Transformer, texts: Sequence[str], stage: Simcse, rng: random.Random) -> Lesson:
    """A text must find itself, read again under other dropout, among its batch (Gao et al. 2021)."""
    loss = losses.MultipleNegativesRankingLoss(encoder)

    def step(batch: list[str]) -> Tensor:
        return loss.compute_loss_from_embeddings([encoder.means(batch), encoder.means(batch)], _NO_LABELS)

    return Lesson(encoder, [partial(step, batch) for batch in shuffled_batches(texts, stage, rng)])


def tension(encoder: Transformer, texts: Sequence[str], stage: Tension, rng: random.Random) -> Lesson:
    """Two copies of the encoder learn to agree on a text and on no other in its batch (Carlsson et al. 2021)."""
    loss = losses.ContrastiveTensionLossInBatchNegatives(encoder)
    return Lesson(loss, [partial(loss, [{"texts": b}], _NO_LABELS) for b in shuffled_batches(texts, stage, rng)])


def _batches_by_length(
    encoder: Transformer, texts: Sequence[str], stage: Schedule, rng: random.Random
) -> list[list[str]]:
    """Texts of about one length, so that little is spent on padding."""
    lengths, batches = dict(zip(texts, map(len, encoder.tokenizer(list(texts))["input_ids"]), strict=True)), []
    for _ in range(stage.epochs):
        ordered = sorted(rng.sample(texts, len(texts)), key=lengths.__getitem__)
        epoch = [ordered[first : first + stage.batch_size] for first in range(0, len(ordered), stage.batch_size)]
        batches += rng.sample(epoch, len(epoch))
    return batches
