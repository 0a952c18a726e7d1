"""Use every core for work that Python's threads cannot share."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import ceil
from typing import Any, TypeVar

from argora._errors import ArgoraError

Item = TypeVar("Item")
Result = TypeVar("Result")

OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""A large run keeps millions of small records, which Python would otherwise search for cycles again and again."""
_MOST_PROCESSES = 6
"""Each takes some 300 MB, and the first process cannot keep more of them busy."""
_FEWEST_ITEMS = 8
"""With fewer, to start the processes takes longer than they save."""
_WAY_OUT = "With OMP_NUM_THREADS=1, none is started."
_job: Any = None
"""In a helper process."""


def n_cores() -> int:
    """All that this process may use, or as many as OMP_NUM_THREADS asks for."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdigit() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_processes(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """The results in order. The helpers end with the last result, or with this process, however that ends."""
    from multiprocessing import Pipe, current_process

    n_processes = min(n_cores(), _MOST_PROCESSES)
    if n_processes == 1 or len(items) < _FEWEST_ITEMS or current_process().daemon:  # A daemon may start none.
        yield from map(job, items)
        return
    from loky import BrokenProcessPool, ProcessPoolExecutor

    threads = dict.fromkeys(("OMP_NUM_THREADS", "RAYON_NUM_THREADS"), str(ceil(n_cores() / n_processes)))
    environment = threads | {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}
    theirs, ours = Pipe(duplex=False)
    try:
        pool = ProcessPoolExecutor(n_processes, initializer=_begin, initargs=(job, theirs), env=environment)
    except (OSError, NotImplementedError) as error:
        raise ArgoraError(f"Cannot start helper processes: {error}. {_WAY_OUT}") from error
    with pool, theirs, ours:
        try:
            yield from pool.map(_work, items)
            pool.shutdown()
        except BrokenProcessPool as error:
            raise ArgoraError(f"A helper process ended early, perhaps for lack of memory. {_WAY_OUT}") from error


def _begin(job: object, lifeline: Any) -> None:
    def end_with_the_line() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    global _job
    _job = job
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_line, daemon=True).start()


def _work(item: object) -> object:
    return _job(item)
