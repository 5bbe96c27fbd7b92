"""Long work, queued for a few threads. A job never calls Streamlit."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from fdcore.core.errors import Cancelled, FdcoreError, InputError
from fdcore.core.progress import Monitor, Task, check_cancelled

RUNNING_JOBS = 4


@dataclass(eq=False)
class Job:
    """`key` says what the work was started for. `then` gets the value, on the page's thread.

    `curve_task` is the last task that was seen to report a curve. A job that a page started
    `unasked` gives way to others.
    """

    title: str
    key: Any = None
    page: str = ""
    then: Callable[[Any], None] | None = None
    unasked: bool = False
    monitor: Monitor = field(default_factory=Monitor)
    future: Future[Any] = field(default_factory=Future)
    started: float | None = None
    curve_task: Task | None = None

    @property
    def active(self) -> bool:
        return not self.future.done()

    @property
    def error(self) -> BaseException | None:
        """Why a job that has ended gave no value."""
        return Cancelled("Cancelled.") if self.future.cancelled() else self.future.exception()

    def cancel(self) -> None:
        self.monitor.cancel()
        self.future.cancel()


class JobQueue:
    def __init__(self, *, most_jobs: int | None = None, most_minutes: float | None = None) -> None:
        self.most_jobs, self.most_minutes = most_jobs, most_minutes
        self._pool = ThreadPoolExecutor(RUNNING_JOBS, thread_name_prefix="fdcore-job")
        self._jobs: list[Job] = []
        self._lock = threading.Lock()

    def submit(self, job: Job, work: Callable[[], Any]) -> None:
        with self._lock:
            self._jobs = [other for other in self._jobs if other.active]
            if self.most_jobs is not None and len(self._jobs) >= self.most_jobs:
                raise InputError(
                    f"The queue is full, with {self.most_jobs} jobs. Try again in a minute."
                )
            job.future = self._pool.submit(self._run, job, work)
            self._jobs.append(job)

    def waiting_before(self, job: Job) -> int:
        waiting = [other for other in self._jobs if other.active and other.started is None]
        return waiting.index(job) if job in waiting else 0

    def close(self) -> None:
        for job in self._jobs:
            job.cancel()
        self._pool.shutdown(wait=False)

    def _run(self, job: Job, work: Callable[[], Any]) -> Any:
        job.started = time.monotonic()
        alarm = threading.Timer(60 * (self.most_minutes or 0), job.cancel)
        if self.most_minutes:
            alarm.start()
        try:
            with job.monitor:
                check_cancelled()
                return work()
        except Cancelled:
            if self.most_minutes and time.monotonic() - job.started >= alarm.interval:
                raise InputError(
                    f"A job may take {self.most_minutes:g} minutes here. Try smaller settings."
                ) from None
            raise
        except Exception as error:
            if not isinstance(error, FdcoreError):
                logging.getLogger("fdcore").exception("Unexpected error")
            raise
        finally:
            alarm.cancel()
