"""VMD's options once they are checked, and the limits on a decomposition's size."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, as_signal, check_choice
from fdcore.core.errors import InputError

MAX_MODES = 64
MAX_ALPHA = 1e9
MAX_TAU = 3.0
MAX_SWEEPS = 100_000
MAX_RESULT_GB = 4


class Settings(NamedTuple):
    """See `vmd`. Centres are in cycles a sample; None leaves a limit to the engine."""

    centers: Floats
    alpha: float
    tau: float
    dc_mode: bool
    max_sweeps: int | None
    tolerance: float | None
    stopping: str
    sort: bool
    history: bool


def check_between(name: str, value: object, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} must be a number from {least:g} to {most:g}; got {value!r}.")
    return float(value)


def checked_signal(
    x: ArrayLike, n_modes: int, *, min_samples: int, n_sweeps_kept: int = 0
) -> Floats:
    """Return a private copy of signals whose modes and history will fit the limit."""
    # A mapped file or a view can be far too large to convert, so an array is measured first.
    signal = x if isinstance(x, np.ndarray) else as_signal(x, min_samples=min_samples)
    n_rows = math.prod(signal.shape[:-1])
    gigabytes = 8 * n_modes * (signal.size + n_rows * n_sweeps_kept) / 1e9
    if gigabytes > MAX_RESULT_GB:
        raise InputError(
            f"The result would take {gigabytes:,.1f} GB, and the limit is {MAX_RESULT_GB} GB. "
            "Decompose fewer samples at a time."
        )
    if not n_rows:
        raise InputError(f"x holds no signals; its shape is {signal.shape}.")
    return as_signal(signal, min_samples=min_samples).copy()


def starting_centers(choice: str | ArrayLike, n_modes: int, rate: float) -> Floats:
    """Return the first centres in cycles a sample."""
    if isinstance(choice, str):
        check_choice("initial_centers", choice, ("uniform", "zero"))
        return np.arange(n_modes) / (2 * n_modes) if choice == "uniform" else np.zeros(n_modes)
    centers = as_signal(choice, name="initial_centers") / rate
    if centers.shape != (n_modes,) or centers.min() < 0 or centers.max() > 0.5:
        raise InputError(
            f"initial_centers must be {n_modes} frequencies from 0 to {rate / 2:g}, "
            "in Hz if sample_rate is given and in cycles a sample if not."
        )
    return centers
