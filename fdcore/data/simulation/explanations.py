"""What each fault of the simulated rigs is, what it does to the signal, and at which rate."""

from dataclasses import dataclass

from fdcore.data.simulation import gearbox, motor
from fdcore.data.simulation.bearing import BEARING


@dataclass(frozen=True)
class Rate:
    """Something that happens `order` times a turn. `symbols` and `numbers` give that in LaTeX."""

    name: str
    order: float
    symbols: str = ""
    numbers: str = "1"

    def formula(self, rpm: float) -> str:
        steps = [
            rf"{self.symbols} \, f_r",
            rf"{self.numbers} \times \tfrac{{{rpm:g}}}{{60}}",
            rf"{self.order * rpm / 60:.1f} \text{{ Hz}}",
        ]
        return r"\begin{aligned} f &= " + r" \\ &= ".join(steps) + r" \end{aligned}"


@dataclass(frozen=True)
class Explanation:
    title: str
    cause: str
    sign: str
    rate: Rate


_N, _RATIO = BEARING.n_elements, f"{BEARING.element_diameter / BEARING.pitch_diameter:.4f}"
_ORDERS = BEARING.orders
SHAFT = Rate("shaft", 1)
_TWICE = Rate("2 × shaft", 2, "2", "2")
_MESH = Rate("mesh", gearbox.TEETH, "z", str(gearbox.TEETH))
_INNER = Rate(
    "inner race", _ORDERS["inner"], r"\tfrac n2 (1 + \tfrac dD)", rf"\tfrac{_N}2 (1 + {_RATIO})"
)
_OUTER = Rate(
    "outer race", _ORDERS["outer"], r"\tfrac n2 (1 - \tfrac dD)", rf"\tfrac{_N}2 (1 - {_RATIO})"
)
_BALL = Rate(
    "ball", _ORDERS["ball"], r"(\tfrac Dd - \tfrac dD)", rf"(\tfrac1{{{_RATIO}}} - {_RATIO})"
)
_POLE_PASS = Rate(
    "pole pass",
    motor.POLE_PASS,
    r"\tfrac{p \, s}{1 - s}",
    rf"\tfrac{{{motor.POLES} \times {motor.SLIP}}}{{1 - {motor.SLIP}}}",
)
_BALLS = "There are *n* balls of diameter *d*, on a circle of diameter *D*."
_HEALTHY = Explanation(
    "Healthy",
    "Nothing is damaged, but no shaft runs quite true.",
    "Nothing stands clear of the healthy machine's lines and noise.",
    SHAFT,
)
_OUTER_FLAW = Explanation(
    "Flaw in the outer race",
    f"Every ball strikes the flaw as it rolls past. {_BALLS}",
    "The envelope has lines at the outer race's rate and its multiples, with no sidebands.",
    _OUTER,
)

EXPLANATIONS: dict[str, dict[str, Explanation]] = {
    "bearing": {
        "normal": _HEALTHY,
        "inner": Explanation(
            "Flaw in the inner race",
            f"The flaw turns with the shaft, and strikes each ball that it overtakes. {_BALLS}",
            "The envelope has the inner race's line, with sidebands one shaft speed to each side.",
            _INNER,
        ),
        "outer": _OUTER_FLAW,
        "ball": Explanation(
            "Flaw on a ball",
            f"The ball spins, and its flaw strikes the two races in turn. {_BALLS}",
            "The envelope has the ball's line, with close sidebands at the cage's speed.",
            _BALL,
        ),
    },
    "gearbox": {
        "healthy": _HEALTHY,
        "broken tooth": Explanation(
            "Broken tooth",
            "Once a turn the gap enters the mesh, and the next tooth takes the load with a blow.",
            "The waveform has one sharp knock a turn, and the envelope many multiples of 1×.",
            SHAFT,
        ),
        "wear": Explanation(
            "Worn teeth",
            "All *z* teeth have lost their shape alike, so each of them meshes roughly.",
            "The multiples of the mesh's line grow in the spectrum. The envelope stays quiet.",
            _MESH,
        ),
        "pitting": Explanation(
            "Pitted teeth",
            "Several teeth each give a light tap, in a pattern that repeats every turn.",
            "The highest frequencies rise, and the envelope has small, uneven multiples of 1×.",
            SHAFT,
        ),
        "crack": Explanation(
            "Cracked tooth",
            "Once a turn the weak tooth bends under the load, with no blow.",
            "The mesh's tone swells once a turn, which puts sidebands around its line.",
            SHAFT,
        ),
    },
    "motor": {
        "healthy": _HEALTHY,
        "unbalance": Explanation(
            "Unbalance",
            "A heavy spot pulls the shaft round with it, four times as hard at twice the speed.",
            "The spectrum's line at 1× grows, and no other.",
            SHAFT,
        ),
        "misalignment": Explanation(
            "Misalignment",
            "The two shafts are out of line, so their coupling flexes twice a turn.",
            "The spectrum's line at 2× grows most, with further even multiples.",
            _TWICE,
        ),
        "looseness": Explanation(
            "Loose foot",
            "The motor lifts off its base and falls back, which is no smooth swing.",
            "The spectrum has a long row of multiples of 1×, and lines halfway between them.",
            SHAFT,
        ),
        "bearing": _OUTER_FLAW,
        "bowed rotor": Explanation(
            "Bowed rotor",
            "The bow is an unbalance, and it carries a narrow air gap round with it.",
            "1× and 2× grow a little, and the envelope has a line at 1×.",
            SHAFT,
        ),
        "broken bar": Explanation(
            "Broken rotor bar",
            "The rotor lags the magnetic field by the slip *s*. The torque dips whenever the dead "
            "bar drifts past one of the *p* poles.",
            "The sound throbs, and the envelope has a line at the slow pole-pass rate.",
            _POLE_PASS,
        ),
    },
}
