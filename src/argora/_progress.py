"""How long jobs tell their caller where they are."""

from collections.abc import Callable

from argora._errors import ArgoraError

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the amount done and the amount in all. A tab in the name starts a remark."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""


def within(progress: Progress, outer: str) -> Progress:
    """Report each stage as a part of a larger one."""
    return lambda stage, done, total: progress(f"{outer}, {stage[0].lower()}{stage[1:]}", done, total)


def checked_progress(progress: Progress | None) -> Progress:
    if progress and not callable(progress):
        raise ArgoraError("`progress` must be a function of (stage, done, total), such as `print`.")
    return progress or silent
