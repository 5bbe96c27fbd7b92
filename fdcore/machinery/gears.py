"""Parallel-axis gear trains: shaft speeds, mesh frequencies and sidebands."""

import re
from dataclasses import dataclass
from itertools import accumulate

from fdcore.core.checks import check_count, check_positive
from fdcore.core.errors import InputError

_PAIR = re.compile(r"\s*(\d{1,6})\s*:\s*(\d{1,6})\s*")


@dataclass(frozen=True)
class GearTrain:
    """The gears of a gearbox with parallel shafts.

    Args:
        pairs: The (driving, driven) tooth counts of each pair, from the input shaft on. Each
            driven gear shares its shaft with the driving gear of the next pair.

    >>> GearTrain(((32, 96), (48, 80))).mesh_frequencies(1800)
    (960.0, 480.0)
    """

    pairs: tuple[tuple[int, int], ...]

    def __post_init__(self) -> None:
        try:
            given = [(driving, driven) for driving, driven in self.pairs]
        except (TypeError, ValueError):
            given = []
        if not given:
            raise InputError(
                "A gear train needs pairs of tooth counts, such as ((32, 96), (48, 80)); "
                f"got {self.pairs!r}."
            )
        pairs = tuple(tuple(check_count("A tooth count", teeth) for teeth in p) for p in given)
        object.__setattr__(self, "pairs", pairs)

    @property
    def shaft_orders(self) -> tuple[float, ...]:
        """Turns of each shaft in one turn of the input shaft, which comes first."""
        return tuple(
            accumulate(self.pairs, lambda order, pair: order * pair[0] / pair[1], initial=1.0)
        )

    @property
    def shaft_names(self) -> tuple[str, ...]:
        between = (f"shaft after pair {pair}" for pair in range(1, len(self.pairs)))
        return "input shaft", *between, "output shaft"

    @property
    def mesh_orders(self) -> tuple[float, ...]:
        """Teeth that engage at each pair in one turn of the input shaft."""
        driving_shafts = zip(self.shaft_orders, self.pairs, strict=False)
        return tuple(order * driving for order, (driving, _) in driving_shafts)

    def shaft_frequencies(self, rpm: float) -> tuple[float, ...]:
        """Return each shaft's speed in Hz, given the input shaft's `rpm`."""
        return tuple(order * check_positive("rpm", rpm) / 60 for order in self.shaft_orders)

    def mesh_frequencies(self, rpm: float) -> tuple[float, ...]:
        """Return each pair's mesh frequency in Hz, given the input shaft's `rpm`."""
        return tuple(order * check_positive("rpm", rpm) / 60 for order in self.mesh_orders)

    def sidebands(self, rpm: float, *, pair: int = 0, count: int = 3) -> dict[str, list[float]]:
        """Return the Hz at which a fault of either gear of a pair puts lines beside the mesh.

        Args:
            rpm: The input shaft's speed.
            pair: Which pair, counted from 0.
            count: How many lines to give on each side.
        """
        check_count("pair", pair, least=0, most=len(self.pairs) - 1)
        steps = [step for step in range(-check_count("count", count), count + 1) if step]
        mesh, shafts = self.mesh_frequencies(rpm)[pair], self.shaft_frequencies(rpm)
        return {
            gear: [mesh + step * shaft for step in steps if mesh + step * shaft > 0]
            for gear, shaft in (("driving", shafts[pair]), ("driven", shafts[pair + 1]))
        }

    @property
    def text(self) -> str:
        """The tooth counts as `as_gears` reads them."""
        return "|".join(f"{driving}:{driven}" for driving, driven in self.pairs)


def as_gears(value: GearTrain | str) -> GearTrain:
    """Read tooth counts such as "32:96|48:80"."""
    if isinstance(value, GearTrain):
        return value
    pairs = [_PAIR.fullmatch(pair) for pair in str(value).split("|")]
    if not all(pairs):
        raise InputError(
            "Give tooth counts as driving:driven, with a vertical bar between pairs, "
            f"such as 32:96|48:80; got {value!r}."
        )
    return GearTrain(tuple((int(pair[1]), int(pair[2])) for pair in pairs if pair))
