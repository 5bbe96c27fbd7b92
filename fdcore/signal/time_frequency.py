"""Images of amplitude against time and frequency: STFT, wavelet transform and synchrosqueezing."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from fdcore.core.checks import Floats, as_signal, check_choice, check_count, check_positive
from fdcore.core.display import Summarised
from fdcore.core.errors import InputError
from fdcore.core.jit import kernel
from fdcore.core.workers import thread_map
from fdcore.signal.framing import frame
from fdcore.signal.spectra import NOISE_BANDWIDTH, power_spectrum

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Singles = NDArray[np.float32]

TRANSFORMS = {
    "stft": "Short-time Fourier transform",
    "cwt": "Wavelet transform",
    "sst": "Synchrosqueezed wavelet transform",
}
MIN_SAMPLES = 32
MAX_VALUES = 500_000_000
# One signal's complex coefficients are all held at once.
MAX_SQUEEZED = 100_000_000
# Morlet's ω₀: the wavelet turns by this many radians in one standard deviation of its bell.
MORLET = 6.0
# The bell is cut off this many standard deviations from its centre, in time and in frequency.
REACH = 4.0
# Unless a range is given, the lowest frequency has this many cycles in the signal.
FEWEST_CYCLES = 8
INSTANTS_A_DEVIATION, INSTANTS_A_COLUMN = 2.5, 8
SAMPLES_AT_ONCE = {"stft": 2**17, "cwt": 2**17, "sst": 2**15}


class _Band(NamedTuple):
    """The `values` of a spectrum that a wavelet's `bell` covers, from the bin `first` on.

    The spectrum is of `length` samples, whose first `margin` are mirrored. `deviation` is that of
    the wavelet in time, in samples.
    """

    values: NDArray[np.complex64]
    bell: NDArray[np.complex64]
    first: int
    length: int
    margin: int
    deviation: float


@dataclass(frozen=True, eq=False, repr=False)
class TimeFrequency(Summarised):
    """`values` holds amplitudes as (..., frequencies, times), in single precision.

    `frequencies` rise, in Hz, and `times` are the columns' centres, in seconds.
    """

    values: Singles
    frequencies: Floats
    times: Floats
    title: str

    def summary(self) -> dict[str, str]:
        low, high = self.frequencies[[0, -1]]
        return {
            "Image": self.title,
            "Shape": " × ".join(map(str, self.values.shape)),
            "Frequencies": f"{low:.4g} to {high:.6g} Hz",
        }

    def plot(self) -> Figure:
        """Draw the image of one signal, in decibels."""
        from fdcore.plots.images import plot_images

        return plot_images([self])


def time_frequency(
    x: ArrayLike,
    method: str = "cwt",
    *,
    sample_rate: float,
    n_frequencies: int = 64,
    n_times: int | None = None,
    frequency_range: tuple[float, float] | None = None,
) -> TimeFrequency:
    """Return how the amplitude at each frequency changes with time.

    A steady sine on a row's frequency reads its own amplitude there. The signal's mean is
    removed, and it is mirrored at both ends.

    Args:
        x: Signals, `(..., samples)`, of at least 32 samples.
        method: "stft" takes Hann windows of `2 * n_frequencies` samples, and has evenly spaced
            rows. "cwt" takes Morlet wavelets with ω₀ = 6, and spaces its rows by a constant
            ratio. "sst" moves each of that transform's coefficients to the row of its own
            instantaneous frequency, which sharpens tones. Daubechies, Lu and Wu (2011), Appl.
            Comput. Harmon. Anal. 30, 243.
        sample_rate: In Hz.
        n_frequencies: The number of rows. The STFT has fewer within a `frequency_range`.
        n_times: The number of columns, each the RMS over its stretch. By default the wavelet
            transforms have one a sample, and the STFT one every quarter of a window.
        frequency_range: The lowest and the highest row, in Hz. By default the highest is at half
            the sample rate, and the lowest wavelet has eight cycles in the signal.

    Example:
        >>> x = 3 * np.sin(2 * np.pi * 125 * np.arange(1000) / 1000)
        >>> image = time_frequency(x, "stft", sample_rate=1000, n_times=5)
        >>> row = image.values[:, 2].argmax()
        >>> print(image.values.shape, image.frequencies[row], image.values[row, 2].round(3))
        (64, 5) 125.0 3.0
    """
    check_choice("method", method, TRANSFORMS)
    signal = as_signal(x, min_samples=MIN_SAMPLES)
    rate, n_samples = check_positive("sample_rate", sample_rate), signal.shape[-1]
    n_rows = check_count("n_frequencies", n_frequencies, least=2, most=4096)
    hop = n_rows // 2 if method == "stft" else 1
    n_columns = check_count(
        "n_times", math.ceil(n_samples / hop) if n_times is None else n_times, most=n_samples
    )
    rows = signal.reshape(-1, n_samples)
    if len(rows) * n_rows * n_columns > MAX_VALUES:
        raise InputError(f"The images would have over {MAX_VALUES:,} values. Lower n_times.")
    if method == "sst" and n_rows * n_samples > MAX_SQUEEZED:
        raise InputError(
            f"Synchrosqueezing takes at most {MAX_SQUEEZED // n_rows:,} samples at {n_rows} "
            "frequencies. Cut the signal into pieces."
        )
    cycles = _row_frequencies(method, n_rows, n_samples, frequency_range, rate)
    values = np.empty((len(rows), len(cycles), n_columns), np.float32)

    def fill(block: slice) -> None:
        centred = rows[block] - rows[block].mean(axis=1, keepdims=True)
        # Far from 1, powers of the samples would overflow or vanish in single precision.
        peaks = np.abs(centred).max(axis=1)
        extreme = (peaks > 1e6) | ((peaks > 0) & (peaks < 1e-3))
        centred[extreme] /= peaks[extreme, None]
        images = values[block]
        if method == "stft":
            _stft(centred.astype(np.float32), cycles, n_rows, images)
        else:
            (_cwt if method == "cwt" else _sst)(centred.astype(np.float32), cycles, images)
        images[extreme] *= peaks[extreme, None, None]

    count = max(1, SAMPLES_AT_ONCE[method] // n_samples)
    list(thread_map(fill, (slice(first, first + count) for first in range(0, len(rows), count))))
    images = values.reshape(*signal.shape[:-1], *values.shape[1:])
    times = _column_times(n_samples, n_columns) / rate
    return TimeFrequency(images, cycles * rate, times, TRANSFORMS[method])


def hilbert_spectrum(modes: Floats, like: TimeFrequency, *, sample_rate: float) -> TimeFrequency:
    """Draw each of one signal's modes at its instantaneous frequency, on the grid of an image.

    Huang et al. (1998), Proc. R. Soc. Lond. A 454, 903.
    """
    analytic = scipy.signal.hilbert(modes)
    hertz = np.gradient(np.unwrap(np.angle(analytic)), axis=-1) * sample_rate / (2 * np.pi)
    rows = np.interp(hertz, like.frequencies, range(len(like.frequencies)), left=-1).round()
    columns = np.arange(modes.shape[-1]) * len(like.times) // modes.shape[-1]
    energy = np.histogram2d(
        rows.ravel(),
        np.tile(columns, len(modes)),
        bins=[np.arange(count + 1) - 0.5 for count in like.values.shape],
        weights=np.abs(analytic).ravel() ** 2,
    )[0]
    values = np.sqrt(energy / np.bincount(columns)).astype(np.float32)
    return replace(like, values=values, title="Hilbert spectrum of the modes")


def _pooled(amplitudes: NDArray[Any], n_columns: int) -> NDArray[Any]:
    """Return the RMS over each of so many even stretches of the last axis."""
    length = amplitudes.shape[-1]
    if length == n_columns:
        return amplitudes
    edges = np.arange(n_columns + 1) * length // n_columns
    return np.sqrt(np.add.reduceat(amplitudes**2, edges[:-1], axis=-1) / np.diff(edges))


def _column_times(n_samples: int, n_columns: int) -> Floats:
    """Return the centres of those stretches, in samples."""
    return (np.arange(n_columns) + 0.5) * n_samples / n_columns - 0.5


def _row_frequencies(
    method: str, n_rows: int, n_samples: int, span: tuple[float, float] | None, rate: float
) -> Floats:
    """Return each row's frequency, in cycles a sample."""
    low, high = 0.0 if method == "stft" else FEWEST_CYCLES / n_samples, 0.5
    if span is not None:
        slowest = 0 if method == "stft" else rate / n_samples
        if np.shape(span) != (2,) or not slowest <= span[0] < span[1] <= rate / 2:
            raise InputError(
                f"frequency_range must rise, within {slowest:g} to {rate / 2:g} Hz; got {span}."
            )
        low, high = span[0] / rate, span[1] / rate
    if method != "stft":
        return np.geomspace(low, high, n_rows)
    bins = np.arange(1, n_rows + 1) / (2 * n_rows)
    if not (inside := (low <= bins) & (bins <= high)).any():
        raise InputError("No row lies in frequency_range. Widen it, or raise n_frequencies.")
    return bins[inside]


def _stft(rows: Singles, cycles: Floats, n_bins: int, images: Singles) -> None:
    n_samples, segment, n_columns = rows.shape[1], 2 * n_bins, images.shape[-1]
    n_frames = n_columns * math.ceil(n_samples / (segment // 4) / n_columns)
    centres = _column_times(n_samples, n_frames).round().astype(np.int64)
    mirrored: Any = np.pad(rows, ((0, 0), (n_bins, n_bins)), mode="reflect")
    power = power_spectrum(frame(mirrored, segment, starts=centres))
    power[..., -1] /= 4  # Half the sample rate has no mirror image.
    kept = power[..., np.round(cycles * segment).astype(int)].swapaxes(1, 2)
    images[:] = _pooled(np.sqrt(kept * (4 * NOISE_BANDWIDTH / segment)), n_columns)


def _wavelet_bands(rows: Singles, cycles: Floats) -> Iterator[_Band]:
    """Yield each wavelet's band of the rows' spectra.

    A short wavelet needs little mirroring, so only the few long ones pay for a long transform.
    """
    n_samples, margin = rows.shape[1], 0
    for frequency in cycles:
        deviation = MORLET / (2 * np.pi * frequency)
        wanted = 2 ** math.ceil(math.log2(max(REACH * deviation, n_samples / 32)))
        if wanted != margin:
            margin = wanted
            length = margin * scipy.fft.next_fast_len(math.ceil(n_samples / margin) + 2, real=True)
            ends = (margin, length - n_samples - margin)
            spectrum = scipy.fft.rfft(np.pad(rows, ((0, 0), ends), mode="reflect"), norm="forward")
            spectrum[:, :-1] *= 2
        centre = frequency * length
        first = math.ceil(centre * (1 - REACH / MORLET))
        bins = np.arange(first, min(math.ceil(centre * (1 + REACH / MORLET)), spectrum.shape[1]))
        bell = np.exp(-0.5 * (MORLET * (bins / centre - 1)) ** 2).astype(np.complex64)
        yield _Band(spectrum[:, first : first + len(bins)], bell, first, length, margin, deviation)


def _cwt(rows: Singles, cycles: Floats, images: Singles) -> None:
    """A narrow band, moved down to 0 Hz, changes slowly. It is inverted at few instants, and a
    cubic through them fills in the rest to within about 0.1%.
    """
    n_samples, n_columns = rows.shape[1], images.shape[-1]
    for index, band in enumerate(_wavelet_bands(rows, cycles)):
        step = 2 ** int(math.log2(max(1, band.deviation / INSTANTS_A_DEVIATION)))
        below = round(cycles[index] * band.length) - band.first
        moved = np.zeros((len(rows), band.length // step), np.complex64)
        lower, upper = moved[:, -below:], moved[:, : len(band.bell) - below]
        np.multiply(band.values[:, :below], band.bell[:below], out=lower)
        np.multiply(band.values[:, below:], band.bell[below:], out=upper)
        signals = scipy.fft.ifft(moved, norm="forward", overwrite_x=True)
        start, count = band.margin // step, math.ceil(n_samples / step)
        if step == 1 or count >= INSTANTS_A_COLUMN * n_columns:
            images[:, index] = _pooled(np.abs(signals[:, start : start + count]), n_columns)
        else:
            amplitudes = np.empty((len(rows), count, step), np.float32)
            _fill_amplitudes(signals, start, np.empty(count, np.float32), amplitudes)
            images[:, index] = _pooled(amplitudes.reshape(len(rows), -1)[:, :n_samples], n_columns)


def _sst(rows: Singles, cycles: Floats, images: Singles) -> None:
    spacing = math.log(cycles[1] / cycles[0])
    # Rows that lay a power of two apart would compete for the same lines of the CPU's cache.
    squeezed = np.zeros((len(rows), len(cycles), rows.shape[1] + 8), np.complex64)
    ratios = np.empty(rows.shape, np.float32)
    for band in _wavelet_bands(rows, cycles):
        # The coefficients of several rows are added up, so each needs its true phase.
        spectra = np.zeros((len(rows), band.length), np.complex64)
        spectra[:, band.first : band.first + len(band.bell)] = band.values * band.bell
        signals = scipy.fft.ifft(spectra, norm="forward", overwrite_x=True)
        _phase_steps(signals, band.margin, np.float32(1 / (2 * np.pi * cycles[0])), ratios)
        np.log(ratios, out=ratios)
        _add_to_rows(signals, band.margin, ratios, np.float32(1 / spacing), squeezed)
    # What the coefficients of a sine on each row add up to. Fewer wavelets reach the outer rows.
    gains = np.exp(-0.5 * (MORLET * (cycles[:, None] / cycles - 1)) ** 2).sum(axis=1, keepdims=True)
    pooled = _pooled(np.abs(squeezed[..., :-8]), images.shape[-1])
    np.divide(pooled, gains.astype(np.float32), out=images)


@kernel
def _fill_amplitudes(signals: Any, start: int, line: Singles, amplitudes: Singles) -> None:
    """Write the magnitudes of Lagrange's cubic as (rows, instants, places between instants)."""
    for row in range(len(signals)):
        x = signals[row, start - 1 :]
        for place in range(amplitudes.shape[2]):
            t = place / amplitudes.shape[2]
            a, b = np.float32(t * (1 - t) * (t - 2) / 6), np.float32((1 - t * t) * (2 - t) / 2)
            c, d = np.float32(t * (1 + t) * (2 - t) / 2), np.float32(t * (t * t - 1) / 6)
            # Numba vectorises a loop only if it writes to neighbouring places.
            for i in range(len(line)):
                real = a * x[i].real + b * x[i + 1].real + c * x[i + 2].real + d * x[i + 3].real
                imag = a * x[i].imag + b * x[i + 1].imag + c * x[i + 2].imag + d * x[i + 3].imag
                line[i] = math.sqrt(real * real + imag * imag)
            for i in range(len(line)):
                amplitudes[row, i, place] = line[i]


@kernel
def _phase_steps(signals: Any, start: int, scale: Any, steps: Singles) -> None:
    """Write `scale` times the angle by which the phase turns in one sample."""
    tiny, one = np.float32(1e-30), np.float32(1)
    a, b, c, d = np.float32(105), np.float32(55), np.float32(90), np.float32(9)
    for row in range(len(steps)):
        x = signals[row, start - 1 :]
        for i in range(steps.shape[1]):
            turn = x[i + 2] * x[i + 1].conjugate() + x[i + 1] * x[i].conjugate()
            size = math.sqrt(turn.real * turn.real + turn.imag * turn.imag) + tiny
            # Unlike `atan2`, Padé's arctangent vectorises. A quarter of the angle keeps it close.
            half = min(turn.imag / (size + turn.real + tiny), np.float32(1e9))
            quarter = half / (one + math.sqrt(one + half * half))
            square = quarter * quarter
            angle = np.float32(4) * quarter * (a + b * square) / (a + square * (c + d * square))
            steps[row, i] = max(scale * angle, tiny)


@kernel
def _add_to_rows(signals: Any, margin: int, logs: Singles, density: Any, squeezed: Any) -> None:
    for row in range(len(logs)):
        x, image, places = signals[row, margin:], squeezed[row], logs[row]
        for i in range(len(places)):
            place = np.uint64(np.int64(places[i] * density + np.float32(1.5)) - 1)
            if place < len(image):  # A negative place has wrapped round to a huge one.
                image[place, i] += x[i]
