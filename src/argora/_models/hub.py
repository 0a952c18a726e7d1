"""Find a published encoder's files: in a folder, in the hub's cache, or on the hub."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from argora._errors import ArgoraError
from argora._models.downloads import DownloadError, download
from argora._storage import reading

WIDTH = 384
WINDOW_TOKENS = 256


@dataclass(frozen=True)
class Published:
    """`digests` begin the SHA-256 of each file that is needed. `variable` can name a folder that holds them."""

    repository: str
    revision: str
    megabytes: int
    variable: str
    digests: Mapping[str, str]

    def file(self, name: str) -> Path:
        """The network is used only when no local copy exists."""
        with reading(self._find(name)) as path:
            if not _digest(path, path.stat().st_mtime_ns).startswith(self.digests[name]):
                raise ArgoraError(
                    f"{path} is damaged, or is not the published file. Download it again with "
                    f"`{self._download} --force-download`."
                )
        return path

    @property
    def _download(self) -> str:
        return f"hf download {self.repository} {' '.join(self.digests)} --revision {self.revision}"

    def _find(self, name: str) -> Path:
        how = f"`{self._download} --local-dir DIR`"
        if folder := os.environ.get(self.variable):
            if not (path := Path(folder) / name).is_file():
                raise ArgoraError(f"{self.variable} is {folder}, which has no {name}. Fill a folder with {how}.")
            return path

        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        try:
            return Path(
                download(lambda token: hf_hub_download(self.repository, name, revision=self.revision, token=token))
            )
        except DownloadError as error:
            raise ArgoraError(
                f"The encoder {self.repository} ({self.megabytes} MB) is not on this machine, and downloading it "
                f"failed: {error}. On a connected machine run {how}, copy DIR here and set {self.variable} to it."
            ) from error


@lru_cache(maxsize=8)
def _digest(path: Path, changed_at: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


ENGLISH = Published(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    90,
    "ARGORA_ENCODER",
    {"onnx/model.onnx": "759c3cd2b7fe7e93933ad23c", "tokenizer.json": "da0e79933b9ed51798a3ae27"},
)
MULTILINGUAL = Published(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    480,
    "ARGORA_MULTILINGUAL_ENCODER",
    {"model.safetensors": "eaa086f0ffee582aeb45b36e", "tokenizer.json": "2c3387be76557bd40970cec1"},
)
NAMES = Published(
    "dslim/distilbert-NER",
    "dfa2838a127384aabb82ed7719e16dab84c42a2a",
    260,
    "ARGORA_NAMES_MODEL",
    {"model.safetensors": "235ecd699f650ca36513b122", "tokenizer.json": "cb26b43c98e8266ae3e99c2a"},
)
TORCH_REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
"""The weights of ENGLISH, in the form that is trained."""
REVISIONS = {
    TORCH_REPOSITORY: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL.repository: MULTILINGUAL.revision,
}
