"""Sorting a file's columns into signals, clocks and the rest. Every tabular format ends here."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fdcore.data import limits
from fdcore.data.readers import clocks
from fdcore.data.readers.contents import Channel, Contents
from fdcore.data.readers.spelling import plain_name
from fdcore.data.readers.stated import Stated, is_rate_name
from fdcore.data.recording import listed, rate_text, same_rate

Place = Callable[[int], str]

_SPEED = re.compile(r"(shaft|motor)?(speed)?rpm")
_FREQUENCY = re.compile(r"f(req(uency)?)?k?hz|freq(uency)?")
_LABEL = re.compile(r"labels?|class(es)?|target|fault(type)?|condition|specimen")


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, with NaN where a cell held none. `bad_cell` is the first such cell's text."""

    name: str
    values: np.ndarray
    unit: str = ""
    bad_cell: str | None = None
    is_stamp: bool = False  # Dates or times of day, turned into seconds.


def sample_place(index: int) -> str:
    return f"row {index + 1}"


def matrix_columns(name: str, array: np.ndarray) -> list[Column]:
    """Split a vector or matrix into columns. Time runs along its longer side."""
    if array.ndim == 1:
        return [Column(name, array)]
    rows = array.T if array.shape[0] >= array.shape[1] else array
    limits.check_limit("channels", len(rows), limits.MAX_CHANNELS)
    return [Column(name and f"{name}[{index}]", row) for index, row in enumerate(rows)]


def sort_columns(columns: list[Column], stated: Stated, place: Place = sample_place) -> Contents:
    contents = Contents(notes=list(stated.notes), rpm=stated.rpm)
    clock = clocks.split_clock([column.values for column in columns])
    if clock is not None and len(columns) > 4:
        contents.notes.append("The first four columns are a clock, not signals.")
        axes, columns = [Column("the clock", clock, "s", is_stamp=True)], columns[4:]
    else:
        axes = _axes(columns)
        columns = [column for column in columns if column not in axes]
        if axes:
            names = listed([axis.name or "an unnamed column" for axis in axes])
            contents.notes.append(f"Taken as time or index, not as signals: {names}.")
    if any(_FREQUENCY.fullmatch(plain_name(axis.name)) for axis in axes):
        return Contents(notes=["It runs along frequency, so it is a spectrum, not a time record."])
    contents.has_axis = any(clocks.looks_like_axis(axis.values) for axis in axes)
    signals = []
    for column in columns:
        name, typical = plain_name(column.name), column.values[0]
        if is_rate_name(name) and typical > 0 and np.all(column.values == typical):
            stated = stated.within(Stated(float(typical)))
        elif _SPEED.fullmatch(name) and (speed := _steady_speed(column.values)):
            contents.rpm = contents.rpm or speed
            contents.notes.append(f"{column.name} is the shaft speed, not a signal.")
        elif _LABEL.fullmatch(name) and np.all(column.values == np.round(column.values)):
            contents.notes.append(f"{column.name} is not a signal; a file gets one label.")
        else:
            signals.append(column)
    timings = {
        length: _read_axes(
            [one for one in axes if len(one.values) == length], stated, place, contents
        )
        for length in {len(column.values) for column in signals}
    }
    for index, column in enumerate(signals):
        its_rate, problem = timings[len(column.values)]
        name = column.name or f"channel {index}"
        problem = _first_gap(column, name, place) or problem
        contents.channels.append(Channel(name, column.values, its_rate, problem))
    return contents


def checked_channel(column: Column, sample_rate: float | None) -> Channel:
    """Make a channel of a column that its format declares to be a signal."""
    gap = _first_gap(column, column.name, sample_place)
    return Channel(column.name, column.values, sample_rate, gap)


def _first_gap(column: Column, name: str, place: Place) -> str:
    finite = np.isfinite(column.values)
    if finite.all():
        return ""
    index = int(finite.argmin())
    cell = str(column.values[index]) if column.bad_cell is None else column.bad_cell
    found = f"holds {cell[:40]!r}, which is not a usable number," if cell else "has no value"
    return f"{name} {found} in {place(index)}. Repair it, or cut the recording there."


def _axes(columns: list[Column]) -> list[Column]:
    def by_name(column: Column) -> bool:
        if column.is_stamp or clocks.is_counter_name(column.name):
            return True
        # A column named T may well be a temperature or a torque.
        certain = len(plain_name(column.name)) > 3 or clocks.is_bare_stamp_name(column.name)
        return clocks.is_time_name(column.name) and (certain or clocks.mostly_rises(column.values))

    def by_values(column: Column) -> bool:
        is_axis = clocks.looks_like_axis(column.values, leading=column is columns[0])
        return is_axis and not _SPEED.search(plain_name(column.name))

    named = [column for column in columns if by_name(column)]
    axes = [column for column in columns if column in named or by_values(column)]
    return axes if len(axes) < len(columns) else named


def _steady_speed(values: np.ndarray) -> float | None:
    """Return the mean of a column of speeds. A pulse train named rpm stays a channel."""
    mean = float(values.mean())
    return mean if mean > 10 and values.std() < 0.2 * mean else None


def _read_axes(
    axes: list[Column], stated: Stated, place: Place, contents: Contents
) -> tuple[float | None, str]:
    """Return the rate, and any problem that the time and index columns reveal."""
    rates = []
    named_times = [axis for axis in axes if axis.is_stamp or clocks.is_time_name(axis.name)]
    for axis in axes:
        name = axis.name or "the time or index column"
        is_time = axis in named_times
        if not (is_time or clocks.looks_like_axis(axis.values)):
            continue
        if gap := _first_gap(axis, name, place):
            return stated.sample_rate, gap
        if len(axis.values) < 2 or np.ptp(axis.values) == 0:
            continue
        # Nanoseconds since 1970 have more digits than a float.
        origin = axis.values.min() if axis.values.dtype.kind in "iu" else 0
        measured = clocks.timing((axis.values - origin).astype(np.float64, copy=False))
        if measured.break_at is not None:
            return stated.sample_rate, (
                f"Samples are missing, repeated or out of order: {name} jumps in "
                f"{place(measured.break_at)}. Cut the recording there or, if the samples are "
                "evenly spaced after all, delete that column."
            )
        seconds = clocks.seconds_per_unit(axis.name, axis.unit)
        if not is_time and (named_times or clocks.is_counter_name(axis.name)):
            continue
        in_seconds = clocks.SHORTEST_BARE_STEP <= measured.step <= clocks.LONGEST_BARE_STEP
        if seconds is None and not in_seconds:
            if measured.step != 1 or is_time:
                contents.notes.append(f"No rate was taken from {name}, which has no unit.")
        elif rate := clocks.rate_of(measured, seconds or 1.0):
            in_milliseconds = not seconds and same_rate(1000 * rate, stated.sample_rate or 0)
            rates.append(1000 * rate if in_milliseconds else rate)
        else:
            contents.notes.append(f"No rate was taken from {name}, which is rounded too coarsely.")
    if stated.sample_rate and not (stated.is_rounded and rates):
        rates.insert(0, stated.sample_rate)
    if rates and not same_rate(min(rates), max(rates)):
        return None, (
            f"It gives two sampling rates, {rate_text(min(rates))} and {rate_text(max(rates))}. "
            "Correct or delete the time column or the stated rate."
        )
    return (rates[0] if rates else None), ""
