import os
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

from fdcore.core.cache import cached, digest, is_cached, trim_cache

pytestmark = pytest.mark.usefixtures("empty_cache")


def test_digests_tell_apart_what_differs_and_ignore_memory_layout():
    grid = np.arange(6.0).reshape(2, 3)
    assert digest(grid) == digest(np.asfortranarray(grid))
    different = [(grid,), (grid.reshape(3, 2),), ("a", "b"), ("ab",), (("a",), "b"), (1,), ("1",)]
    assert len({digest(*parts) for parts in different}) == len(different)


def test_simultaneous_callers_compute_once():
    calls, together = [], threading.Barrier(4)

    def call(_):
        together.wait()
        return cached("key", lambda: calls.append(1) or np.sort(np.arange(10**6))[-1])

    assert list(ThreadPoolExecutor(4).map(call, range(4))) == [999_999] * 4
    assert len(calls) == 1


def test_a_cut_off_entry_is_computed_again(empty_cache):
    cached("key", lambda: np.arange(1000))
    (stored,) = empty_cache.rglob("output.pkl")
    stored.write_bytes(stored.read_bytes()[:100])
    assert cached("key", lambda: "again") == "again"


def test_a_folder_that_cannot_be_made_does_not_lose_the_result(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FDCORE_CACHE", str(tmp_path / "file" / "cache"))
    assert cached("key", lambda: 7) == 7
    assert not is_cached("key")


@pytest.mark.filterwarnings("ignore:Unable to cache to disk")
def test_a_full_disk_does_not_lose_the_result(monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    calls = []
    monkeypatch.setattr(joblib.numpy_pickle, "dump", full)
    assert cached("key", lambda: calls.append(1) or 7) == 7
    assert calls == [1]
    assert not is_cached("key")


def test_the_computation_s_own_error_is_raised_once():
    calls = []

    def failing():
        calls.append(1)
        raise FileNotFoundError("gone")

    with pytest.raises(FileNotFoundError):
        cached("key", failing)
    assert calls == [1]


def test_the_cap_drops_the_oldest_entries(empty_cache, monkeypatch):
    cached("old", lambda: np.zeros(100_000))
    for path in empty_cache.rglob("output.pkl"):
        os.utime(path, (0, 0))
    cached("new", lambda: np.zeros(100_000))
    monkeypatch.setenv("FDCORE_CACHE_MB", "1")
    trim_cache()
    assert (is_cached("old"), is_cached("new")) == (False, True)
