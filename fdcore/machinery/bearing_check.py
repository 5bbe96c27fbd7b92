"""Name a bearing fault from its lines in the envelope spectrum, with no training."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import check_positive
from fdcore.core.display import Displayable
from fdcore.machinery.bands import Bands, one_channel
from fdcore.machinery.bearings import FAULT_TITLES, Bearing, as_bearing
from fdcore.machinery.demodulation import EnvelopeSpectrum, demodulate, speed_marks
from fdcore.machinery.gears import GearTrain, as_gears
from fdcore.machinery.lines import Lines, envelope_lines
from fdcore.machinery.patterns import HARMONICS, Family, find_family
from fdcore.machinery.speed import refine_rpm

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

SLIP = 0.02
NOMINAL_SPEED_ERROR = 0.015
FEWEST_TURNS = 8
# Magnetic forces pulse at twice the mains frequency.
MAINS_PULSATION = (100.0, 120.0)
# A damaged ball swells and fades over a cage turn, which gives a few cage harmonics.
# Only a blow each cage turn gives nearly all of the first eight.
CAGE_HARMONICS, FEWEST_OF_A_BLOW = 8, 7


@dataclass(frozen=True, eq=False, repr=False)
class BearingCheck(Displayable):
    """What the envelope spectrum says about a bearing."""

    fault: str | None
    """"inner", "outer", "ball", "cage", or None where the evidence names no fault."""
    explanation: str
    rpm: float
    """The speed that was used: measured in the vibration if `rpm_measured`, else as given."""
    rpm_measured: bool
    expected: dict[str, float]
    """Each fault's frequency in Hz at that speed."""
    families: dict[str, Family]
    """Each fault's evidence; empty if the recording cannot be judged."""
    spectrum: EnvelopeSpectrum

    def summary(self) -> dict[str, str]:
        origin = "measured in the vibration" if self.rpm_measured else "as given"
        return {
            "Fault": FAULT_TITLES[self.fault] if self.fault else "cannot tell",
            "Why": self.explanation,
            "Speed": f"{self.rpm:.0f} rpm, {origin}",
        }

    def table(self) -> pd.DataFrame:
        import pandas as pd

        rows = []
        for fault, expected in self.expected.items():
            row: list[object] = [FAULT_TITLES[fault], expected, "not judged"]
            if found := self.families.get(fault):
                row[-1] = found.strength
                if found.strength != "absent":
                    row += [found.frequency, 100 * found.depth, found.harmonics, found.sidebands]
            rows.append(row + [np.nan] * (7 - len(row)))
        columns = ["Fault", "Expected (Hz)", "Lines", "Found (Hz)", "Modulation depth (%)"]
        table = pd.DataFrame(rows, columns=[*columns, "Harmonics", "Sidebands"])
        return table.astype({"Harmonics": "Int64", "Sidebands": "Int64"})

    def plot(self) -> Figure:
        return self.spectrum.plot()


def check_bearing(
    x: ArrayLike,
    *,
    sample_rate: float,
    rpm: float,
    bearing: Bearing | str,
    gears: GearTrain | str | None = None,
) -> BearingCheck:
    """Look for the lines of each bearing fault in one channel, recorded at a steady speed.

    A fault is named only where its harmonics are too strong for chance, too deep for a healthy
    bearing, and not those of a shaft or the mains. `rpm` may be about 2% off. With `gears`, the
    bearing is taken to be on the input shaft, and the other shafts' harmonics are ruled out too.

    >>> noise = np.random.default_rng(0).normal(size=24_000)
    >>> print(check_bearing(noise, sample_rate=12_000, rpm=1797, bearing="6205").fault)
    None
    """
    signal, bearing = one_channel(x), as_bearing(bearing)
    sample_rate, rpm = check_positive("sample_rate", sample_rate), check_positive("rpm", rpm)
    shaft_orders = (1.0,) if gears is None else as_gears(gears).shaft_orders
    if obstacle := _obstacle(signal, sample_rate, rpm, bearing):
        spectrum = demodulate(signal, sample_rate=sample_rate, rpm=rpm, bearing=bearing)
        return BearingCheck(None, obstacle, rpm, False, bearing.frequencies(rpm), {}, spectrum)

    measured = refine_rpm(signal, sample_rate=sample_rate, rpm=rpm)
    rpm = measured or rpm
    shaft, expected = rpm / 60, bearing.frequencies(rpm)
    highest = HARMONICS * max(expected.values())
    lines = envelope_lines(
        Bands(signal, sample_rate), shaft=shaft, up_to=1.1 * highest, narrowest=1.5 * highest
    )
    known = [*(shaft * order for order in shaft_orders), *MAINS_PULSATION]
    families = _find_families(lines.without(known), expected, shaft, measured is not None)
    fault = _verdict(families)

    shown = families[fault] if fault else max(families.values(), key=lambda found: found.margin)
    marks = speed_marks(rpm, bearing)
    if fault:
        marks[FAULT_TITLES[fault]] = shown.frequency
    spectrum = lines.spectrum(0 if shown.strength == "absent" else shown.row, marks)
    explanation = _explain(fault, families, expected, spectrum.origin)
    explanation += _ambiguity(fault, expected, shaft, lines.resolution, measured is not None)
    return BearingCheck(fault, explanation, rpm, measured is not None, expected, families, spectrum)


def _obstacle(signal: np.ndarray, sample_rate: float, rpm: float, bearing: Bearing) -> str | None:
    """Return why a recording cannot be judged, if it cannot."""
    turns = signal.size / sample_rate * rpm / 60
    least_rate = 6 * max(bearing.frequencies(rpm).values())
    if np.ptp(signal) == 0:
        return "Cannot tell: the signal is flat. Check the sensor and the channel."
    if turns < FEWEST_TURNS:
        return (
            f"Cannot tell: the recording spans {turns:.1f} shaft turns, and fault lines need at "
            f"least {FEWEST_TURNS}. Record {3600 / rpm:.1f} s or more for a sensitive check."
        )
    if sample_rate < least_rate:
        return (
            f"Cannot tell: at {rpm:.0f} rpm this bearing's lines need a sample rate of at least "
            f"{least_rate:.0f} Hz, and the recording has {sample_rate:.0f} Hz."
        )
    return None


def _find_families(
    lines: Lines, expected: dict[str, float], shaft: float, measured: bool
) -> dict[str, Family]:
    tolerance = SLIP if measured else SLIP + NOMINAL_SPEED_ERROR
    # Flaws on the inner race and on a ball pass in and out of the load, which gives sidebands.
    spacings = {"inner": shaft, "ball": expected["cage"]}
    return {
        fault: find_family(
            lines,
            frequency,
            tolerance=tolerance,
            spacing=spacings.get(fault),
            harmonics=CAGE_HARMONICS if fault == "cage" else HARMONICS,
            shaft=None if measured else shaft,
        )
        for fault, frequency in expected.items()
    }


def _verdict(families: dict[str, Family]) -> str | None:
    clear = {fault: found for fault, found in families.items() if found.strength == "clear"}
    cage = clear.pop("cage", None)
    strongest = max(clear, key=lambda fault: clear[fault].margin, default=None)
    if cage is None or (strongest and clear[strongest].margin > cage.margin):
        return strongest
    if cage.harmonics >= FEWEST_OF_A_BLOW:
        return "cage"
    return strongest or ("ball" if families["ball"].strength == "faint" else None)


def _explain(
    fault: str | None, families: dict[str, Family], expected: dict[str, float], origin: str
) -> str:
    cage = families["cage"]
    swelling = f"swells at the cage's rate, {cage.frequency:.1f} Hz, by {cage.depth:.0%}"
    if fault:
        found = families[fault]
        counted = _count(found.harmonics, "harmonic")
        counted += f" and {_count(found.sidebands, 'sideband')}" if found.sidebands else ""
        text = (
            f"The lines point to the {FAULT_TITLES[fault]}: the envelope ({origin}) shows {counted} "
            f"of {found.frequency:.1f} Hz, where the geometry gives {expected[fault]:.1f} Hz, "
            f"at a modulation depth of {found.depth:.0%}."
        )
        if fault == "ball" and cage.strength == "clear":
            text += f" It also {swelling}, as a damaged ball passes through the load."
        if others := _titles(families, "clear", but=(fault, "cage")):
            text += (
                f" Weaker lines also fit the {others}: a second fault, or sidebands of this one."
            )
        return text
    if cage.strength == "clear":
        return (
            f"Cannot tell which part is at fault: the envelope ({origin}) {swelling}. A damaged "
            "ball or cage does that, but the lines that would tell them apart are missing."
        )
    if faint := _titles(families, "faint"):
        return (
            f"Cannot tell: there are lines of the {faint}, but so shallow that healthy bearings "
            "show the like. Compare them with a later recording."
        )
    return (
        "Cannot tell: no fault frequency stands out with its harmonics or sidebands. "
        "That does not prove the bearing healthy."
    )


def _ambiguity(
    fault: str | None, expected: dict[str, float], shaft: float, resolution: float, measured: bool
) -> str:
    """Say where a fault frequency lies so near a known line that it limits the answer."""
    if fault:
        order = expected[fault] / shaft
        if measured or abs(order - round(order)) > (SLIP + NOMINAL_SPEED_ERROR) * order:
            return ""
        return f" This rests on the given speed, since {round(order)} times the shaft's is close."
    hidden = [
        FAULT_TITLES[name]
        for name, frequency in expected.items()
        if min(
            abs(frequency - line) for line in (shaft * round(frequency / shaft), *MAINS_PULSATION)
        )
        < resolution
    ]
    if not hidden:
        return ""
    return f" A fault of the {' or '.join(hidden)} could hide under a shaft or mains harmonic."


def _titles(families: dict[str, Family], strength: str, but: tuple[str, ...] = ()) -> str:
    faults = [fault for fault, found in families.items() if found.strength == strength]
    return " and ".join(FAULT_TITLES[fault] for fault in faults if fault not in but)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
