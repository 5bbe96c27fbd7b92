"""Every fault that fdcore knows, and the lines that it leaves in a spectrum.

A fault that is listed here is measured in every recording, and `check`, `diagnose` and `trend`
can all name it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fdcore.machinery.machine import Machine


class Comb(NamedTuple):
    """A line and its harmonics. `order` and `sidebands` are in cycles a turn of the input shaft.

    `place` tells the combs of one fault apart, such as those of a gearbox's shafts.
    """

    order: float
    sidebands: float | None = None
    place: str = ""


@dataclass(frozen=True)
class Signature:
    """How one fault shows."""

    title: str
    advice: str
    combs: Callable[[Machine], list[Comb]]
    """Empty if the machine lacks a fact that is needed, such as its bearing."""
    shows_in: Literal["envelope", "spectrum"] = "envelope"
    harmonics: int = 4
    fewest_harmonics: int = 2
    """With fewer, the lines count as faint however deep they are."""
    slips: bool = True
    """Lines that do not slip are harmonics of a shaft, which the search for the others skips."""
    in_healthy: bool = False
    """Healthy machines show these lines too, so they name a fault only once they have risen."""


def _bearing_combs(part: str, carried_by: str | None = None) -> Callable[[Machine], list[Comb]]:
    """A flaw that the shaft or the cage carries passes in and out of the load: it has sidebands."""

    def combs(machine: Machine) -> list[Comb]:
        if machine.bearing is None:
            return []
        orders = machine.bearing.orders | {"shaft": 1.0}
        return [Comb(orders[part], orders[carried_by] if carried_by else None)]

    return combs


def _shaft_combs(machine: Machine) -> list[Comb]:
    if machine.gears is None:
        return []
    shafts = zip(machine.gears.shaft_orders, machine.gears.shaft_names, strict=True)
    return [Comb(order, place=name) for order, name in shafts]


def _mesh_combs(machine: Machine) -> list[Comb]:
    orders = machine.gears.mesh_orders if machine.gears else ()
    return [Comb(order, place=f"gears of pair {pair}") for pair, order in enumerate(orders, 1)]


_INSPECT_BEARING = "Inspect the bearing and its lubrication, and plan to replace it."

SIGNATURES = {
    "inner": Signature("inner race", _INSPECT_BEARING, _bearing_combs("inner", "shaft")),
    "outer": Signature("outer race", _INSPECT_BEARING, _bearing_combs("outer")),
    "ball": Signature("ball", _INSPECT_BEARING, _bearing_combs("ball", "cage")),
    # Any other flaw swells and fades over a cage turn, which gives a few cage harmonics. Only an
    # impact in each cage turn gives nearly all of the first eight.
    "cage": Signature(
        "cage", _INSPECT_BEARING, _bearing_combs("cage"), harmonics=8, fewest_harmonics=7
    ),
    "tooth": Signature(
        "damaged tooth",
        "Inspect the gear's teeth.",
        _shaft_combs,
        harmonics=8,
        fewest_harmonics=7,
        slips=False,
        in_healthy=True,
    ),
    "wear": Signature(
        "gear wear",
        "Inspect the gears and their oil.",
        _mesh_combs,
        shows_in="spectrum",
        harmonics=3,
        fewest_harmonics=1,
        slips=False,
        in_healthy=True,
    ),
}
