"""The joblib store behind every cached stage."""

import functools
import hashlib
import os
import pickle
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np

from fdcore.core.errors import InputError
from fdcore.core.folders import cache_folder
from fdcore.core.progress import check_cancelled

Value = TypeVar("Value")

DEFAULT_LIMIT_MB = 2000
TRIM_EVERY_SECONDS = 30
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn")
_PRESENTATION_FOLDERS = {"plots", "export", "ui", "_app"}

_locks: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
_locks_guard = threading.Lock()
_last_trim: dict[Path, float] = {}


def digest(*parts: object) -> str:
    """Return a full digest of arrays and of values whose `repr` states them completely."""
    summed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            summed.update(f"{part.dtype}{part.shape}".encode())
            summed.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        elif isinstance(part, tuple | list):
            summed.update(digest(*part).encode())
        else:
            summed.update(repr(part).encode())
        summed.update(b"\0")
    return summed.hexdigest()


def cached(key: str, compute: Callable[[], Value]) -> Value:
    """Return the value stored under a `digest`, computing it once if there is none."""
    with _locks_guard:
        lock = _locks.setdefault(key, threading.RLock())
    while not lock.acquire(timeout=0.1):
        check_cancelled()
    outcome: Future[Value] = Future()

    def compute_once() -> Value:
        if not outcome.done():
            try:
                outcome.set_result(compute())
            except OSError as error:
                outcome.set_exception(error)
        return outcome.result()

    try:
        stored = _store(cache_folder())(key, code_version(), compute_once)
        if not outcome.done():
            return pickle.loads(stored)
        _trim_now_and_then()
        return outcome.result()
    except OSError:  # A full or read-only disk costs time, never the result.
        return compute_once()
    finally:
        lock.release()


def is_cached(key: str) -> bool:
    try:
        return bool(_store(cache_folder()).check_call_in_cache(key, code_version(), None))
    except OSError:
        return False


def trim_cache() -> None:
    """Drop the least recently used entries beyond `FDCORE_CACHE_MB`."""
    limit = os.environ.get("FDCORE_CACHE_MB", str(DEFAULT_LIMIT_MB))
    if not limit.isdecimal():
        raise InputError(f"FDCORE_CACHE_MB must be a whole number of megabytes; got {limit!r}.")
    joblib.Memory(cache_folder(), verbose=0).reduce_size(bytes_limit=int(limit) * 10**6)


@functools.cache
def code_version() -> str:
    """Digest the code that computes, since joblib would miss an edit to a helper."""
    package = Path(__file__).parents[1]
    sources = [
        path.read_bytes()
        for path in sorted(package.glob("*/**/*.py"))
        if path.relative_to(package).parts[0] not in _PRESENTATION_FOLDERS
    ]
    versions = [metadata.version(name) for name in _NUMERICAL_LIBRARIES]
    return digest(hashlib.sha256(b"".join(sources)).hexdigest(), versions)


def _trim_now_and_then() -> None:
    folder, now = cache_folder(), time.monotonic()
    if now - _last_trim.get(folder, -np.inf) > TRIM_EVERY_SECONDS:
        _last_trim[folder] = now
        trim_cache()


def _entry(key: str, version: str, compute: Callable[[], object]) -> bytes:
    # joblib's own pickler is pure Python, and slower than many stages are to compute.
    return pickle.dumps(compute(), protocol=5)


@functools.cache
def _store(folder: Path) -> Any:
    # Entries are pickles, so nobody else may write here.
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return joblib.Memory(folder, verbose=0).cache(_entry, ignore=["compute"])
