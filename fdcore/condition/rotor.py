"""Faults of a rotor, from the velocity of the shaft's harmonics.

Healthy machines show all of these lines, in any proportion. So a cause is sought only where the
velocity is beyond a limit, or where lines have risen against a reference.
"""

from __future__ import annotations

from collections.abc import Sequence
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
from fdcore.data.recording import Recording
from fdcore.data.spectrum import USUAL_ORDERS, ChannelSpectrum, SpectrumPanel, converted
from fdcore.data.units import UNITS
from fdcore.machinery.lines import MAINS
from fdcore.machinery.severity import GROUPS, MOUNTINGS, MachineClass, Severity, measure_severity
from fdcore.machinery.signatures import SIGNATURES, marked_orders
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


class _Lines(NamedTuple):
    """The rotor's lines: each one's fault and order, and its RMS velocity on each channel."""

    faults: NDArray[np.str_]
    orders: Floats
    velocities: Floats


class _Rise(NamedTuple):
    """The lines that have risen, and by how much all of the worst channel's have."""

    lines: _Lines
    overall_db: float
    reason: Reason


def measure_severities(recording: Recording, rpm: float | None) -> dict[str, Severity]:
    rate, severities = recording.sample_rate or 1.0, {}
    # Two seconds resolve the standard's lowest frequency.
    segment = scipy.fft.prev_fast_len(min(recording.n_samples, int(2 * rate) + 2), real=True)
    for name, signal, unit in zip(
        recording.channel_names, recording.signals, recording.units, strict=True
    ):
        if unit and segment > 1:
            power, (quantity, size, _) = welch(signal, segment, detrend=True), UNITS[unit]
            severity = measure_severity(
                power, rate / segment, quantity=quantity, size=size, rpm=rpm
            )
            severities[name] = severity
    return {name: severity for name, severity in severities.items() if severity}


def judge_rotor(evidence: Evidence) -> RotorCheck:
    severities, machine_class = evidence.severities, evidence.machine_class
    graded = max(severities.items(), key=lambda s: (s[1].in_scope, s[1].velocity), default=None)
    limit = machine_class.boundaries[1] if machine_class else policy.VELOCITY_LIMIT
    references = _comparable(evidence)
    panels = _panels(evidence, references[0] if references else None)
    names = [reference.name for reference in references]
    check = RotorCheck(None, graded, _zone(graded and graded[1], machine_class), names, panels)

    lines, reasons, verdict = _lines_of(evidence), [], None
    too_high = graded is not None and graded[1].in_scope and graded[1].velocity > limit
    if graded and too_high:
        facts = {"channel": graded[0], "velocity": graded[1].velocity, "limit": limit}
        reasons.append(Reason("over limit", **facts))
    if lines and references and (rise := _risen(lines, references, evidence.channel_names)):
        total = np.linalg.norm(rise.lines.velocities, axis=1).max()
        verdict = _cause(rise.lines, total, evidence, Reason("has risen"))
        # A change of load also moves single lines, so without a cause all of them must have risen.
        if verdict.label or rise.overall_db > policy.RISEN_DB:
            reasons.append(rise.reason)
        else:
            verdict = None
    if graded and too_high and not (verdict and verdict.label):
        verdict = Verdict("abnormal", Reason("too high"))
        if lines:
            graded_too = [[name in severities] for name in evidence.channel_names]
            in_mm_s = lines._replace(velocities=lines.velocities * graded_too)
            verdict = _cause(in_mm_s, graded[1].velocity, evidence, verdict.answer)
    if verdict is None or evidence.stopped:
        return check
    return replace(check, verdict=replace(verdict, reasons=(*reasons, *verdict.reasons)))


def _zone(severity: Severity | None, machine_class: MachineClass | None) -> str:
    """Without the machine's class, give the zones of the most lenient and the strictest."""
    if machine_class:
        return str(machine_class.grade(severity) or "")
    best = MachineClass(min(GROUPS), MOUNTINGS[1]).grade(severity)
    worst = MachineClass(max(GROUPS), MOUNTINGS[0]).grade(severity)
    if best == worst or worst is None:
        return str(worst or "")
    return str(Reason("zones", best=best.letter if best else "A", worst=worst))


def _lines_of(evidence: Evidence, *, noise_too: bool = False) -> _Lines | None:
    """A line that does not stand out is 0, unless the noise in its place is wanted."""
    channels = list(evidence.channels.values())
    measured = [channel for channel in channels if channel.order_spectrum]
    if not measured or measured[0].speed.source == "doubt":
        return None
    faults, orders = [], []
    rotor_faults = [fault for fault in measured[0].measured if SIGNATURES[fault].lead]
    for fault in rotor_faults:
        for family in measured[0].measured[fault]:
            faults += [fault] * len(family.heights)
            orders += [family.comb.order * tooth for tooth in SIGNATURES[fault].teeth]
    velocities = np.zeros((len(channels), len(orders)))
    for row, channel, unit in zip(velocities, channels, evidence.units, strict=True):
        if channel.order_spectrum:
            families = [family for fault in rotor_faults for family in channel.measured[fault]]
            heights = np.concatenate([family.heights for family in families]) / np.sqrt(2)
            heights *= np.concatenate([family.seen for family in families]) | noise_too
            row[:], _ = converted(
                heights, np.multiply(orders, channel.speed.hertz), unit, "velocity"
            )
    return _Lines(np.array(faults), np.array(orders), velocities)


def _comparable(evidence: Evidence) -> list[Evidence]:
    """Return the references of the same machine and speed, and if possible the same condition."""
    lines = _lines_of(evidence) if evidence.references else None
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
        and (known := _lines_of(other))
        and np.array_equal(known.orders, lines.orders)
    ]
    same = [other for other in alike if other.metadata.condition == evidence.metadata.condition]
    return sorted(same or alike, key=speed_gap)


def _risen(lines: _Lines, references: Sequence[Evidence], channels: Sequence[str]) -> _Rise | None:
    """Keep the lines that have risen, on the channels where they amount to something."""
    sound = (_lines_of(reference, noise_too=True) for reference in references)
    known = np.array([own.velocities for own in sound if own])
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
    rise = (now - reference.centre)[risen.argmax()]
    reason = Reason(
        "over reference", order=lines.orders[line], rise=rise, channel=channels[channel]
    )
    overall = np.linalg.norm(lines.velocities[channel]) / before[channel]
    return _Rise(lines._replace(velocities=risen), 20 * np.log10(overall), reason)


def _cause(lines: _Lines, total: float, evidence: Evidence, unexplained: Reason) -> Verdict:
    """Name the fault whose lines lead on the worst channel, and any other that they also fit."""
    faults, orders = lines.faults, lines.orders
    heights = lines.velocities[np.linalg.norm(lines.velocities, axis=1).argmax()].copy()
    highest = orders[heights.argmax()]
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
        return Verdict("abnormal", unexplained, (Reason("no rotor cause", order=highest),))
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
        is_two_pole = any(0 <= 1 - hertz / mains < policy.SLIP for mains in MAINS)
        causes.append("electrical" if is_two_pole else "looseness")

    title, advice = SIGNATURES[first].title, SIGNATURES[first].advice
    others = [fault for fault in dict.fromkeys(causes) if fault != first]
    if others:
        advice = f"{advice} {TELLING_APART.get(first, '')}"
    reasons = [Reason("rotor lines", part=title, order=order, advice=advice)]
    if axial is not None:
        reasons.append(Reason("axial", share=axial))
    titles = [SIGNATURES[fault].title for fault in others]
    for fault, other in zip(others, titles, strict=True):
        reasons.append(Reason("fits too", part=other, advice=TELLING_APART.get(fault, "")))
    return Verdict("fault", Reason("causes", names=[title, *titles]), tuple(reasons), first)


def _axial_share(lines: _Lines, directions: Sequence[str]) -> float | None:
    """Return the first two harmonics along the shaft against across it, if both were measured."""
    sizes = np.linalg.norm(lines.velocities[:, np.isin(lines.orders, (1, 2))], axis=1)
    is_axial = np.equal(directions, "axial")
    is_radial = np.not_equal(directions, "") & ~is_axial
    if not is_axial.any():
        return None
    return float(sizes[is_axial].max() / max(sizes[is_radial].max(initial=0), sizes.max() / 10))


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
