"""Find the base encoder's files: in a folder, in the hub's cache, or on the hub."""

import os
from pathlib import Path

from argora._errors import ArgoraError

TORCH_REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
TORCH_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
ONNX_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
ONNX_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WIDTH = 384
WINDOW_TOKENS = 256


def encoder_file(name: str) -> Path:
    """The path of one file of the ONNX encoder. The network is used only when no local copy exists."""
    how = f"`hf download {ONNX_REPOSITORY} onnx/model.onnx tokenizer.json --revision {ONNX_REVISION} --local-dir DIR`"
    if folder := os.environ.get("ARGORA_ENCODER"):
        path = Path(folder) / name
        if not path.is_file():
            raise ArgoraError(f"ARGORA_ENCODER is {folder}, which has no {name}. Fill a folder with {how}.")
        return path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(ONNX_REPOSITORY, name, revision=ONNX_REVISION)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hf_hub_download(ONNX_REPOSITORY, name, revision=ONNX_REVISION))
    except Exception as error:  # The hub client passes on the errors of whichever HTTP library it uses.
        raise ArgoraError(
            f"The encoder {ONNX_REPOSITORY} (90 MB) is not on this machine, and downloading it from huggingface.co "
            f"failed ({type(error).__name__}). On a connected machine run {how}, copy DIR here and set "
            "ARGORA_ENCODER to it."
        ) from error
