"""Progress and cancellation.

Long work reports through `track`. Whoever started it listens by entering a
`Monitor`, so no function in between has to pass a callback along.
"""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from operator import length_hint
from typing import Any, Self, TextIO, TypeVar

from fdcore.core.errors import Cancelled

Item = TypeVar("Item")

BAR_DELAY_SECONDS = 0.3

_monitor: ContextVar["Monitor | None"] = ContextVar("monitor", default=None)


@dataclass(eq=False)
class Task:
    """One piece of counted work. `curve` holds the values that it has reported."""

    name: str
    total: float
    done: float = 0
    curve: list[float] = field(default_factory=list)
    bar: Any = field(default=None, repr=False)

    def advance(self, steps: float = 1, *, value: float | None = None) -> None:
        """Count finished steps; raises `Cancelled` once the user has asked to stop."""
        self.done += steps
        if value is not None:
            self.curve.append(float(value))
        if self.bar is not None:
            self.bar.update(steps)
        check_cancelled()


class Monitor:
    """Watches the work inside a `with` block, and lets another thread cancel it.

    `tasks` holds the running tasks, outermost first. `early` is the latest result that the work
    has offered before its end, and it outlasts a cancellation.

    Args:
        bars: A stream on which to draw progress bars, such as `sys.stderr`.
    """

    def __init__(self, bars: TextIO | None = None) -> None:
        self.tasks: list[Task] = []
        self.bars = bars
        self.early: Any = None
        self.cancelled = threading.Event()

    def cancel(self) -> None:
        self.cancelled.set()

    def __enter__(self) -> Self:
        self._token = _monitor.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _monitor.reset(self._token)


def check_cancelled() -> None:
    monitor = _monitor.get()
    if monitor is not None and monitor.cancelled.is_set():
        raise Cancelled("Cancelled.")


def show_early(result: Any) -> None:
    """Offer whoever is watching a result that the work will go on to improve."""
    if monitor := _monitor.get():
        monitor.early = result


@contextmanager
def track(name: str, total: float) -> Iterator[Task]:
    """Announce work of `total` steps. In Jupyter, unwatched work draws its own bar."""
    task = Task(name, total)
    monitor = _monitor.get() or Monitor(sys.stdout if _in_jupyter(sys.stdout) else None)
    check_cancelled()
    monitor.tasks.append(task)
    try:
        with _bar(task, monitor.bars) as task.bar:
            yield task
    finally:
        monitor.tasks.remove(task)


def tracked(name: str, items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
    """Yield the items to a `for` statement, as tracked work with a step for each.

    Lazy items need their `total`. In place of a comprehension use `collect`, since the traceback
    of a comprehension that fails would keep the task open.
    """
    with track(name, length_hint(items) if total is None else total) as task:
        for item in items:
            yield item
            task.advance()


def collect(name: str, items: Iterable[Item], total: int) -> list[Item]:
    """List the items of a lazy iterable, as tracked work with a step for each."""
    return list(tracked(name, items, total))


@contextmanager
def quietly() -> Iterator[None]:
    """Hide the tasks of inner work, which can still be cancelled."""
    outer, inner = _monitor.get(), Monitor()
    if outer is not None:
        inner.cancelled = outer.cancelled
    with inner:
        yield


def _in_jupyter(stream: TextIO) -> bool:
    return type(stream).__module__.startswith("ipykernel")


def _bar(task: Task, stream: TextIO | None) -> AbstractContextManager[Any]:
    if stream is None:
        return nullcontext()
    from tqdm import tqdm

    return tqdm(
        desc=task.name,
        total=task.total,
        file=stream,
        leave=False,
        # Jupyter cannot move up a line, so there nested bars take turns on one.
        position=0 if _in_jupyter(stream) else None,
        delay=BAR_DELAY_SECONDS,
        bar_format="{desc:28} {percentage:3.0f}%|{bar:30}| {elapsed}<{remaining}",
    )
