"""Lines in the envelope spectra of several bands: how deep each is, and how unlikely by chance."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

import numpy as np
import scipy
from numpy.typing import NDArray

from fdcore.core.checks import Floats
from fdcore.machinery.bands import FilterBank, filter_banks
from fdcore.machinery.demodulation import EnvelopeSpectrum
from fdcore.machinery.envelope import Band
from fdcore.machinery.kurtogram import kurtogram_of
from fdcore.signal.framing import LONGEST_WHOLE
from fdcore.signal.resampling import BAND_LIMIT, TRANSITION, band_limit
from fdcore.signal.spectra import NOISE_BANDWIDTH, correct_scalloping, welch

# Longer segments would split a line that slip or an unsteady speed has broadened.
SEGMENT_TURNS = 64
POINTS_PER_BIN = 4
FLOOR_BINS = 160
HALVINGS = 3
MOST_DECIMATION = 16
# How far from its exact place a known line may peak: this many bins, plus this share of its Hz.
KNOWN_LINE_BINS, KNOWN_LINE_SHARE = 0.5, 0.0015
MAIN_LOBE_BINS = 2
# Noise reaches this significance less than once in a million.
SEEN = 14.0
MAINS = (50.0, 60.0)
SIGNIFICANCES = np.r_[0, np.geomspace(0.01, 690, 63)]


@dataclass(frozen=True, eq=False)
class LineSpectra:
    """Envelope spectra on one frequency grid, a row for each band.

    `depth` is a line's amplitude as a share of the envelope's mean. `significance` is −ln of the
    probability that noise alone stands as far above the local floor. `unexplained` is False on
    the lines of known sources, which `at` then leaves out.
    """

    bands: list[Band]
    whitened: list[bool]
    step: float
    depth: Floats
    significance: Floats
    unexplained: NDArray[np.bool_]

    @property
    def resolution(self) -> float:
        """The width of one bin in Hz."""
        return POINTS_PER_BIN * self.step

    @property
    def frequencies(self) -> Floats:
        return np.arange(self.depth.shape[1], dtype=np.float64) * self.step

    @property
    def level(self) -> float:
        """The height of one line with all the power of the first row."""
        return float(np.linalg.norm(self.depth[0]) / np.sqrt(POINTS_PER_BIN * NOISE_BANDWIDTH))

    def at(self, frequencies: Floats, *, known_too: bool = False) -> tuple[Floats, Floats]:
        """Return depth and significance at frequencies in Hz, each shaped (bands, *frequencies)."""
        points = np.rint(frequencies / self.step).astype(int)
        inside = (points >= MAIN_LOBE_BINS * POINTS_PER_BIN) & (points < self.depth.shape[1])
        points = np.where(inside, points, 0)
        counted = inside if known_too else inside & self.unexplained[:, points]
        return self.depth[:, points] * counted, self.significance[:, points] * counted

    def peaks(self) -> Floats:
        """Return the Hz of the first row's lines that are seen."""
        from scipy.ndimage import maximum_filter1d

        depths, significances = (row[0] for row in self.at(self.frequencies))
        # The reach of the strongest side lobes, which are no lines of their own.
        highest = maximum_filter1d(self.depth[0], 4 * MAIN_LOBE_BINS * POINTS_PER_BIN + 1)
        return self.frequencies[(depths == highest) & (significances > SEEN)]

    def deepest(self) -> Floats:
        """Return each frequency's greatest depth among the bands where it is seen, unexplained."""
        return np.max(self.depth * self.unexplained * (self.significance > SEEN), axis=0)

    def without(
        self, fundamentals: Iterable[float], *, only_if_seen: bool = False
    ) -> "LineSpectra":
        """Mark as known every line that peaks on a harmonic of one of the frequencies.

        With `only_if_seen`, a frequency counts only if it stands out itself in some band.
        """
        n_points = self.depth.shape[1]
        kept = self.unexplained.copy()
        for fundamental in fundamentals:
            # Harmonics this dense cannot be told from what lies between them.
            if fundamental < 3 * MAIN_LOBE_BINS * self.resolution:
                continue
            if only_if_seen and self.at(np.array(fundamental), known_too=True)[1].max() < SEEN:
                continue
            for centre in np.arange(fundamental / self.step, n_points - 1, fundamental / self.step):
                drift = KNOWN_LINE_SHARE * centre
                reach = MAIN_LOBE_BINS * POINTS_PER_BIN + drift
                lobe = slice(int(centre - reach), int(centre + reach) + 2)
                peaks = lobe.start + self.depth[:, lobe].argmax(axis=1)
                known = np.abs(peaks - centre) <= KNOWN_LINE_BINS * POINTS_PER_BIN + drift
                kept[known, lobe] = False
        return replace(self, unexplained=kept)

    def amplitudes(self, row: int) -> Floats:
        """Return one band's spectrum for display, with every line at its full height."""
        return correct_scalloping(self.depth[row], padding=POINTS_PER_BIN)

    def spectrum(self, row: int, marks: dict[str, float]) -> EnvelopeSpectrum:
        depth, unit = 100 * self.amplitudes(row), "Modulation depth (%)"
        return EnvelopeSpectrum(
            self.frequencies, depth, self.bands[row], self.whitened[row], marks, unit
        )


def envelope_lines(
    blocks: Iterable[Floats], *, sample_rate: float, shaft: float, up_to: float, narrowest: float
) -> LineSpectra:
    """Demodulate prewhitened bands, and then the whole and the kurtogram's band as they are.

    Prewhitening removes tones, whose beats would fill the envelope spectrum. It also removes
    impacts that repeat with no slip at all, which the last bands keep. The signal comes in equal
    blocks, the first of which chooses the kurtogram's band. The other arguments are in Hz.
    """
    banks = filter_banks(blocks, sample_rate)
    bank = next(banks)
    widths = [bank.nyquist / 2**halving for halving in range(HALVINGS + 1)]
    levels = [
        ([(i * width / 2, i * width / 2 + width) for i in range(2 * 2**halving - 1)], True)
        for halving, width in enumerate(widths)
        if width >= narrowest or not halving
    ]
    levels.append(([(0.0, bank.nyquist)], False))
    impulsive = kurtogram_of([bank], max(narrowest, widths[-1]))
    if impulsive.kurtosis > 0:
        levels.append(([impulsive.band], False))

    seconds = bank.envelope_seconds
    n_segments = _count_segments(seconds * shaft)
    hop = scipy.fft.next_fast_len(int(2 * up_to * seconds / (n_segments + 1)) + 4, real=True)
    step = (n_segments + 1) / (2 * seconds * POINTS_PER_BIN)

    def level_power(block: FilterBank, bands: list[Band], whiten: bool) -> Floats:
        depths = _relative(
            block.envelopes(bands, whiten=whiten, up_to=up_to), hop * (n_segments + 1)
        )
        return welch(depths, 2 * hop, padding=POINTS_PER_BIN, detrend=True)

    total, n_blocks = np.zeros(1), 0
    for block in chain([bank], banks):
        total = total + np.vstack([level_power(block, *level) for level in levels])
        n_blocks += 1
    power = total[:, : int(up_to / step) + 2] / n_blocks
    return LineSpectra(
        [band for bands, _ in levels for band in bands],
        [whiten for bands, whiten in levels for _ in bands],
        step,
        np.sqrt(power),
        _significance(power, n_segments, n_blocks),
        np.ones(power.shape, bool),
    )


def signal_lines(signal: Floats, *, sample_rate: float, shaft: float, up_to: float) -> LineSpectra:
    """Rate the lines of the signal's own spectrum, in one row whose `depth` is their amplitude."""
    factor = min(int((BAND_LIMIT - TRANSITION) * sample_rate / up_to), MOST_DECIMATION)
    if signal.size > LONGEST_WHOLE and factor > 1:
        signal, sample_rate = (
            band_limit(signal, sample_rate, sample_rate / factor),
            sample_rate / factor,
        )
    n_segments = min(_count_segments(signal.size / sample_rate * shaft), signal.size // 8)
    hop = scipy.fft.prev_fast_len(signal.size // (n_segments + 1), real=True)
    step = sample_rate / (2 * hop * POINTS_PER_BIN)
    scale = np.abs(signal).max() or 1.0
    power = welch(signal / scale, 2 * hop, padding=POINTS_PER_BIN, detrend=True)
    power = power[None, : int(up_to / step) + 2]
    amplitude, significance = scale * np.sqrt(power), _significance(power, signal.size // hop - 1)
    return LineSpectra(
        [(0.0, up_to)], [False], step, amplitude, significance, np.ones(power.shape, bool)
    )


def _count_segments(turns: float) -> int:
    return max(1, round(2 * turns / SEGMENT_TURNS) - 1)


def _relative(envelopes: NDArray[np.float32], length: int) -> Floats:
    """Return each envelope's variation as a share of its mean, resampled to `length`."""
    spectra = scipy.fft.rfft(envelopes)[:, : length // 2]
    means = spectra[:, :1].real.copy()
    spectra[:, 0] = 0
    return scipy.fft.irfft(spectra / np.where(means, means, 1), length, norm="forward")


def _significance(power: Floats, n_segments: int, n_blocks: int = 1) -> Floats:
    """Rate each point against the running median, by the gamma law of averaged noise spectra."""
    from scipy.ndimage import median_filter

    # Neighbouring Hann segments correlate by 1/6, so they count for a little less than one each.
    shape = n_blocks * n_segments / (1 + 2 * (1 - 1 / n_segments) / 36)
    bins = power[:, ::POINTS_PER_BIN]
    size = min(FLOOR_BINS, bins.shape[1])
    floor = np.array([median_filter(row, size=size, mode="reflect") for row in bins])
    floor = np.repeat(floor, POINTS_PER_BIN, axis=1)[:, : power.shape[1]]
    scaled = scipy.special.gammaincinv(shape, 0.5) * power / (floor + 1e-20)
    # The law is smooth, so a table of it is as good and far quicker.
    return np.interp(scaled, _noise_heights(shape), SIGNIFICANCES)


@lru_cache(maxsize=32)
def _noise_heights(shape: float) -> Floats:
    return scipy.special.gammainccinv(shape, np.exp(-SIGNIFICANCES))
