"""The one place that says how Numba kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Lets sums vectorise, without the flags that would assume NaN and infinity away.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile a serial kernel that releases the GIL.

    Keep a kernel and its helpers in one file: Numba's disk cache misses edits elsewhere.
    """
    return _compile(function, fastmath=FAST_MATH)


def exact_kernel(function: Function) -> Function:
    """Like `kernel`, where rounding decides a comparison and so must match NumPy's."""
    return _compile(function, fastmath=False)


def _compile(function: Function, *, fastmath: set[str] | bool) -> Function:
    compiled: Any = numba.njit(nogil=True, fastmath=fastmath, error_model="numpy")(function)
    with suppress(RuntimeError):  # No writable folder: compile afresh in each process.
        compiled.enable_caching()
    return cast(Function, compiled)
