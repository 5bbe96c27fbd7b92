"""The kurtogram: in which frequency band is a signal most impulsive?"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, check_positive
from fdcore.core.display import Displayable
from fdcore.machinery.bands import FilterBank, filter_banks, one_channel
from fdcore.machinery.envelope import Band
from fdcore.signal.framing import split_blocks

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

BAND_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
# With fewer spectral lines in a band, its kurtosis is mostly chance.
FEWEST_LINES = 128


@dataclass(frozen=True, eq=False, repr=False)
class Kurtogram(Displayable):
    """Spectral kurtosis of equal bands from 0 Hz to half the rate, at each level of division."""

    levels: tuple[Floats, ...]
    sample_rate: float

    @property
    def kurtosis(self) -> float:
        """The highest value: 0 for Gaussian noise, −1 for a steady tone, above 0 for impacts."""
        return float(max(level.max() for level in self.levels))

    @property
    def band(self) -> Band:
        """The most impulsive band, in Hz."""
        level = max(self.levels, key=np.max)
        return _divide(self.sample_rate / 2, level.size)[level.argmax()]

    def summary(self) -> dict[str, str]:
        return {
            "Most impulsive band": "{:.0f} to {:.0f} Hz".format(*self.band),
            "Spectral kurtosis": f"{self.kurtosis:.2f}",
        }

    def table(self) -> pd.DataFrame:
        import pandas as pd

        rows = [
            (*band, kurtosis)
            for level in self.levels
            for band, kurtosis in zip(_divide(self.sample_rate / 2, level.size), level, strict=True)
        ]
        table = pd.DataFrame(rows, columns=["From (Hz)", "To (Hz)", "Spectral kurtosis"])
        return table.sort_values("Spectral kurtosis", ascending=False, ignore_index=True)

    def plot(self) -> Figure:
        from fdcore.plots.evidence import plot_kurtogram

        return plot_kurtogram(self)


def kurtogram(x: ArrayLike, *, sample_rate: float, narrowest: float | None = None) -> Kurtogram:
    """Divide one channel into 1, 2, 3, 4, 6, 8 … 64 bands and rate each by its impulsiveness.

    A band with envelope e has the spectral kurtosis mean(e⁴) / mean(e²)² − 2 (Antoni, "Fast
    computation of the kurtogram for the detection of transient faults", 2007).

    Args:
        x: The samples.
        sample_rate: In Hz.
        narrowest: The least width of a band in Hz. To show a fault's harmonics, a band must be
            wider than they reach.

    >>> x = np.random.default_rng(0).normal(size=12_000)
    >>> since_impact = np.arange(12_000) % 600
    >>> x += 8 * np.exp(-since_impact / 15) * np.sin(2 * np.pi * 0.28 * since_impact)
    >>> low, high = kurtogram(x, sample_rate=12_000).band
    >>> low < 0.28 * 12_000 < high
    True
    """
    banks = filter_banks(split_blocks(one_channel(x)), check_positive("sample_rate", sample_rate))
    return kurtogram_of(banks, 0.0 if narrowest is None else check_positive("narrowest", narrowest))


def kurtogram_of(banks: Iterable[FilterBank], narrowest: float) -> Kurtogram:
    """Return the kurtogram of a signal whose equal blocks are already transformed."""
    peaks, moments = [], []
    for bank in banks:
        most = max(1.0, bank.nyquist / max(narrowest, FEWEST_LINES / bank.seconds))
        counts = [count for count in BAND_COUNTS if count <= most]
        powers = (bank.envelopes(_divide(bank.nyquist, count)) ** 2 for count in counts)
        moments.append(np.vstack([np.c_[p.mean(axis=1), np.mean(p**2, axis=1)] for p in powers]))
        peaks.append(bank.peak or np.finfo(float).tiny)
    gains = (np.array(peaks) / max(peaks))[:, None, None] ** [2, 4]
    second, fourth = np.mean(gains * np.array(moments), axis=0).T
    levels = np.split(fourth / second**2 - 2, np.cumsum(counts[:-1], dtype=int))
    return Kurtogram(tuple(levels), 2 * bank.nyquist)


def _divide(nyquist: float, count: int) -> list[Band]:
    return list(pairwise(np.linspace(0, nyquist, count + 1).tolist()))
