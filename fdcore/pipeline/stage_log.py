"""Runs stages through the cache, and keeps their times."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from fdcore.core.cache import cached

Value = TypeVar("Value")


@dataclass
class Stage:
    """A stage's time, and how many of its pieces were computed or came from the cache."""

    name: str
    seconds: float = 0.0
    computed: int = 0
    cached: int = 0


class StageLog:
    def __init__(self) -> None:
        self.stages: dict[str, Stage] = {}
        self._open: Stage | None = None

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Book the block under `name`, unless it is part of a stage that is already open."""
        if self._open is not None:
            yield
            return
        stage = self._open = self.stages.setdefault(name, Stage(name))
        start = time.perf_counter()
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

        def counted() -> Value:
            stage.computed += 1
            return compute()

        value = counted() if key is None else cached(key, counted)
        stage.cached += stage.computed == before
        return value
