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
        self._indexes: dict[str, tuple[list[Path], np.ndarray, np.ndarray]] = {}

    def find(self, encoder: str, texts: Iterable[str]) -> Iterator[dict[str, bytes]]:
        """Those of the texts that it had when it was first asked, with their encodings, a batch at a time."""
        if encoder not in self._indexes:
            self._indexes[encoder] = _index([*entries(_KIND, _UNFINISHED + encoder), *entries(_KIND, _KEPT + encoder)])
        paths, openings, files = self._indexes[encoder]
        wanted = {_key(text): text for text in texts} if len(openings) else {}
        places = np.searchsorted(openings, own := np.frombuffer(b"".join(wanted), dtype="<u8")[::2]).clip(
            max=len(files) - 1
        )
        for path in (paths[number] for number in np.unique(files[places][openings[places] == own]).tolist()):
            if content := read_entry(path):
                self.used.add(path)
                arrays = safetensors.numpy.load(content)
                pairs = zip(
                    map(np.ndarray.tobytes, arrays["keys"]), np.split(arrays["encodings"], arrays["ends"]), strict=False
                )
                yield {wanted.pop(key): encoding.tobytes() for key, encoding in pairs if key in wanted}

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


def _index(paths: list[Path]) -> tuple[list[Path], np.ndarray, np.ndarray]:
    """The first half of every key in order, and the number of the file that has each."""
    openings = [np.zeros(0, dtype="<u8")] * len(paths)
    for number, path in enumerate(paths):
        try:
            with safe_open(path, framework="np") as file:
                openings[number] = file.get_tensor("keys").view("<u8")[:, 0].copy()
        except (OSError, SafetensorError, TypeError, ValueError):
            read_entry(path)  # Which drops it, if it is damaged.
    together = np.concatenate([np.zeros(0, dtype="<u8"), *openings])
    order = np.argsort(together)
    return paths, together[order], np.repeat(np.arange(len(paths)), list(map(len, openings)))[order]


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=_KEY_BYTES).digest()
