"""Whether a recording was made with the machine stopped."""

import numpy as np

from fdcore.condition import policy
from fdcore.core.checks import Floats
from fdcore.machinery.lines import MAINS, signal_lines
from fdcore.machinery.machine import FASTEST, SLOWEST
from fdcore.signal.framing import split_blocks
from fdcore.signal.spectra import welch

FEWEST_SAMPLES = 1024
# A sensor's own noise is flat between these shares of the rate, above drift and hum and below
# the anti-alias filter.
FLAT_FROM, FLAT_TO, FLAT_BANDS = 0.05, 0.35, 8
# In Hz. Without a speed, shaft lines are sought up to here, as finely as for a shaft of 25 Hz.
FASTEST_SHAFT, USUAL_SHAFT = 200.0, 25.0
# Wide, because stated sample rates are often rounded.
MAINS_TOLERANCE = 0.03


def is_stopped(
    x: Floats, *, sample_rate: float, rpm: float | None = None, running_rms: float | None = None
) -> bool:
    """Tell whether one or more channels all show a standstill. In doubt they do not.

    No level counts as low by itself, since units and gains differ. There must be no line from a
    shaft, and positive evidence besides. Given `running_rms`, the usual standard deviation of
    the same sensor with the machine running, that is a fall to under a tenth of it. Otherwise it
    is a flat spectrum that either stirs only the converter's last bits or, where `rpm` tells it
    from the shaft, carries loud mains hum. `rpm` is the speed at which the machine would run.

    >>> noise = np.random.default_rng(0).normal(size=12_000)
    >>> is_stopped(noise, sample_rate=12_000), is_stopped(noise, sample_rate=12_000, running_rms=50)
    (False, True)
    """
    return x.shape[-1] >= FEWEST_SAMPLES and all(
        _is_still(block, sample_rate, rpm and rpm / 60, running_rms)
        for channel in np.atleast_2d(x)
        for block in split_blocks(channel)
    )


def _is_still(
    x: Floats, sample_rate: float, shaft: float | None, running_rms: float | None
) -> bool:
    if not (x.std() < policy.STOPPED_SHARE * running_rms if running_rms else _has_flat_spectrum(x)):
        return False
    up_to = min(max(FASTEST_SHAFT, 2 * (shaft or 0)), sample_rate / 2)
    lines = signal_lines(x, sample_rate=sample_rate, shaft=shaft or USUAL_SHAFT, up_to=up_to)
    peaks = lines.peaks()
    if shaft and np.any((peaks >= SLOWEST * shaft) & (peaks <= FASTEST * shaft)):
        return False
    heights = lines.at(peaks)[0][0]
    orders = np.divide.outer(peaks, MAINS)
    from_mains = np.abs(orders - orders.round()) < MAINS_TOLERANCE * orders
    # The grid has one frequency, so one of the two must explain every line.
    if not from_mains[heights > policy.WEAK_LINE * heights.max(initial=0)].all(axis=0).any():
        return False
    hum = heights[np.any(from_mains & (orders < 1.5), axis=1)].max(initial=0)
    hums = shaft is not None and bool(hum > policy.LOUD_HUM * x.std())
    return bool(running_rms) or hums or np.unique(x).size <= policy.FEWEST_LEVELS


def _has_flat_spectrum(x: Floats) -> bool:
    """A constant has none: it says that the sensor is dead, and nothing of the machine."""
    if not (span := np.ptp(x)):
        return False
    segment = 256
    power = welch((x - x.mean()) / span, segment)[int(FLAT_FROM * segment) : int(FLAT_TO * segment)]
    levels = [np.median(band) for band in np.array_split(power, FLAT_BANDS)]
    return bool(max(levels) < 10 ** (policy.FLAT_DB / 10) * min(levels))
