"""The rows to use, their rate and their gaps, as a file's time and index columns reveal them."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.display import rate_text
from fdcore.data.readers import clocks
from fdcore.data.readers.contents import RateNote, either_rate
from fdcore.data.readers.header import Header
from fdcore.data.readers.timing import rate_of, timing
from fdcore.data.readers.units import is_in_seconds, written_units
from fdcore.data.units import SECONDS
from fdcore.signal.resampling import same_rate

if TYPE_CHECKING:
    from fdcore.data.readers.columns import Column, Place

_BARE_UNITS = (1, 1e-3, 1e-6, 1e-9, 60, 3600, 86_400)
# So many rows at either end may be strays, such as a first sample long before the others.
_STRAYS = 3
_HANDLING = {
    "late": "Its time stamps are late, rounded or in bursts, so the mean rate was taken.",
    "corrected": "Its clock is corrected between blocks, so the rate within them was taken.",
    "uneven": "Its samples are unevenly spaced, so they were resampled to an even rate.",
}


class TimeBase(NamedTuple):
    rows: range
    rate: float | None
    problem: str = ""
    possible_rates: tuple[float, ...] = ()  # Of a time column without a unit.
    uneven: Floats | None = None  # Where the samples lie, in steps, if they need resampling.


def read_axes(
    axes: list[Column], length: int, stated: Header, place: Place, notes: list[str]
) -> TimeBase:
    rows, given = range(length), stated.given
    if stated.time_unit and not stated.sample_rate:
        axes = [replace(one, unit=stated.time_unit) if _lacks_unit(one) else one for one in axes]
    for axis in axes:
        closing = int(np.isfinite(axis.values[: -_STRAYS - 2 : -1]).argmax())
        if length - closing < rows.stop and length > 10 * _STRAYS:
            rows = range(length - closing)
            notes.append(f"From {place(rows.stop)} on it has no times, so that was left out.")
    if given.start or given.stop:
        rate = given.sample_rate or stated.sample_rate
        if (elapsed := _elapsed(axes, rows, rate, given.time_unit)) is None:
            return TimeBase(
                range(0), None, "start and stop are in seconds, so give sample_rate too."
            )
        # A stamp that is rounded down must not move the cut by a sample.
        ends = np.array([given.start or 0, given.stop or np.inf]) - 1e-3 * elapsed[-1] / len(rows)
        if len(kept := range(*np.searchsorted(elapsed, ends))) < 2:
            problem = f"It lasts {elapsed[-1]:.6g} s, and nothing lies between start and stop."
            return TimeBase(range(0), stated.sample_rate, problem)
        rows = kept
    return _read_rows(axes, rows, stated, place, notes)


def _lacks_unit(axis: Column) -> bool:
    """Whether a column holds times, not row numbers, and says nothing of their unit."""
    is_unnamed = not axis.name or axis.name.endswith("[0]")  # A matrix's first column.
    holds_times = axis.is_time or (is_unnamed and not np.all(np.diff(axis.values[:2]) == 1))
    return holds_times and not (_seconds(axis, None) or written_units(axis.name, axis.unit))


def _elapsed(
    axes: list[Column], rows: range, rate: float | None, unit: str | None
) -> Floats | None:
    """Return each row's seconds since the first, from a time column or else from the rate."""
    for axis in sorted(axes, key=lambda axis: not _seconds(axis, unit)):
        times = np.fmax.accumulate(np.nan_to_num(axis.values[: rows.stop] - axis.values[0]))
        is_seconds = times[-1] > 0 and is_in_seconds(1 / (np.median(np.diff(times)) or np.inf))
        if seconds := _seconds(axis, unit) or float(is_seconds and not rate):
            return times * seconds
    return np.arange(len(rows)) / rate if rate else None


def _seconds(axis: Column, unit: str | None) -> float | None:
    if axis.is_stamp:
        return 1.0
    if unit and (axis.is_time or not clocks.is_counter_name(axis.name)):
        return SECONDS[unit]
    return clocks.seconds_per_unit(axis.name, axis.unit)


def _read_rows(
    axes: list[Column], rows: range, stated: Header, place: Place, notes: list[str]
) -> TimeBase:
    rates: list[float] = []
    unitless: list[tuple[float, ...]] = []
    doubts, handled, uneven = [], list[str](), None
    has_times = any(axis.is_time for axis in axes)
    for axis in axes:
        name, values = axis.name or "the time or index column", axis.values[rows.start : rows.stop]
        seconds = _seconds(axis, stated.given.time_unit if axis.is_time >= has_times else None)
        # A packet counter or a clock's milliseconds may wrap. A file's only times may not.
        is_counter = clocks.is_counter_name(axis.name)
        is_whole = np.array_equal(first := values[: clocks.MIN_ROWS + 1], np.round(first))
        may_wrap = has_times or is_counter or is_whole or (axis.name and not seconds)
        if may_wrap and not (axis.is_time or clocks.looks_like_axis(values)):
            continue
        if gap := axis.first_gap(name, rows, place):
            return TimeBase(rows, stated.sample_rate, gap)
        if len(values) < 2 or np.ptp(values) == 0:
            continue
        # Nanoseconds since 1970 have more digits than a float.
        times = (values - values.min()).astype(float) if values.dtype.kind in "iu" else values
        measured = timing(np.asarray(times, np.float64))
        if (row := measured.break_at) is not None:
            is_gap = times[row] > times[row - 1]
            stray, kept = sorted([rows[:row], rows[row:]], key=len)
            if is_gap and len(stray) <= _STRAYS and len(kept) > 30 * _STRAYS:
                notes.append(f"A pause parts {place(stray[0])} from the rest, so it was left out.")
                return _read_rows(axes, kept, stated, place, notes)
            middle = (values[row - 1] / 2 + values[row] / 2 - axis.values[0]) * (seconds or 0)
            at = f"={middle:.7g}" if is_gap and seconds else ""
            problem = (
                f"Samples are missing, repeated or out of order: {name} jumps in "
                f"{place(rows[row])}. Keep one side with stop{at} or start{at}. If the samples "
                "are evenly spaced after all, set time_column to none."
            )
            return TimeBase(rows, stated.sample_rate, problem)
        if not (seconds or axis.is_time) and (has_times or is_counter or measured.step == 1):
            continue
        if measured.kind == "uneven" and not (seconds or axis.is_time):
            problem = f"{name} climbs unevenly. Give it as time_column, or set that to none."
            return TimeBase(rows, stated.sample_rate, problem)
        if measured.kind != "even" and not handled:
            handled.append(_HANDLING[measured.kind])
            uneven = (times - times[0]) / measured.step if measured.kind == "uneven" else None
        if not (rate := rate_of(measured, seconds or 1.0)):
            doubts.append(f"{name}, which is rounded too coarsely")
        elif seconds:
            rates.append(rate)
        elif written_units(axis.name, axis.unit):
            doubts.append(f"{name}, whose unit is not s, ms, µs, ns or min")
        elif measured.step == 1:  # Rows are often numbered under the heading "time".
            doubts.append(f"{name}, which has no unit")
        else:
            possible = tuple(rate_of(measured, unit) or 0 for unit in _BARE_UNITS)
            doubts.append(f"{name}, which has no unit: it {either_rate(possible)}")
            # Whole numbers may be ticks of any clock, and another column an angle or a distance.
            if is_in_seconds(rate) or (axis.is_time and not is_whole):
                unitless.append(possible)
    base = _agreed(rows, rates, unitless, stated)
    notes += handled
    if not (base.rate or base.problem):
        notes += [RateNote(f"No rate was taken from {doubt}.") for doubt in doubts]
    elif base.possible_rates:
        notes.append("Its times have no unit. They count as seconds unless sample_rate is given.")
    return base._replace(uneven=uneven)


def _agreed(
    rows: range, rates: list[float], unitless: list[tuple[float, ...]], stated: Header
) -> TimeBase:
    """Settle on one rate, from the time columns with a unit, those without, and the titles."""
    known = stated.sample_rate or (rates[0] if rates else None)
    for possible in unitless:
        # A rate from elsewhere in the file tells the unit. Ticks of a clock match none.
        fitting = [rate for rate in possible if same_rate(rate, known or 0)]
        if fitting or is_in_seconds(possible[0]):
            rates.append((fitting or possible)[0])
    if stated.sample_rate and not (rates and (stated.gives_way or stated.given.time_column)):
        rates.insert(0, stated.sample_rate)
    if rates and not same_rate(min(rates), max(rates)):
        problem = (
            f"It gives two sampling rates, {rate_text(min(rates))} and {rate_text(max(rates))}. "
            "Name the right column in time_column, or set that to none for the stated rate."
        )
        return TimeBase(rows, None, problem)
    possible = unitless[0] if unitless and not known else ()
    return TimeBase(rows, rates[0] if rates else None, "", possible)
