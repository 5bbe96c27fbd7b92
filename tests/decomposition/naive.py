"""Test signals, and VMD as its authors wrote it: complex spectra of the mirrored signal."""

import numpy as np


def tones(n_samples=1000):
    """Tones of 2, 24 and 288 Hz, sampled at 1000 Hz."""
    angle = 2 * np.pi * np.arange(1, n_samples + 1) / 1000
    return np.cos(2 * angle) + np.cos(24 * angle) / 4 + np.cos(288 * angle) / 16


def noisy_tones(n_samples=1000, seed=0):
    return tones(n_samples) + 0.1 * np.random.default_rng(seed).normal(size=n_samples)


def naive_vmd(x, centers, alpha, *, tau=0.0, dc_mode=False, max_sweeps=499, matlab_tolerance=None):
    """Return the modes and the centres after each sweep, unsorted."""
    n, left = len(x), len(x) // 2
    spectrum = np.fft.fft(np.pad(x, (left, n - left), mode="symmetric"))[:n]
    frequencies = np.arange(n) / (2 * n)
    centers = np.array(centers, dtype=float)
    modes, dual, history = (
        np.zeros((len(centers), n), complex),
        np.zeros(n, complex),
        [centers.copy()],
    )
    for _ in range(max_sweeps):
        before = modes.copy()
        for k in range(len(centers)):
            others = np.delete(modes, k, axis=0).sum(axis=0)
            modes[k] = (spectrum - others - dual / 2) / (
                1 + alpha * (frequencies - centers[k]) ** 2
            )
            if k or not dc_mode:
                centers[k] = np.average(frequencies, weights=np.abs(modes[k]) ** 2)
        dual += tau * (modes.sum(axis=0) - spectrum)
        history.append(centers.copy())
        if matlab_tolerance and abs(np.sum((modes - before) ** 2)) / (2 * n) <= matlab_tolerance:
            break
    return np.fft.irfft(modes, 2 * n)[:, left : left + n], np.array(history)
