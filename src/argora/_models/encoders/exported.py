"""An encoder that lies whole in a model's folder, as training exported it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from argora._errors import ArgoraError
from argora._models.runtime import Reader, open_reader
from argora._storage import reading, short_digest

FOLDER, GRAPH, VOCABULARY = "encoder", "model.onnx", "tokenizer.json"


@dataclass(frozen=True)
class Exported:
    folder: Path
    width: int
    window: int
    digest: str

    @property
    def settings(self) -> dict[str, Any]:
        return {"width": self.width, "window": self.window, "digest": self.digest}

    @property
    def key(self) -> str:
        return f"{self.digest}{self.window:x}"

    def tokenizer_file(self) -> Path:
        return self.folder / VOCABULARY

    def open(self) -> Reader:
        if digest_of_files(self.folder) != self.digest:
            raise ArgoraError(f"The encoder in {self.folder} is damaged: it is not the one that was trained.")
        try:
            return open_reader(str(self.folder / GRAPH))
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ArgoraError(f"{self.folder / GRAPH} cannot be run: {error}") from error


def digest_of_files(folder: Path) -> str:
    digests = b""
    for name in (GRAPH, VOCABULARY):
        with reading(folder / name) as path, path.open("rb") as file:
            digests += hashlib.file_digest(file, "sha256").digest()
    return short_digest(digests)
