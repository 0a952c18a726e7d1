"""Vectors on disk, so that a run that was interrupted or has grown encodes only what is new. No text is kept."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from argora._storage.cache import drop_unused, entries, read_entry, write_entry

_KIND = "vectors"
_KEY_BYTES = 16


class VectorCache:
    """`encoder` is a key that differs between any two encoders that could give different vectors."""

    def __init__(self, encoder: str) -> None:
        self._encoder, self._is_writable = f"1-{encoder}", True

    def find(self, texts: Iterable[str]) -> Iterator[tuple[list[str], np.ndarray]]:
        """Those of the texts that it has, with their vectors, a batch at a time."""
        drop_unused(_KIND)
        paths = entries(_KIND, self._encoder)
        wanted = {_key(text): text for text in texts} if paths else {}
        for path in paths:
            try:
                with safe_open(path, framework="np") as file:
                    keys = [key.tobytes() for key in file.get_tensor("keys")]
            except (OSError, SafetensorError, TypeError, ValueError):
                read_entry(path)  # Which drops it, if it is damaged.
                continue
            if any(key in wanted for key in keys) and (content := read_entry(path)):
                rows = [row for row, key in enumerate(keys) if key in wanted]
                vectors = safetensors.numpy.load(content)["vectors"][rows]
                yield [wanted.pop(keys[row]) for row in rows], vectors

    def keep(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        if self._is_writable:
            keys = np.frombuffer(b"".join(map(_key, texts)), dtype=np.uint8).reshape(-1, _KEY_BYTES)
            content = safetensors.numpy.save({"keys": keys, "vectors": np.ascontiguousarray(vectors)})
            self._is_writable = write_entry(_KIND, self._encoder, content)


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=_KEY_BYTES).digest()
