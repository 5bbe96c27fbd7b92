"""Other causes of lines that fit a fault: a motor's supply, a slower source, or a wrong speed."""

import numpy as np

from fdcore.condition import policy
from fdcore.condition.meter import HarmonicFamily, Spectra, seen_heights
from fdcore.condition.verdict import Reason
from fdcore.machinery.lines import LineSpectra
from fdcore.machinery.machine import FASTEST, SLOWEST, Machine
from fdcore.machinery.signatures import SIGNATURES
from fdcore.machinery.steady import NOMINAL_ERROR

POLE_PAIRS = np.arange(1, 5)
SHAFT_HARMONICS = np.arange(1, 7)


def electrical_reading(family: HarmonicFamily, spectra: Spectra) -> Reason | None:
    """Say if the lines are those of a motor's supply, at whatever frequency its drive gives.

    Magnetic forces pulse at twice the supply frequency, and a drive's at six times it. The supply
    is a little above a whole multiple of the shaft's speed. A train of impacts has nothing below
    its first line and no harmonic that tops it, so either of those gives the supply away.
    """
    envelope, signal, speed = spectra
    for multiple in (2, 4, 6):
        supply = family.frequency / multiple
        slips = 1 - POLE_PAIRS * speed.hertz / supply
        if not np.any((slips > -speed.error) & (slips < policy.MOTOR_SLIP)):
            continue
        hum = seen_heights(signal, np.array(supply), known_too=False)
        pulsation = seen_heights(signal, np.array(2 * supply))
        twice, six_times = seen_heights(envelope, supply * np.array([2, 6]))
        if hum > pulsation or (twice and (multiple > 2 or six_times > twice)):
            return family.reason("electrical", supply=supply)
    return None


def other_reading(family: HarmonicFamily, spectra: Spectra, machine: Machine) -> Reason | None:
    """Say what else the lines are, if the recording shows signs of another speed."""
    envelope, signal, speed = spectra
    if speed.source == "tachometer":
        return None
    line = family.frequency
    has_geometry = family.comb in SIGNATURES[family.fault].combs(machine)
    if speed.source in ("given", "doubt"):
        blades = max(1, int(line / speed.hertz / SLOWEST))
        is_tone = seen_heights(signal, np.array(line)) > policy.TONE_SHARE * signal.level
        # Without geometry, only sidebands tell a bearing from blades below a nameplate's speed.
        is_unproven = not has_geometry and family.fault != "inner" and line / blades < speed.hertz
        if is_unproven or (is_tone and line / blades < FASTEST * speed.hertz):
            return family.reason("blade lines", blades=blades, other_rpm=60 * line / blades)
    if not speed.exact and (spacing := _slower_row(envelope, family)):
        return family.reason("slower row", spacing=spacing)
    readings = [
        (*_shaft_support(signal, line / order, policy.SLIP, line), title)
        for title, order in _other_orders(family, machine)
        if 1 / policy.WORST_SPEED < order / family.comb.order < policy.WORST_SPEED
    ]
    support, _, shaft, title = max(readings, default=(0.0, 0.0, 0.0, ""))
    given_support, *_ = _shaft_support(signal, speed.hertz, NOMINAL_ERROR, line)
    if support >= given_support + policy.SPEED_LEAD:
        return family.reason("other speed", rpm=speed.rpm, other_rpm=60 * shaft, other_part=title)
    if speed.source == "doubt":
        # A shaft line that is faint but there, and a known bearing's lines, confirm each other.
        is_faint = speed.track and speed.track.unsure and not speed.track.rival
        shows = seen_heights(signal, np.array([speed.hertz, 2 * speed.hertz])).any()
        if not (is_faint and shows and has_geometry):
            return family.reason("needs the speed", rpm=speed.rpm)
    return None


def _other_orders(family: HarmonicFamily, machine: Machine) -> list[tuple[str, float]]:
    """Return the orders of the other faults' strongest lines, with the faults' titles.

    A sideband has few harmonics of its own, so a whole comb is not taken for one.
    """
    orders, is_whole = [], family.harmonics == len(family.heights)
    for fault, signature in SIGNATURES.items():
        if fault == family.fault or signature.in_healthy:
            continue
        for comb in signature.combs(machine):
            lines = [comb.order, 2 * comb.order]
            if comb.sidebands == 1 and not is_whole:
                lines += [comb.order + turns for turns in (-3, -2, -1, 1)]
            orders += [(signature.title, order) for order in lines]
    return orders


def _shaft_support(
    signal: LineSpectra, shaft: float, reach: float, line: float
) -> tuple[float, float, float]:
    """Score a `shaft` of so many Hz, to within the share `reach`, by its harmonics that show.

    The kth counts 1/k. Those of a fault's `line` would vouch for any speed that divides it, so they
    do not count. Returns the score, their summed height and the Hz that fit best.
    """
    step = signal.step / SHAFT_HARMONICS[-1]
    speeds = np.arange((1 - reach) * shaft, (1 + reach) * shaft, step)
    teeth = np.outer(speeds, SHAFT_HARMONICS)
    heights = seen_heights(signal, teeth)
    heights[np.abs(teeth - line * np.rint(teeth / line)) < 2 * signal.resolution] = 0
    scores = (heights > 0) @ (1 / SHAFT_HARMONICS)
    best = np.lexsort((heights.sum(axis=1), scores))[-1]
    return float(scores[best]), float(heights[best].sum()), float(speeds[best])


def _slower_row(envelope: LineSpectra, family: HarmonicFamily) -> float | None:
    """Return the spacing in Hz of a row of which the family is every 2nd, 3rd or 4th line."""
    for rank in (2, 3, 4):
        spacing = family.frequency / rank
        *below, line = seen_heights(envelope, np.linspace(spacing, family.frequency, rank))
        if np.mean(below) > policy.SLOWER_ROW * line:
            return spacing
    return None
