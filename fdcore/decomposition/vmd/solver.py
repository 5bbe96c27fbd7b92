"""VMD of a few signals at a time: transform, iterate, transform back.

By default it avoids sweeping over every bin:

1. Condense. The spectrum is cut into about 200 bands, and each is replaced by two lines with its
   power, mean, variance and skew. Long signals, many modes and a large alpha get more bands.
2. Sweep those lines, in single precision, to settle which minimum VMD is heading for.
3. Refine the centres by damped Newton steps, first on the lines and then on every bin.
4. Write the modes from their closed form, on every bin.

Plain sweeps stop by one of two rules. "relative" ends when a sweep's summed squared change is at
most the tolerance times the signal's energy, offset aside. "matlab" ends when the sum of the
spectra's changes, squared as complex numbers and divided by 2n, is at most the tolerance in size.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from fdcore.core.checks import Floats, Ints
from fdcore.core.jit import aligned
from fdcore.decomposition.vmd.admm import sweep_modes
from fdcore.decomposition.vmd.newton import BLOCK, MAX_STEPS, fill_modes, refine_centers
from fdcore.decomposition.vmd.options import Options
from fdcore.decomposition.vmd.quadrature import condense

# The sweep limit and the tolerance of each stopping rule.
STOPPING = {"relative": (2000, 1e-10), "matlab": (499, 1e-7)}
# The objective has many minima. These sweeps settle which one VMD is heading for.
WARM_UP = (300, 1e-8)
# The warm-up cuts an offset down to this many times the rest of the signal. That still holds a mode
# at 0 Hz, while a larger offset's rounding errors would drown the rest.
LARGEST_OFFSET = 1000.0
# Longer signals go back to time a mode at a time, which halves the transform's scratch memory.
LONG_SIGNAL = 500_000


class Progress(NamedTuple):
    """Where each signal's iteration stands. The kernels update it in place."""

    centers: Floats
    history: Floats
    sweeps: Ints
    converged: NDArray[np.bool_]


def solve(rows: Floats, modes: Floats, settings: Options) -> Progress:
    """Write the modes of `rows (signals, samples)` into `modes`."""
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    peaks[peaks == 0] = 1.0
    spectra = cosine_spectra(np.divide(rows, peaks, out=aligned(np.empty, rows.shape)))
    frequencies = aligned(np.empty, rows.shape)
    frequencies[:] = np.arange(rows.shape[1]) / (2 * rows.shape[1])
    has_limits = settings.max_sweeps is not None or settings.tolerance is not None
    if has_limits or settings.tau > 0 or settings.stopping == "matlab":
        progress = _sweep_plainly(frequencies, spectra, modes, settings, peaks[:, 0])
    else:
        progress = _converge(frequencies, spectra, modes, settings)
    del frequencies, spectra
    for part in np.split(modes, modes.shape[1], axis=1) if rows.size > LONG_SIGNAL else [modes]:
        # Without the view, NumPy does not see that the work is in place, and makes a copy.
        signals = scipy.fft.idct(part, overwrite_x=True).view(np.float64)
        np.multiply(signals, peaks[:, None], out=part)
    return progress


def sort_modes(progress: Progress, modes: Floats | None = None) -> None:
    """Put each signal's centres in rising order, with their history and any modes."""
    order = progress.centers.argsort(axis=1, kind="stable")
    rows, places = np.nonzero(order != np.arange(order.shape[1]))
    for moving in (progress.centers, progress.history.swapaxes(1, 2), modes):
        if moving is not None:
            moving[rows, places] = moving[rows, order[rows, places]]


def cosine_spectra(rows: Floats) -> Floats:
    """Return the DCT, which is the mirrored signal's FFT without its phases. `rows` is used up."""
    # An offset goes round the transform, whose rounding errors a spare mode would chase.
    offsets = rows[:, :1].copy()
    rows -= offsets
    spectra: Floats = scipy.fft.dct(rows, overwrite_x=True)
    spectra[:, :1] += 2 * rows.shape[1] * offsets
    return spectra


def _varying_energy(spectra: Floats) -> Floats:
    return np.einsum("ij,ij->i", spectra[:, 1:], spectra[:, 1:])


def _start(n_rows: int, settings: Options, max_sweeps: int) -> Progress:
    centers = settings.centers[None].repeat(n_rows, axis=0)
    history = centers[:, None].repeat(max_sweeps + 1 if settings.history else 0, axis=1)
    return Progress(centers, history, np.zeros(n_rows, np.int64), np.zeros(n_rows, bool))


def _sweep_plainly(
    frequencies: Floats, spectra: Floats, modes: Floats, settings: Options, peaks: Floats
) -> Progress:
    n_rows, n_bins = spectra.shape
    max_sweeps, tolerance = STOPPING[settings.stopping]
    max_sweeps = settings.max_sweeps or max_sweeps
    tolerance = tolerance if settings.tolerance is None else settings.tolerance
    if settings.stopping == "matlab":
        # What squaring does to the phase that each bin has in the mirrored signal's FFT.
        angles = np.pi * np.arange(n_bins) / n_bins
        phases = aligned(np.empty, (2, n_bins))
        phases[:] = np.cos(angles), np.sin(angles)
        phases[:, 1::2] *= -1
        with np.errstate(over="ignore"):
            thresholds = tolerance * 2 * n_bins / peaks / peaks
    else:
        phases, thresholds = np.empty((2, 0)), tolerance * _varying_energy(spectra)
    progress = _start(n_rows, settings, max_sweeps)
    rule = (settings.alpha, settings.tau, int(settings.dc_mode), max_sweeps)
    modes.fill(0.0)
    sweep_modes(frequencies, spectra, modes, rule, thresholds, phases, np.empty(n_bins), *progress)
    if settings.sort:
        sort_modes(progress, modes)
    return progress


def _converge(frequencies: Floats, spectra: Floats, modes: Floats, settings: Options) -> Progress:
    n_rows, n_modes, n_bins = modes.shape
    alpha, n_fixed = settings.alpha, int(settings.dc_mode)
    # A band must be narrow beside a mode's width and beside the gap between two centres.
    n_bands = max(192, 16 * n_modes, int(2 * math.sqrt(alpha)), min(n_bins // 32, 2048))
    lines, amplitudes = frequencies, spectra
    if 3 * n_bands < n_bins:
        lines, amplitudes = np.empty((2, n_rows, 2 * n_bands))
        condense(spectra, lines, amplitudes)

    progress = _start(n_rows, settings, WARM_UP[0] + 2 * MAX_STEPS)
    _warm_up(lines, amplitudes, _varying_energy(spectra), settings, progress)

    # The last step is a small part of a bin, and Newton's error after it is far smaller.
    last_step = min(1e-6, 0.002 / n_bins)
    workspace = np.empty((4, n_modes + 2, BLOCK))
    refine_centers(lines, amplitudes, (alpha, n_fixed, 10 * last_step), workspace, *progress)
    refine_centers(frequencies, spectra, (alpha, n_fixed, last_step), workspace, *progress)
    if settings.sort:
        sort_modes(progress)
    fill_modes(frequencies, spectra, progress.centers, alpha, np.empty(n_bins), modes)
    return progress


def _warm_up(
    lines: Floats, amplitudes: Floats, energies: Floats, settings: Options, progress: Progress
) -> None:
    """Sweep in single precision, which is twice as fast, and enough to choose the minimum."""
    (n_rows, n_lines), (max_sweeps, tolerance) = lines.shape, WARM_UP
    shape = (n_rows, len(settings.centers), n_lines)
    places, residual = aligned(np.empty, (2, n_rows, n_lines), np.float32)
    places[:] = lines
    sizes = np.sqrt(energies)[:, None] + 1e-100
    np.clip(amplitudes / sizes, -LARGEST_OFFSET, LARGEST_OFFSET, out=residual)
    sweep_modes(
        places,
        residual,
        aligned(np.zeros, shape, np.float32),
        (settings.alpha, 0.0, int(settings.dc_mode), max_sweeps),
        np.full(n_rows, tolerance),
        np.empty((2, 0), np.float32),
        np.empty(n_lines, np.float32),
        *progress,
    )
