import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

from fdcore.core.jit import aligned, kernel


def double(x):
    return 2 * x


@pytest.fixture(autouse=True)
def compiled_code_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def test_a_full_disk_does_not_stop_a_first_compilation(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_save_data", full)
    assert kernel(double)(2) == 4
    assert not list(tmp_path.rglob("*.nbi"))


def test_compiled_code_is_kept_and_made_again_if_damaged(tmp_path):
    assert kernel(double)(2) == 4
    again = kernel(double)
    assert (again(3), sum(again.stats.cache_hits.values())) == (6, 1)
    for file in tmp_path.rglob("*.nb?"):
        file.write_bytes(b"junk")
    assert kernel(double)(4) == 8


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_aligned_arrays_start_on_a_cache_line(dtype):
    arrays = [aligned(np.zeros, (3, size), dtype) for size in range(1, 20)]
    assert {(array.ctypes.data % 64, array.any(), array.dtype.type) for array in arrays} == {
        (0, False, dtype)
    }
