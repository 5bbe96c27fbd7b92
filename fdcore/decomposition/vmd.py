"""Variational mode decomposition."""

import numpy as np
from scipy import fft

from fdcore.core.checks import as_signal, check_count, check_positive
from fdcore.decomposition.kernels import sweep_modes
from fdcore.decomposition.result import Decomposition


def vmd(
    x,
    n_modes,
    alpha=2000,
    *,
    sample_rate=None,
    tau=0.0,
    initial_centers="uniform",
    dc_mode=False,
    max_sweeps=None,
    tolerance=None,
    stopping="relative",
    engine="fdcore",
    sort=True,
    history=False,
) -> Decomposition:
    n_modes = check_count("n_modes", n_modes, most=64)
    alpha = check_positive("alpha", alpha)
    signal = as_signal(x, min_samples=n_modes)
    n, lead, rate = signal.shape[-1], signal.shape[:-1], sample_rate or 1.0
    matlab = stopping == "matlab"
    max_sweeps = max_sweeps or (499 if matlab else 2000)
    tolerance = tolerance if tolerance is not None else 1e-7 if matlab else 1e-10
    spectra = fft.dct(signal.reshape(-1, n))
    start = (
        np.arange(n_modes) / (2 * n_modes)
        if isinstance(initial_centers, str)
        else np.asarray(initial_centers) / rate
    )
    centers = np.tile(start, (len(spectra), 1))
    modes = np.zeros((len(spectra), n_modes, n))
    phase = np.exp(1j * np.pi * np.arange(n) * (1 + 1 / n)) if matlab else np.ones(n, complex)
    weights = np.array([phase.real, phase.imag])
    paths = np.repeat(centers[:, None], max_sweeps + 1 if history else 0, axis=1)
    sweeps, converged = np.zeros(len(spectra), np.int64), np.zeros(len(spectra), bool)
    for i, spectrum in enumerate(spectra):
        threshold = tolerance * (2 * n if matlab else (spectrum[1:] ** 2).sum())
        sweeps[i], converged[i] = sweep_modes(
            spectrum,
            modes[i],
            centers[i],
            alpha,
            float(tau),
            int(dc_mode),
            max_sweeps,
            threshold,
            weights,
            paths[i],
        )
        paths[i, sweeps[i] :] = centers[i]
        if sort:
            order = centers[i].argsort()
            modes[i], centers[i], paths[i] = modes[i, order], centers[i, order], paths[i][:, order]
    return Decomposition(
        signal,
        fft.idct(modes).reshape(*lead, n_modes, n),
        rate * centers.reshape(*lead, n_modes),
        converged.reshape(lead),
        sweeps.reshape(lead),
        sample_rate,
        center_history=rate * paths[:, : sweeps.max() + 1].reshape(*lead, -1, n_modes)
        if history
        else None,
    )
