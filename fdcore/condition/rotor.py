"""Faults of a rotor, from the velocity of the shaft's harmonics.

Healthy machines show all of these lines, in any proportion. So a cause is sought only where the
velocity is beyond a limit, or where lines have risen against a reference.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from fdcore.condition import policy
from fdcore.condition.reference import Reference
from fdcore.condition.verdict import Reason, Verdict
from fdcore.condition.wording import TELLING_APART
from fdcore.core.checks import Floats
from fdcore.data.spectrum import SpectrumPanel, converted
from fdcore.data.units import UNITS
from fdcore.machinery.lines import MAINS
from fdcore.machinery.severity import MachineClass, Severity, measure_severity
from fdcore.machinery.signatures import SIGNATURES, marked_orders
from fdcore.signal.spectra import welch

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from fdcore.condition.evidence import Evidence


class RotorLines(NamedTuple):
    """The fault and the order of each of a rotor's lines, and its RMS velocity on each channel."""

    faults: NDArray[np.str_]
    orders: Floats
    velocities: Floats
    """0 where a line does not stand out."""
    with_noise: Floats
    """The same, with the noise in the place of such a line."""


@dataclass(frozen=True, eq=False)
class RotorCheck:
    """`verdict` is None unless the vibration is too high or has risen."""

    verdict: Verdict | None
    channel: str
    severity: Severity | None
    """That of the `channel`, which has the highest velocity."""
    zone: str
    reference: list[str]
    """The names of the references that the recording was compared with."""
    panels: list[SpectrumPanel]

    def summary(self) -> dict[str, str]:
        if self.severity is None:
            return {}
        velocity, band = self.severity.velocity, self.severity.band
        text = Reason("velocity in band", velocity=velocity, band=band, channel=self.channel)
        return {"Velocity": str(text), "Zone": self.zone}

    def plot(self) -> Figure:
        """Return each channel's velocity against orders, with the reference behind it."""
        from fdcore.plots.signals import MAX_ROWS, ORDER_TITLE, draw_spectra

        return draw_spectra(self.panels[:MAX_ROWS], "Velocity", ORDER_TITLE)


def channel_severity(signal: Floats, rate: float, unit: str, rpm: float | None) -> Severity | None:
    if not unit or signal.min() == signal.max():
        return None
    # Two seconds resolve the standard's lowest frequency.
    segment = scipy.fft.prev_fast_len(min(signal.size, int(2 * rate) + 2), real=True)
    power, (quantity, size, _) = welch(signal, segment, detrend=True), UNITS[unit]
    return measure_severity(power, rate / segment, quantity=quantity, size=size, rpm=rpm)


def rotor_lines(evidence: Evidence) -> RotorLines | None:
    """Gather the lines of all channels, if any was measured at a speed that is not in doubt."""
    measured = [channel for channel in evidence.channels.values() if channel.velocity]
    if not measured or measured[0].speed.source == "doubt":
        return None
    names, orders = [], []
    faults = [fault for fault in measured[0].measured if SIGNATURES[fault].lead]
    for fault in faults:
        for family in measured[0].measured[fault]:
            names += [fault] * len(family.heights)
            orders += [family.comb.order * multiple for multiple in SIGNATURES[fault].multiples]
    hertz = np.multiply(orders, measured[0].speed.hertz)
    velocities, seen = np.zeros((2, len(evidence.channels), len(orders)))
    for row, channel in enumerate(evidence.channels.values()):
        if channel.velocity:
            families = [family for fault in faults for family in channel.measured[fault]]
            heights = np.concatenate([family.heights for family in families]) / np.sqrt(2)
            velocities[row], _ = converted(heights, hertz, evidence.units[row], "velocity")
            seen[row] = np.concatenate([family.seen for family in families])
    return RotorLines(np.array(names), np.array(orders), velocities * seen, velocities)


def judge_rotor(evidence: Evidence) -> RotorCheck:
    """Look for a rise against the references, and for a velocity beyond the limit."""
    severities, stated = evidence.severities, evidence.metadata.iso_class
    machine_class = MachineClass.of(stated) if stated else evidence.machine_class
    limit = machine_class.boundaries[1] if machine_class else policy.VELOCITY_LIMIT
    ranks = {name: (level.in_scope, level.velocity) for name, level in severities.items()}
    channel = max(ranks, key=ranks.__getitem__, default="")
    severity, references = severities.get(channel), _comparable(evidence)
    panels = _panels(evidence, references[0] if references else None)
    verdict = _judge_rise(evidence, references) or _overall_rise(panels)

    if severity and severity.in_scope and severity.velocity > limit:
        if not (verdict and verdict.label):
            verdict = Verdict("abnormal", Reason("too high"))
            if lines := evidence.rotor_lines:
                in_mm_s = lines.velocities * [[name in severities] for name in evidence.channels]
                lines = lines._replace(velocities=in_mm_s)
                verdict = _judge_lines(lines, severity.velocity, evidence, verdict.answer)
        reason = Reason("over limit", channel=channel, velocity=severity.velocity, limit=limit)
        verdict = replace(verdict, reasons=(reason, *verdict.reasons))
    names = [reference.name for reference in references]
    return RotorCheck(verdict, channel, severity, _zone(severity, machine_class), names, panels)


def _zone(severity: Severity | None, machine_class: MachineClass | None) -> str:
    """Without the machine's class, give the zones of the most lenient and the strictest."""
    best = (machine_class or MachineClass(1, "flexible")).grade(severity)
    worst = (machine_class or MachineClass(2, "rigid")).grade(severity)
    if best == worst or worst is None:
        return str(worst or "")
    return str(Reason("zones", best=best.letter if best else "A", worst=worst))


def _comparable(evidence: Evidence) -> list[Evidence]:
    """Return the references of the same machine and speed, and if possible the same condition."""
    if not (evidence.references and evidence.rotor_lines):
        return []

    def kind(source: Evidence) -> tuple[object, ...]:
        units = [converted(np.ones(1), np.ones(1), unit, "velocity")[1] for unit in source.units]
        return units, source.machine.blades, source.run_up is None

    def speed_gap(other: Evidence) -> float:
        return abs(other.channels[other.channel].rpm / evidence.channels[evidence.channel].rpm - 1)

    asset, names = evidence.metadata.asset, evidence.channel_names
    alike = [
        other
        for other in evidence.references
        if (other.metadata.asset or asset) == (asset or other.metadata.asset)
        and other.rotor_lines
        and speed_gap(other) < policy.REFERENCE_SPEEDS
        and kind(other) == kind(evidence)
        # Files may name their channels differently, but not put the same names in another order.
        and (other.channel_names == names or set(other.channel_names) != set(names))
    ]
    same = [other for other in alike if other.metadata.condition == evidence.metadata.condition]
    return sorted(same or alike, key=speed_gap)


def _panels(evidence: Evidence, reference: Evidence | None) -> list[SpectrumPanel]:
    behind = [channel.velocity for channel in reference.channels.values()] if reference else None
    marks = marked_orders(evidence.machine)
    return [
        SpectrumPanel(name, channel.velocity, marks, behind[row] if behind else None)
        for row, (name, channel) in enumerate(evidence.channels.items())
        if channel.velocity
    ]


def _overall_rise(panels: list[SpectrumPanel]) -> Verdict | None:
    """Noise and lines of no known source count too, once they are beyond what a load explains."""
    for channel, spectrum, _, reference in panels:
        if reference and (before := np.linalg.norm(reference.amplitudes)):
            ratio = np.linalg.norm(spectrum.amplitudes) / before
            if ratio > 10 ** (2 * policy.RISEN_DB / 20):
                reason = Reason("all over reference", rise=20 * np.log10(ratio), channel=channel)
                return Verdict("abnormal", Reason("has risen"), (reason,))
    return None


def _judge_rise(evidence: Evidence, references: list[Evidence]) -> Verdict | None:
    """Judge the lines that have risen above those of comparable references."""
    known = np.array([sound.rotor_lines.with_noise for sound in references if sound.rotor_lines])
    lines = evidence.rotor_lines
    if lines is None or not known.size:
        return None
    # A line that the reference lacks rises from its noise, not from nothing.
    floor = np.median(known, axis=(0, 2))[:, None] + np.finfo(float).tiny
    levels = 20 * np.log10(np.maximum([*known, lines.velocities], floor))
    *usual, now = levels.reshape(len(levels), -1)
    reference = Reference.fit(usual, least_scatter=policy.RISEN_DB / 3)
    risen = lines.velocities * (reference.deviations(now) >= 3).reshape(lines.velocities.shape)
    before = np.linalg.norm(known, axis=2).mean(axis=0)
    risen[(np.linalg.norm(risen, axis=1) < policy.LEAST_RISE * before) | (before == 0)] = 0
    if not risen.any():
        return None
    channel, line = divmod(int(risen.argmax()), risen.shape[1])
    total = np.linalg.norm(risen, axis=1).max()
    verdict = _judge_lines(lines._replace(velocities=risen), total, evidence, Reason("has risen"))
    # A change of load also moves single lines, so without a cause all of them must have risen.
    overall = 20 * np.log10(np.linalg.norm(lines.velocities[channel]) / before[channel])
    if not verdict.label and overall < policy.RISEN_DB:
        return None
    rise, name = (now - reference.centre)[risen.argmax()], evidence.channel_names[channel]
    reason = Reason("over reference", order=lines.orders[line], rise=rise, channel=name)
    return replace(verdict, reasons=(reason, *verdict.reasons))


def _judge_lines(
    lines: RotorLines, total: float, evidence: Evidence, unexplained: Reason
) -> Verdict:
    """Name the fault whose lines lead on the worst channel, and any other that they also fit."""
    faults, orders = lines.faults, lines.orders
    heights = lines.velocities[np.linalg.norm(lines.velocities, axis=1).argmax()].copy()
    if evidence.machine.blades:
        heights[(orders % evidence.machine.blades == 0) & (faults != "blades")] = 0
    # A resonance or unlisted blades raise one or two high harmonics, and looseness a row of them.
    row = np.flatnonzero((faults == "looseness") & (orders % 1 == 0))
    heights[row[np.argsort(heights[row])[-2:]]] = 0
    merits = {
        str(fault): float(np.linalg.norm(heights[faults == fault])) / SIGNATURES[fault].lead
        for fault in dict.fromkeys(faults)
    }
    first = max(merits, key=merits.__getitem__)
    if np.linalg.norm(heights) < policy.EXPLAINED * total:
        return Verdict("abnormal", unexplained, (Reason("no rotor cause"),))
    order = orders[(heights * (faults == first)).argmax()]
    causes = [fault for fault in merits if merits[fault] > policy.SECOND_CAUSE * merits[first]]

    axial = _axial_share(lines, evidence.directions) if order in (1, 2) else None
    is_axial = axial is not None and axial > policy.AXIAL_SHARE
    if first == "unbalance" and is_axial:
        first = "misalignment"
    elif first == "unbalance" and axial is None:
        causes.append("misalignment")
    elif first == "misalignment" and not is_axial:
        # A two-pole motor's electrical line lies too close to the second harmonic to be told apart.
        hertz = evidence.channels[evidence.channel].speed.hertz
        is_two_pole = any(0 <= 1 - hertz / mains < policy.MOTOR_SLIP for mains in MAINS)
        causes.append("electrical" if is_two_pole else "looseness")

    titles = {fault: SIGNATURES[fault].title for fault in (first, *causes)}
    _, *others = titles
    advice = SIGNATURES[first].advice
    if others:
        advice = f"{advice} {TELLING_APART.get(first, '')}"
    reasons = [Reason("rotor lines", part=titles[first], order=order, advice=advice)]
    if axial is not None:
        reasons.append(Reason("axial", share=axial))
    for fault in others:
        reasons.append(Reason("fits too", part=titles[fault], advice=TELLING_APART.get(fault, "")))
    return Verdict("fault", Reason("causes", names=[*titles.values()]), tuple(reasons), first)


def _axial_share(lines: RotorLines, directions: tuple[str, ...]) -> float | None:
    """Return the first two harmonics along the shaft against across it, if both were measured."""
    sizes = np.linalg.norm(lines.velocities[:, np.isin(lines.orders, (1, 2))], axis=1)
    is_axial = np.equal(directions, "axial")
    is_radial = np.not_equal(directions, "") & ~is_axial
    if not is_axial.any():
        return None
    return float(sizes[is_axial].max() / max(sizes[is_radial].max(initial=0), sizes.max() / 10))
