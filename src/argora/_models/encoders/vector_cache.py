"""Vectors on disk, so that a run that was interrupted or has grown encodes only what is new. No text is kept."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from argora._storage.cache import drop_unused, entries, read_entry, write_entry

_KIND = "vectors"
_KEY_BYTES = 16
_UNFINISHED, _KEPT = "0-", "1-"
"""An entry's name says whether it only waits for its run to end, or whether the user asked to keep it."""
_DAYS_TO_RESUME = 3


class VectorCache:
    """`encoder` is a key that differs between any two encoders that could give different vectors."""

    fewest = 100

    def __init__(self, prefix: str) -> None:
        self._prefix, self._is_writable = prefix, True
        self.used: set[Path] = set()

    def find(self, encoder: str, texts: Iterable[str]) -> Iterator[dict[str, bytes]]:
        """Those of the texts that it has, with their encodings, a batch at a time."""
        paths = [*entries(_KIND, _UNFINISHED + encoder), *entries(_KIND, _KEPT + encoder)]
        wanted = {_key(text): text for text in texts} if paths else {}
        found: set[bytes] = set()
        for path in paths:
            try:
                with safe_open(path, framework="np") as file:
                    keys = [key.tobytes() for key in file.get_tensor("keys")]
            except (OSError, SafetensorError, TypeError, ValueError):
                read_entry(path)  # Which drops it, if it is damaged.
                continue
            if any(key in wanted for key in keys) and (content := read_entry(path)):
                self.used.add(path)
                rows = [row for row, key in enumerate(keys) if key in wanted and key not in found]
                found.update(keys[row] for row in rows)
                arrays = safetensors.numpy.load(content)
                encodings = np.split(arrays["encodings"], arrays["ends"])
                yield {wanted[keys[row]]: encodings[row].tobytes() for row in rows}

    def keep(self, encoder: str, encodings: Mapping[str, bytes]) -> None:
        if self._is_writable:
            keys = np.frombuffer(b"".join(map(_key, encodings)), dtype=np.uint8).reshape(-1, _KEY_BYTES)
            ends = np.cumsum(list(map(len, encodings.values())))
            joined = np.frombuffer(b"".join(encodings.values()), dtype=np.uint8)
            content = safetensors.numpy.save({"keys": keys, "ends": ends, "encodings": joined})
            path = write_entry(_KIND, self._prefix + encoder, content)
            self._is_writable = path is not None
            self.used.update(filter(None, [path]))


@contextmanager
def vector_cache(keep: bool | None) -> Iterator[VectorCache | None]:
    """For one run. With None its vectors are deleted once the block has ended well. With False none is written."""
    drop_unused(_KIND)
    drop_unused(_KIND, _UNFINISHED, _DAYS_TO_RESUME)
    cache = VectorCache(_KEPT if keep else _UNFINISHED)
    yield cache if keep or keep is None else None
    for path in (path for path in cache.used if path.name.startswith(_UNFINISHED)):
        with suppress(OSError):
            path.replace(path.with_name(_KEPT + path.name.removeprefix(_UNFINISHED))) if keep else path.unlink()


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=_KEY_BYTES).digest()
