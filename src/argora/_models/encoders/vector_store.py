"""A run's vectors, by text. Those of a very large run wait on disk."""

import tempfile
import threading
import weakref
from collections.abc import Collection, Iterator, Mapping
from typing import IO

import numpy as np

_MOST_IN_MEMORY = 200_000
_TYPE = np.dtype(np.float32)


class VectorStore(Mapping[str, np.ndarray]):
    """The file has no name, so it ends with the process. If the disk has no room, the vectors stay in memory."""

    def __init__(self, width: int) -> None:
        self._row_bytes = width * _TYPE.itemsize
        self._vector_or_offset: dict[str, np.ndarray | int] = {}
        self._file: IO[bytes] | None = None
        self._has_room, self._lock = True, threading.Lock()

    def add(self, texts: Collection[str], vectors: Collection[np.ndarray]) -> None:
        offsets = self._write(vectors) if len(self) >= _MOST_IN_MEMORY and self._has_room else None
        self._vector_or_offset.update(zip(texts, offsets or vectors, strict=True))

    def __getitem__(self, text: str) -> np.ndarray:
        if not isinstance(found := self._vector_or_offset[text], int):
            return found
        assert self._file
        with self._lock:
            self._file.seek(found)
            return np.frombuffer(self._file.read(self._row_bytes), dtype=_TYPE)

    def __contains__(self, text: object) -> bool:
        return text in self._vector_or_offset

    def __iter__(self) -> Iterator[str]:
        return iter(self._vector_or_offset)

    def __len__(self) -> int:
        return len(self._vector_or_offset)

    def _write(self, vectors: Collection[np.ndarray]) -> range | None:
        content = np.array(list(vectors), dtype=_TYPE).tobytes()
        with self._lock:
            try:
                if not self._file:
                    self._file = tempfile.TemporaryFile(buffering=0, prefix="argora-")  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                start = self._file.seek(0, 2)
                self._has_room = self._file.write(content) == len(content)
            except OSError:
                self._has_room = False
        return range(start, start + len(content), self._row_bytes) if self._has_room else None
