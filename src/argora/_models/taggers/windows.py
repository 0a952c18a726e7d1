"""Cut a long sequence into overlapping windows."""

from typing import NamedTuple


class Window(NamedTuple):
    """The network reads the tokens `start:end`, and is believed for `keep_start:keep_end`."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def windows(n_tokens: int, length: int) -> list[Window]:
    """Windows that overlap by a quarter or more. Each token is kept from the window in which it is most central."""
    if n_tokens <= length:
        return [Window(0, n_tokens, 0, n_tokens)]
    n_steps = -(-(n_tokens - length) // (length - length // 4))
    starts = [step * (n_tokens - length) // n_steps for step in range(n_steps + 1)]
    seams = [0, *((starts[i] + starts[i + 1] + length) // 2 for i in range(n_steps)), n_tokens]
    return [Window(start, start + length, seams[i], seams[i + 1]) for i, start in enumerate(starts)]


def tight_windows(n_tokens: int, longest: int) -> list[Window]:
    """As many as `windows` gives, each no longer than it needs to be."""
    count = len(windows(n_tokens, longest))
    return windows(n_tokens, min(longest, 4 * n_tokens // (3 * count + 1) + 2))
