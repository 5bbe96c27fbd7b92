"""The rows to use, their rate and their gaps, as a file's time and index columns reveal them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.display import rate_text
from fdcore.core.errors import InputError
from fdcore.data.metadata import Metadata
from fdcore.data.readers.contents import Channel, RateNote, either_rate
from fdcore.data.readers.header import Header
from fdcore.data.readers.table import Column, Place
from fdcore.data.readers.timing import MIN_ROWS, is_in_seconds, looks_like_axis, rate_of, timing
from fdcore.data.units import SECONDS
from fdcore.signal.resampling import same_rate

_BARE_UNITS = (1, 1e-3, 1e-6, 1e-9, 60, 3600, 86_400)
# So many rows at either end may be strays, such as a first sample long before the others.
_STRAYS = 3
_HANDLING = {
    "late": "Its time stamps are late, rounded or in bursts, so the mean rate was taken.",
    "corrected": "Its clock is corrected between blocks, so the rate within them was taken.",
    "uneven": "Its samples are unevenly spaced, so they were resampled to an even rate.",
}


@dataclass(eq=False)
class TimeBase:
    """The times that some columns share. It narrows `rows` to those that are kept.

    A `problem` is an error only for those who choose one of these columns.
    """

    rows: range
    stated: Header
    place: Place
    given: Metadata = field(default_factory=Metadata)
    axes: Sequence[Column] = ()

    def __post_init__(self) -> None:
        self.rate, self.problem, self.notes = self.stated.sample_rate, "", list[str]()
        self.possible_rates: tuple[float, ...] = ()  # Of a time column without a unit.
        self.uneven: Floats | None = None  # Where the samples lie, in steps, if not evenly.
        self._has_times = any(axis.is_time for axis in self.axes)
        try:
            self._trim()
            self._measure()
        except InputError as error:
            self.problem = str(error)

    def channel(self, column: Column, name: str, role: str) -> Channel:
        samples = column.values[self.rows.start : self.rows.stop]
        problem = column.first_gap(name, self.rows, self.place) or self.problem
        if self.uneven is not None and not problem and role not in ("label", "flag"):
            from scipy.interpolate import CubicSpline

            samples = CubicSpline(self.uneven, samples)(np.arange(int(self.uneven[-1]) + 1))
        rates = self.rate, self.possible_rates, self.stated.rate_range
        return Channel(name, samples, role, column.signal_unit, problem, column.alias, *rates)

    def _seconds(self, axis: Column) -> float | None:
        """Return the size of an axis's unit: the user's, else its own, else the title rows'."""
        if axis.is_stamp:
            return 1.0
        if self.given.time_unit and (axis.is_time or not (self._has_times or axis.is_counter)):
            return SECONDS[self.given.time_unit]
        if axis.seconds or axis.written_units or self.stated.sample_rate:
            return axis.seconds
        is_unnamed = not axis.name or axis.name.endswith("[0]")  # A matrix's first column.
        holds_times = axis.is_time or (is_unnamed and not np.all(np.diff(axis.values[:2]) == 1))
        return SECONDS.get(self.stated.time_unit) if holds_times else None

    def _trim(self) -> None:
        """Leave out closing rows without times, and what lies outside `start` and `stop`."""
        length, start, stop = len(self.rows), self.given.start, self.given.stop
        for axis in self.axes:
            end = length - int(np.isfinite(axis.values[: -_STRAYS - 2 : -1]).argmax())
            if end < self.rows.stop and length > 10 * _STRAYS:
                self.rows = range(end)
                self.notes.append(
                    f"From {self.place(end)} on it has no times, so that was left out."
                )
        if start or stop:
            length, self.rows = len(self.rows), range(0)  # Nothing is kept unless the cut succeeds.
            elapsed = self._elapsed(length)
            # A stamp that is rounded down must not move the cut by a sample.
            ends = np.array([start or 0, stop or np.inf]) - 1e-3 * elapsed[-1] / length
            if len(kept := range(*np.searchsorted(elapsed, ends))) < 2:
                raise InputError(
                    f"It lasts {elapsed[-1]:.6g} s, and nothing lies between start and stop."
                )
            self.rows = kept

    def _elapsed(self, length: int) -> Floats:
        """Return each row's seconds since the first, from a time column or else from the rate."""
        rate = self.given.sample_rate or self.stated.sample_rate
        for axis in sorted(self.axes, key=lambda axis: not self._seconds(axis)):
            times = np.fmax.accumulate(np.nan_to_num(axis.values[:length] - axis.values[0]))
            if seconds := self._seconds(axis):
                return times * seconds
            if not rate and is_in_seconds(1 / (np.median(np.diff(times)) or np.inf)):
                return times
        if not rate:
            raise InputError("start and stop are in seconds, so give sample_rate too.")
        return np.arange(length) / rate

    def _measure(self) -> None:
        """Check each axis for lost rows, and find the rate that they agree on."""
        rates: list[float] = []
        unitless: list[tuple[float, ...]] = []
        doubts, handling, uneven = [], "", None
        for axis in self.axes:
            name, seconds = axis.name or "the time or index column", self._seconds(axis)
            values = axis.values[self.rows.start : self.rows.stop]
            # A packet counter or a clock's milliseconds may wrap. A file's only times may not.
            only_counts = self._has_times or axis.is_counter
            is_whole = np.array_equal(first := values[: MIN_ROWS + 1], np.round(first))
            may_wrap = only_counts or is_whole or (axis.name and not seconds)
            if may_wrap and not (axis.is_time or looks_like_axis(values)):
                continue
            if gap := axis.first_gap(name, self.rows, self.place):
                raise InputError(gap)
            if len(values) < 2 or np.ptp(values) == 0:
                continue
            # Nanoseconds since 1970 have more digits than a float.
            times = (values - values.min()).astype(float) if values.dtype.kind in "iu" else values
            measured = timing(np.asarray(times, np.float64))
            if measured.break_at is not None:
                self._drop_strays(axis, name, measured.break_at)
                self._measure()
                return
            if not (seconds or axis.is_time):
                if only_counts or measured.step == 1:
                    continue
                if measured.kind == "uneven":
                    raise InputError(
                        f"{name} climbs unevenly. Give it as time_column, or set that to none."
                    )
            if measured.kind != "even" and not handling:
                handling = _HANDLING[measured.kind]
                uneven = (times - times[0]) / measured.step if measured.kind == "uneven" else None
            if not (rate := rate_of(measured, seconds or 1.0)):
                doubts.append(f"{name}, which is rounded too coarsely")
            elif seconds:
                rates.append(rate)
            elif axis.written_units:
                doubts.append(f"{name}, whose unit is not s, ms, µs, ns or min")
            elif measured.step == 1:  # Rows are often numbered under the heading "time".
                doubts.append(f"{name}, which has no unit")
            else:
                possible = tuple(rate_of(measured, unit) or 0 for unit in _BARE_UNITS)
                doubts.append(f"{name}, which has no unit: it {either_rate(possible)}")
                # Whole numbers may be ticks of any clock, and another column an angle or a length.
                if is_in_seconds(rate) or (axis.is_time and not is_whole):
                    unitless.append(possible)
        self.uneven = uneven
        self.notes += [handling] if handling else []
        self._agree(rates, unitless)
        if not self.rate:
            self.notes += [RateNote(f"No rate was taken from {doubt}.") for doubt in doubts]

    def _drop_strays(self, axis: Column, name: str, row: int) -> None:
        """Leave out the few rows on one side of a pause. Any other jump is a problem."""
        before, after = axis.values[self.rows[row - 1]], axis.values[self.rows[row]]
        strays, kept = sorted([self.rows[:row], self.rows[row:]], key=len)
        if after <= before or len(strays) > _STRAYS or len(kept) <= 30 * _STRAYS:
            seconds = self._seconds(axis) or 0
            middle = (before / 2 + after / 2 - axis.values[0]) * seconds
            at = f"={middle:.7g}" if after > before and seconds else ""
            raise InputError(
                f"Samples are missing, repeated or out of order: {name} jumps in "
                f"{self.place(self.rows[row])}. Keep one side with stop{at} or start{at}. If the "
                "samples are evenly spaced after all, set time_column to none."
            )
        self.rows, place = kept, self.place(strays[0])
        self.notes.append(f"A pause parts {place} from the rest, so it was left out.")

    def _agree(self, rates: list[float], unitless: list[tuple[float, ...]]) -> None:
        """Settle on one rate, from the time columns with a unit, those without, and the titles."""
        known = self.rate or (rates[0] if rates else None)
        for possible in unitless:
            # A rate from elsewhere in the file tells the unit. Ticks of a clock match none.
            fitting = [rate for rate in possible if same_rate(rate, known or 0)]
            if fitting or is_in_seconds(possible[0]):
                rates.append((fitting or possible)[0])
        if self.rate and not (rates and (self.stated.gives_way or self.given.time_column)):
            rates.insert(0, self.rate)
        if rates and not same_rate(min(rates), max(rates)):
            self.rate = None
            raise InputError(
                f"It gives two sampling rates, {rate_text(min(rates))} and {rate_text(max(rates))}."
                " Name the right column in time_column, or set that to none for the stated rate."
            )
        self.rate = rates[0] if rates else None
        self.possible_rates = unitless[0] if unitless and not known else ()
        if self.rate and self.possible_rates:
            self.notes.append(
                "Its times have no unit. They count as seconds unless sample_rate is given."
            )
