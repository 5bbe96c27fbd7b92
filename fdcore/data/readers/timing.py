"""Whether values are times, and what they say of the sampling: its step, and lost samples."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fdcore.core.checks import Floats
from fdcore.signal.resampling import RATE_TOLERANCE

MIN_ROWS = 8
PROBE = 2000
_NEARBY = 32  # Rows within which a late stamp is made up for.
_BRIDGED = 2.5  # Steps by which an uneven clock may overshoot without a gap.


@dataclass(frozen=True)
class Timing:
    """A column's mean step and its relative error, or the first row that is out of step.

    With "late" stamps the samples are evenly spaced, and with "uneven" ones they are not.
    A "corrected" clock is set right between blocks of samples, by less than half a step.
    """

    step: float = 0.0
    error: float = 0.0
    break_at: int | None = None
    kind: Literal["even", "late", "corrected", "uneven"] = "even"


def timing(times: Floats) -> Timing:
    """Measure over the whole column, since rounded times make single steps misleading."""
    steps = np.diff(times)
    span = float(times[-1] - times[0])
    mean, spread = span / len(steps), float(np.ptp(steps))
    stride = len(times) // 16 + 1
    if spread <= 0.4 * mean and np.ptp(_lateness(times[::stride], mean * stride)) < mean:
        return Timing(mean, spread / span)
    if steps.min() < 0:
        return Timing(break_at=int((steps < 0).argmax()) + 1)
    usual, resolution = float(np.median(steps)), 1.01 * _resolution(times[-PROBE:])
    misses = np.abs(steps - usual)
    in_block = misses <= max(resolution, 0.001 * usual)
    if 0.99 < in_block.mean() < 1 and misses.max() < usual / 2:
        block_step = float(steps[in_block].mean())
        if abs(block_step / mean - 1) < RATE_TOLERANCE:
            return Timing(block_step, RATE_TOLERANCE / 10, kind="corrected")
    odd = (steps < 0.75 * usual) | (steps > 1.25 * usual)
    # Rounding moves many steps by the last digit; a lost or doubled row moves few.
    is_rounded = max(odd.mean(), odd[-PROBE:].mean()) > 0.01 and odd.sum() > 2
    slack = max(0.25 * usual, resolution * is_rounded)
    near = (usual - slack <= steps) & (steps <= usual + slack)
    is_steady = usual > 0 and near.mean() > 0.9
    longest = float(steps[near].max() if is_steady else np.quantile(steps[steps > 0], 0.9))
    step = float(steps[near if is_steady else steps <= 3 * longest].mean())
    is_exact = is_steady and np.ptp(steps[near]) <= max(2 * resolution, 0.002 * step)
    suspect = steps > step + max(_BRIDGED * step, 1.5 * longest)
    if is_exact:  # A whole step more or less is then a lost or a doubled row.
        suspect[~near] |= np.abs((steps[~near] / step + 0.5) % 1 - 0.5) <= 0.1 + 0.5 * is_rounded
    lateness = _lateness(times, step)
    reach = _NEARBY + int(16 * longest / step)
    for row in (np.flatnonzero(suspect) + 1).tolist():
        excess = steps[row - 1] - step
        reach = max(reach, int(4 * excess / step))
        # A stamp may be late but never early, so the earliest ones show the true clock.
        lasting = lateness[row : row + reach].min() - lateness[max(row - reach, 0) : row].min()
        if lasting / excess > 0.5:
            return Timing(break_at=row)
    blocks = lateness[: len(times) // reach * reach].reshape(-1, reach).min(axis=1)
    drift = float(np.ptp(blocks)) if len(blocks) else 0.0
    if drift > 0.02 * span + 2 * longest:  # The rate itself changes.
        return Timing(break_at=int(np.abs(_lateness(times, mean) - times[0]).argmax()))
    scatter = float(np.ptp(lateness))
    if drift > max(0.75 * step, resolution) and steps.min() > 0:
        return Timing(step, RATE_TOLERANCE / 10, kind="uneven")
    if scatter > 0.03 * span:
        return Timing(mean, scatter / span)
    # A line through all the times is far surer than their two ends.
    step += np.polyfit(
        np.arange(0, len(times), every := len(times) // 20_000 | 1), lateness[::every], 1
    )[0]
    return Timing(float(step), min(spread / span, RATE_TOLERANCE / 2), kind="late")


def rate_of(measured: Timing, seconds: float) -> float | None:
    """Return the roundest rate that the times allow, or None if they are too coarse."""
    if measured.error > RATE_TOLERANCE or measured.step <= 0:
        return None
    rate = 1 / (measured.step * seconds)
    candidates = (float(f"{rate:.{digits}g}") for digits in range(1, 13))
    tolerance = max(measured.error, 1e-10)
    return next(rounded for rounded in candidates if abs(rounded / rate - 1) <= tolerance)


def is_in_seconds(rate: float) -> bool:
    """Whether times without a unit count as seconds, given the rate that this would make.

    A longer step is as likely to be in milliseconds. Days, such as a spreadsheet's dates, give
    multiples of 86,400, and hours give megahertz that are multiples of 3,600.
    """
    return 99 <= rate <= 1.01e7 and round(rate) % (86_400 if rate <= 1.01e6 else 3600) > 0


def mostly_rises(values: np.ndarray) -> bool:
    steps = _first_steps(values)
    return bool(np.count_nonzero(steps < 0) <= 0.05 * steps.size and (steps > 0).any())


def looks_like_axis(values: np.ndarray, *, leading: bool = True) -> bool:
    """Whether values climb steadily, as no vibration does. A few breaks pass.

    Only a table's `leading` column may climb in stairs: further on, that is a temperature.
    """
    if len(values) < MIN_ROWS or not mostly_rises(values):
        return False
    steps = _first_steps(values)
    rises = steps[steps > 0]
    deviations = np.abs((rises if leading else steps) / np.median(rises) - 1)
    even = np.mean(deviations < (1.01 if leading else 0.5)) > 0.8
    # A slow wave, a pulse train or an encoder's angle falls back again and again.
    falls = np.count_nonzero(values[1:] < values[:-1])
    return bool(even and len(rises) >= 3 and falls <= 1 + len(values) // 10**5)


def is_ramp(values: np.ndarray) -> bool:
    """Whether nearly all steps are equal, as in times that restart or a counter that wraps."""
    steps = _first_steps(values)
    if len(steps) < MIN_ROWS:
        return False
    usual = np.median(steps)
    return bool(np.mean(np.abs(steps - usual) < 0.1 * abs(usual)) > 0.95)


def split_clock(columns: list[np.ndarray]) -> Floats | None:
    """Return the seconds in four columns of hours, minutes, seconds and microseconds."""
    if len({len(column) for column in columns}) > 1:
        return None
    for column, limit in zip(columns, (24, 60, 60, 10**6 + 1), strict=True):
        head = column[:PROBE]
        if not np.all((head >= 0) & (head < limit) & (head == np.round(head))):
            return None
    hours, minutes, seconds, micro = (column.astype(np.float64) for column in columns)
    times = (hours - hours[0]) * 3600 + minutes * 60 + seconds + micro * 1e-6
    return times if len(times) >= MIN_ROWS and mostly_rises(times) else None


def _first_steps(values: np.ndarray) -> Floats:
    head = values[:PROBE].astype(np.float64)
    return np.diff(head[np.isfinite(head)])


def _lateness(times: Floats, step: float) -> Floats:
    lateness = np.arange(len(times), dtype=np.float64)
    lateness *= -step
    return np.add(lateness, times, out=lateness)


def _resolution(times: Floats) -> float:
    """Return the last digit that the times were written or stored with."""
    largest = np.abs(times).max()
    single = np.array_equal(times, times.astype(np.float32))
    stored = float(np.spacing(np.float32(largest) if single else largest))
    for decimals in range(10):
        scaled = times * 10.0**decimals
        if np.abs(scaled - np.round(scaled)).max() < 1e-3:
            return max(10.0**-decimals, stored)
    return stored
