"""Envelopes, their spectra, and prewhitening. Time is the last axis throughout."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, as_signal, check_positive
from fdcore.core.errors import InputError
from fdcore.signal.analytic import analytic_spectrum, band_envelope, unit_spectrum
from fdcore.signal.framing import LONGEST_WHOLE, split_blocks
from fdcore.signal.spectra import correct_scalloping, welch

Band = tuple[float, float]


def envelope(x: ArrayLike) -> Floats:
    """Return |x + iH{x}|, the magnitude of the analytic signal, in the shape of `x`."""
    signal = as_signal(x)
    return band_envelope(analytic_spectrum(signal), signal.shape[-1])


def prewhiten(x: ArrayLike) -> Floats:
    """Set every spectral line to one magnitude and keep its phase: ifft(X / |X|).

    This is cepstral prewhitening. Tones and resonances, which live in the magnitudes, go;
    impacts, which live in the phases, stay. The result has the shape of `x` and no mean.
    """
    signal = as_signal(x, min_samples=2)
    length = signal.shape[-1]
    spectrum = scipy.fft.rfft(signal - signal.mean(axis=-1, keepdims=True))
    spectrum[..., 0] = 0
    return scipy.fft.irfft(unit_spectrum(spectrum), length, norm="ortho")


def envelope_spectrum(
    x: ArrayLike,
    *,
    sample_rate: float,
    band: Band | None = None,
    whiten: bool = False,
) -> tuple[Floats, Floats]:
    """Return the frequencies in Hz and the amplitudes (..., frequencies) of the envelope.

    `band` is the (low, high) range in Hz to demodulate, by default everything but the mean.
    A carrier of amplitude A modulated to depth m gives a line of height A·m. `whiten`
    prewhitens first. A long signal is averaged over blocks.
    """
    blocks = split_blocks(as_signal(x, min_samples=4), wanted=LONGEST_WHOLE)
    length = blocks[0].shape[-1]
    frequencies = scipy.fft.rfftfreq(length, 1 / check_positive("sample_rate", sample_rate))
    low, high = check_band(band, sample_rate)
    inside = (frequencies > 0) & (frequencies >= low) & (frequencies <= high)
    if inside.sum() < 2:
        raise InputError(
            f"The band from {low:g} to {high:g} Hz is too narrow for {length} samples. "
            "Widen it, or give a longer signal."
        )

    def power(block: Floats) -> Floats:
        spectrum = analytic_spectrum(prewhiten(block) if whiten else block)
        return welch(band_envelope(spectrum[..., inside], length), length, detrend=True)

    return frequencies, correct_scalloping(np.sqrt(sum(map(power, blocks)) / len(blocks)))


def check_band(band: Band | None, sample_rate: float) -> Band:
    """Return the band's edges in Hz; None stands for all frequencies."""
    nyquist = sample_rate / 2
    if band is None:
        return 0.0, nyquist
    try:
        low, high = (float(edge) for edge in band)
    except (TypeError, ValueError):
        raise InputError(f"band must be two frequencies in Hz; got {band!r}.") from None
    if not 0 <= low < high <= nyquist:
        raise InputError(
            f"band must run from low to high between 0 and {nyquist:g} Hz, half the sample rate; "
            f"got {low:g} to {high:g}."
        )
    return low, high
