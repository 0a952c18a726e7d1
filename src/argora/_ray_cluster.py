"""Run a job over many items: here, or on a Ray cluster while `on_ray` is in force."""

import logging
import os
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeVar

from argora._errors import ArgoraError, check_extra

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_CORE = 16
"""How many are sent at a time. This bounds the memory in flight, and what an interruption can lose."""
_running = ContextVar[ExitStack | None]("running", default=None)
"""The jobs, which must end before the connection does. Otherwise Ray's threads would start a cluster of their own."""
_jobs: dict[str, Any] = {}
"""In a worker: the latest job, with the model that it has opened."""


def is_on_ray() -> bool:
    return _running.get() is not None


@contextmanager
def on_ray(address: str | None) -> Iterator[None]:
    """None does nothing. A connection that the caller has already made is used, and left open."""
    if address is None:
        yield
        return
    check_extra("ray", "ray")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    if is_ours := not ray.is_initialized():
        _connect(address)
    token = _running.set(running := ExitStack())
    try:
        with running:
            yield
    finally:
        _running.reset(token)
        if is_ours:
            ray.shutdown()


def on_cluster(job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results in order. Ray gives the items of a worker that dies to another."""
    running = _running.get()
    assert running is not None
    return running.enter_context(closing(_results(job, items)))


def _results(job: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    import ray
    from ray import cloudpickle

    name, stored, waiting = uuid.uuid4().hex, ray.put(job), iter(items)

    def work(row: dict[str, Any]) -> dict[str, Any]:
        return {
            "number": row["number"],
            "result": cloudpickle.dumps(_run(name, stored, cloudpickle.loads(row["item"]))),
        }

    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    while sent := list(islice(waiting, _ITEMS_PER_CORE * max(1, int(ray.cluster_resources().get("CPU", 1))))):
        rows = [{"number": number, "item": cloudpickle.dumps(item)} for number, item in enumerate(sent)]
        done, n_given = {}, 0
        try:
            for row in ray.data.from_items(rows, override_num_blocks=len(rows)).map(work).iter_rows():
                done[row["number"]] = cloudpickle.loads(row["result"])
                while n_given in done:
                    if isinstance(result := done.pop(n_given), ArgoraError):
                        raise ArgoraError(f"On a Ray worker: {result}")
                    yield result
                    n_given += 1
        except ray.exceptions.RayError as error:
            raise ArgoraError(f"The Ray cluster failed: {str(error).strip().splitlines()[-1]}") from error


def _run(name: str, stored: Any, item: object) -> object:
    import ray

    if name not in _jobs:
        _jobs.clear()
        _jobs[name] = ray.get(stored)
    try:
        return _jobs[name](item)
    except ArgoraError as error:
        return error


def _connect(address: str) -> None:
    import socket

    import ray

    host, _, port = address.rpartition(":")
    try:
        if port.isdecimal() and "://" not in address:  # Ray itself would go on trying for many minutes.
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        elif address != "auto":
            raise ValueError("give the head node's HOST:PORT, or auto")
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        raise ArgoraError(f"Cannot connect to the Ray cluster at {address}: {error}") from error
