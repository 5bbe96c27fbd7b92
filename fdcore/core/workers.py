"""Running independent pieces of work on this machine's threads or on a Dask cluster."""

import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

import joblib

from fdcore.core.checks import check_count
from fdcore.core.errors import InputError, import_extra
from fdcore.core.progress import check_cancelled, quietly

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 10

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_on_cluster: ContextVar[bool] = ContextVar("on_cluster", default=False)


def thread_count() -> int:
    return _threads.get() or _core_count()


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Use `count` threads inside the block. The default is one a core."""
    token = _threads.set(check_count("threads", count))
    try:
        yield
    finally:
        _threads.reset(token)


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Run the block's features, searches, sweeps and diagnoses on a Dask cluster."""
    distributed = import_extra("distributed", extra="cluster", feature="Running on a cluster")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    token = _on_cluster.set(True)
    try:
        with client, joblib.parallel_config(backend="dask"):
            yield
    finally:
        _on_cluster.reset(token)


def thread_map(function: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """Yield `function(item)` in order, from this machine's threads.

    Items are drawn only a little ahead of the answers, so a generator of large
    items streams. Work that is already on a worker stays on it.
    """
    count = thread_count()
    if count == 1:
        yield from (_run_alone(function, item) for item in items)
        return
    pending: deque[Future[Answer]] = deque()
    try:
        for item in items:
            pending.append(_pool(count).submit(copy_context().run, _run_alone, function, item))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def worker_map(function: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """Like `thread_map`, but on the cluster inside a `cluster` block.

    The function and the items must pickle, and must not need this machine's files.
    """
    if not _on_cluster.get():
        return thread_map(function, items)
    calls = (joblib.delayed(_run_alone)(function, item) for item in items)
    return joblib.Parallel(n_jobs=-1, return_as="generator")(calls)


def _run_alone(function: Callable[[Item], Answer], item: Item) -> Answer:
    check_cancelled()
    with threads(1), quietly():
        return function(item)


@functools.cache
def _core_count() -> int:
    return joblib.cpu_count()


@functools.cache
def _pool(count: int) -> ThreadPoolExecutor:
    # joblib starts a new pool for each call and polls it, which costs more than a small batch.
    return ThreadPoolExecutor(count, thread_name_prefix="fdcore")
