"""Test signals made apart from the simulated rigs, so that each checks the other."""

import numpy as np
from scipy.signal import fftconvolve


def impacts(rate, *, sample_rate=12_000, seconds=2.0, slip=0.0, carrier=0.0, ring=0.27, seed=0):
    """Return blows of unit RMS, `rate` a second, that ring at `ring` cycles a sample.

    They swell and fade at `carrier` Hz, and each interval is off by the fraction `slip`.
    """
    random = np.random.default_rng(seed)
    count = int(1.2 * rate * seconds) + 2
    times = (np.cumsum(1 + slip * random.normal(size=count)) - random.uniform()) / rate
    times = times[times < seconds - 1 / sample_rate]
    force = np.zeros(round(seconds * sample_rate))
    force[np.rint(times * sample_rate).astype(int)] = 1 + 0.8 * np.cos(2 * np.pi * carrier * times)
    after = np.arange(300)
    ringing = fftconvolve(force, np.exp(-after / 14) * np.sin(2 * np.pi * ring * after))
    return ringing[: force.size] / ringing[: force.size].std()


def noise(x, seed=0):
    return np.random.default_rng([seed, 1]).normal(size=len(x))
