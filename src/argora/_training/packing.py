"""Put several texts in each row of a batch."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor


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
