"""The hub encoder in PyTorch, with an adapter (LoRA, Hu et al. 2022) to train."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from argora._errors import ArgoraError
from argora._models.hub import TORCH_REPOSITORY, TORCH_REVISION

_LORA_SCALE = 2


def adapted_encoder(rank: int, changes: Mapping[str, np.ndarray]) -> tuple[Any, Any]:
    """The tokenizer, and the encoder with a new adapter. `changes` are first added to the layers that they name."""
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(TORCH_REPOSITORY, revision=TORCH_REVISION)
        encoder = AutoModel.from_pretrained(
            TORCH_REPOSITORY,
            revision=TORCH_REVISION,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
    except OSError as error:
        raise ArgoraError(f"Training needs {TORCH_REPOSITORY} from huggingface.co: {error}") from error
    with torch.no_grad():
        for layer, change in changes.items():
            encoder.get_submodule(layer).weight += torch.from_numpy(change)
    lora = LoraConfig(r=rank, lora_alpha=_LORA_SCALE * rank, target_modules="all-linear")
    return tokenizer, inject_adapter_in_model(lora, encoder)


def adapter_of(encoder: Any) -> dict[str, Tensor]:
    return {name: (factor * weight).half() for name, factor, weight in _adapter_weights(encoder)}


@torch.no_grad()
def load_adapter(encoder: Any, weights: Mapping[str, np.ndarray]) -> None:
    for name, factor, weight in _adapter_weights(encoder):
        weight.copy_(torch.from_numpy(weights[name].astype(np.float32)) / factor)


def _adapter_weights(encoder: Any) -> Iterator[tuple[str, int, Tensor]]:
    """Each with the name that `_models.adapter` reads, and the factor by which it is saved."""
    for name, weight in encoder.named_parameters():
        layer, _, part = name.partition(".lora_")
        if part:
            half, factor = ("down", 1) if part.startswith("A") else ("up", _LORA_SCALE)
            yield f"adapter.{layer}.{half}", factor, weight


def token_states(encoder: Any, tokens: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
    return encoder(
        input_ids=tokens, position_ids=positions, token_type_ids=torch.zeros_like(tokens), attention_mask=mask
    ).last_hidden_state


def packed(ids: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Token ids, positions and owning texts (rows, width), and the mask that hides the texts of a row from each other.

    So little is spent on padding, which is owned by a text past the last.
    """
    rows: list[list[tuple[int, int, int]]] = [[] for _ in range(sum(map(len, ids)) // max(map(len, ids)))]
    for owner in sorted(range(len(ids)), key=lambda index: -len(ids[index])):
        min(rows, key=len).extend((token, position, owner) for position, token in enumerate(ids[owner]))
    width = max(map(len, rows))
    filled = torch.tensor([row + [(0, 0, len(ids))] * (width - len(row)) for row in rows], device=device)
    tokens, positions, owners = filled.unbind(dim=2)
    return tokens, positions, owners, (owners[:, :, None] == owners[:, None, :])[:, None]
