"""Read a stance however it is spelled."""

from collections.abc import Sequence

from argora._errors import ArgoraError

_FOR = {"1", "+1", "1.0", "pro", "for", "yes", "support", "agree", "in favour", "in favor", "positive", "true"}
_AGAINST = {"-1", "\u22121", "-1.0", "con", "contra", "against", "no", "oppose", "disagree", "negative", "false"}
_NEITHER = {"", "0", "0.0", "neutral", "none", "neither", "n/a", "na", "unsure", "not sure", "don't know", "undecided"}


def parse_stances(cells: Sequence[str], source: str) -> list[int | None]:
    """A whole column. Where it has only 0 and 1, 0 is against. Beside -1 it is neutral."""
    stances = [parse_stance(cell, f"{source}, data row {number}") for number, cell in enumerate(cells, start=1)]
    if 1 in stances and -1 not in stances and {"1", "1.0"} & set(map(str.strip, cells)):
        return [-1 if cell.strip() in ("0", "0.0") else stance for cell, stance in zip(cells, stances, strict=True)]
    return stances


def parse_stance(cell: str, where: str) -> int | None:
    """1 for, -1 against, None for neither."""
    spelling = " ".join(cell.casefold().split()).removeprefix("strongly ").removeprefix("somewhat ")
    if spelling in _FOR:
        return 1
    if spelling in _AGAINST:
        return -1
    if spelling in _NEITHER:
        return None
    raise ArgoraError(f"{where}: {cell!r} is not a stance. Use 1 and -1, pro and con, for and against, or a blank.")
