"""One machine's readings in order of time, with its channels and units lined up."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdcore.core.checks import Floats
from fdcore.data.times import Time
from fdcore.data.units import UNITS, conversion
from fdcore.monitoring.indicators import INDICATORS, RATIOS
from fdcore.monitoring.readings import Point


@dataclass(frozen=True, eq=False)
class History:
    """One machine. `values` is (recordings, channels, `INDICATORS`), in each channel's unit.

    `rows` tells which of a recording's own channels each one is, or −1 where it is missing.
    `scales` holds the factor from that recording's unit to the channel's.
    """

    asset: str
    points: Sequence[Point]
    times: Sequence[Time | None]
    channels: tuple[str, ...]
    units: tuple[str, ...]
    values: NDArray[np.float32]
    rows: NDArray[np.int16]
    scales: Floats

    @cached_property
    def names(self) -> list[str]:
        return [point.member.name for point in self.points]

    @property
    def is_dated(self) -> bool:
        return isinstance(self.times[0], datetime)

    @property
    def readable(self) -> list[int]:
        return [index for index, point in enumerate(self.points) if not point.failure]

    @cached_property
    def places(self) -> list[Any]:
        """Where each recording lies on a chart: its date, hours, time, or number from 1."""
        if isinstance(first := self.times[0], timedelta):
            return [(time - first).total_seconds() / 3600 for time in self.times]  # type: ignore[operator, union-attr]
        return list(range(1, len(self.times) + 1) if first is None else self.times)

    def elapsed(self) -> tuple[Floats, str]:
        """Return the time since the first recording, and its unit."""
        places = self.places
        if self.is_dated:
            return np.array([(place - places[0]) / timedelta(hours=1) for place in places]), "hours"
        units = {timedelta: "hours", float: "units of time"}
        return np.array(places, float) - places[0], units.get(type(self.times[0]), "recordings")

    def fact(self, name: str) -> Floats:
        """Return a number of every reading, such as its rpm, with NaN where it is unknown."""
        return np.array([getattr(point.reading, name) for point in self.points], float)

    def by_channel(self, name: str) -> NDArray[np.object_]:
        """Line up a fact of each reading's own channels, with None where one is missing."""
        lined_up = np.full(self.rows.shape, None)
        for index, channel in np.argwhere(self.rows >= 0).tolist():
            own = getattr(self.points[index].reading, name)
            lined_up[index, channel] = own[self.rows[index, channel]]
        return lined_up


def line_up(asset: str, points: Sequence[Point], times: Sequence[Time | None]) -> History:
    """A channel whose unit changes to another quantity becomes another channel."""
    units, setups = dict[str, str](), dict[object, list[int]]()
    for reading in (point.reading for point in points):
        if (reading.channels, reading.units) in setups:
            continue
        setups[reading.channels, reading.units] = []
        for own_name, unit in zip(reading.channels, reading.units, strict=True):
            name = _known_as(own_name, reading.channels, units)
            if unit and units.get(name) and UNITS[unit].quantity != UNITS[units[name]].quantity:
                name = f"{name} ({UNITS[unit].quantity})"
            units[name] = units.get(name) or unit
            setups[reading.channels, reading.units].append(list(units).index(name))
    values = np.full((len(points), len(units), len(INDICATORS)), np.nan, np.float32)
    rows, scales = np.full(values.shape[:2], -1, np.int16), np.ones(values.shape[:2])
    wanted = tuple(units.values())
    for index, reading in enumerate(point.reading for point in points):
        channels = setups[reading.channels, reading.units]
        values[index, channels], rows[index, channels] = reading.values, range(len(channels))
        for unit, channel in zip(reading.units, channels, strict=True):
            scales[index, channel] = conversion(unit, wanted[channel])
    values[..., ~np.isin(INDICATORS, [*RATIOS, "velocity"])] *= scales[..., None]
    return History(asset, points, times, tuple(units), wanted, values, rows, scales)


def _known_as(name: str, siblings: Sequence[str], known: Iterable[str]) -> str:
    """Match names that differ only in case, or in a record's number as X097_DE_time does."""

    def bare(text: str) -> str:
        return re.sub(r"\d{3,}", "#", text.casefold())

    is_unique = [bare(sibling) for sibling in siblings].count(bare(name)) == 1
    alike = [other for other in known if bare(other) == bare(name)]
    return alike[0] if is_unique and len(alike) == 1 else name
