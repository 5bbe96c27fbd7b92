"""The shape that every family of features has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from fdcore.core.checks import Floats
from fdcore.machinery.bearings import Bearing
from fdcore.machinery.gears import GearTrain


@dataclass(frozen=True, eq=False)
class Context:
    """What a feature may know besides the samples. `shaft_hz` has one speed a window."""

    sample_rate: float
    shaft_hz: Floats | None = None
    bearing: Bearing | None = None
    gears: GearTrain | None = None


class Columns(NamedTuple):
    """Named features; `values` is (windows, len(names))."""

    names: tuple[str, ...]
    values: Floats


@dataclass(frozen=True)
class Family:
    """Features that are computed together, from a (windows, samples) array.

    Each row depends on its own window alone, and every value is finite. A family
    that needs speed or geometry returns no columns when the context lacks them.
    """

    title: str
    compute: Callable[[Floats, Context], Columns]
    uses_speed: bool = False
