"""The shaft's speed from the vibration alone, steady or changing, within a given range.

A comb of the shaft's first harmonics slides over a spectrogram, and the best path through time
is a guess at how the speed changes. A steady speed is another guess. Each is judged alike: the
signal is resampled as if the guess were true, and the comb slides over its long spectrum, where
only a true guess leaves sharp lines.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from fdcore.core.checks import Floats, as_signal, check_positive
from fdcore.core.display import Displayable
from fdcore.core.errors import InputError
from fdcore.machinery.comb import NOISE_PROMINENCE, comb_heights, prominence
from fdcore.machinery.lines import MAINS
from fdcore.machinery.machine import SpeedRange, as_speed
from fdcore.signal.framing import BLOCK_SAMPLES, frame
from fdcore.signal.resampling import BAND_LIMIT, band_limit
from fdcore.signal.spectra import welch

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

Spectra = NDArray[np.complex64]  # (channels, frames, points)

# The lowest harmonics are the shaft's own. Higher up, the lines of bearings and gears compete.
WEIGHTS = np.arange(1, 6) ** -0.5
FRAME_TURNS, LONG_TURNS = 12, 64
PADDING = 8
OVERSAMPLING = 4
MOST_READINGS = 5
# The speeds that a path may take are this far apart, at first and then when it is refined.
COARSE_STEP, FINE_STEP = 0.005, 0.001
# A path moves by at most this many steps between frames, and pays this for each squared step.
MOST_STEPS, STIFFNESS = 20, 0.005
# Speeds that differ by less than this share are one reading. The range is widened by as much.
SAME_SPEED = 0.03
# A reading is sure if its comb scores this much, and no other reaches this share of its score.
LEAST_SCORE, RIVAL_SHARE = 1.5, 0.7


@dataclass(frozen=True, eq=False, repr=False)
class SpeedTrack(Displayable):
    """The shaft's speed in `rpm` at each `time`, in seconds from the first sample."""

    time: Floats
    rpm: Floats
    signal: Floats
    """The first channel's lowest orders, as `shaft_band` gives them, for the spectrogram."""
    unsure: bool = False
    """Whether the shaft's lines are too faint, or another speed fits about as well."""
    rival: float | None = None
    """That other speed's mean in rpm, if there is one."""

    @property
    def mean(self) -> float:
        """The mean speed in rpm."""
        return float(np.average(self.rpm, weights=np.gradient(self.time)))

    @property
    def is_steady(self) -> bool:
        return bool(np.ptp(self.rpm) == 0)

    @property
    def is_run_up(self) -> bool:
        """Whether the speed rises or falls by so much that a plain spectrum has no sharp lines."""
        return bool(self.rpm.std() > SAME_SPEED * self.mean)

    def turns(self, n_samples: int, sample_rate: float) -> Floats:
        """Return the shaft's angle in turns at every sample, as order tracking needs it."""
        steps = np.interp(np.arange(n_samples) / sample_rate, self.time, self.rpm)
        return (np.cumsum(steps) - steps[0]) / (60 * sample_rate)

    def summary(self) -> dict[str, str]:
        speed = f"{self.mean:,.0f} rpm"
        if not self.is_steady:
            speed += f" on average, from {self.rpm[0]:,.0f} at first to {self.rpm[-1]:,.0f}"
        if self.rival:
            speed += f"; unsure, since {self.rival:,.0f} rpm fits about as well"
        elif self.unsure:
            speed += "; unsure, since the shaft's lines are faint"
        return {"Speed": speed}

    def table(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({"Time (s)": self.time, "Speed (rpm)": self.rpm})

    def plot(self) -> Figure:
        """Return the spectrogram, with the speed drawn on it."""
        from fdcore.plots.signals import plot_run_up

        return plot_run_up(self)


class _Reading(NamedTuple):
    score: float
    hertz: Floats


def track_speed(
    x: ArrayLike, *, sample_rate: float, rpm: float | tuple[float, float]
) -> SpeedTrack:
    """Follow the shaft's speed through a recording that has no tachometer.

    Look at the result's `unsure` before you rely on it.

    Args:
        x: Of shape (samples,) or (channels, samples).
        sample_rate: In Hz.
        rpm: The (lowest, highest) speed that the shaft can have, or one number for a nameplate's
            speed. A range wider than a factor of two may hold both the speed and its double.

    >>> seconds = np.arange(20_000) / 2000
    >>> x = np.random.default_rng(0).normal(size=20_000) + 4 * ((20 + seconds / 2) * seconds % 1)
    >>> speed = track_speed(x, sample_rate=2000, rpm=(1000, 2000))
    >>> speed.rpm[[0, -1]].round(-2).tolist(), speed.unsure
    ([1200.0, 1800.0], False)
    """
    signals = np.atleast_2d(as_signal(x, min_samples=16))
    if signals.ndim > 2 or len(signals) > signals.shape[-1]:
        raise InputError(f"x must be (samples,) or (channels, samples); got {signals.shape}.")
    sample_rate, given = check_positive("sample_rate", sample_rate), as_speed(rpm)
    span = given if isinstance(given, SpeedRange) else SpeedRange.around(given)
    low, high = span.low / 60 / (1 + SAME_SPEED), span.high / 60 * (1 + SAME_SPEED)
    middle, seconds = float(np.sqrt(low * high)), signals.shape[-1] / sample_rate
    slow = shaft_band(signals, sample_rate, high)
    if seconds * middle < FRAME_TURNS or high > BAND_LIMIT * sample_rate:
        return SpeedTrack(np.array([0, seconds]), np.full(2, 60 * middle), slow[0], unsure=True)

    band = _ShaftBand.of(slow, seconds)
    time = np.linspace(0, seconds, round(4 * seconds * middle / FRAME_TURNS) + 1)
    constant = np.full(time.size, middle)
    # Hum would hold a path in place. A steady shaft may share its lines, and so keeps them.
    quiet = band.without_hum()
    paths = quiet.paths(time, low, high)
    steady = quiet.readings(time, constant, low, high)
    changing = [reading for path in paths for reading in quiet.readings(time, path, low, high)]
    best = max(changing, key=lambda reading: reading.score, default=steady[0])
    # A path is free to chase noise, so it must beat every steady speed clearly.
    if best.score < max(LEAST_SCORE, steady[0].score / RIVAL_SHARE):
        steady = band.readings(time, constant, low, high)
        best = steady[0]
    if best.score < LEAST_SCORE:
        return SpeedTrack(time, 60 * best.hertz, slow[0], unsure=True)
    others = [
        reading
        for reading in steady + changing
        if np.quantile(np.abs(np.log(reading.hertz / best.hertz)), 0.2) > SAME_SPEED
    ]
    rival = max(others, key=lambda reading: reading.score, default=None)
    if rival is None or rival.score < RIVAL_SHARE * best.score:
        return SpeedTrack(time, 60 * best.hertz, slow[0])
    return SpeedTrack(time, 60 * best.hertz, slow[0], True, 60 * float(rival.hertz.mean()))


def shaft_band(signals: Floats, sample_rate: float, hertz: float) -> Floats:
    """Resample to the lowest rate that holds the comb of a shaft at so many Hz."""
    rate = min(sample_rate, (WEIGHTS.size + 2) * hertz / BAND_LIMIT)
    # A recording of less than a turn must still keep some samples.
    return band_limit(signals, sample_rate, max(rate, 8 * sample_rate / signals.shape[-1]))


@dataclass(frozen=True, eq=False)
class _ShaftBand:
    """The band of a recording that holds the comb, sampled finely enough to interpolate."""

    signals: Floats
    seconds: float

    @classmethod
    def of(cls, signals: Floats, seconds: float) -> Self:
        centred = signals - signals.mean(axis=-1, keepdims=True)
        spectrum = scipy.fft.rfft(centred / (np.abs(centred).max() or 1.0))
        return cls(scipy.fft.irfft(spectrum, OVERSAMPLING * signals.shape[-1]), seconds)

    def without_hum(self) -> _ShaftBand:
        spectrum = scipy.fft.rfft(self.signals)
        hertz = np.arange(spectrum.shape[-1]) / self.seconds
        for mains in MAINS:
            offset = np.abs(hertz - mains * np.rint(hertz / mains))
            spectrum[:, offset < FINE_STEP * hertz + 1 / self.seconds] = 0
        return _ShaftBand(scipy.fft.irfft(spectrum, self.signals.shape[-1]), self.seconds)

    def paths(self, time: Floats, low: float, high: float) -> list[Floats]:
        """Return the best path in Hz with the steady lines left in, and without them."""
        middle = np.sqrt(low * high)
        ratios = np.exp(np.arange(np.log(low / middle), np.log(high / middle), COARSE_STEP))
        centres, spectra = self._frames(time, np.full(time.size, middle), high / middle)
        if centres.size < 4:
            return []
        heights = _prominence(spectra)
        # The lines of the machine next door stay put during a run-up.
        moving = np.maximum(heights - np.quantile(heights, 0.2, axis=0), 0)
        rough = [middle * _best_path(image, ratios, centres, time) for image in (heights, moving)]
        del spectra, heights, moving  # A long recording needs their memory.
        paths = []
        for path in rough:
            near = np.exp(np.arange(-SAME_SPEED, SAME_SPEED, FINE_STEP))
            places, straightened = self._frames(time, path)
            path *= _best_path(_prominence(straightened), near, places, time)
            places, straightened = self._frames(time, path)
            paths.append(path * _phase_drift(straightened, places, time))
        return paths

    def readings(self, time: Floats, hertz: Floats, low: float, high: float) -> list[_Reading]:
        """Return the best multiples of a guessed speed that lie within the range."""
        from scipy.ndimage import maximum_filter1d

        _, signals, per_turn = self._by_angle(time, hertz)
        segment = min(LONG_TURNS * per_turn, signals.shape[-1])
        points = PADDING * segment / per_turn
        power = welch(signals, segment, padding=PADDING, detrend=True)
        slowest, fastest = np.quantile(hertz, [0.1, 0.9])
        limits = np.log([low / slowest, high / fastest])
        ratios = np.exp(np.arange(limits.min(), limits.max() + FINE_STEP, FINE_STEP / 4))
        scores = _comb(prominence(power, int(points)).mean(axis=0), ratios * points)
        nearby = maximum_filter1d(scores, round(4 * SAME_SPEED / FINE_STEP))
        peaks = np.flatnonzero((scores == nearby) & (np.diff(scores, prepend=np.inf) != 0))
        return [
            _Reading(float(scores[peak]) - NOISE_PROMINENCE, ratios[peak] * hertz)
            for peak in peaks[np.argsort(-scores[peaks])[:MOST_READINGS]]
        ]

    def _frames(self, time: Floats, hertz: Floats, reach: float = 1) -> tuple[Floats, Spectra]:
        """Return the frames' times and spectra, against the orders of a guessed speed.

        The spectra hold the comb of any speed up to `reach` times the guess.
        """
        instants, signals, per_turn = self._by_angle(time, hertz)
        length = FRAME_TURNS * per_turn
        signals = np.pad(signals, [(0, 0), (0, max(0, length - signals.shape[-1]))])
        frames = frame(signals.astype(np.float32), length, hop=length // 4)
        taper = np.hanning(length).astype(np.float32)
        kept = int((WEIGHTS.size * reach + 3) * PADDING * FRAME_TURNS)
        spectra = [
            scipy.fft.rfft(batch * taper, PADDING * length)[..., :kept].copy()
            for batch in np.array_split(frames, frames.size // BLOCK_SAMPLES + 1, axis=1)
        ]
        return instants[length // 2 :: length // 4][: frames.shape[1]], np.hstack(spectra)

    def _by_angle(self, time: Floats, hertz: Floats) -> tuple[Floats, Floats, int]:
        """Resample at equal steps of angle. Return their times, the samples and those a turn."""
        sampled = np.linspace(0, self.seconds, self.signals.shape[-1], endpoint=False)
        turns = np.cumsum(np.interp(sampled, time, hertz)) * sampled[1]
        per_turn = 4 * int(1 / (OVERSAMPLING * sampled[1] * hertz.min()) / 4 + 1)
        instants = np.interp(np.arange(turns[0], turns[-1], 1 / per_turn), turns, sampled)
        signals = np.array([np.interp(instants, sampled, signal) for signal in self.signals])
        return instants, signals, per_turn


def _prominence(spectra: Spectra) -> Floats:
    batches = np.array_split(spectra, min(spectra.shape[1], spectra.size // BLOCK_SAMPLES + 1), 1)
    powers = (np.square(np.abs(batch), dtype=np.float64) for batch in batches)
    return np.vstack(
        [prominence(power, 2 * PADDING * FRAME_TURNS).mean(axis=0) for power in powers]
    )


def _comb(heights: Floats, spacings: Floats) -> Floats:
    return comb_heights(heights, spacings, WEIGHTS.size) @ (WEIGHTS / WEIGHTS.sum())


def _best_path(heights: Floats, ratios: Floats, centres: Floats, time: Floats) -> Floats:
    """Choose one of the `ratios` for each frame by Viterbi's method, and return it at `time`."""
    from scipy.ndimage import grey_dilation

    totals = _comb(heights, ratios * PADDING * FRAME_TURNS)
    costs = STIFFNESS * np.arange(-MOST_STEPS, MOST_STEPS + 1) ** 2
    for row in range(1, len(totals)):
        totals[row] += grey_dilation(totals[row - 1], structure=-costs, mode="nearest")
    path = [totals[-1].argmax()]
    for row in totals[-2::-1]:
        path.append((row - STIFFNESS * (np.arange(ratios.size) - path[-1]) ** 2).argmax())
    return _smoothed(ratios[path[::-1]], centres, time)


def _phase_drift(spectra: Spectra, centres: Floats, time: Floats) -> Floats:
    """Return the true speed as a share of a close guess, from how its harmonics' phases drift.

    Unlike a peak's place, a phase has errors that do not add up, so the orders come out sharp.
    """
    harmonics = np.arange(1, WEIGHTS.size + 1)
    lines = spectra.take(harmonics * PADDING * FRAME_TURNS, axis=-1, mode="clip")
    cycles = np.angle(np.sum(lines[:, 1:] * lines[:, :-1].conj(), axis=0)) / (2 * np.pi)
    errors = cycles / (harmonics * FRAME_TURNS / 4)
    # The phase of a missing harmonic is noise, which must count for nearly nothing.
    trust = (harmonics / (np.mean(cycles**2, axis=0) + 1e-9)) ** 2
    return _smoothed(1 + errors @ trust / trust.sum(), (centres[1:] + centres[:-1]) / 2, time)


def _smoothed(ratios: Floats, centres: Floats, time: Floats) -> Floats:
    """Interpolate the frames' ratios. No frame is centred on an end, so there they carry on."""
    levels = np.pad(np.log(ratios), 4, mode="reflect", reflect_type="odd")
    levels = np.convolve(levels, np.hanning(7)[1:-1] / 3, mode="valid")
    return np.exp(np.interp(time, np.pad(centres, 2, mode="reflect", reflect_type="odd"), levels))
