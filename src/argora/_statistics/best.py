"""The best few of very many, without holding the rest."""

from heapq import nsmallest
from typing import Any

Rank = tuple[Any, ...]


class Best:
    """The `n` lowest different ranks, each key with its lowest alone."""

    def __init__(self, n: int) -> None:
        self._n, self._ranks = n, dict[str, Rank]()
        self._bound: Rank | None = None

    def may_take(self, opening: Rank) -> bool:
        """A rank that begins so."""
        return self._bound is None or opening <= self._bound

    def offer(self, key: str, rank: Rank) -> None:
        self._ranks[key] = min(rank, self._ranks.get(key, rank))
        if len(self._ranks) % (50 * self._n) == 0:
            self._ranks = self.ranks()
            self._bound = max(self._ranks.values()) if len(self._ranks) == self._n else None

    def ranks(self) -> dict[str, Rank]:
        """The lowest first. Of keys with one rank, the first in order stands for all."""
        keys = {rank: key for key, rank in sorted(self._ranks.items(), reverse=True)}
        return {keys[rank]: rank for rank in nsmallest(self._n, keys)}
