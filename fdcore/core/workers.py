"""Running independent pieces of work on this machine's threads or on a Dask cluster."""

import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

import joblib

from fdcore.core.checks import check_count
from fdcore.core.errors import InputError, import_extra
from fdcore.core.progress import check_cancelled, quietly

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 10

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_client: ContextVar[Any] = ContextVar("client", default=None)


def thread_count() -> int:
    return _threads.get() or _core_count()


def threads(count: int) -> AbstractContextManager[None]:
    """Use `count` threads inside the block. The default is one a core."""
    return _setting(_threads, check_count("threads", count))


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Run the block's features, searches, sweeps and diagnoses on a Dask cluster."""
    distributed = import_extra("distributed", extra="cluster", feature="Running on a cluster")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client, _setting(_client, client):
        if not client.ncores():
            raise InputError(f"The Dask scheduler at {scheduler} has no workers. Start some.")
        yield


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
    client = _client.get()
    if client is None:
        return thread_map(function, items)
    # Arguments ride inside the call: joblib would scatter them, and they would die with a worker.
    calls = (joblib.delayed(functools.partial(_run_alone, function, item))() for item in items)
    with joblib.parallel_config(backend="dask", client=client):
        return joblib.Parallel(n_jobs=-1, batch_size=1, return_as="generator")(calls)


def _run_alone(function: Callable[[Item], Answer], item: Item) -> Answer:
    check_cancelled()
    with _setting(_threads, 1), _setting(_client, None), quietly():
        return function(item)


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@functools.cache
def _core_count() -> int:
    return joblib.cpu_count()


@functools.cache
def _pool(count: int) -> ThreadPoolExecutor:
    # joblib starts a new pool for each call and polls it, which costs more than a small batch.
    return ThreadPoolExecutor(count, thread_name_prefix="fdcore")
