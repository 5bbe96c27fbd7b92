"""The speed of the input shaft, from a tachometer, a nominal value or a range."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, Ints, check_positive
from fdcore.core.errors import InputError
from fdcore.machinery.bands import one_channel
from fdcore.machinery.comb import comb_heights, prominence
from fdcore.machinery.machine import FASTEST, SLOWEST, Machine, SpeedRange, Tachometer
from fdcore.machinery.tracking import SpeedTrack, shaft_band, track_speed
from fdcore.signal.framing import split_blocks
from fdcore.signal.spectra import power_spectrum

HARMONICS = 32
# With fewer turns, bearing and mains lines pass for shaft harmonics.
FEWEST_TURNS = 48
BLOCK_TURNS = 128
PADDING = 4
# Robust standard deviations by which the best comb must beat combs at wrong speeds.
LEAST_EVIDENCE = 6.0
LEAD_OVER_RIVAL = 1.2

MOST_MISSED_PULSES = 2
MOST_IRREGULAR_SHARE = 0.2
MOST_DISAGREEMENT = 1.5


def speed_of(
    signals: Floats, sample_rate: float, machine: Machine, tachometer: Tachometer | None
) -> SpeedTrack | None:
    """Return the speed through (channels, samples) by the best means there is, if there is one."""
    n_samples = signals.shape[-1]
    if tachometer is not None:
        n_turns = np.ptp(_turns_at(tachometer, np.array([0, n_samples - 1])))
        edges = np.linspace(0, n_samples - 1, int(n_turns / 2) + 3)
        time = edges / sample_rate
        rpm = 60 * np.gradient(_turns_at(tachometer, edges), time)
    elif machine.rpm_range:
        return track_speed(signals, sample_rate=sample_rate, rpm=machine.rpm_range)
    elif machine.rpm:
        refined = refine_rpm(signals[0], sample_rate=sample_rate, rpm=machine.rpm) or machine.rpm
        time, rpm = np.array([0, n_samples / sample_rate]), np.full(2, refined)
    else:
        return None
    return SpeedTrack(time, rpm, shaft_band(signals[0], sample_rate, rpm.max() / 60))


def shaft_speeds(
    signal: Floats,
    *,
    sample_rate: float,
    machine: Machine,
    tachometer: Tachometer | None,
    starts: Ints,
    length: int,
) -> Floats | None:
    """Return the speed in Hz of each window [start, start + length) of a 1-D signal.

    It is measured by the tachometer if there is one, else refined from `machine.rpm`.
    Without either the answer is None.
    """
    if tachometer is not None:
        last = np.minimum(starts + length, np.size(tachometer.signal)) - 1
        began, ended = _turns_at(tachometer, np.array([starts, last]))
        speeds = (ended - began) / (last - starts) * sample_rate
        if (given := machine.rpm or machine.rpm_range) and len(speeds):
            _check_agreement(60 * speeds, given)
        return speeds
    if machine.rpm is None:
        return None
    return _follow_speed(signal, sample_rate, machine.rpm, starts + length // 2) / 60


def refine_rpm(x: ArrayLike, *, sample_rate: float, rpm: float) -> float | None:
    """Return the speed, from 7% below `rpm` to 5% above, whose harmonics stand out most.

    A comb of 32 shaft harmonics slides over the whitened log spectrum. The answer is None
    where the evidence is weak: under 48 turns, no comb well above those at wrong speeds,
    or two combs that fit about equally well. A long signal gives the median over its blocks.

    >>> turns = 24.6 * np.arange(20_000) / 4000
    >>> x = np.random.default_rng(0).normal(size=20_000) + 4 * (turns % 1)
    >>> round(refine_rpm(x, sample_rate=4000, rpm=1500))
    1476
    """
    signal = one_channel(x, min_samples=1)
    turn = 60 * check_positive("sample_rate", sample_rate) / check_positive("rpm", rpm)
    blocks = split_blocks(signal, wanted=BLOCK_TURNS * turn)
    ratios = [_speed_ratio(block, len(block) / sample_rate * (rpm / 60)) for block in blocks]
    shown = [ratio for ratio in ratios if ratio]
    # Among many blocks, a few show a comb by chance.
    return float(np.median(shown) * rpm) if 2 * len(shown) >= len(blocks) else None


def _speed_ratio(signal: Floats, turns: float) -> float | None:
    """Return the true speed as a share of the nominal one, at which the signal spans `turns`."""
    if not FEWEST_TURNS <= turns <= len(signal) / 8:
        return None
    ratios, scores = _comb_scores(signal, turns)
    scores -= np.median(scores)
    spread = 1.4826 * np.median(np.abs(scores))
    allowed = (ratios >= SLOWEST) & (ratios <= FASTEST)
    ratios, scores = ratios[allowed], scores[allowed]
    best = scores.argmax()
    rival = scores[np.abs(ratios - ratios[best]) > 0.01].max()
    on_edge = best in (0, len(scores) - 1)
    if on_edge or scores[best] <= max(LEAST_EVIDENCE * spread, LEAD_OVER_RIVAL * rival):
        return None
    return float(ratios[best])


def shaft_turns(tachometer: Tachometer) -> Floats:
    """Return the shaft's angle in turns at every sample, counted from the first pulse.

    A pulse or two that the sensor missed is bridged, and a stray one is not counted.
    """
    return _turns_at(tachometer, np.arange(np.size(tachometer.signal), dtype=np.float64))


def _turns_at(tachometer: Tachometer, samples: Floats | Ints) -> Floats:
    pulses_per_turn = check_positive("pulses_per_turn", tachometer.pulses_per_turn)
    signal = one_channel(tachometer.signal, name="The tachometer", min_samples=1)
    times, counts = _count_pulses(_rising_edges(signal))
    # Beyond the outer pulses the shaft keeps its pace, but cannot have reached another pulse.
    periods = np.diff(times) / np.diff(counts)
    before = min(times[0] - periods[0], 0)
    after = max(times[-1] + periods[-1], len(signal) - 1)
    pulses = np.interp(samples, np.r_[before, times, after], np.r_[-1, counts, counts[-1] + 1])
    return np.divide(pulses, pulses_per_turn, out=pulses)


def estimate_turns(x: ArrayLike, *, sample_rate: float, rpm: float) -> Floats:
    """Return the shaft's angle in turns at every sample, without a tachometer.

    It adds up the speed refined from `rpm` every 128 turns, so it follows only a slow drift.
    """
    signal = one_channel(x, min_samples=1)
    check_positive("sample_rate", sample_rate)
    rpm = check_positive("rpm", rpm)
    speeds = _follow_speed(signal, sample_rate, rpm, np.arange(len(signal), dtype=np.float64))
    speeds /= 60 * sample_rate
    speeds[0] = 0
    return np.cumsum(speeds, out=speeds)


def _rising_edges(signal: Floats) -> Floats:
    """Return when the signal climbs from its lower third to its upper, between samples."""
    low, high = signal.min() + np.ptp(signal) * np.array([1 / 3, 2 / 3])
    side = (signal > high).view(np.int8) - (signal < low).view(np.int8)
    changes = np.r_[0, np.flatnonzero(side[1:] != side[:-1]) + 1]
    decided = changes[side[changes] != 0]
    is_high = side[decided] > 0
    edges = decided[1:][is_high[1:] & ~is_high[:-1]]
    if len(edges) < 2:
        raise InputError(
            "The tachometer has fewer than two pulses. Check tacho_channel, or leave it out."
        )
    return edges - (signal[edges] - high) / (signal[edges] - signal[edges - 1])


def _count_pulses(edges: Floats) -> tuple[Floats, Floats]:
    """Return the times of the true pulses, and how many periods lie before each."""
    from scipy.ndimage import median_filter

    gaps = np.diff(edges)
    periods = gaps / median_filter(gaps, size=min(9, len(gaps)), mode="mirror")
    if np.mean(np.abs(periods - 1) > 0.25) > MOST_IRREGULAR_SHARE:
        raise InputError(
            "The tachometer's pulses are too irregular to give a speed. "
            "Check tacho_channel, or leave it out."
        )
    # A stray pulse cuts one period into two short ones.
    stray = np.flatnonzero(np.abs(periods[:-1] + periods[1:] - 1) < 0.2) + 1
    kept = np.delete(np.arange(len(edges)), stray)
    steps = np.rint(np.add.reduceat(periods, kept[:-1]))
    # A longer silence is a stop, not a run of missed pulses.
    steps[(steps < 1) | (steps > MOST_MISSED_PULSES + 1)] = 1
    return edges[kept], np.concatenate([[0], np.cumsum(steps)])


def _check_agreement(measured: Floats, rpm: float | SpeedRange) -> None:
    if not (
        measured.min() / MOST_DISAGREEMENT <= np.max(rpm)
        and np.min(rpm) <= measured.max() * MOST_DISAGREEMENT
    ):
        given = rpm.text if isinstance(rpm, SpeedRange) else f"{rpm:g}"
        raise InputError(
            f"The tachometer gives {np.median(measured):.0f} rpm, but rpm is {given}. "
            "Correct pulses_per_turn or rpm, or leave rpm out."
        )


def _follow_speed(signal: Floats, sample_rate: float, rpm: float, samples: Floats | Ints) -> Floats:
    """Return the rpm at `samples`, interpolated between the blocks that show their speed."""
    n_blocks = round(len(signal) / sample_rate * rpm / 60 / BLOCK_TURNS)
    blocks = np.array_split(signal, np.clip(n_blocks, 1, max(1, len(signal) // 1024)))
    rpm_at = {
        (index + 0.5) * len(signal) / len(blocks): refined
        for index, block in enumerate(blocks)
        if (refined := refine_rpm(block, sample_rate=sample_rate, rpm=rpm)) is not None
    }
    if not rpm_at:
        return np.full(len(samples), float(rpm))
    return np.interp(samples, list(rpm_at), list(rpm_at.values()))


def _comb_scores(signal: Floats, turns: float) -> tuple[Floats, Floats]:
    """Score speeds from 0.8 to 1.25 of nominal; most are wrong, and show what chance gives."""
    # Decimating first keeps the padded transform small.
    length = scipy.fft.prev_fast_len(len(signal), real=True)
    turns *= length / len(signal)
    n_orders = int(min(1.25 * (HARMONICS + 1), 0.4 * length / turns))
    n_low = min(length, scipy.fft.next_fast_len(int(2 * n_orders * turns) + 1, real=True))
    low = scipy.fft.irfft(scipy.fft.rfft(signal[:length] - signal.mean()), n_low)
    bins_per_order = PADDING * turns
    width = int(bins_per_order)
    power = power_spectrum(low, taper="symmetric", padding=PADDING)[: n_orders * width]
    # One step moves the comb's last tooth by half a bin of the unpadded spectrum.
    ratios = np.exp(np.arange(np.log(0.8), np.log(1.25), 1 / (2 * turns * HARMONICS)))
    heights = comb_heights(prominence(power, width), ratios * bins_per_order, HARMONICS)
    # Some comb passes through any line or two, so the highest two prove nothing.
    return ratios, np.sort(heights)[:, :-2].mean(axis=1)
