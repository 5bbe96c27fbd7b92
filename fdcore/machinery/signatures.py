"""Every fault that fdcore knows, and the lines that it leaves in a spectrum.

A fault that is listed here is measured in every recording, and `check`, `diagnose` and `trend`
can all name it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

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
    multiples: Sequence[float] = range(1, 5)
    """Its lines, as multiples of a comb's order."""
    fewest_harmonics: int = 2
    """With fewer, the lines count as faint however deep they are."""
    slips: bool = True
    """Lines that do not slip are harmonics of a shaft, which the search for the others skips."""
    in_healthy: bool = False
    """Healthy machines show these lines too, so they name a fault only once they have risen."""
    lead: float = 0.0
    """For a rotor's fault: its lines prevail from this share of the velocity of another's."""

    def title_at(self, comb: Comb) -> str:
        return f"{self.title} of {comb.place}" if comb.place else self.title


def _bearing_combs(part: str, carried_by: str | None = None) -> Callable[[Machine], list[Comb]]:
    """A flaw that the shaft or the cage carries passes in and out of the load: it has sidebands."""

    def combs(machine: Machine) -> list[Comb]:
        return [
            Comb(
                bearing.orders[part],
                (bearing.orders | {"shaft": 1.0}).get(carried_by or ""),
                bearing.text if machine.other_bearings else "",
            )
            for bearing in machine.bearings
        ]

    return combs


def _shaft_combs(machine: Machine) -> list[Comb]:
    if machine.gears is None:
        return []
    shafts = zip(machine.gears.shaft_orders, machine.gears.shaft_names, strict=True)
    return [Comb(order, place=name) for order, name in shafts]


def _mesh_combs(machine: Machine) -> list[Comb]:
    orders = machine.gears.mesh_orders if machine.gears else ()
    return [Comb(order, place=f"gears of pair {pair}") for pair, order in enumerate(orders, 1)]


def _supply_combs(_: Machine) -> list[Comb]:
    """The magnetic pull peaks as each pole passes, and the field leads the shaft by its slip."""
    return [Comb(poles / (1 - USUAL_MOTOR_SLIP), place=f"{poles} poles") for poles in (2, 4, 6, 8)]


def _rotor(title: str, advice: str, multiples: tuple[float, ...], **details: Any) -> Signature:
    usual = {"combs": lambda _: [Comb(1.0)], "fewest_harmonics": 1, "slips": False, "lead": 1.0}
    settings: dict[str, Any] = usual | details
    return Signature(
        title, advice, shows_in="spectrum", in_healthy=True, multiples=multiples, **settings
    )


USUAL_MOTOR_SLIP = 0.025
_INSPECT_BEARING = "Inspect the bearing and its lubrication, and plan to replace it."

SIGNATURES = {
    "inner": Signature("inner race", _INSPECT_BEARING, _bearing_combs("inner", "shaft")),
    "outer": Signature("outer race", _INSPECT_BEARING, _bearing_combs("outer")),
    "ball": Signature("ball", _INSPECT_BEARING, _bearing_combs("ball", "cage")),
    # Any other flaw swells and fades over a cage turn, which gives a few cage harmonics. Only an
    # impact in each cage turn gives nearly all of the first eight.
    "cage": Signature(
        "cage", _INSPECT_BEARING, _bearing_combs("cage"), multiples=range(1, 9), fewest_harmonics=7
    ),
    # Its comb is not known beforehand, but found by `condition.unknown_bearing`.
    "bearing": Signature("bearing", _INSPECT_BEARING, lambda _: []),
    "tooth": Signature(
        "damaged tooth",
        "Inspect the gear's teeth.",
        _shaft_combs,
        multiples=range(1, 9),
        fewest_harmonics=7,
        slips=False,
        in_healthy=True,
    ),
    "wear": Signature(
        "gear wear",
        "Inspect the gears and their oil.",
        _mesh_combs,
        shows_in="spectrum",
        multiples=range(1, 4),
        fewest_harmonics=1,
        slips=False,
        in_healthy=True,
    ),
    # Every fault of a rotor also raises the first harmonic, so the others prevail with less.
    "unbalance": _rotor("unbalance", "Clean and inspect the rotor, and then balance it.", (1,)),
    "misalignment": _rotor(
        "misalignment", "Check the coupling, the shaft's straightness and its alignment.", (2,),
        lead=0.6,
    ),
    "looseness": _rotor(
        "looseness", "Check the bolts, the feet and the bearings' fits, and look for a rub.",
        (0.5, 1.5, 2.5, 3.5, *range(3, 11)), fewest_harmonics=3, lead=0.25,
    ),
    "electrical": _rotor(
        "electrical fault", "Check the supply's balance, the windings and the air gap.", (1,),
        combs=_supply_combs, slips=True,
    ),
    "blades": _rotor(
        "blade passing", "Check the flow, and the blades' clearance.", (1, 2),
        combs=lambda machine: [Comb(machine.blades)] if machine.blades else [],
    ),
}  # fmt: skip


def marked_orders(machine: Machine) -> dict[str, float]:
    """Return the lines that are worth marking in a spectrum, in cycles a turn."""
    orders = {
        signature.title_at(comb): comb.order
        for fault, signature in SIGNATURES.items()
        if fault == "blades" or not signature.in_healthy
        for comb in signature.combs(machine)
    }
    meshes = {f"mesh {pair}": comb.order for pair, comb in enumerate(_mesh_combs(machine), 1)}
    return orders | {"shaft": 1.0} | meshes
