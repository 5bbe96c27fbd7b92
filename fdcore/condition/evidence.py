"""What the physics shows in a recording. `check`, `diagnose` and `trend` all answer from it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fdcore.condition.channel import ChannelEvidence, describe_speed, examine_channel
from fdcore.condition.cross_checks import locate_faults
from fdcore.condition.findings import Finding
from fdcore.condition.gear_check import GearCheck, examine_gears
from fdcore.condition.rotor import (
    RotorCheck,
    RotorLines,
    channel_severity,
    judge_rotor,
    rotor_lines,
)
from fdcore.condition.standstill import is_stopped
from fdcore.condition.verdict import CANNOT_TELL, STOPPED, Reason, Verdict
from fdcore.core.cache import cached, digest
from fdcore.core.display import listed
from fdcore.core.errors import InputError
from fdcore.data.metadata import HasMetadata, Metadata
from fdcore.data.quality import sensor_flaw
from fdcore.data.recording import Recording
from fdcore.machinery.severity import MachineClass, Severity
from fdcore.machinery.signatures import SIGNATURES
from fdcore.machinery.steady import steady
from fdcore.machinery.tracking import SpeedTrack
from fdcore.pipeline.speeds import recording_rpm

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

SOURCES = ("speed", "bearing", "teeth", "channel", "reference")
_FACTS = {"rpm": "speed", "bearing": "bearing", "teeth": "teeth", "unit": "unit"}


@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Finding, HasMetadata):
    """Every fault's lines on each channel, and the gears' sidebands on the first.

    `metadata` holds the speed and the geometry that were used, and where each came from.
    `channels` is empty if there is no speed. `references` are recordings of the machine when it
    was sound, or None if none were given.
    """

    name: str
    metadata: Metadata
    channels: dict[str, ChannelEvidence]
    gear_check: GearCheck | None
    stopped: bool
    severities: dict[str, Severity] = field(default_factory=dict)
    """The velocity of each channel whose unit allows one."""
    flaws: list[Reason] = field(default_factory=list)
    """Which channels are flat or clipped."""
    references: tuple[Evidence, ...] | None = None
    machine_class: MachineClass | None = None

    @property
    def run_up(self) -> SpeedTrack | None:
        return self.bearing_check.speed.run_up if self.bearing_check else None

    @cached_property
    def rotor_lines(self) -> RotorLines | None:
        return rotor_lines(self)

    @cached_property
    def rotor(self) -> RotorCheck:
        return judge_rotor(self)

    @property
    def channel(self) -> str:
        """The channel with the clearest lines, or else the first that could be judged."""

        def clarity(name: str) -> tuple[bool, float, bool]:
            channel = self.channels[name]
            family = channel.family
            return bool(channel.fault), family.margin if family else 0, channel.is_judged

        return max(self.channels, key=clarity, default=self.metadata.channel[0])

    @property
    def bearing_check(self) -> ChannelEvidence | None:
        """That channel's evidence, if there is a speed to search it by."""
        return self.channels.get(self.channel)

    @property
    def fault(self) -> str | None:
        """A name in `SIGNATURES`, such as inner, or None unless the evidence is clear."""
        return self.verdict.label

    @property
    def suspected(self) -> str | None:
        return self.bearing_check.suspected if self.bearing_check else None

    @property
    def sign(self) -> str:
        """The fault that is named or suspected, else "vibration" if that is too high, else ""."""
        return self.fault or self.suspected or ("vibration" if self.rotor.verdict else "")

    @property
    def missing(self) -> Reason | None:
        """The facts that a check needs, if there was none."""
        return None if self.channels or self.stopped else Reason("facts missing")

    @cached_property
    def verdict(self) -> Verdict:
        """A bearing's fault comes first, then the rotor's, and then any suspicion."""
        if self.stopped:
            return STOPPED
        parts, rotor = self._verdict_of_parts(), self.rotor.verdict
        if rotor is None:
            return parts
        if parts.status == "fault":
            answer = Reason("named", names=[parts.answer, rotor.answer])
            answer = answer if rotor.label else parts.answer
            return replace(parts, answer=answer, reasons=parts.reasons + rotor.reasons)
        return replace(rotor, reasons=rotor.reasons + parts.reasons)

    def _verdict_of_parts(self) -> Verdict:
        """The gears give the answer if they fit, and no bearing is named or suspected."""
        if self.bearing_check is None:
            return Verdict("unknown", CANNOT_TELL, (Reason("facts missing"),))
        verdict = self.bearing_check.verdict
        if self.gear_check:
            gears = self.gear_check.verdict
            further = tuple(reason for reason in gears.reasons if reason not in verdict.reasons)
            by_gears = gears.status != "unknown" and not self.bearing_check.family
            verdict = replace(gears if by_gears else verdict, reasons=verdict.reasons + further)
        if verdict.label and len(self.channels) > 1:
            faults = [
                Reason("fault on channel", part=SIGNATURES[channel.fault].title, channel=name)
                for name, channel in self.channels.items()
                if channel.fault
            ]
            return replace(verdict, answer=Reason("named", names=faults))
        return verdict

    @property
    def cautions(self) -> list[str]:
        reasons = [
            Reason("overruled", name=title, fact=self.metadata.describe(name))
            for name, title in _FACTS.items()
            if name in self.metadata.overruled
        ]
        reasons += self.flaws
        if self.references is not None and not (self.rotor.reference or self.stopped):
            reasons.append(Reason("no reference"))
        return [str(reason) for reason in reasons]

    def sources(self) -> dict[str, str]:
        """Return the speed and the geometry that the checks used, and where each came from."""
        checked, known = self.bearing_check, self.metadata
        if checked is None:
            return {}
        speeds = [known.describe("rpm")] if known.rpm else []
        if checked.speed.source != "given":
            speeds.append(describe_speed(checked.speed))
        geometry = {name: known.describe(name) for name in ("bearing", "teeth") if known.text(name)}
        channel = {"channel": self.channel} if len(self.channels) > 1 else {}
        reference = {"reference": listed(self.rotor.reference)} if self.rotor.reference else {}
        return {"speed": "; ".join(speeds), **geometry, **channel, **reference}

    def to_dict(self) -> dict[str, Any]:
        return {
            "recording": self.name,
            **self.verdict.to_dict(),
            "suspected": self.suspected,
            "velocity (mm/s)": self.rotor.severity and self.rotor.severity.velocity,
            "zone": self.rotor.zone,
            **dict.fromkeys(SOURCES, ""),
            **self.sources(),
            "notes": " ".join(self.cautions),
        }

    def summary(self) -> dict[str, str]:
        facts = {
            "Recording": self.name,
            **self.verdict.summary(),
            **self.rotor.summary(),
            **{name.capitalize(): text for name, text in self.sources().items()},
        }
        return {name: fact for name, fact in facts.items() if fact}

    def table(self) -> pd.DataFrame:
        """Return a row a channel."""
        import pandas as pd

        rows = [
            (name, channel.verdict.text, channel.explanation)
            for name, channel in self.channels.items()
        ]
        return pd.DataFrame(rows, columns=["channel", "bearing", "why"])

    def plot(self) -> Figure:
        """Return the spectrum behind the verdict."""
        if self.rotor.panels and self.rotor.verdict and self.fault == self.rotor.verdict.label:
            return self.rotor.plot()
        if self.gear_check and not (self.machine.bearing or self.fault):
            return self.gear_check.plot()
        if self.bearing_check:
            return self.bearing_check.plot()
        raise InputError(self.verdict.advice)


def examine(recording: Recording) -> Evidence:
    """Measure a recording's evidence once, and from then on take it from the cache."""
    pulses = recording.tachometer
    key = digest(
        "evidence",
        recording.signals,
        pulses and (pulses.signal, pulses.pulses_per_turn),
        (recording.sample_rate, recording.machine, recording.channel_names, recording.units),
        list(SIGNATURES),
    )
    evidence = cached(key, lambda: measure_evidence(recording))
    return replace(evidence, name=recording.name, metadata=recording.metadata)


def measure_evidence(recording: Recording) -> Evidence:
    """Work at the recording's own rate, since a fault may ring above a model's band."""
    machine, signals, rate = recording.machine, recording.signals, recording.sample_rate
    assert rate is not None
    stopped = is_stopped(signals, sample_rate=rate, rpm=machine.rpm)
    if stopped:  # Its tachometer has no pulses.
        recording = replace(recording, tachometer=None)
    names, units = recording.channel_names, recording.units
    channels, gears, rpm = {}, None, None
    span = machine.rpm_range if recording.tachometer is None else None
    if given := span or recording_rpm(recording):
        runs = steady(signals, rate, given, recording.tachometer)
        for name, run, unit in zip(names, runs, units, strict=True):
            channels[name] = examine_channel(run, machine, unit, stopped=stopped)
        if machine.gears:
            gears = examine_gears(runs[0], machine.gears, channels[names[0]])
        channels, rpm = locate_faults(channels), runs[0].speed.rpm
    severities, flaws = {}, []
    if not stopped:
        for name, signal, unit in zip(names, signals, units, strict=True):
            if severity := channel_severity(signal, rate, unit, rpm):
                severities[name] = severity
            if flaw := sensor_flaw(signal):
                flaws.append(Reason(f"sensor {flaw[0]}", channel=name))
    return Evidence(recording.name, recording.metadata, channels, gears, stopped, severities, flaws)
