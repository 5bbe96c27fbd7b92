"""The point that VMD's sweeps approach at tau = 0, found in a few Newton steps.

For fixed centres c, the best modes have a closed form. With e_k = 1 / (f - c_k) and
gain = 1 / (alpha + sum of e_k²), mode k is the spectrum times e_k² times the gain. VMD's
objective is then proportional to the sum of power times gain, a function of c alone.
"""

import math

import numpy as np
from numpy.typing import NDArray

from fdcore.core.checks import Floats, Ints
from fdcore.core.jit import helper, kernel

MAX_STEPS = 300
# In cycles a sample. Longer steps jump into the basins of other minima.
LONGEST_STEP = 0.01
# Bins are taken in blocks that stay in the processor's first cache.
BLOCK = 256
# A bin on a centre counts as this far from it, which keeps e_k finite.
NEAREST = 1e-25


@kernel
def fill_modes(
    frequencies: Floats,
    spectra: Floats,
    centers: Floats,
    alpha: float,
    totals: Floats,
    modes: Floats,
) -> None:
    """Write the best modes for the given centres. `spectra` is used up, and `totals` is scratch."""
    n_rows, n_modes, n_bins = modes.shape
    for row in range(n_rows):
        for j in range(n_bins):
            totals[j] = alpha
        for k in range(n_modes):
            center = centers[row, k]
            for j in range(n_bins):
                offset = frequencies[row, j] - center
                modes[row, k, j] = weight = 1.0 / (offset * offset + NEAREST * NEAREST)
                totals[j] += weight
        for j in range(n_bins):
            spectra[row, j] /= totals[j]
        for k in range(n_modes):
            for j in range(n_bins):
                modes[row, k, j] *= spectra[row, j]


@kernel
def refine_centers(
    frequencies: Floats,
    spectra: Floats,
    settings: tuple[float, int, float],
    workspace: Floats,
    centers: Floats,
    history: Floats,
    sweeps: Ints,
    converged: NDArray[np.bool_],
) -> None:
    """Move each row's centres downhill in place, within a trust region.

    `settings` holds alpha, the number of fixed centres and the step that ends the search.
    Each step taken counts as a sweep. `history` may be empty. `workspace` is (4, modes + 2, BLOCK).
    """
    alpha, n_fixed, tolerance = settings
    n_rows, n_modes = centers.shape
    model, trial_model, scratch = workspace[0], workspace[1], workspace[2]
    trial, step = workspace[3, 0, :n_modes], workspace[3, 1, :n_modes]
    for row in range(n_rows):
        for k in range(n_modes):
            trial[k], step[k] = centers[row, k], 0.0
        best, radius, length = math.inf, LONGEST_STEP, math.inf
        for _ in range(MAX_STEPS):
            converged[row] = length < tolerance
            cost = 0.0
            if not converged[row]:
                cost = _expand(frequencies[row], spectra[row], trial, alpha, trial_model, scratch)
            # A weak mode's progress can be smaller than the cost's rounding error.
            if cost <= best * (1 + 1e-13):
                sweeps[row] += best < math.inf
                for k in range(n_modes):
                    centers[row, k] = trial[k]
                    if history.size:
                        history[row, sweeps[row], k] = trial[k]
                best, model, trial_model = cost, trial_model, model
                radius = 2 * radius if 2 * radius < LONGEST_STEP else LONGEST_STEP
            else:
                radius = length / 4
            if converged[row]:
                break
            length = _choose_step(model, n_fixed, radius, step, scratch)
            for k in range(n_modes):
                center = centers[row, k] + step[k]
                trial[k] = 0.0 if center < 1e-20 else 0.5 if center > 0.5 else center


@helper
def _expand(
    frequencies: Floats,
    spectrum: Floats,
    centers: Floats,
    alpha: float,
    model: Floats,
    scratch: Floats,
) -> float:
    """Return the objective, and write what its gradient and Hessian are made of.

    The last two rows of `model` get each mode's power and its moment about the centre, which
    is minus half the gradient. The lower triangle above them gets half the Hessian plus three
    times the powers on the diagonal.
    """
    n_modes = len(centers)
    gained, root = n_modes, n_modes + 1
    for k in range(n_modes + 2):
        for other in range(n_modes):
            model[k, other] = 0.0
    cost = 0.0
    for start in range(0, len(spectrum), BLOCK):
        values, places = spectrum[start : start + BLOCK], frequencies[start : start + BLOCK]
        size = len(values)
        for j in range(size):
            scratch[gained, j] = alpha
        for k in range(n_modes):
            center = centers[k]
            for j in range(size):
                offset = places[j] - center
                scratch[k, j] = inverse = 1.0 / (offset if abs(offset) > NEAREST else NEAREST)
                scratch[gained, j] += inverse * inverse
        for j in range(size):
            gain = 1.0 / scratch[gained, j]
            cost += values[j] * values[j] * gain
            scratch[gained, j] = values[j] * gain
            scratch[root, j] = 2.0 * math.sqrt(gain)
        for k in range(n_modes):
            power = moment = 0.0
            for j in range(size):
                slope = scratch[gained, j] * scratch[k, j]
                mode = slope * scratch[k, j]
                power += mode * mode
                moment += mode * slope
                scratch[k, j] *= mode * scratch[root, j]
            model[n_modes, k] += power
            model[n_modes + 1, k] += moment
            for other in range(k + 1):
                product = 0.0
                for j in range(size):
                    product += scratch[k, j] * scratch[other, j]
                model[k, other] += product
    return cost


@helper
def _choose_step(model: Floats, n_fixed: int, radius: float, step: Floats, factor: Floats) -> float:
    """Write Newton's step, damped until it is downhill and within `radius`; return its length.

    Damping in proportion to the modes' powers turns the step the way that sweeps would go.
    The Cholesky solve is written out because Numba's takes seconds to compile.
    """
    n = len(step)
    damping = 0.0
    while damping < 1e30:
        is_definite = True
        for k in range(n_fixed, n):
            for other in range(n_fixed, k + 1):
                total = model[k, other]
                for i in range(n_fixed, other):
                    total -= factor[k, i] * factor[other, i]
                if other < k:
                    factor[k, other] = total * factor[other, other]
            # The small term holds a powerless mode where it is.
            total += (damping - 3.0) * model[n, k] + 1e-30
            is_definite = total > 0.0
            if not is_definite:
                break
            factor[k, k] = 1.0 / math.sqrt(total)
            total = model[n + 1, k]
            for i in range(n_fixed, k):
                total -= factor[k, i] * step[i]
            step[k] = total * factor[k, k]
        if is_definite:
            length = 0.0
            for k in range(n - 1, n_fixed - 1, -1):
                for i in range(k + 1, n):
                    step[k] -= factor[i, k] * step[i]
                step[k] *= factor[k, k]
                length = abs(step[k]) if abs(step[k]) > length else length
            if length <= radius:
                return length
        damping = 2.0 * damping + 1e-3
    return math.inf
