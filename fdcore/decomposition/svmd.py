"""Successive variational mode decomposition.

The stages and defaults are PySDKit's. There is no dual step, and `n_modes` replaces the paper's
stopping rule.
"""

import math
from typing import Annotated

import numpy as np
import scipy
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats
from fdcore.core.jit import kernel
from fdcore.core.progress import check_cancelled
from fdcore.core.settings import check_arguments, setting
from fdcore.decomposition.batches import Modes, decompose_rows
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.settings import MAX_ALPHA, ModeCount
from fdcore.decomposition.vmd.solver import cosine_spectra

FIRST_ALPHA = 10.0
# Keeps the penalty finite on an earlier mode's centre.
EPSILON = float(np.finfo(np.float64).eps)

MaxAlpha = Annotated[
    float,
    setting(
        "Final penalty α",
        "The larger, the narrower each mode's band.",
        ge=FIRST_ALPHA,
        le=MAX_ALPHA,
    ),
]
Tolerance = Annotated[
    float,
    setting("Tolerance", "A stage ends once a sweep changes the mode this little.", ge=0, le=1),
]
MaxSweeps = Annotated[int, setting("Most sweeps", "The limit for each stage.", ge=1, le=10_000)]


def svmd(
    x: ArrayLike,
    n_modes: ModeCount = 6,
    *,
    max_alpha: MaxAlpha = 20_000.0,
    tolerance: Tolerance = 1e-6,
    max_sweeps: MaxSweeps = 300,
    sample_rate: float | None = None,
) -> Decomposition:
    """Find narrow modes one after another, each kept away from the centres of those before.

    With d = f - f_k in cycles a sample, a sweep sets the spectrum of mode k to
    (x + a² d⁴ u_k) / (1 + a² d⁴ (1 + 2 a d²) + Σ 1 / (max_alpha² (f - f_i)⁴)), summed over
    the earlier modes i, and moves the centre f_k to the mean of its power spectrum. The weight
    a goes through 10, e, e², … up to `max_alpha`, so a mode starts wide and narrows onto a peak.
    Asking for more modes leaves the earlier ones as they were. The residual takes the rest.

    Nazari and Sakhaei (2020), Signal Process. 174, 107610, doi:10.1016/j.sigpro.2020.107610.

    Args:
        x: Signals, `(..., samples)`, in any unit, of at least 4 samples. An offset draws a
            mode to 0 Hz.
        n_modes: From 1 to 64. The modes are `(..., n_modes, samples)`, lowest centre first.
        max_alpha: From 10 to 1e9. Larger values give narrower modes.
        tolerance: A stage of a ends when a sweep's squared change is at most this share of the
            mode's energy. From 0 to 1.
        max_sweeps: The most sweeps in one stage, from 1 to 10,000.
        sample_rate: In Hz. Without it, frequencies are in cycles a sample.

    Example:
        >>> t = np.arange(1000) / 1000
        >>> x = np.cos(2 * np.pi * 24 * t) + np.cos(2 * np.pi * 288 * t) / 4
        >>> svmd(x, 2, sample_rate=1000).center_frequencies.round()
        array([ 24., 288.])
    """
    check_arguments(svmd, locals())
    alpha, tolerance, max_sweeps = float(max_alpha), float(tolerance), int(max_sweeps)
    stages = [FIRST_ALPHA, *map(math.exp, range(1, math.ceil(math.log(alpha)))), alpha]

    def split(rows: Floats, n_modes: int) -> Modes:
        n_rows, n_bins = rows.shape
        modes, centers = np.zeros((n_rows, n_modes, n_bins)), np.zeros((n_rows, n_modes))
        converged, sweeps = np.ones(n_rows, bool), np.zeros(n_rows, np.int64)
        frequencies = np.arange(n_bins) / (2 * n_bins)
        for row, spectrum in enumerate(cosine_spectra(rows)):
            penalty = np.ones(n_bins)
            for k, mode in enumerate(modes[row]):
                center, total = 0.0, 0
                for weight in stages:
                    check_cancelled()
                    center, count, has_settled = _sweep(
                        frequencies, spectrum, penalty, mode, center, weight, tolerance, max_sweeps
                    )
                    total += count
                centers[row, k] = center
                sweeps[row] += total
                converged[row] &= has_settled
                penalty += 1 / ((alpha * (frequencies - center) ** 2) ** 2 + EPSILON)
        return Modes(scipy.fft.idct(modes, overwrite_x=True), centers, converged, sweeps)

    return decompose_rows(
        split, x, n_modes, method="SVMD", sample_rate=sample_rate,
        keeps_offset=True, order="by center",
    )  # fmt: skip


@kernel
def _sweep(
    frequencies: Floats,
    spectrum: Floats,
    penalty: Floats,
    mode: Floats,
    center: float,
    alpha: float,
    tolerance: float,
    max_sweeps: int,
) -> tuple[float, int, bool]:
    """Update a mode in place. Return its centre, the sweeps taken and whether it settled."""
    for sweep in range(max_sweeps):
        change = old_power = power = moment = 0.0
        for j in range(len(mode)):
            offset, old = frequencies[j] - center, mode[j]
            distance = alpha * offset * offset
            weight = distance * distance
            new = (spectrum[j] + weight * old) / (penalty[j] + weight * (1.0 + 2.0 * distance))
            mode[j] = new
            change += (new - old) * (new - old)
            old_power += old * old
            power += new * new
            moment += new * new * frequencies[j]
        if power > 0.0:
            center = moment / power
        if change <= tolerance * old_power:
            return center, sweep + 1, True
    return center, max_sweeps, False
