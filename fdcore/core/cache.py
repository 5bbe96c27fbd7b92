"""The joblib store behind every cached stage."""

import functools
import hashlib
import math
import os
import pickle
import shutil
import sys
import threading
import weakref
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np

from fdcore.core.errors import InputError
from fdcore.core.folders import cache_folder
from fdcore.core.progress import check_cancelled
from fdcore.core.workers import after_fork

Value = TypeVar("Value")

DEFAULT_LIMIT_MB = 2000
# Trimming deletes anything in this folder that looks like an entry, so no other program may use it.
STAGES_FOLDER = "fdcore-stages"
# joblib gives each entry a folder, named by its digest, that holds this file.
ENTRY_FILE = "output.pkl"
ENTRY_FOLDERS = "[0-9a-f]" * 64
# Sizes are counted in blocks, as most disks store them. Some file systems misreport their own.
BLOCK_BYTES = 4096
# This file grows by a byte for each block written, so that processes share a count with no lock.
TALLY_FILE = "written"
# The cache is trimmed each time this share of its limit has been written, to leave that much room.
TRIM_SHARE = 0.1
_PRESENTATION_FOLDERS = {"plots", "export", "ui", "_app"}
_MISSING = object()

_locks: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
_locks_guard = threading.Lock()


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


def cached(key: str | None, compute: Callable[[], Value]) -> Value:
    """Return the value stored under a `digest`, computing it once if none is there intact.

    Without a key, the value is computed and not stored.
    """
    if key is None:
        return compute()
    with _locks_guard:
        lock = _locks.setdefault(key, threading.RLock())
    while not lock.acquire(timeout=0.1):
        check_cancelled()
    try:
        if (value := _load(key)) is _MISSING:
            value = compute()
            # A full disk, or a user's object that cannot be pickled, costs only time.
            with suppress(OSError, pickle.PicklingError, AttributeError, TypeError):
                _save(key, value)
        return value
    finally:
        lock.release()


def is_cached(key: str | None) -> bool:
    try:
        return key is not None and (_entry(key) / ENTRY_FILE).exists()
    except OSError:
        return False


def cache_limit() -> int:
    """Return `FDCORE_CACHE_MB` in bytes."""
    limit = os.environ.get("FDCORE_CACHE_MB", str(DEFAULT_LIMIT_MB))
    if not limit.isdecimal():
        raise InputError(f"FDCORE_CACHE_MB must be a whole number of megabytes; got {limit!r}.")
    return int(limit) * 10**6


@functools.cache
def code_version() -> str:
    """Digest the code that computes, and the version of every installed library."""
    package = Path(__file__).parents[1]
    sources = [
        path.read_bytes()
        for path in sorted(package.glob("*/**/*.py"))
        if path.relative_to(package).parts[0] not in _PRESENTATION_FOLDERS
    ]
    # The names of the .dist-info folders hold the versions. Reading their metadata is far slower.
    libraries = {info.name for folder in sys.path for info in Path(folder).glob("*.*-info")}
    return digest(hashlib.sha256(b"".join(sources)).hexdigest(), sorted(libraries))


def _load(key: str) -> Any:
    path = _entry(key) / ENTRY_FILE
    with suppress(Exception):  # Damage can make unpickling raise anything.
        with path.open("rb") as file:
            checksum, pickled = pickle.load(file)
        if checksum == _checksum(key, pickled):
            with suppress(OSError):
                os.utime(path)  # Record the use, since many disks keep no access time.
            return pickle.loads(pickled)
    return _MISSING


def _save(key: str, value: object) -> None:
    # joblib's own pickler is pure Python, and slower than many stages are to compute.
    pickled, entry = pickle.dumps(value, protocol=5), _entry(key)
    # Entries are pickles, so nobody else may write here.
    entry.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    _store(entry.parent).dump_item([entry.name], (_checksum(key, pickled), pickled), verbose=0)
    tally, limit = entry.with_name(TALLY_FILE), cache_limit() / BLOCK_BYTES
    with tally.open("ab") as file:
        file.write(bytes(_blocks(entry)))
        is_due = file.tell() > TRIM_SHARE * limit
    if is_due:
        tally.unlink()
        _trim(entry.parent, (1 - TRIM_SHARE) * limit)


def _trim(folder: Path, blocks_left: float) -> None:
    """Keep the most recently used entries that fit."""
    entries = []
    for entry in folder.glob(ENTRY_FOLDERS):
        with suppress(OSError):  # Another process has dropped it.
            last_use = max(path.stat().st_mtime_ns for path in (entry, *entry.iterdir()))
            entries.append((last_use, _blocks(entry), entry))
    for _, blocks, entry in sorted(entries, reverse=True):
        if blocks <= blocks_left:
            blocks_left -= blocks
        else:
            shutil.rmtree(entry, ignore_errors=True)


def _blocks(entry: Path) -> int:
    """Count the blocks of an entry's files, and one for its folder."""
    return 1 + sum(math.ceil(file.stat().st_size / BLOCK_BYTES) for file in entry.iterdir())


def _checksum(key: str, pickled: bytes) -> int:
    return zlib.crc32(pickled, zlib.crc32(key.encode()))


def _entry(key: str) -> Path:
    return cache_folder().joinpath(STAGES_FOLDER, digest(key, code_version()))


@functools.cache
def _store(folder: Path) -> Any:
    return joblib.Memory(folder, verbose=0).store_backend


@after_fork
def _new_locks() -> None:
    global _locks_guard
    _locks_guard = threading.Lock()
    _locks.clear()
