"""VMD's own iteration, in real arithmetic.

Mirroring a signal and taking its FFT gives its DCT-II, up to a phase for each bin. Every
update multiplies a bin by a real gain, so the phases can be left out.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdcore.core.checks import Floats, Ints
from fdcore.core.jit import kernel

Reals = NDArray[np.floating[Any]]


@kernel
def sweep_modes(
    frequencies: Reals,
    spectra: Reals,
    modes: Reals,
    settings: tuple[float, float, int, int],
    thresholds: Floats,
    phases: Reals,
    half_dual: Reals,
    centers: Floats,
    history: Floats,
    sweeps: Ints,
    converged: NDArray[np.bool_],
) -> None:
    """Update each row's modes and centres in place until a sweep changes them little.

    `spectra` becomes the residual. `settings` holds alpha, tau, the number of fixed centres
    and the sweep limit. With `phases`, changes are summed as complex squares. `phases` and
    `history` may be empty. `half_dual` is working space for a spectrum. The work is in the
    precision of `modes`.
    """
    alpha, tau, n_fixed, max_sweeps = settings
    n_rows, n_modes, n_bins = modes.shape
    number = modes.dtype.type
    zero, one, penalty = number(0), number(1), number(alpha)
    for row in range(n_rows):
        for j in range(n_bins):
            half_dual[j] = 0.0
        while sweeps[row] < max_sweeps and not converged[row]:
            sweeps[row] += 1
            real = imaginary = zero
            for k in range(n_modes):
                center = number(centers[row, k])
                power = moment = zero
                for j in range(n_bins):
                    offset = frequencies[row, j] - center
                    old = modes[row, k, j]
                    target = spectra[row, j] + old
                    new = target / (one + penalty * offset * offset)
                    modes[row, k, j] = new
                    spectra[row, j] = target - new
                    power += new * new
                    moment += new * new * offset
                    change = (new - old) * (new - old)
                    if phases.size:
                        real += change * phases[0, j]
                        imaginary += change * phases[1, j]
                    else:
                        real += change
                if k >= n_fixed and power > 0.0:
                    centers[row, k] = center + moment / power
                if history.size:
                    history[row, sweeps[row], k] = centers[row, k]
            if tau > 0.0:
                for j in range(n_bins):
                    step = -0.5 * tau * (spectra[row, j] + half_dual[j])
                    half_dual[j] += step
                    spectra[row, j] -= step
            converged[row] = math.hypot(real, imaginary) <= thresholds[row]
