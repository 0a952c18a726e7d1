"""A text with some stretches replaced, which still knows where each character was in the original."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Range = tuple[int, int]
Edit = tuple[int, int, str]
"""The start and end of a stretch, and what takes its place."""


class Edited(NamedTuple):
    """`text[a:b]` stands for the original's `starts[a]` to `ends[b - 1]`. Both are empty if nothing was changed."""

    text: str
    starts: Sequence[int] = ()
    ends: Sequence[int] = ()

    def original(self, start: int, end: int) -> Range:
        """Where a stretch that is not empty lies in the original."""
        return (self.starts[start], self.ends[end - 1]) if self.starts else (start, end)

    def own(self, start: int, end: int) -> Range:
        """What is left here of a stretch of the original."""
        return (bisect_right(self.ends, start), bisect_left(self.starts, end)) if self.starts else (start, end)

    def what_remains(self, start: int, end: int) -> str:
        """Of a stretch of the original."""
        return self.text[slice(*self.own(start, end))] if self.starts else self.text[start:end]

    def with_edits(self, edits: Iterable[Edit]) -> "Edited":
        """The edits are to `text`. One that overlaps an earlier one begins where that ends."""
        if not (edits := sorted(edits)):
            return self
        old_starts, old_ends = self.starts or range(len(self.text)), self.ends or range(1, len(self.text) + 1)
        pieces, starts, ends, position = [], array("l"), array("l"), 0
        for start, end, new in edits:
            if (start := max(start, position)) < end:
                pieces += [self.text[position:start], new]
                starts.extend([*old_starts[position:start], *[old_starts[start]] * len(new)])
                ends.extend([*old_ends[position:start], *[old_ends[end - 1]] * len(new)])
                position = end
        starts.extend(old_starts[position:])
        ends.extend(old_ends[position:])
        return Edited("".join(pieces) + self.text[position:], starts, ends)
