"""Running independent pieces of work on this machine's threads or on a Dask cluster."""

import functools
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar, copy_context
from operator import methodcaller
from typing import Any, Generic, TypeVar

import joblib

from fdcore.core.checks import check_count
from fdcore.core.errors import InputError, ResourceError, import_extra
from fdcore.core.progress import check_cancelled, quietly

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 10
# Larger items are worked on one at a time, since each may need several copies in memory.
LARGE_BYTES = 2**25
# How long a waiting thread lets the pool start its item, before it runs the item itself.
PICK_UP_SECONDS = 0.01

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_client: ContextVar[Any] = ContextVar("client", default=None)


def thread_count() -> int:
    return _threads.get() or _core_count()


def threads(count: int) -> AbstractContextManager[None]:
    """Use `count` threads inside the block. The default is one a core.

    Args:
        count: At least 1.
    """
    return _setting(_threads, check_count("threads", count))


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Run the block's features, searches, sweeps and diagnoses on a Dask cluster.

    Args:
        scheduler: The address of a running scheduler, such as "tcp://127.0.0.1:8786".
    """
    distributed = import_extra("distributed", extra="cluster", feature="Running on a cluster")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client, _setting(_client, client):
        if not client.ncores():
            raise InputError(f"The Dask scheduler at {scheduler} has no workers. Start some.")
        yield


def thread_map(
    function: Callable[[Item], Answer],
    items: Iterable[Item],
    *,
    size: Callable[[Item], int] | None = None,
) -> Iterator[Answer]:
    """Yield `function(item)` in order, from this machine's threads.

    Items are drawn only a little ahead of the answers, so a generator streams. An item whose
    `size` in bytes is large runs by itself. Work that is already on a worker stays on it.
    """
    count = thread_count()

    def start(item: Item) -> Future[Answer] | _Job[Answer]:
        if count > 1 and not _is_large(item, size):
            work = functools.partial(copy_context().run, _run_alone, function, item)
            return _Job(work, _pool(count))
        check_cancelled()
        done: Future[Answer] = Future()
        # On this thread, a large item's own work can use all the others.
        with _setting(_client, None), quietly():
            done.set_result(function(item))
        return done

    return _in_order(start, methodcaller("result"), items, 2 * count if count > 1 else 0, size)


def worker_map(
    function: Callable[[Item], Answer],
    items: Iterable[Item],
    *,
    size: Callable[[Item], int] | None = None,
) -> Iterator[Answer]:
    """Like `thread_map`, but on the cluster inside a `cluster` block.

    The function and the items must pickle, and must not need this machine's files.
    """
    client = _client.get()
    if client is None:
        return thread_map(function, items, size=size)

    def submit(item: Item) -> Any:
        # The item is sent with the call. Data scattered in advance would be lost with a dead
        # worker.
        return client.submit(functools.partial(_run_alone, function, item), pure=False)

    ahead = 2 * sum(client.ncores().values())
    return _in_order(submit, functools.partial(_cluster_answer, client), items, ahead, size)


def after_fork(reset: Callable[[], object]) -> None:
    """Reset a pool or a lock in a forked child, which inherits them without their threads."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


class _Job(Generic[Answer]):
    """Work for the pool, which whoever waits for it runs if no thread is free.

    The pool is shared, so all its threads may be waiting for a lock that the waiter holds.
    """

    def __init__(self, work: Callable[[], Answer], pool: ThreadPoolExecutor) -> None:
        self.work, self.future = work, pool.submit(work)

    def cancel(self) -> bool:
        return self.future.cancel()

    def result(self) -> Answer:
        with suppress(TimeoutError):
            self.future.exception(PICK_UP_SECONDS)
        return self.work() if self.cancel() else self.future.result()


def _is_large(item: Item, size: Callable[[Item], int] | None) -> bool:
    return size is not None and size(item) > LARGE_BYTES


def _in_order(
    submit: Callable[[Item], Any],
    answer: Callable[[Any], Answer],
    items: Iterable[Item],
    ahead: int,
    size: Callable[[Item], int] | None,
) -> Iterator[Answer]:
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            allowed = 0 if _is_large(item, size) else ahead
            del item  # Free the item before the next one is loaded.
            while len(pending) > allowed:
                yield answer(pending.popleft())
        while pending:
            yield answer(pending.popleft())
    finally:
        for future in pending:
            future.cancel()


def _cluster_answer(client: Any, future: Any) -> Any:
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    workers_seen = time.monotonic()
    with suppress(KilledWorker, CommClosedError, CancelledError):
        while time.monotonic() - workers_seen < CONNECT_SECONDS:
            try:
                return future.result(timeout=0.5)
            except TimeoutError:
                if future.done():  # The work's own error, or an answer that has just come.
                    return future.result()
            check_cancelled()
            if client.ncores():
                workers_seen = time.monotonic()
    raise ResourceError(
        "The Dask cluster has lost its workers. Start them again and repeat the run, "
        "which goes on from the stages that were finished."
    )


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


after_fork(_pool.cache_clear)
