"""A linear-chain conditional random field (Huang et al. 2015)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from argora._models.taggers.viterbi import Chain

_FORBIDDEN = -1e4


class CRF(nn.Module):
    """score(y) = start[y_1] + sum_t scores[t, y_t] + sum_t transitions[y_t-1, y_t] + end[y_T]

    P(y) = exp score(y) / sum over all paths of exp score. An I- tag can only follow a tag of its own label.
    """

    barred_start: Tensor
    barred_steps: Tensor

    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__()
        self.start, self.end = nn.Parameter(torch.zeros(len(tags))), nn.Parameter(torch.zeros(len(tags)))
        self.transitions = nn.Parameter(torch.zeros(len(tags), len(tags)))
        steps = [[tag.startswith("I-") and tag[2:] != before[2:] for tag in tags] for before in tags]
        self.register_buffer("barred_start", torch.tensor([tag.startswith("I-") for tag in tags]), persistent=False)
        self.register_buffer("barred_steps", torch.tensor(steps), persistent=False)

    @torch.no_grad()
    def start_from(self, paths: Iterable[Sequence[int]]) -> None:
        """Set the transitions to their log frequencies in these paths, which gradient steps take epochs to reach."""
        counts = torch.ones(self.transitions.shape)
        for (before, after), n in Counter(step for path in paths for step in pairwise(path)).items():
            counts[before, after] += n
        self.transitions.copy_((counts / counts.sum(dim=1, keepdim=True)).log())

    def chain(self) -> tuple[Tensor, Tensor, Tensor]:
        """Start, transitions and end, with what is barred."""
        start = self.start.masked_fill(self.barred_start, _FORBIDDEN)
        return start, self.transitions.masked_fill(self.barred_steps, _FORBIDDEN), self.end

    def export(self) -> dict[str, Tensor]:
        """Named as `_models.paths` reads them."""
        return {f"crf.{name}": part for name, part in zip(Chain._fields, self.chain(), strict=True)}

    def forward(self, scores: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """-log P(tags) for each sequence. `scores` is (batch, tokens, tags) and `tags` is (batch, tokens)."""
        start, transitions, end = self.chain()
        is_token = torch.arange(tags.shape[1], device=tags.device) < lengths[:, None]
        rows, last = torch.arange(len(tags), device=tags.device), lengths - 1
        emitted = (scores.gather(2, tags[..., None])[..., 0] * is_token).sum(dim=1)
        moved = (transitions[tags[:, :-1], tags[:, 1:]] * is_token[:, 1:]).sum(dim=1)
        true = start[tags[:, 0]] + emitted + moved + end[tags[rows, last]]

        first, *others = scores.unbind(dim=1)
        totals = [start + first]
        for step in others:
            totals.append(torch.logsumexp(totals[-1][:, :, None] + transitions, dim=1) + step)
        return torch.logsumexp(torch.stack(totals)[last, rows] + end, dim=1) - true
