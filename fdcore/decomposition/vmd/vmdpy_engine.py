"""vmdpy as the engine, so that users can check fdcore against it.

After equal numbers of sweeps, the engines differ only in the Nyquist bin, which vmdpy fills from
its neighbour and fdcore leaves empty. Calls that vmdpy would get wrong or could not hold are
refused.
"""

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError
from fdcore.decomposition.vmd.options import Options, starting_centers
from fdcore.decomposition.vmd.solver import STOPPING, Progress, sort_modes

MAX_WORKING_GB = 1
SWEEP_LIMIT, DEFAULT_TOLERANCE = STOPPING["matlab"]


def solve_with_vmdpy(rows: Floats, modes: Floats, settings: Options) -> Progress:
    """Write the modes of the one signal in `rows` into `modes`."""
    from vmdpy import VMD

    _, n_modes, n_samples = modes.shape
    _check_supported(n_modes, n_samples, settings)
    tolerance = DEFAULT_TOLERANCE if settings.tolerance is None else settings.tolerance
    start = int(settings.centers.any())
    with np.errstate(all="ignore"):
        modes[0], _, history = VMD(
            rows[0], settings.alpha, settings.tau, n_modes, settings.dc_mode, start, tolerance
        )
    if len(history) < 2 or not np.isfinite(history).all():
        raise InputError(
            "vmdpy finds no modes in a signal that is this small, large or flat. "
            "Use the fdcore engine."
        )
    # vmdpy returns the iterate before its last.
    sweeps = np.array([len(history) - 1])
    progress = Progress(history[-1:].copy(), history[None], sweeps, sweeps < SWEEP_LIMIT - 1)
    if settings.sort:
        sort_modes(progress, modes)
    return progress


def _check_supported(n_modes: int, n_samples: int, settings: Options) -> None:
    # It keeps every iterate: the modes and the dual, as complex spectra of twice the length.
    gigabytes = (SWEEP_LIMIT + 1) * (n_modes + 1) * 2 * n_samples * 16 / 1e9
    uniform = starting_centers("uniform", n_modes, 1.0)
    if gigabytes > MAX_WORKING_GB:
        problem = (
            f"would need {gigabytes:.1f} GB for {n_samples:,} samples and {n_modes} modes, "
            f"and its limit is {MAX_WORKING_GB} GB. Use a shorter signal"
        )
    elif n_samples % 2:
        problem = f"would drop the last of these {n_samples:,} samples. Use an even number"
    elif settings.max_sweeps not in (None, SWEEP_LIMIT):
        problem = f"has a fixed limit of {SWEEP_LIMIT} sweeps. Leave max_sweeps out"
    elif settings.centers.any() and not np.array_equal(settings.centers, uniform):
        problem = 'takes no list of initial_centers. Use "uniform" or "zero"'
    else:
        return
    raise InputError(f"vmdpy {problem}, or the fdcore engine.")
