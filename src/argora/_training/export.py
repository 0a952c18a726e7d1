"""Save a trained encoder in the form that the base install runs."""

import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from argora._errors import ArgoraError
from argora._models.encoders.encoder import Encoder
from argora._models.encoders.exported import GRAPH, Exported, digest_of_files
from argora._storage import replacing
from argora._training.transformer import Transformer, window_of

_PROBES = [
    "The buses are late",
    "Rents rose again this year, and nobody on a nurse's pay can live in the town",
    "a b c d",
]


class _States(nn.Module):
    """All rows of a batch have one length, so there is nothing to mask."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.model(input_ids=input_ids).last_hidden_state


def export(encoder: Transformer, folder: Path) -> Exported:
    """Write it both for transformers and as ONNX, and check that the two agree."""
    encoder.cpu().eval().save(folder)
    trained = encoder.read(_PROBES)
    example = torch.tensor(encoder.tokenizer([_PROBES[1]] * 2)["input_ids"])
    kind, axes = encoder.model.config.model_type, {0: "texts", 1: "tokens"}
    with replacing(folder / GRAPH) as scratch, warnings.catch_warnings(action="ignore"):
        try:
            torch.onnx.export(
                _States(encoder.model).eval(),
                (example,),
                str(scratch),
                input_names=["input_ids"],
                output_names=["states"],
                dynamic_axes={"input_ids": axes, "states": axes},
                dynamo=False,
            )
        except RuntimeError as error:
            raise ArgoraError(f"This {kind} model cannot be saved as ONNX: {str(error).splitlines()[0]}") from error
    exported = Exported(folder.resolve(), encoder.width, window_of(encoder.model.config), digest_of_files(folder))
    for text, mean in zip(_PROBES, Encoder(exported).means(_PROBES), strict=True):
        whole = len(encoder.tokenizer(text)["input_ids"]) <= encoder.max_tokens
        if whole and not np.allclose(mean, trained[text], atol=2e-3):
            raise ArgoraError(f"This {kind} model gives other vectors when it is saved as ONNX. Try another encoder.")
    return exported
