"""The one place that says how Numba kernels are compiled."""

import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import register_jitable
from numpy.typing import DTypeLike, NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# Lets sums vectorise, without the flags that would assume NaN and infinity away.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
CACHE_LINE = 64


def kernel(function: Function) -> Function:
    """Compile a serial kernel that releases the GIL.

    Keep a kernel and its helpers in one file: Numba's disk cache misses edits elsewhere.
    Pass it the arrays it needs, since allocating inside makes it slower to compile.
    """
    return cast(Function, _compiled(function, FAST_MATH))


def exact_kernel(function: Function) -> Function:
    """Like `kernel`, where rounding decides a comparison and so must match NumPy's."""
    return cast(Function, _compiled(function, False))


def helper(function: Function) -> Function:
    """Like `kernel`, for what only kernels call. It compiles sooner, with no entry from Python.

    It is always inlined. Otherwise a kernel that was just compiled would call another copy of it
    than one from the disk does, and the two would round differently.
    """
    jitable = register_jitable(fastmath=FAST_MATH, error_model="numpy", forceinline=True)
    return cast(Function, jitable(function))


def aligned(
    make: Callable[..., NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike = np.float64
) -> NDArray[Any]:
    """Call `np.empty` or `np.zeros`, but start on a cache line, where vector code is faster."""
    buffer = make(math.prod(shape) + CACHE_LINE, dtype)
    return np.ndarray(shape, dtype, buffer, -buffer.ctypes.data % CACHE_LINE)


def _compiled(function: Callable[..., Any], fastmath: set[str] | bool) -> Any:
    compiled: Any = numba.njit(nogil=True, fastmath=fastmath, error_model="numpy")(function)
    with suppress(RuntimeError):  # No writable folder: compile afresh in each process.
        compiled._cache = _DiskCache(function)  # What `cache=True` does with Numba's own class.
    return compiled


class _DiskCache(FunctionCache):
    """Numba's cache, except that a full disk or a damaged file costs only a compilation.

    Numba's own class raises an error in both cases, and has no public way to change that.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            # The index is written first, and may now point to the code of an older kernel.
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()
