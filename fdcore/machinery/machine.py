"""What is known about the machine behind a recording."""

from dataclasses import dataclass

from fdcore.core.checks import Floats
from fdcore.machinery.bearings import Bearing
from fdcore.machinery.gears import GearTrain


@dataclass(frozen=True)
class Machine:
    """The nominal speed of the input shaft, and the geometry. Any of it may be unknown."""

    rpm: float | None = None
    bearing: Bearing | None = None
    gears: GearTrain | None = None


@dataclass(frozen=True, eq=False)
class Tachometer:
    """A pulse train from the input shaft, sampled together with the vibration."""

    signal: Floats
    pulses_per_turn: float = 1.0
