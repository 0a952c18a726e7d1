"""Any encoder from the hub or a folder, in PyTorch."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from argora._errors import ArgoraError
from argora._models.downloads import DownloadError, download
from argora._models.encoders.encoder import encoder_input
from argora._models.hub import REVISIONS, TORCH_REPOSITORY, WINDOW_TOKENS
from argora._progress import Progress, silent
from argora._storage import writing
from argora._training.adapter import LORA_SCALE
from argora._training.packing import packed, token_states

_FILES = ["config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "model*.safetensors*"]
_PACKABLE = {"bert": 0, "roberta": 2, "xlm-roberta": 2, "mpnet": 2}
"""The architectures whose texts can share a row, with the number of their first position."""
_TEXTS_AT_ONCE = 32


def encoder_folder(name: str = TORCH_REPOSITORY, revision: str | None = None) -> Path:
    """`name` is a folder, or a model on the hub. Only settings, vocabularies and safetensors are downloaded."""
    folder = Path(name) if Path(name).is_dir() else _from_hub(name, revision or REVISIONS.get(name))
    if not _is_whole(folder):
        raise ArgoraError(
            f"The encoder {name} needs config.json and model.safetensors. Weights in a pickle are not loaded, "
            "since they can run code."
        )
    return folder


def _from_hub(name: str, revision: str | None) -> Path:
    """The network is used only when no local copy exists."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    snapshot = partial(snapshot_download, name, revision=revision, allow_patterns=_FILES)
    with suppress(OSError, ValueError):
        if _is_whole(folder := Path(snapshot(local_files_only=True))):
            return folder
    try:
        return Path(download(lambda token: snapshot(token=token), may_be_private=name not in REVISIONS))
    except DownloadError as error:
        raise ArgoraError(
            f"The encoder {name} is not a folder, and downloading it failed: {error}. "
            "Check the name, or download the model and give its folder."
        ) from error


def _is_whole(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("model*.safetensors"))


def pretrained(kind: Any, folder: Path, **settings: Any) -> Any:
    """`kind` is one of transformers' Auto classes."""
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        return kind.from_pretrained(folder, trust_remote_code=False, **settings)
    except Exception as error:  # Whatever a reader of the many files raises.
        raise ArgoraError(f"Cannot load the encoder in {folder}: {str(error).splitlines()[0]}") from error


def window_of(config: Any) -> int:
    """How many tokens the encoder is given at once. Some architectures skip their first two positions."""
    return min(WINDOW_TOKENS, getattr(config, "max_position_embeddings", WINDOW_TOKENS + 2) - 2)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Transformer(nn.Module):
    """Texts to the mean of their token states."""

    def __init__(self, model: Any, tokenizer: Any, max_tokens: int) -> None:
        super().__init__()
        self.model, self.tokenizer, self.max_tokens = model, tokenizer, max_tokens
        self.width: int = model.config.hidden_size
        self._merge_adapter: Callable[[], object] | None = None

    @classmethod
    def load(cls, folder: Path, max_tokens: int = WINDOW_TOKENS, **settings: Any) -> "Transformer":
        tokenizer = pretrained(AutoTokenizer, folder)
        model = pretrained(AutoModel, folder, use_safetensors=True, dtype=torch.float32, **settings)
        if model.config.is_encoder_decoder or not tokenizer.is_fast or tokenizer.pad_token is None:
            raise ArgoraError(f"{folder} holds a {model.config.model_type} model. Give a text encoder, such as BERT.")
        if hasattr(model, "pooler"):
            model.pooler = None
        return cls(model, tokenizer, min(max_tokens, window_of(model.config)))

    def save(self, folder: Path) -> None:
        """As transformers and sentence-transformers read it. An adapter is merged in."""
        if self._merge_adapter:
            self._merge_adapter()
        with writing(folder):
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)

    @torch.no_grad()
    def change(self, changes: Mapping[str, np.ndarray]) -> None:
        """Add to the weights of these layers."""
        for layer, change in changes.items():
            self.model.get_submodule(layer).weight += torch.from_numpy(change)

    def add_adapter(self, rank: int, layers: str = "all-linear") -> None:
        """From now on only a low-rank change to each linear layer is trained (LoRA, Hu et al. 2022)."""
        lora = LoraConfig(r=rank, lora_alpha=LORA_SCALE * rank, target_modules=layers)
        self._merge_adapter = get_peft_model(self.model, lora).merge_and_unload

    def forward(self, features: Mapping[str, Sequence[str]]) -> dict[str, Tensor]:
        """The interface that the losses of sentence-transformers call."""
        return {"sentence_embedding": self.means(features["texts"])}

    def means(self, texts: Sequence[str]) -> Tensor:
        """(texts, width)"""
        return torch.stack([states.mean(dim=0) for states in self.states(texts)])

    def states(self, texts: Sequence[str]) -> Sequence[Tensor]:
        """Each text's (tokens, width), with its markers."""
        ids = self.tokenizer(list(map(encoder_input, texts)), truncation=True, max_length=self.max_tokens)["input_ids"]
        device, kind = self.model.device, self.model.config.model_type
        if kind in _PACKABLE:
            tokens, positions, owners, mask = packed(ids, device)
            if kind == "mpnet":  # It adds its mask to the attention scores.
                embedded = self.model.embeddings(input_ids=tokens, position_ids=positions + _PACKABLE[kind])
                states = self.model.encoder(embedded, attention_mask=torch.where(mask, 0.0, -1e9))[0]
            else:
                states = token_states(self.model, tokens, positions + _PACKABLE[kind], mask)
        else:
            rows = self.tokenizer.pad({"input_ids": ids}, return_tensors="pt").to(device)
            states = self.model(**rows).last_hidden_state
            owners = torch.where(rows["attention_mask"] > 0, torch.arange(len(ids), device=device)[:, None], len(ids))
        lengths = [len(text) for text in ids]
        return states.flatten(end_dim=1)[owners.flatten().argsort(stable=True)[: sum(lengths)]].split(lengths)

    @torch.no_grad()
    def read(self, texts: Iterable[str], progress: Progress = silent) -> dict[str, Tensor]:
        """Each text's mean, without dropout."""
        self.eval()
        ordered, means = sorted(set(texts), key=lambda text: (len(text), text)), dict[str, Tensor]()
        for first in range(0, len(ordered), _TEXTS_AT_ONCE):
            progress("Reading", first, len(ordered))
            batch = ordered[first : first + _TEXTS_AT_ONCE]
            means.update(zip(batch, self.means(batch), strict=True))
        return means
