"""Rolling bearings: geometry, fault frequencies and a small catalogue."""

import math
import re
from dataclasses import dataclass, field
from numbers import Real

from fdcore.core.checks import check_count, check_positive
from fdcore.core.errors import InputError

FAULT_TITLES = {"inner": "inner race", "outer": "outer race", "ball": "ball", "cage": "cage"}

_NUMBER = r"\s*(\d+(?:[.,]\d*)?(?:e[-+]?\d+)?)\s*"
_GEOMETRY = re.compile(rf"\s*(\d{{1,6}})\s*/{_NUMBER}/{_NUMBER}(?:/{_NUMBER})?")
_ORDER_NAMES = {"bpfo": "outer", "bpfi": "inner", "bsf": "ball", "ftf": "cage"}
_ORDER_NAMES |= {fault: fault for fault in FAULT_TITLES}
_ORDER = re.compile(rf"({'|'.join(_ORDER_NAMES)})\s*[=:]?\s*(\d+(?:[.,]\d+)?)[\s,;|/]*")
_MAKER = "skf|fag|ina|nsk|ntn|koyo|nachi|timken|snr|hrb|rexnord|mb"
# Seals, shields, snap rings and clearances. Other suffixes can mean another design inside.
_SUFFIX = r"2?(?:rs[hlr1]?|hrs|rz|zr?)|ddu?|vv|ll[bhu]|nr?|c[2-5mn]|jem"
# Datasheets round their orders, which may disagree with one another by this share.
ROUNDING = 0.02


@dataclass(frozen=True)
class Bearing:
    """A rolling bearing whose inner ring turns with the shaft.

    Args:
        n_elements: The number of balls or rollers in a row.
        element_diameter: The diameter of one of them, in any unit.
        pitch_diameter: The diameter of the circle of their centres, in the same unit.
        contact_angle: In degrees.
        stated_orders: A datasheet's orders of the inner race, outer race, ball and cage, which
            `from_orders` fills in.

    >>> round(Bearing(9, 7.94, 39.04).frequencies(1797)["outer"], 1)
    107.4
    """

    n_elements: int
    element_diameter: float
    pitch_diameter: float
    contact_angle: float = 0.0
    stated_orders: tuple[float, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        count = check_count("n_elements", self.n_elements, least=3, most=1000)
        element = check_positive("element_diameter", self.element_diameter)
        pitch = check_positive("pitch_diameter", self.pitch_diameter)
        angle = self.contact_angle
        if isinstance(angle, bool) or not isinstance(angle, Real) or not 0 <= angle <= 90:
            raise InputError(f"contact_angle must be from 0 to 90 degrees; got {angle!r}.")
        if element >= pitch or count * element > math.pi * pitch:
            raise InputError(
                f"{count} elements of diameter {element:g} do not fit on a pitch diameter of "
                f"{pitch:g}. Give both diameters in one unit, the element's first."
            )
        # Equal bearings must print alike, since digests are taken of their text.
        object.__setattr__(self, "n_elements", count)
        object.__setattr__(self, "element_diameter", element)
        object.__setattr__(self, "pitch_diameter", pitch)
        object.__setattr__(self, "contact_angle", float(angle))

    @classmethod
    def from_orders(
        cls, *, outer: float, inner: float, ball: float | None = None, cage: float | None = None
    ) -> "Bearing":
        """Return the bearing with a datasheet's fault frequencies, as multiples of the speed.

        They are taken as given, since the formulas do not hold for every bearing, such as one in a
        planet gear. Missing orders follow from the races', at a contact angle of 0. The geometry
        is only approximate.

        Args:
            outer: The outer race's order (BPFO).
            inner: The inner race's order (BPFI).
            ball: A ball's order. One that is low enough to be the spin frequency (BSF) is doubled.
            cage: The cage's order (FTF).

        >>> Bearing.from_orders(outer=3.585, inner=5.415, ball=2.35).orders["ball"]
        4.7
        """
        outer, inner = check_positive("outer", outer), check_positive("inner", inner)
        count, ratio = round(min(inner + outer, 1e6)), (inner - outer) / (inner + outer)
        # The races give the cage's order to more digits than a datasheet does.
        if cage is None or math.isclose(
            check_positive("cage", cage), (1 - ratio) / 2, rel_tol=ROUNDING
        ):
            cage = (1 - ratio) / 2
        # A thrust bearing's races are struck equally often, so its ball's order must be given.
        if not (0 <= count * ratio < math.pi and cage < 1 and (ratio or ball)):
            raise InputError(
                "These fault orders fit no bearing. Give them as multiples of the shaft's speed, "
                "not in Hz. The outer race's is the smaller, by at most 3."
            )
        ball = (1 - ratio**2) / ratio if ball is None else check_positive("ball", ball)
        if 2 * ball * ratio <= (1 + ROUNDING) * (1 - ratio**2):
            ball *= 2
        return cls(count, ratio or 1 / count, 1.0, stated_orders=(inner, outer, ball, cage))

    @property
    def orders(self) -> dict[str, float]:
        """Impacts a shaft turn for each kind of fault, if nothing slips.

        With n elements and r = cos(contact angle) · element diameter / pitch diameter:
        inner n(1 + r)/2, outer n(1 − r)/2, cage (1 − r)/2, and ball
        (1 − r²) · pitch diameter / element diameter. The last is twice the spin frequency,
        because a flaw on a ball strikes both races in each spin.
        """
        if self.stated_orders:
            return dict(zip(FAULT_TITLES, self.stated_orders, strict=True))
        ratio = self.element_diameter / self.pitch_diameter
        projected = ratio * math.cos(math.radians(self.contact_angle))
        return {
            "inner": self.n_elements * (1 + projected) / 2,
            "outer": self.n_elements * (1 - projected) / 2,
            "ball": (1 - projected**2) / ratio,
            "cage": (1 - projected) / 2,
        }

    def frequencies(self, rpm: float) -> dict[str, float]:
        """Return the fault frequencies in Hz when the shaft turns at `rpm`."""
        shaft = check_positive("rpm", rpm) / 60
        return {fault: order * shaft for fault, order in self.orders.items()}

    @property
    def text(self) -> str:
        """The catalogue name, the fault orders or the geometry, as `as_bearing` reads it."""
        for name, listed in CATALOGUE.items():
            if listed == self:
                return name
        if self.stated_orders:
            inner, outer, ball, cage = self.stated_orders
            races = f"BPFO={outer} BPFI={inner}"
            # The shortest text that reads back the same.
            texts = [f"{races} BSF={ball / 2}", f"{races} BSF={ball}"]
            if inner > outer:
                texts.insert(0, races)
            texts += [f"{text} FTF={cage}" for text in texts]
            return next(text for text in texts if as_bearing(text) == self)
        numbers = [self.n_elements, self.element_diameter, self.pitch_diameter]
        numbers += [self.contact_angle] if self.contact_angle else []
        return "/".join(repr(number).removesuffix(".0") for number in numbers)


# The bearings of public data sets, in inches or millimetres as published with each set: 6205 and
# 6203 (CWRU), ER-10K (PHM Society), ER-16K (Ottawa), UER204 (XJTU-SY), ZA-2115 (IMS) and MFPT.
CATALOGUE = {
    "6205": Bearing(9, 0.3126, 1.537),
    "6203": Bearing(8, 0.2656, 1.122),
    "ER-10K": Bearing(8, 0.3125, 1.319),
    "ER-16K": Bearing(9, 7.94, 38.52),
    "UER204": Bearing(8, 7.92, 34.55),
    "ZA-2115": Bearing(16, 0.331, 2.815, 15.17),
    "MFPT": Bearing(8, 0.235, 1.245),
}


def as_bearing(value: Bearing | str) -> Bearing:
    """Read a catalogue name, a datasheet's fault orders, or the geometry.

    The geometry is "elements/element diameter/pitch diameter[/contact angle]".

    >>> as_bearing("SKF 6205-2RS").text, as_bearing("outer 3.585, inner 5.415").n_elements
    ('6205', 9)
    """
    if isinstance(value, Bearing):
        return value
    text = str(value).casefold().strip()
    for name, bearing in CATALOGUE.items():
        if re.fullmatch(
            rf"(?:{_MAKER})?{_bare(name)}(?:[/.]?(?:{_SUFFIX}|{_MAKER})){{0,6}}", _bare(text)
        ):
            return bearing
    if (given := _ORDER.findall(text)) and not _ORDER.sub("", text):
        orders = {_ORDER_NAMES[name]: float(number.replace(",", ".")) for name, number in given}
        if len(orders) < len(given) or not {"inner", "outer"} <= orders.keys():
            raise InputError(f"Fault orders need BPFO and BPFI, each given once; got {value!r}.")
        return Bearing.from_orders(**orders)
    geometry = _GEOMETRY.fullmatch(text)
    if not geometry:
        raise InputError(
            f"The bearing {value!r} is not in the catalogue ({', '.join(CATALOGUE)}). Give its "
            "geometry as elements/element diameter/pitch diameter, such as 9/7.94/39.04, "
            "with /contact angle after it if there is one. Or give the fault orders from its "
            "datasheet, such as BPFO=3.585 BPFI=5.415 BSF=2.357."
        )
    count, *sizes = geometry.groups(default="0")
    return Bearing(int(count), *(float(size.replace(",", ".")) for size in sizes))


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())
