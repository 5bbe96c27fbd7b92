"""VMD's iteration, on the real DCT-II coefficients of one signal."""

import numpy as np

from fdcore.core.jit import kernel


@kernel
def sweep_modes(
    spectrum, modes, centers, alpha, tau, first_free, max_sweeps, threshold, weights, history
):
    n_modes, n = modes.shape
    frequencies = np.arange(n) / (2 * n)
    residual = spectrum.copy()
    dual = np.zeros(n)
    change = np.zeros(n)
    for sweep in range(max_sweeps):
        for k in range(n_modes):
            mode, center, power, moment = modes[k], centers[k], 0.0, 0.0
            for j in range(n):
                target = residual[j] + mode[j]
                new = target / (1 + alpha * (frequencies[j] - center) ** 2)
                change[j] += (new - mode[j]) ** 2
                mode[j], residual[j] = new, target - new
                power += new * new
                moment += new * new * frequencies[j]
            if k >= first_free and power > 0:
                centers[k] = moment / power
            if len(history):
                history[sweep + 1, k] = centers[k]
        real = imaginary = 0.0
        for j in range(n):
            step = -0.5 * tau * (residual[j] + dual[j])
            dual[j] += step
            residual[j] -= step
            real += change[j] * weights[0, j]
            imaginary += change[j] * weights[1, j]
            change[j] = 0
        if np.hypot(real, imaginary) <= threshold:
            return sweep + 1, True
    return max_sweeps, False
