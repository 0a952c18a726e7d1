"""Progress on stderr, and users' text made safe for a terminal."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from argora._progress import Progress, silent

_SECONDS_BETWEEN_LINES = 10


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)


def print_sources(sources: Iterable[object]) -> None:
    """After a blank line."""
    print("", *(f"Read {printable(str(source))}" for source in sources), sep="\n")


def bar(share: float, width: int) -> str:
    if "utf" not in (sys.stdout.encoding or "").lower():
        return "#" * round(share * width)
    whole, eighths = divmod(round(8 * share * width), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


@contextmanager
def showing_progress(*, quiet: bool) -> Iterator[Progress]:
    """A moving bar on a terminal. In a log, a line for each stage and one every few seconds."""
    if quiet:
        yield silent
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress as Bars

        with Bars(console=Console(stderr=True), transient=True) as bars:
            task = bars.add_task("Starting", total=None)
            yield lambda stage, done, total: bars.update(
                task, description=stage.replace("\t", ""), completed=done, total=total
            )
    else:
        last: dict[str, float] = {}

        def log(stage: str, done: int, total: int) -> None:
            stage, _, remark = stage.partition("\t")
            if stage not in last or time.monotonic() - last[stage] > _SECONDS_BETWEEN_LINES:
                last[stage] = time.monotonic()
                print(f"{stage}: {done:,} of {total:,}{remark}", file=sys.stderr, flush=True)

        yield log


def print_weights(weights: Sequence[tuple[str, float]]) -> None:
    heaviest = max((abs(weight) for _, weight in weights), default=0) or 1
    width = max((len(word) for word, _ in weights), default=0)
    for word, weight in weights:
        drawn = bar(weight / heaviest, 24) if weight >= 0 else "-" * round(-24 * weight / heaviest)
        print(f"  {printable(word):>{width}}  {weight:+.3f}  {drawn}".rstrip())


def print_figures(meanings: Mapping[str, str], columns: Mapping[str, Mapping[str, float]]) -> None:
    """A measure that no column has is left out."""
    meanings = {name: meaning for name, meaning in meanings.items() if any(name in c for c in columns.values())}
    width = max(map(len, meanings.values()))
    print(" " * width + "".join(f"{heading:>11}" for heading in columns))
    for name, meaning in meanings.items():
        print(f"{meaning:{width}}" + "".join(f"{c[name]:11.3f}" if name in c else " " * 11 for c in columns.values()))
