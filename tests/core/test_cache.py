import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest

from fdcore.core.cache import cached, code_version, digest, is_cached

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


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:100],
        lambda data: data[:4096] + bytes(4096) + data[8192:],
        lambda data: data[:40] + b"\xff" * 60 + data[100:],
        lambda data: b"\xff" * len(data),
    ],
    ids=["cut off", "numbers zeroed", "structure overwritten", "all overwritten"],
)
def test_a_damaged_entry_is_computed_again_once(empty_cache, damage):
    cached("key", lambda: np.arange(10_000))
    for stored in filter(Path.is_file, empty_cache.rglob("*")):
        stored.write_bytes(damage(stored.read_bytes()))
    assert cached("key", lambda: "again") == "again"
    assert cached("key", lambda: "a third time") == "again"


@pytest.mark.parametrize("library", ["EMD_signal", "openTSNE", "torch", "python_calamine"])
def test_a_new_version_of_a_library_starts_a_new_cache(library, tmp_path, monkeypatch):
    before = code_version()
    (tmp_path / f"{library}-99.0.dist-info").mkdir()
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    assert code_version.__wrapped__() != before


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


def store_in_turn(*keys):
    for key in keys:
        cached(key, lambda: bytes(280_000))
        time.sleep(0.02)  # File times are coarse.


def test_the_limit_drops_the_least_recently_used(empty_cache, monkeypatch):
    monkeypatch.setenv("FDCORE_CACHE_MB", "1")
    store_in_turn(*"abca")
    store_in_turn(*"de")
    assert [key for key in "abcde" if is_cached(key)] == list("ade")


@pytest.mark.skipif(os.name == "nt", reason="Windows tells no blocks")
def test_small_entries_count_as_the_disk_they_take(empty_cache, monkeypatch):
    monkeypatch.setenv("FDCORE_CACHE_MB", "1")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: cached(str(key), lambda: bytes(2500)), range(300)))
    assert 0.8e6 < sum(512 * path.stat().st_blocks for path in empty_cache.rglob("*")) < 1.05e6


def test_most_writes_look_at_no_other_entry(monkeypatch):
    monkeypatch.setenv("FDCORE_CACHE_MB", "2")
    trims = []
    monkeypatch.setattr("fdcore.core.cache._trim", lambda *_: trims.append(1))
    for key in range(100):  # Each takes two blocks, and all take 0.8 MB.
        cached(str(key), lambda: 0)
    assert len(trims) == 4


def test_an_entry_too_large_to_keep_pushes_out_no_other(monkeypatch):
    monkeypatch.setenv("FDCORE_CACHE_MB", "1")
    store_in_turn("a")
    cached("large", lambda: bytes(2 * 10**6))
    assert (is_cached("a"), is_cached("large")) == (True, False)


def test_trimming_deletes_only_what_fdcore_wrote(empty_cache, monkeypatch):
    theirs = [empty_cache / folder / ("a" * 32) / "big" for folder in ("mlruns/0", "joblib", ".")]
    theirs.append(empty_cache / "fdcore-stages" / "notes" / "big")
    for file in theirs:
        file.parent.mkdir(parents=True)
        file.write_bytes(bytes(3 * 10**6))
    monkeypatch.setenv("FDCORE_CACHE_MB", "2")
    cached("key", lambda: np.zeros(10**6))
    assert not is_cached("key")
    assert all(file.exists() for file in theirs)
