"""Runs stages through the cache, and keeps their times."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from fdcore.core.cache import cached

Value = TypeVar("Value")


@dataclass
class StageTime:
    """A stage's time, and how many of its pieces were computed or came from the cache.

    `saved_seconds` is what the pieces that other runs had left in the cache took to compute.
    """

    name: str
    seconds: float = 0.0
    computed: int = 0
    cached: int = 0
    saved_seconds: float = 0.0

    def count_as_cached(self) -> None:
        """Make it the stage as a later run finds it, with nothing left to compute."""
        self.saved_seconds += self.seconds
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
    def stage(self, name: str) -> Iterator[None]:
        """Book the block under `name`, unless it is part of a stage that is already open."""
        if self._open is not None:
            yield
            return
        stage = self._open = self.stages.setdefault(name, StageTime(name))
        start = self._piece_start = time.perf_counter()
        try:
            yield
        finally:
            stage.seconds += time.perf_counter() - start
            self._open = None

    def piece(self, key: str | None, compute: Callable[[], Value]) -> Value:
        """Fetch or compute one piece of the open stage. Without a key it skips the cache."""
        stage = self._open
        assert stage is not None
        before = stage.computed

        def timed() -> tuple[Value, float]:
            stage.computed += 1
            return compute(), time.perf_counter() - self._piece_start

        value, seconds = cached(key, timed)
        if stage.computed == before:
            stage.cached += 1
            stage.saved_seconds += 0 if key in self._seen else seconds
        self._seen.add(key)
        self._piece_start = time.perf_counter()
        return value
