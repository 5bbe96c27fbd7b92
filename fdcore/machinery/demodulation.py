"""An envelope spectrum to look at, with the frequencies of interest marked."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, check_choice, check_positive
from fdcore.core.display import Displayable
from fdcore.core.errors import InputError
from fdcore.machinery.bands import filter_banks, one_channel
from fdcore.machinery.bearings import Bearing, as_bearing
from fdcore.machinery.envelope import Band, check_band, envelope_spectrum, prewhiten
from fdcore.machinery.kurtogram import kurtogram_of
from fdcore.machinery.machine import Machine
from fdcore.machinery.signatures import marked_orders
from fdcore.signal.framing import split_blocks

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

MARKED_HARMONICS = 4
NEAR = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class EnvelopeSpectrum(Displayable):
    """The spectrum of one band's envelope. `marks` names frequencies in Hz to look for."""

    frequencies: Floats
    amplitudes: Floats
    band: Band
    whitened: bool
    marks: dict[str, float] = field(default_factory=dict)
    unit: str = "Envelope amplitude (signal units)"

    @property
    def origin(self) -> str:
        """Where the envelope was taken, in words."""
        low, high = self.band
        return f"{low:.0f} to {high:.0f} Hz" + (", prewhitened" if self.whitened else "")

    def summary(self) -> dict[str, str]:
        return {
            "Band": self.origin,
            "Highest line": f"{self.frequencies[self.amplitudes.argmax()]:.1f} Hz",
        }

    def table(self) -> pd.DataFrame:
        """Return the highest line within 2% of each marked harmonic."""
        import pandas as pd

        rows = []
        for name, fundamental in self.marks.items():
            for harmonic in range(1, MARKED_HARMONICS + 1):
                expected = harmonic * fundamental
                reach = max(NEAR * expected, self.frequencies[1] / 2)
                near = np.flatnonzero(np.abs(self.frequencies - expected) <= reach)
                if near.size:
                    line = near[self.amplitudes[near].argmax()]
                    peak = self.frequencies[line], self.amplitudes[line]
                    rows.append((name, harmonic, expected, *peak))
        columns = ["Source", "Harmonic", "Expected (Hz)", "Highest line near it (Hz)", self.unit]
        return pd.DataFrame(rows, columns=columns)

    def plot(self) -> Figure:
        from fdcore.plots.evidence import plot_envelope_spectrum

        return plot_envelope_spectrum(self)


def demodulate(
    x: ArrayLike,
    *,
    sample_rate: float,
    band: Band | Literal["kurtogram"] | None = None,
    whiten: bool = False,
    rpm: float | None = None,
    bearing: Bearing | str | None = None,
) -> EnvelopeSpectrum:
    """Return the envelope spectrum of one channel, or of one mode of a decomposition.

    Args:
        x: The samples.
        sample_rate: In Hz.
        band: (low, high) in Hz, "kurtogram" for the most impulsive band, or None for all
            frequencies.
        whiten: Whether to prewhiten first, which removes tones and resonances.
        rpm: The speed, to mark the shaft's harmonics.
        bearing: Its name, geometry or fault orders, to mark those of each fault. It needs `rpm`.

    >>> seconds = np.arange(12_000) / 12_000
    >>> x = (1 + 0.5 * np.cos(2 * np.pi * 107 * seconds)) * np.cos(2 * np.pi * 3000 * seconds)
    >>> demodulate(x, sample_rate=12_000, band=(2500, 3500)).summary()["Highest line"]
    '107.0 Hz'
    """
    signal, sample_rate = one_channel(x), check_positive("sample_rate", sample_rate)
    if bearing is not None and rpm is None:
        raise InputError("A bearing's fault frequencies follow from the speed. Give rpm too.")
    marks = {}
    if rpm is not None:
        orders = marked_orders(Machine(bearing=None if bearing is None else as_bearing(bearing)))
        marks = {name: order * check_positive("rpm", rpm) / 60 for name, order in orders.items()}
    if isinstance(band, str):
        check_choice("band, if not two frequencies,", band, ["kurtogram"])
        blocks = (prewhiten(block) if whiten else block for block in split_blocks(signal))
        narrowest = MARKED_HARMONICS * max(marks.values(), default=0)
        band = kurtogram_of(filter_banks(blocks, sample_rate), narrowest).band
    band = check_band(band, sample_rate)
    frequencies, amplitudes = envelope_spectrum(
        signal, sample_rate=sample_rate, band=band, whiten=whiten
    )
    # A band's envelope cannot vary faster than the band is wide.
    shown = frequencies <= max(band[1] - band[0], frequencies[1])
    unit = "Envelope amplitude" + (" (whitened)" if whiten else " (signal units)")
    return EnvelopeSpectrum(frequencies[shown], amplitudes[shown], band, whiten, marks, unit)
