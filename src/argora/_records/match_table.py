"""The matches of many rows as arrays, for whatever goes through them all."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import Any

import numpy as np

from argora._records.matches import FIELDS, PACKED, HeldMatches, Match, PackedMatches
from argora._records.responses import Response

_ROWS_AT_ONCE = 1 << 15


class MatchTable:
    """A line for each match, in the order of the `rows`. Its point is a place among the `ids`."""

    def __init__(self, responses: Sequence[Response], *, near_misses: bool = False) -> None:
        self.responses, numbers = responses, dict[str, int]()
        held = (response._near_misses if near_misses else response._matches for response in responses)
        parts = [_lines(list(islice(held, _ROWS_AT_ONCE)), numbers) for _ in range(len(responses) // _ROWS_AT_ONCE + 1)]
        self.sizes, self.points, self.starts, self.ends, self.scores, self.sentiments = (
            np.concatenate([part[name] for part in parts]) for name in ("size", *FIELDS)
        )
        self.ids, self.rows = list(numbers), np.repeat(np.arange(len(responses), dtype=np.int32), self.sizes)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[int, int, int, int, float, int]]:
        """Each line's row, point, start, end, score and sentiment."""
        columns = self.rows, self.points, self.starts, self.ends, self.scores, self.sentiments
        return zip(*(column.data for column in columns), strict=True)

    def of_point(self, id_: str) -> np.ndarray:
        """Its lines."""
        return self._by_point.get(id_, self.rows[:0])

    def best_first(self, lines: np.ndarray) -> Iterator[list[int]]:
        """Those of one score at a time."""
        order = lines[np.argsort(-self.scores[lines])]
        return (list(map(int, tied)) for _, tied in groupby(order, key=self.scores.__getitem__))

    def evidence(self, id_: str) -> Iterator[tuple[Response, Match]]:
        """A point's matches, the best first."""
        for tied in self.best_first(self.of_point(id_)):
            for line in sorted(tied, key=lambda line: (self.response(line).text, self.response(line).id, line)):
                held, place = self.response(line)._matches, self.place(line)
                yield self.response(line), held.at(place) if isinstance(held, PackedMatches) else held[place]

    def by_row(self, column: np.ndarray) -> Iterator[list[Any]]:
        """Each row's part of it."""
        for first in range(0, len(self.sizes), _ROWS_AT_ONCE):
            ends, start = self.sizes[first : first + _ROWS_AT_ONCE].cumsum().tolist(), self._firsts[first]
            yield from map(column[start : start + ends[-1]].tolist().__getitem__, map(slice, [0, *ends], ends))

    def response(self, line: int) -> Response:
        return self.responses[self.rows[line]]

    def place(self, line: int) -> int:
        """Among its row's matches."""
        return int(line - self._firsts[self.rows[line]])

    def passage(self, line: int) -> str:
        return self.response(line).text[self.starts[line] : self.ends[line]]

    @cached_property
    def _firsts(self) -> np.ndarray:
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def _by_point(self) -> dict[str, np.ndarray]:
        order = np.argsort(self.points, kind="stable").astype(np.int32)
        return dict(zip(self.ids, np.split(order, np.bincount(self.points).cumsum()), strict=False))


def _lines(rows: Iterable[HeldMatches], numbers: dict[str, int]) -> dict[str, np.ndarray]:
    """And each row's number of them, as its "size". New key points are added to the `numbers`."""
    contents, offsets, points, known = [], [], list[int](), dict[int, tuple[int, object]]()
    for held in rows:
        ids, content = held if isinstance(held, PackedMatches) else PackedMatches.of(held) if held else ((), b"")
        if id(ids) not in known:
            known[id(ids)] = len(points), ids  # Kept, so that no other takes its address.
            points += [numbers.setdefault(id_, len(numbers)) for id_ in ids]
        contents.append(content)
        offsets.append(known[id(ids)][0])
    lines = np.frombuffer(b"".join(contents), dtype=PACKED)
    sizes = np.array(list(map(len, contents)), dtype=int) // PACKED.itemsize
    own = np.array(points, dtype=np.int32)[lines["point"] + np.repeat(np.array(offsets, dtype=int), sizes)]
    return {name: lines[name] for name in FIELDS} | {"point": own, "size": sizes}
