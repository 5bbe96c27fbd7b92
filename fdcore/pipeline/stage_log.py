"""Runs stages through the cache, and keeps their times."""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from fdcore.core.cache import cached

Value = TypeVar("Value")


@dataclass
class StageTime:
    """A stage's time, and how many of its pieces were computed or came from the cache.

    `work_seconds` is what its pieces took to compute, in this run or in the one that left them in
    the cache, without the time in which Numba compiled.
    """

    name: str
    seconds: float = 0.0
    computed: int = 0
    cached: int = 0
    work_seconds: float = 0.0

    def count_as_cached(self) -> None:
        """Make it the stage as a later run finds it, with nothing left to compute."""
        self.cached += self.computed
        self.seconds, self.computed = 0.0, 0


class StageLog:
    def __init__(self) -> None:
        self.stages: dict[str, StageTime] = {}
        self._open: StageTime | None = None
        self._seen: set[str | None] = set()
        # A piece may be computed just before it is asked for, so its time runs from the last one.
        self._piece_start = 0.0

    @contextmanager
    def stage(self, name: str) -> Iterator[StageTime]:
        """Book the block under `name`, unless it is part of a stage that is already open."""
        if self._open is not None:
            yield self._open
            return
        stage = self._open = self.stages.setdefault(name, StageTime(name))
        start, self._piece_start = time.perf_counter(), _work_clock()
        try:
            yield stage
        finally:
            stage.seconds += time.perf_counter() - start
            self._open = None

    def piece(self, name: str, key: str | None, compute: Callable[[], Value]) -> Value:
        """Fetch or compute one piece of the stage `name`. Without a key it skips the cache."""

        def timed() -> tuple[Value, float]:
            stage.computed += 1
            return compute(), _work_clock() - self._piece_start

        with self.stage(name) as stage:
            computed_before = stage.computed
            value, seconds = cached(key, timed)
        if stage.computed == computed_before:
            stage.cached += 1
        if key is None or key not in self._seen:
            stage.work_seconds += seconds
        self._seen.add(key)
        self._piece_start = _work_clock()
        return value


def _work_clock() -> float:
    """Return seconds on a clock that stops while Numba compiles a kernel or loads it from disk."""
    compiling = _compile_timer()
    return time.perf_counter() - (compiling.duration if compiling.done else 0.0)


@functools.cache
def _compile_timer() -> Any:
    from numba.core import event

    timer = event.TimingListener()
    event.register("numba:compiler_lock", timer)
    return timer
