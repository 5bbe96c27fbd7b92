"""One machine's readings, each measured only once, with its channels and units lined up."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats
from fdcore.core.errors import Cancelled, explained
from fdcore.core.progress import collect
from fdcore.core.workers import thread_map
from fdcore.data.batch import Failure, Member
from fdcore.data.sensors import check_all_sensors
from fdcore.data.times import Time
from fdcore.data.units import UNITS, conversion
from fdcore.monitoring.indicators import INDICATORS, RATIOS, Reading, measure


@dataclass(frozen=True, slots=True, eq=False)
class Point:
    """A recording that has been measured, or has failed. `key` digests its file and its facts."""

    member: Member
    key: str | None
    reading: Reading
    failure: Failure | None = None


class History:
    """One machine. `values` is (recordings, channels, `INDICATORS`), in each channel's unit.

    `rows` tells which of a recording's own channels each one is, or −1 where it is missing.
    `scales` holds the factor from that recording's unit to the channel's.
    """

    def __init__(self, asset: str, points: Sequence[Point], times: Sequence[Time | None]) -> None:
        self.asset, self.points, self.times = asset, points, times
        self.names = [point.member.name for point in points]
        self.readings = [point.reading for point in points]
        self.readable = [index for index, point in enumerate(points) if not point.failure]
        units, setups = _line_up(self.readings)
        self.channels, self.units = tuple(units), tuple(units.values())
        shape = len(points), len(units)
        self.values = np.full((*shape, len(INDICATORS)), np.nan, np.float32)
        self.rows, self.scales = np.full(shape, -1, np.int16), np.ones(shape)
        for index, reading in enumerate(self.readings):
            for row, channel in enumerate(setups[reading.channels, reading.units]):
                self.values[index, channel], self.rows[index, channel] = reading.values[row], row
                self.scales[index, channel] = conversion(reading.units[row], self.units[channel])
        self.values[..., ~np.isin(INDICATORS, [*RATIOS, "velocity"])] *= self.scales[..., None]
        # Each indicator as (recordings, channels).
        self.levels = dict(zip(INDICATORS, np.moveaxis(self.values, 2, 0), strict=True))

    @property
    def is_dated(self) -> bool:
        return isinstance(self.times[0], datetime)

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
        return np.array([getattr(reading, name) for reading in self.readings], float)

    def by_channel(self, name: str) -> NDArray[np.object_]:
        """Line up a fact of each reading's own channels, with None where one is missing."""
        lined_up = np.full(self.rows.shape, None)
        for index, channel in np.argwhere(self.rows >= 0).tolist():
            facts = getattr(self.readings[index], name)
            lined_up[index, channel] = facts[self.rows[index, channel]]
        return lined_up


def measure_all(members: Sequence[Member]) -> list[Point]:
    """Any failure costs only its own recording."""
    points = thread_map(_measured, members, size=attrgetter("size"))
    return list(collect("Measuring", points, len(members)))


def _measured(member: Member) -> Point:
    def compute() -> Reading:
        recording = member.read()
        if member.given.channel is None:
            check_all_sensors(recording)
        return measure(recording)

    try:
        key = member.digest()
        return Point(member, key, cached(key and digest("reading", key), compute))
    except Cancelled:
        raise
    except Exception as error:
        cause = explained(error)
        cause.subjects = ()  # A failure has its name already.
        return Point(member, None, Reading(), Failure(member.name, cause))


def _line_up(readings: Sequence[Reading]) -> tuple[dict[str, str], dict[object, list[int]]]:
    """Return each channel's unit, and which channels each setup of names and units records.

    A channel whose unit changes to another quantity becomes another channel.
    """
    units, setups = dict[str, str](), defaultdict[object, list[int]](list)
    for setup in dict.fromkeys((reading.channels, reading.units) for reading in readings):
        for written, unit in zip(*setup, strict=True):
            name = _known_as(written, setup[0], units)
            if unit and units.get(name) and UNITS[unit].quantity != UNITS[units[name]].quantity:
                name = f"{name} ({UNITS[unit].quantity})"
            units[name] = units.get(name) or unit
            setups[setup].append(list(units).index(name))
    return units, setups


def _known_as(name: str, siblings: Sequence[str], known: Iterable[str]) -> str:
    """Match names that differ only in case, or in a record's number as X097_DE_time does."""

    def bare(text: str) -> str:
        return re.sub(r"\d{3,}", "#", text.casefold())

    is_unique = [bare(sibling) for sibling in siblings].count(bare(name)) == 1
    alike = [other for other in known if bare(other) == bare(name)]
    return alike[0] if is_unique and len(alike) == 1 else name
