"""Each machine's readings in order of time, with its channels and units lined up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdcore.core.checks import Floats
from fdcore.data.timelines import Timeline
from fdcore.data.times import Time
from fdcore.data.units import UNITS, conversion
from fdcore.monitoring.indicators import RATIOS, is_band
from fdcore.monitoring.readings import Point


@dataclass(frozen=True, eq=False)
class History:
    """One asset. `values` is (recordings, channels, indicators), in each channel's unit.

    `rows` tells which of a recording's own channels each one is, or −1 where it is missing.
    """

    asset: str
    points: tuple[Point, ...]
    times: tuple[Time | None, ...]
    channels: tuple[str, ...]
    units: tuple[str, ...]
    indicators: tuple[str, ...]
    values: NDArray[np.float32]
    rows: NDArray[np.int16]

    @property
    def names(self) -> list[str]:
        return [point.member.name for point in self.points]

    @property
    def places(self) -> list[Any]:
        """Where each recording lies on a chart: its date, hours, time, or number from 1."""
        if isinstance(first := self.times[0], timedelta):
            return [(time - first).total_seconds() / 3600 for time in self.times]  # type: ignore[operator, union-attr]
        return list(range(1, len(self.times) + 1) if first is None else self.times)

    def elapsed(self) -> tuple[Floats, str]:
        """Return the time since the first recording, and its unit."""
        places = self.places
        if isinstance(places[0], datetime):
            return np.array([(one - places[0]) / timedelta(hours=1) for one in places]), "hours"
        units = {timedelta: "hours", float: "units of time"}
        return np.array(places, float) - places[0], units.get(type(self.times[0]), "recordings")

    def unit_of(self, channel: int, indicator: str) -> str:
        if indicator in RATIOS:
            return ""
        return "mm/s" if indicator == "velocity" else self.units[channel]

    def series(self, channel: int, indicator: str) -> Floats:
        return self.values[:, channel, self.indicators.index(indicator)].astype(np.float64)

    def scale(self, index: int, channel: int) -> float:
        """Return the factor from a recording's unit to the channel's, or 1 if there is none."""
        return _scale(
            self.points[index].reading.units[self.rows[index, channel]], self.units[channel]
        )


def histories(timelines: Sequence[Timeline], points: Sequence[Point]) -> list[History]:
    measured, found = {point.member.name: point for point in points}, []
    for timeline in timelines:
        pairs = zip(timeline.members, timeline.times, strict=True)
        if timed := [(measured[one.name], time) for one, time in pairs if one.name in measured]:
            found.append(_lined_up(timeline.asset, *zip(*timed, strict=True)))
    return found


def _lined_up(asset: str, points: tuple[Point, ...], times: tuple[Time | None, ...]) -> History:
    units, known = dict[str, str](), dict[tuple[object, ...], list[int]]()
    places = []
    for point in points:
        reading = point.reading
        if (setup := (reading.channels, reading.units)) not in known:
            names = [_known_as(name, reading.channels, units) for name in reading.channels]
            for name, unit in zip(names, reading.units, strict=True):
                units[name] = units.get(name) or unit
            known[setup] = [list(units).index(name) for name in names]
        places.append(known[setup])
    lists = dict.fromkeys(point.reading.indicators for point in points)
    indicators = sorted(
        dict.fromkeys(name for names in lists for name in names),
        key=lambda name: float(name.split()[1]) if is_band(name) else 0,
    )
    columns = {names: [indicators.index(name) for name in names] for names in lists}
    has_unit = np.array([name not in (*RATIOS, "velocity") for name in indicators])
    values = np.full((len(points), len(units), len(indicators)), np.nan, np.float32)
    rows, wanted = np.full(values.shape[:2], -1, np.int16), tuple(units.values())
    for index, (point, channels) in enumerate(zip(points, places, strict=True)):
        reading = point.reading
        values[index][np.ix_(channels, columns[reading.indicators])] = reading.values
        rows[index, channels] = range(len(channels))
        for unit, channel in zip(reading.units, channels, strict=True):
            if unit != wanted[channel]:
                values[index, channel, has_unit] *= _scale(unit, wanted[channel])
    return History(asset, points, times, tuple(units), wanted, tuple(indicators), values, rows)


def _known_as(name: str, siblings: Sequence[str], known: dict[str, str]) -> str:
    """Match names that differ only in case, or in a record's number as X097_DE_time does."""

    def bare(text: str) -> str:
        return re.sub(r"\d{3,}", "#", text.casefold())

    is_unique = [bare(one) for one in siblings].count(bare(name)) == 1
    alike = [one for one in known if bare(one) == bare(name)]
    return alike[0] if is_unique and len(alike) == 1 else name


def _scale(unit: str, wanted: str) -> float:
    alike = unit and wanted and UNITS[unit].quantity == UNITS[wanted].quantity
    return conversion(unit, wanted) if alike else 1.0
