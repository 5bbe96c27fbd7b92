"""What the physics shows in a recording. `check`, `diagnose` and `trend` all answer from it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from fdcore.condition.channel import ChannelEvidence, describe_speed, examine_channel
from fdcore.condition.cross_checks import locate_faults
from fdcore.condition.findings import Finding
from fdcore.condition.gear_check import GearCheck, examine_gears
from fdcore.condition.standstill import is_stopped
from fdcore.condition.verdict import CANNOT_TELL, STOPPED, Reason, Verdict
from fdcore.core.cache import cached, digest
from fdcore.core.errors import InputError
from fdcore.data.metadata import Metadata
from fdcore.data.recording import Recording
from fdcore.machinery.signatures import SIGNATURES
from fdcore.machinery.steady import steady
from fdcore.pipeline.speeds import recording_rpm

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

SOURCES = ("speed", "bearing", "teeth", "channel")
_FACTS = {"rpm": "speed", "bearing": "bearing", "teeth": "teeth", "unit": "unit"}


@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Finding):
    """Every fault's lines on each channel, and the gears' sidebands on the first.

    `metadata` holds the speed and the geometry that were used, and where each came from.
    `channels` is empty if those allow no fault to be sought.
    """

    name: str
    metadata: Metadata
    channels: dict[str, ChannelEvidence]
    gear_check: GearCheck | None
    stopped: bool

    @property
    def channel(self) -> str:
        """The channel with the clearest lines, or else the first that could be judged."""

        def clarity(name: str) -> tuple[bool, float, bool]:
            channel = self.channels[name]
            fault = channel.fault or channel.suspected
            margin = channel.families[fault].margin if fault else 0
            return bool(channel.fault), margin, bool(channel.measured)

        return max(self.channels, key=clarity, default=self.metadata.channel[0])

    @property
    def bearing_check(self) -> ChannelEvidence | None:
        """That channel's evidence, if it was searched for a fault that lines alone can name."""
        clearest = self.channels.get(self.channel)
        return clearest if clearest and clearest.expected else None

    @property
    def fault(self) -> str | None:
        """A name in `SIGNATURES`, such as inner, or None unless the evidence is clear."""
        return self.bearing_check.fault if self.bearing_check else None

    @property
    def suspected(self) -> str | None:
        return self.bearing_check.suspected if self.bearing_check else None

    @property
    def missing(self) -> Reason | None:
        """The facts that a check needs, if there was none."""
        if self.bearing_check or self.gear_check or self.stopped:
            return None
        lacks = {
            "the speed": not self.metadata.rpm and self.metadata.tacho_channel is None,
            "the bearing or teeth": not (self.metadata.bearing or self.metadata.teeth),
        }
        return Reason("facts missing", facts=[name for name, holds in lacks.items() if holds])

    @property
    def verdict(self) -> Verdict:
        if self.stopped:
            return STOPPED
        if self.missing:
            return Verdict("unknown", CANNOT_TELL, (self.missing,))
        verdicts = [part.verdict for part in (self.bearing_check, self.gear_check) if part]
        reasons = verdicts[0].reasons
        reasons += tuple(reason for reason in verdicts[-1].reasons if reason not in reasons)
        if self.fault and len(self.channels) > 1:
            faults = [
                Reason("fault on channel", part=SIGNATURES[channel.fault].title, channel=name)
                for name, channel in self.channels.items()
                if channel.fault
            ]
            return Verdict("fault", Reason("named", names=faults), reasons, self.fault)
        by_gears = not (self.fault or self.suspected) and verdicts[-1].status != "unknown"
        return replace(verdicts[-1] if by_gears else verdicts[0], reasons=reasons)

    @property
    def cautions(self) -> list[str]:
        return [
            str(Reason("overruled", name=title, fact=self.metadata.describe(name)))
            for name, title in _FACTS.items()
            if name in self.metadata.overruled
        ]

    def sources(self) -> dict[str, str]:
        """Return the speed and the geometry that the checks used, and where each came from."""
        checked, known = self.bearing_check or self.gear_check, self.metadata
        if checked is None:
            return {}
        speeds = [known.describe("rpm")] if known.rpm else []
        if checked.speed.source != "given":
            speeds.append(describe_speed(checked.speed))
        geometry = {name: known.describe(name) for name in ("bearing", "teeth") if known.text(name)}
        channel = {"channel": self.channel} if len(self.channels) > 1 else {}
        return {"speed": "; ".join(speeds), **geometry, **channel}

    def record(self) -> dict[str, Any]:
        return {
            "recording": self.name,
            **self.verdict.record(),
            "suspected": self.suspected,
            **dict.fromkeys(SOURCES, ""),
            **self.sources(),
            "notes": " ".join(self.cautions),
        }

    def summary(self) -> dict[str, str]:
        facts = {
            "Recording": self.name,
            **self.verdict.summary(),
            **{name.capitalize(): text for name, text in self.sources().items()},
        }
        return {name: fact for name, fact in facts.items() if fact}

    def table(self) -> pd.DataFrame:
        """Return a row a channel."""
        import pandas as pd

        rows = [
            (name, channel.verdict.text, channel.explanation)
            for name, channel in self.channels.items()
            if channel.expected
        ]
        return pd.DataFrame(rows, columns=["channel", "bearing", "why"])

    def plot(self) -> Figure:
        """Return the spectrum behind the verdict."""
        if checked := self.bearing_check or self.gear_check:
            return checked.plot()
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
    channels, gears = {}, None
    sought = any(signature.combs(machine) for signature in SIGNATURES.values())
    if (rpm := recording_rpm(recording)) and sought:
        runs = steady(signals, rate, rpm, recording.tachometer)
        for name, run in zip(recording.channel_names, runs, strict=True):
            channels[name] = examine_channel(run, machine, stopped=stopped)
            if machine.gears and not gears:
                gears = examine_gears(run, machine.gears, channels[name])
    return Evidence(recording.name, recording.metadata, locate_faults(channels), gears, stopped)
