"""Use every core for work that Python's threads cannot share."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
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
_starting = threading.Lock()
_job: Any = None
"""In a helper process."""


def n_cores() -> int:
    """All that this process may use, or as many as OMP_NUM_THREADS asks for."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdigit() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_processes(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """The results in order. Where no helper can be started, the work is done here.

    The helpers end with the last result, or with this process, however that ends.
    """
    n_processes = min(n_cores(), _MOST_PROCESSES)
    with ExitStack() as ending:
        results = None
        if n_processes > 1 and len(items) >= _FEWEST_ITEMS:
            with suppress(OSError, NotImplementedError, AssertionError):  # The last is for a worker of a user's pool.
                results = _started(job, items, n_processes, ending)
        yield from results or map(job, items)


def _started(
    job: Callable[[Item], Result], items: Sequence[Item], n_processes: int, ending: ExitStack
) -> Iterator[Result]:
    from multiprocessing import Pipe

    from loky import BrokenProcessPool, ProcessPoolExecutor

    threads = dict.fromkeys(("OMP_NUM_THREADS", "RAYON_NUM_THREADS"), str(ceil(n_cores() / n_processes)))
    theirs, ours = Pipe(duplex=False)
    with _without_the_working_folder():
        environment = threads | {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}
        pool = ProcessPoolExecutor(n_processes, initializer=_begin, initargs=(job, theirs), env=environment)
        for part in (pool, theirs, ours):
            ending.enter_context(part)
        found = pool.map(_work, items)

    def results() -> Iterator[Result]:
        try:
            yield from found
            pool.shutdown()
        except BrokenProcessPool as error:
            raise ArgoraError(
                "A helper process ended early, perhaps for lack of memory. With OMP_NUM_THREADS=1, none is started."
            ) from error

    return results()


@contextmanager
def _without_the_working_folder() -> Iterator[None]:
    """The library starts processes of its own too, which would import any signal.py that lies among the answers."""
    with _starting:
        before = os.environ.get("PYTHONSAFEPATH")
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            del os.environ["PYTHONSAFEPATH"]
            os.environ.update({} if before is None else {"PYTHONSAFEPATH": before})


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
