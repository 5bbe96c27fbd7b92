"""Faults of a rotor, from the velocity of the shaft's harmonics.

Healthy machines show all of these lines, in any proportion. So a cause is sought only where the
velocity is beyond a limit, or where lines have risen against a reference.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import scipy

from fdcore.condition import policy
from fdcore.condition.rotor_lines import judge_lines, judge_rise, lines_of, sound_levels
from fdcore.condition.verdict import Reason, Verdict
from fdcore.data.recording import Recording
from fdcore.data.spectrum import USUAL_ORDERS, ChannelSpectrum, SpectrumPanel, converted
from fdcore.data.units import UNITS
from fdcore.machinery.severity import GROUPS, MOUNTINGS, MachineClass, Severity, measure_severity
from fdcore.machinery.signatures import marked_orders
from fdcore.signal.spectra import welch

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from fdcore.condition.evidence import Evidence


@dataclass(frozen=True, eq=False)
class RotorCheck:
    """`verdict` is None unless the vibration is too high or has risen."""

    verdict: Verdict | None
    severity: tuple[str, Severity] | None
    """The channel with the highest velocity, and that velocity."""
    zone: str
    reference: list[str]
    """The names of the references that the recording was compared with."""
    panels: list[SpectrumPanel]

    @property
    def fault(self) -> str | None:
        return self.verdict.label if self.verdict else None

    @property
    def velocity(self) -> float | None:
        """In mm/s RMS."""
        return self.severity[1].velocity if self.severity else None

    def summary(self) -> dict[str, str]:
        if self.severity is None:
            return {}
        channel, (low, high) = self.severity[0], self.severity[1].band
        text = Reason(
            "velocity in band", velocity=self.velocity, low=low, high=high, channel=channel
        )
        return {"Velocity": str(text), "Zone": self.zone}

    def plot(self) -> Figure:
        """Return each channel's velocity against orders, with the reference behind it."""
        from fdcore.plots.evidence import plot_rotor_check

        return plot_rotor_check(self)


def measure_severities(recording: Recording, rpm: float | None) -> dict[str, Severity]:
    rate, severities = recording.sample_rate or 1.0, {}
    # Two seconds resolve the standard's lowest frequency.
    segment = scipy.fft.prev_fast_len(min(recording.n_samples, int(2 * rate) + 2), real=True)
    for name, signal, unit in zip(
        recording.channel_names, recording.signals, recording.units, strict=True
    ):
        if unit and signal.min() < signal.max():
            power, (quantity, size, _) = welch(signal, segment, detrend=True), UNITS[unit]
            severity = measure_severity(
                power, rate / segment, quantity=quantity, size=size, rpm=rpm
            )
            severities[name] = severity
    return {name: severity for name, severity in severities.items() if severity}


def judge_rotor(evidence: Evidence) -> RotorCheck:
    severities, stated = evidence.severities, evidence.metadata.iso_class
    machine_class = MachineClass.of(stated) if stated else evidence.machine_class
    graded = max(
        severities.items(), key=lambda item: (item[1].in_scope, item[1].velocity), default=None
    )
    limit = machine_class.boundaries[1] if machine_class else policy.VELOCITY_LIMIT
    references = _comparable(evidence)
    panels = _panels(evidence, references[0] if references else None)
    names = [reference.name for reference in references]
    check = RotorCheck(None, graded, _zone(graded and graded[1], machine_class), names, panels)

    sound = [levels for levels in map(sound_levels, references) if levels is not None]
    verdict = judge_rise(evidence, sound) or _overall_rise(panels)
    if graded is None or not graded[1].in_scope or graded[1].velocity <= limit:
        return replace(check, verdict=verdict)

    channel, velocity = graded[0], graded[1].velocity
    if not (verdict and verdict.label):
        verdict = Verdict("abnormal", Reason("too high"))
        if lines := lines_of(evidence):
            in_mm_s = lines.velocities * [[name in severities] for name in evidence.channel_names]
            lines = lines._replace(velocities=in_mm_s)
            verdict = judge_lines(lines, velocity, evidence, verdict.answer)
    reason = Reason("over limit", channel=channel, velocity=velocity, limit=limit)
    return replace(check, verdict=replace(verdict, reasons=(reason, *verdict.reasons)))


def _overall_rise(panels: list[SpectrumPanel]) -> Verdict | None:
    """Noise and lines of no known source count too, once they are beyond what a load explains."""
    for panel in panels:
        if panel.reference and (before := np.linalg.norm(panel.reference.amplitudes)):
            ratio = np.linalg.norm(panel.spectrum.amplitudes) / before
            if ratio > 10 ** (2 * policy.RISEN_DB / 20):
                reason = Reason(
                    "all over reference", rise=20 * np.log10(ratio), channel=panel.title
                )
                return Verdict("abnormal", Reason("has risen"), (reason,))
    return None


def _zone(severity: Severity | None, machine_class: MachineClass | None) -> str:
    """Without the machine's class, give the zones of the most lenient and the strictest."""
    if machine_class:
        return str(machine_class.grade(severity) or "")
    best = MachineClass(min(GROUPS), MOUNTINGS[1]).grade(severity)
    worst = MachineClass(max(GROUPS), MOUNTINGS[0]).grade(severity)
    if best == worst or worst is None:
        return str(worst or "")
    return str(Reason("zones", best=best.letter if best else "A", worst=worst))


def _comparable(evidence: Evidence) -> list[Evidence]:
    """Return the references of the same machine and speed, and if possible the same condition."""
    lines = lines_of(evidence) if evidence.references else None
    if lines is None:
        return []

    def kind(recording: Evidence) -> list[str]:
        return [converted(np.ones(1), np.ones(1), unit, "velocity")[1] for unit in recording.units]

    def speed_gap(other: Evidence) -> float:
        rpm, own = (each.channels[each.channel].rpm for each in (other, evidence))
        return abs(rpm / own - 1)

    asset, names = evidence.metadata.asset, evidence.channel_names
    alike = [
        other
        for other in evidence.references or ()
        if (other.metadata.asset or asset) == (asset or other.metadata.asset)
        and other.channels
        and speed_gap(other) < policy.REFERENCE_SPEEDS
        and (other.run_up is None) == (evidence.run_up is None)
        and kind(other) == kind(evidence)
        # Files may name their channels differently, but not put the same names in another order.
        and (other.channel_names == names or set(other.channel_names) != set(names))
        and (known := lines_of(other))
        and np.array_equal(known.orders, lines.orders)
    ]
    same = [other for other in alike if other.metadata.condition == evidence.metadata.condition]
    return sorted(same or alike, key=speed_gap)


def _panels(evidence: Evidence, reference: Evidence | None) -> list[SpectrumPanel]:
    def spectrum(source: Evidence, index: int) -> ChannelSpectrum | None:
        channel = list(source.channels.values())[index]
        if channel.order_spectrum is None:
            return None
        step, amplitudes = channel.order_spectrum
        hertz = np.arange(amplitudes.size) * step * channel.speed.hertz
        velocity = converted(amplitudes, hertz, source.units[index], "velocity")
        return ChannelSpectrum(step, *velocity, USUAL_ORDERS)

    marks = marked_orders(evidence.machine)
    return [
        SpectrumPanel(name, shown, marks, spectrum(reference, index) if reference else None)
        for index, name in enumerate(evidence.channels)
        if (shown := spectrum(evidence, index))
    ]
