"""The comments of a Polis conversation that voters agreed on, and those that divided them."""

from collections.abc import Sequence
from typing import NamedTuple

from argora._records.responses import Response
from argora._statistics.shares import share_of

_SHOWN = 5
_FEWEST_VOTES = 10
_CLEAR_MAJORITY = 2 / 3


class Voted(NamedTuple):
    response: Response
    agreed: int
    disagreed: int

    @property
    def share(self) -> float:
        return self.agreed / (self.agreed + self.disagreed)


def vote_rankings(responses: Sequence[Response]) -> list[tuple[str, list[Voted]]]:
    """Ranked by the lower end of a 95% interval, so that a handful of votes cannot lead a list."""
    voted = [Voted(r, *r.votes) for r in responses if r.answered and r.votes and sum(r.votes) >= _FEWEST_VOTES]

    def surest(candidates: Sequence[Voted], counts: Sequence[int]) -> list[Voted]:
        lows = [share_of(n, v.agreed + v.disagreed).interval[0] for v, n in zip(candidates, counts, strict=True)]
        ranked = sorted(zip(lows, candidates, strict=True), key=lambda pair: (-pair[0], pair[1].response.text))
        return [candidate for _, candidate in ranked[:_SHOWN]]

    agreed = [v for v in voted if v.share >= _CLEAR_MAJORITY]
    rejected = [v for v in voted if 1 - v.share >= _CLEAR_MAJORITY]
    divided = [v for v in voted if max(v.share, 1 - v.share) < _CLEAR_MAJORITY]
    rankings = [
        ("Most agreed", surest(agreed, [v.agreed for v in agreed])),
        ("Most divided", surest(divided, [min(v.agreed, v.disagreed) for v in divided])),
        ("Most rejected", surest(rejected, [v.disagreed for v in rejected])),
    ]
    return [ranking for ranking in rankings if ranking[1]]
