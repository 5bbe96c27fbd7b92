"""What is known about the machine behind a recording."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from fdcore.core.checks import Floats, check_positive
from fdcore.core.errors import InputError
from fdcore.machinery.bearings import Bearing, as_bearing
from fdcore.machinery.gears import GearTrain

# How far a nominal speed may be off. An induction motor slips behind its synchronous speed.
SLOWEST, FASTEST = 0.93, 1.05
WIDEST_RANGE = 20
DIRECTIONS = ("horizontal", "vertical", "radial", "axial")
# As on a bearing's ring, such as 6309-2Z/C3 or NU 210.
_DESIGNATION = re.compile(r"(?!bpf|outer|inner)([a-z][a-z -]*\d\d|\d{3})([\w -]|/[a-z])*", re.I)


class SpeedRange(NamedTuple):
    """The lowest and the highest speed in rpm that a shaft may have."""

    low: float
    high: float

    @classmethod
    def around(cls, rpm: float) -> Self:
        return cls(SLOWEST * rpm, FASTEST * rpm)

    @property
    def text(self) -> str:
        return "-".join(repr(end).removesuffix(".0") for end in self)


def as_speed(rpm: Any) -> float | SpeedRange:
    """Check one speed in rpm, or the two ends of a range in either order."""
    if isinstance(rpm, str) or not isinstance(rpm, Iterable):
        return check_positive("rpm", rpm)
    ends = sorted({check_positive("rpm", end) for end in rpm})
    if len(ends) not in (1, 2) or ends[-1] > WIDEST_RANGE * ends[0]:
        raise InputError(
            f"rpm must be one speed, or the two ends of a range of at most 1 to {WIDEST_RANGE}; "
            f"got {rpm!r}."
        )
    return SpeedRange(*ends) if len(ends) == 2 else ends[0]


def as_bearings(value: Any) -> Bearing | tuple[Bearing | str, ...]:
    """Read one bearing, or several in a list or joined by "|".

    A designation that is not in the catalogue stays text, since its geometry is unknown.

    >>> as_bearings("6205|NU 210")[1]
    'NU 210'
    """

    def read(given: Bearing | str) -> Bearing | str:
        try:
            return as_bearing(given)
        except InputError:
            if not _DESIGNATION.fullmatch(str(given).strip()):
                raise
            return str(given).strip()

    if not isinstance(value, list | tuple):
        try:
            return as_bearing(value)  # One bearing's fault orders may be joined by "|" too.
        except InputError:
            value = str(value).split("|")
    bearings = tuple(dict.fromkeys(map(read, value)))
    return bearings[0] if len(bearings) == 1 and isinstance(bearings[0], Bearing) else bearings


@dataclass(frozen=True, repr=False)
class Machine:
    """The speed of the input shaft, and the geometry. Any of it may be unknown.

    The speed is either a nominal `rpm` or an `rpm_range`, within which it must be tracked.
    `bearing` is the first one of known geometry. `other_bearings` are the rest, with designations
    of unknown geometry as text. `blades` counts the blades or vanes on the input shaft.
    """

    rpm: float | None = None
    bearing: Bearing | None = None
    gears: GearTrain | None = None
    rpm_range: SpeedRange | None = None
    other_bearings: tuple[Bearing | str, ...] = ()
    blades: int | None = None

    def __repr__(self) -> str:
        # Saved runs hold digests of this text, so the later fields show only when they are set.
        facts = enumerate(vars(self).items())
        shown = [f"{name}={fact!r}" for index, (name, fact) in facts if index < 3 or fact]
        return f"Machine({', '.join(shown)})"

    @property
    def bearings(self) -> list[Bearing]:
        """All those of known geometry."""
        listed = (self.bearing, *self.other_bearings)
        return [bearing for bearing in listed if isinstance(bearing, Bearing)]

    @property
    def has_unknown_bearing(self) -> bool:
        return self.bearing is None or any(isinstance(name, str) for name in self.other_bearings)


@dataclass(frozen=True, eq=False)
class Tachometer:
    """A pulse train from the input shaft, sampled together with the vibration."""

    signal: Floats
    pulses_per_turn: float = 1.0
