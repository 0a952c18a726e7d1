"""Long work, done one piece at a time in the background, so that the page can watch it and cancel it."""

import logging
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from argora._errors import ArgoraError
from argora._progress import Progress
from argora._workbench.project_folder import MissingError

_log = logging.getLogger(__name__)


class _CancelledError(Exception):
    pass


@dataclass
class Job:
    """When it is done, `project` names the project that it made or changed, and `screen` its page to show."""

    id: str
    state: Literal["running", "cancelling", "cancelled", "done", "failed"] = "running"
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    project: str | None = None
    screen: str | None = None
    error: str | None = None


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._asked: dict[str, Job] = {}
        self._turn = threading.Lock()

    def start(self, work: Callable[[Progress], str], screen: str | None = None, request: str | None = None) -> Job:
        """If the same `request` is being worked on, that is its job."""
        if request in self._asked and self._asked[request].state == "running":
            return self._asked[request]
        job = Job(secrets.token_hex(8), screen=screen)
        self._jobs[job.id] = self._asked[request or job.id] = job
        threading.Thread(target=self._run, args=(job, work), daemon=True).start()
        return job

    def running(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if job.state in ("running", "cancelling")]

    def get(self, id_: str) -> Job:
        if id_ not in self._jobs:
            raise MissingError("There is no such job. Was the workbench restarted?")
        return self._jobs[id_]

    def cancel(self, id_: str) -> Job:
        """It stops at its next report of progress. Nothing is saved until a job's last step."""
        if (job := self.get(id_)).state == "running":
            job.state = "cancelling"
        return job

    def cancel_all(self) -> None:
        for id_ in list(self._jobs):
            self.cancel(id_)

    def _run(self, job: Job, work: Callable[[Progress], str]) -> None:
        def report(stage: str, done: int, total: int) -> None:
            if job.state == "cancelling":
                raise _CancelledError
            job.stage, job.done, job.total = stage, int(done), int(total)

        with self._turn:
            try:
                report("Starting", 0, 0)
                job.project = work(report)
                job.state = "done"
            except _CancelledError:
                job.state = "cancelled"
            except ArgoraError as error:
                job.error, job.state = str(error), "failed"
            except Exception as error:  # The page must not wait for ever.
                _log.warning("A job failed: %r", error)
                job.error, job.state = f"Something went wrong that Argora did not expect: {error!r}", "failed"
