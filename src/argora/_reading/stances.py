"""Read a stance however it is spelled."""

from argora._errors import ArgoraError

_FOR = {"1", "+1", "1.0", "pro", "for", "yes", "support", "agree", "in favour", "in favor", "positive", "true"}
_AGAINST = {"-1", "\u22121", "-1.0", "con", "contra", "against", "no", "oppose", "disagree", "negative", "false"}
_NEITHER = {"", "0", "0.0", "neutral", "none", "neither", "n/a", "na", "unsure", "not sure", "don't know", "undecided"}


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
