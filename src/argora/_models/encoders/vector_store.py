"""A run's encodings, by text. Those of a very large run wait on disk."""

import tempfile
import threading
import weakref
from collections.abc import Collection, Iterator, Mapping
from itertools import accumulate
from typing import IO

_MOST_IN_MEMORY = 120_000
_LENGTH_BYTES = 4


class VectorStore(Mapping[str, bytes]):
    """The file has no name, so it ends with the process. If the disk has no room, the encodings stay in memory."""

    def __init__(self) -> None:
        self._encoding_or_offset: dict[str, bytes | int] = {}
        self._file: IO[bytes] | None = None
        self._has_room, self._lock = True, threading.Lock()

    def add(self, encodings: Mapping[str, bytes]) -> None:
        offsets = self._write(encodings.values()) if len(self) >= _MOST_IN_MEMORY and self._has_room else None
        self._encoding_or_offset.update(zip(encodings, offsets, strict=False) if offsets else encodings)

    def __getitem__(self, text: str) -> bytes:
        if not isinstance(found := self._encoding_or_offset[text], int):
            return found
        assert self._file
        with self._lock:
            self._file.seek(found)
            return self._file.read(int.from_bytes(self._file.read(_LENGTH_BYTES)))

    def __contains__(self, text: object) -> bool:
        return text in self._encoding_or_offset

    def __iter__(self) -> Iterator[str]:
        return iter(self._encoding_or_offset)

    def __len__(self) -> int:
        return len(self._encoding_or_offset)

    def _write(self, encodings: Collection[bytes]) -> list[int] | None:
        records = [len(encoding).to_bytes(_LENGTH_BYTES) + encoding for encoding in encodings]
        with self._lock:
            try:
                if not self._file:
                    self._file = tempfile.TemporaryFile(buffering=0, prefix="argora-")  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                start = self._file.seek(0, 2)
                self._has_room = self._file.write(b"".join(records)) == sum(map(len, records))
            except OSError:
                self._has_room = False
        return list(accumulate(map(len, records), initial=start)) if self._has_room else None
