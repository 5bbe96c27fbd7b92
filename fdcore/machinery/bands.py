"""Envelopes of many frequency bands of one signal, each at no higher a rate than it needs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from fdcore.core.checks import Floats, as_signal
from fdcore.core.errors import InputError
from fdcore.machinery.envelope import Band
from fdcore.signal.analytic import band_envelope, unit_spectrum

# This share of each end is faded and then dropped. Else the jump from the last sample to the
# first would look like an impact in every quiet band.
FADED = 0.02
# Noise at this share of the peak covers leakage and rounding error in the empty bands of computed
# signals, where prewhitening would raise them to full level.
DITHER = 3e-5


def one_channel(x: ArrayLike, *, name: str = "x", min_samples: int = 16) -> Floats:
    """Return 1-D samples, given as such or as a single row."""
    signal = as_signal(x, name=name, min_samples=min_samples)
    if signal.size != signal.shape[-1]:
        raise InputError(f"{name} must be one channel; got shape {signal.shape}. Pick one row.")
    return signal.ravel()


class FilterBank:
    """A signal's spectrum, ready to be demodulated band by band."""

    def __init__(self, signal: Floats, sample_rate: float, *, seed: int = 0) -> None:
        kept = signal[: scipy.fft.prev_fast_len(signal.size, real=True)]
        faded = kept - kept.mean()
        self.peak = np.abs(faded).max()
        faded /= self.peak or 1.0
        faded += DITHER * np.random.default_rng(seed).standard_normal(kept.size, np.float32)
        ramp = np.sin(np.linspace(0, np.pi / 2, int(FADED * kept.size))) ** 2
        faded[: ramp.size] *= ramp
        faded[faded.size - ramp.size :] *= ramp[::-1]
        self.nyquist = sample_rate / 2
        self.seconds = kept.size / sample_rate
        self.spectrum = scipy.fft.rfft(faded, norm="forward")[1:].astype(np.complex64)

    @cached_property
    def whitened(self) -> NDArray[np.complex64]:
        return unit_spectrum(self.spectrum)

    @property
    def envelope_seconds(self) -> float:
        """The time that every envelope spans."""
        return (1 - 2 * FADED) * self.seconds

    def envelopes(
        self, bands: Sequence[Band], *, whiten: bool = False, up_to: float = 0.0
    ) -> NDArray[np.float32]:
        """Return the envelopes of equally wide bands, sampled to show variation `up_to` Hz.

        They have the shape (bands, instants), and no set unit.
        """
        spectrum = self.whitened if whiten else self.spectrum
        width = min(round((bands[0][1] - bands[0][0]) * self.seconds), spectrum.size)
        starts = np.array([round(low * self.seconds) for low, _ in bands])
        rows = sliding_window_view(spectrum, width)[np.minimum(starts, spectrum.size - width)]
        shown = int(up_to * self.seconds) + 1
        # A whole number of 50ths, so that each envelope loses exactly the same time at its ends.
        parts = round(1 / FADED)
        length = parts * scipy.fft.next_fast_len((max(width, shown) + shown) // parts + 1)
        return band_envelope(rows, length)[:, length // parts : -length // parts]


def filter_banks(blocks: Iterable[Floats], sample_rate: float) -> Iterator[FilterBank]:
    """Transform a signal's blocks in turn, each with dither of its own."""
    return (FilterBank(block, sample_rate, seed=index) for index, block in enumerate(blocks))
