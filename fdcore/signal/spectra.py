"""Hann spectra: of single frames, averaged by Welch's method, and against time."""

from functools import lru_cache
from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, as_signal, check_count, check_positive
from fdcore.signal.framing import BLOCK_SAMPLES, LONGEST_WHOLE, frame

# The Hann window's forms have a zero at the start, at both ends, or at neither.
Taper = Literal["periodic", "symmetric", "nonzero"]
# The periodic Hann window's equivalent noise bandwidth, in bins.
NOISE_BANDWIDTH = 1.5


def power_spectrum(frames: Floats, *, taper: Taper = "periodic", padding: int = 1) -> Floats:
    """Return the Hann power spectrum of each frame, with `padding` points to a bin.

    White noise of variance 1 has power 1. The shape is (..., padding * samples // 2 + 1).
    """
    length = frames.shape[-1]
    # Frames in single precision stay in it, which is faster.
    window = _hann(length, taper).astype(np.result_type(frames, 1.0), copy=False)
    spectrum = scipy.fft.rfft(frames * window, padding * length)
    return spectrum.real**2 + spectrum.imag**2


def welch(x: Floats, segment: int, *, padding: int = 1, detrend: bool = False) -> Floats:
    """Return squared amplitudes, averaged over Hann windows that overlap by half.

    `detrend` removes each window's weighted mean. See Welch, IEEE Trans. Audio
    Electroacoust. 15, 1967.
    """
    frames = frame(x, segment, hop=segment // 2)
    count = max(1, BLOCK_SAMPLES // (padding * segment))
    total = np.zeros((*x.shape[:-1], padding * segment // 2 + 1))
    for start in range(0, frames.shape[-2], count):
        batch = frames[..., start : start + count, :]
        if detrend:
            taper = _hann(segment, "periodic")
            batch = batch - (batch * taper).sum(axis=-1, keepdims=True) / taper.sum()
        total += power_spectrum(batch, padding=padding).sum(axis=-2)
    return total * (4 * NOISE_BANDWIDTH / (segment * frames.shape[-2]))


def correct_scalloping(amplitudes: Floats, *, padding: int = 1) -> Floats:
    """Raise each peak of a Hann spectrum to the amplitude of the sine that would give it.

    A sine between two bins reads up to 15% low. The ratio of the two tells where it lies
    (Grandke, IEEE Trans. Instrum. Meas. 32, 1983), and so by how much.

    A steady tone then reads to within 1%, unless it lies within one and a half bins of either end.
    """
    inner = amplitudes[..., 1:-1]
    *rows, peaks = np.nonzero((inner >= amplitudes[..., :-2]) & (inner > amplitudes[..., 2:]))
    peaks += 1
    beside = np.clip([peaks - padding, peaks + padding], 0, amplitudes.shape[-1] - 1)
    ratio = amplitudes[(*rows, beside)].max(axis=0) / amplitudes[(*rows, peaks)]
    offset = np.clip((2 * ratio - 1) / (1 + ratio), 0, 0.5 / padding)
    corrected = amplitudes.copy()
    corrected[(*rows, peaks)] *= (1 - offset**2) / np.sinc(offset)
    return corrected


def amplitude_spectrum(
    x: ArrayLike, *, sample_rate: float, segment: int = LONGEST_WHOLE
) -> tuple[Floats, Floats]:
    """Return frequencies in Hz and amplitudes (..., frequencies); a sine of height A reads A.

    One window spans the signal, which resolves most finely. A signal longer than `segment`
    samples is averaged in power over windows of that length.

    >>> x = 10 * np.sin(2 * np.pi * 159.15 * np.arange(3000) / 1000)
    >>> amplitude_spectrum(x, sample_rate=1000)[1].max().round(2).item()
    10.0
    """
    _, frequencies, amplitudes = spectrogram(
        x, sample_rate=sample_rate, segment=segment, max_columns=1
    )
    return frequencies, amplitudes[..., 0]


def spectrogram(
    x: ArrayLike, *, sample_rate: float, segment: int = 256, max_columns: int = 400
) -> tuple[Floats, Floats, Floats]:
    """Return times in s, frequencies in Hz and amplitudes (..., frequencies, times).

    Beyond `max_columns`, neighbouring windows are averaged in power, so none is skipped. A sine
    reads its own amplitude, unless it is within 1.5 bins of 0 Hz or of half the rate.
    """
    signal = as_signal(x, min_samples=2)
    rate = check_positive("sample_rate", sample_rate)
    segment = min(check_count("segment", segment, least=2), signal.shape[-1])
    hop = segment // 2
    n_frames = (signal.shape[-1] - segment) // hop + 1
    edges = np.linspace(0, n_frames, min(n_frames, check_count("max_columns", max_columns)) + 1)
    edges = hop * edges.round().astype(int)
    starts, ends = edges[:-1], edges[1:] - hop + segment
    # Removing each window's own mean would take part of a slow sine with it.
    centred = signal - signal.mean(axis=-1, keepdims=True)
    power = [welch(centred[..., a:b], segment) for a, b in zip(starts, ends, strict=True)]
    amplitudes = correct_scalloping(np.sqrt(np.stack(power, axis=-2))).swapaxes(-1, -2)
    amplitudes[..., [0] if segment % 2 else [0, -1], :] /= 2  # These have no mirror image.
    frequencies = np.arange(segment // 2 + 1, dtype=np.float64) * (rate / segment)
    return (starts + ends) / (2 * rate), frequencies, amplitudes


def decibels(amplitudes: Floats, *, span: float = 100.0) -> Floats:
    """Return 20 log10 of amplitudes, going no lower than `span` dB under the largest."""
    floor = (amplitudes.max() or 1.0) * 10 ** (-span / 20)
    return 20 * np.log10(np.maximum(amplitudes, floor))


@lru_cache(maxsize=8)
def _hann(length: int, taper: Taper) -> Floats:
    dropped = {"symmetric": 0, "periodic": 1, "nonzero": 2}[taper]
    window = np.hanning(length + dropped)[dropped // 2 :][:length]
    # Not `np.linalg.norm`, which would start BLAS threads inside ours.
    return window / np.sqrt(np.sum(window**2))
