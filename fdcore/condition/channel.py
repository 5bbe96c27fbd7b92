"""Every fault's lines in one channel, and the fault that they point to."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from fdcore.condition import policy
from fdcore.condition.lookalikes import electrical_reading, other_reading
from fdcore.condition.meter import HarmonicFamily, Spectra, measure
from fdcore.condition.unknown_bearing import HIGHEST_ORDER, likely_part, unexplained_family
from fdcore.condition.verdict import CANNOT_TELL, STOPPED, Reason, Verdict
from fdcore.core.checks import Floats
from fdcore.core.display import Displayable
from fdcore.data.spectrum import USUAL_ORDERS, ChannelSpectrum, converted
from fdcore.machinery.demodulation import EnvelopeSpectrum, demodulate
from fdcore.machinery.lines import MAINS, SEGMENT_TURNS, LineSpectra, envelope_lines
from fdcore.machinery.machine import Machine
from fdcore.machinery.signatures import SIGNATURES, marked_orders
from fdcore.machinery.steady import FEWEST_TURNS, Speed, SteadySignal
from fdcore.signal.framing import split_blocks

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

# Cables pick up the mains, and magnetic forces pulse at twice its frequency.
MAINS_LINES = (*MAINS, *(2 * frequency for frequency in MAINS))
# A band must be this many times as wide as the highest line that is sought in its envelope.
BAND_MARGIN = 1.5


@dataclass(frozen=True, eq=False, repr=False)
class ChannelEvidence(Displayable):
    """What one channel's lines say."""

    speed: Speed
    expected: dict[str, float]
    """The frequency in Hz of each fault that lines alone can name."""
    measured: dict[str, list[HarmonicFamily]]
    """A family for each comb of each fault, as far as the recording can be judged."""
    velocity: ChannelSpectrum | None
    """The signal's own spectrum against orders, if it could be measured."""
    spectrum: EnvelopeSpectrum
    line_depths: Floats = field(default_factory=lambda: np.empty(0))
    """The depth of the lines in any band at the frequencies of `spectrum`, if they were sought."""
    reasons: tuple[Reason, ...] = ()
    fault: str | None = None
    """A name in `SIGNATURES`, such as inner, or None unless the evidence is clear."""
    suspected: str | None = None
    """Where no fault is named: one whose lines are worth watching, but prove nothing."""
    stopped: bool = False

    @property
    def is_judged(self) -> bool:
        """Whether its envelope could be searched."""
        return bool(self.line_depths.size)

    @property
    def rpm(self) -> float:
        return self.speed.rpm

    @property
    def families(self) -> dict[str, HarmonicFamily]:
        """The strongest family of each fault that lines alone can name."""
        return {
            fault: max(families, key=lambda family: family.margin)
            for fault, families in self.measured.items()
            if fault in self.expected
        }

    @property
    def family(self) -> HarmonicFamily | None:
        """The lines of the fault that is named or suspected."""
        return self.families.get(self.fault or self.suspected or "")

    @property
    def verdict(self) -> Verdict:
        if self.stopped:
            return STOPPED
        if self.fault:
            answer = Reason("fault", part=SIGNATURES[self.fault].title)
            return Verdict("fault", answer, self.reasons, label=self.fault)
        if self.suspected:
            answer = Reason("suspected", part=SIGNATURES[self.suspected].title)
            return Verdict("watch", answer, self.reasons)
        if self.is_judged:
            return Verdict("no lines", Reason("no clear fault"), self.reasons)
        return Verdict("unknown", CANNOT_TELL, self.reasons)

    @property
    def explanation(self) -> str:
        return self.verdict.reason

    def summary(self) -> dict[str, str]:
        return self.verdict.summary() | {"Speed": describe_speed(self.speed)}

    def table(self) -> pd.DataFrame:
        import pandas as pd

        rows = []
        for fault, expected in self.expected.items():
            family = self.families.get(fault)
            row = [SIGNATURES[fault].title, expected, family.strength if family else "not judged"]
            if family and family.strength != "absent":
                row += [family.frequency, 100 * family.depth, family.harmonics, family.sidebands]
            rows.append(row + [np.nan] * (7 - len(row)))
        columns = ["Fault", "Expected (Hz)", "Lines", "Found (Hz)", "Modulation depth (%)"]
        table = pd.DataFrame(rows, columns=[*columns, "Harmonics", "Sidebands"])
        return table.astype({"Harmonics": "Int64", "Sidebands": "Int64"})

    def plot(self) -> Figure:
        return self.spectrum.plot()


def describe_speed(speed: Speed) -> str:
    ends = speed.track.rpm[[0, -1]] if speed.track else (speed.rpm, speed.rpm)
    return str(Reason(f"speed by {speed.source}", rpm=speed.rpm, first=ends[0], last=ends[1]))


def _doubts_of(speed: Speed) -> tuple[Reason, ...]:
    if speed.source != "doubt" or speed.track is None:
        return ()
    kind = "two speeds" if speed.track.rival else "faint shaft"
    facts = {"rpm": speed.rpm, "tracked": speed.track.mean, "rival": speed.track.rival}
    return (Reason(kind if speed.track.unsure else "contradicted speed", **facts),)


def examine_channel(
    run: SteadySignal, machine: Machine, unit: str, *, stopped: bool
) -> ChannelEvidence:
    """Measure each signature that the machine's facts allow."""
    speed = run.speed
    expected = {
        fault: combs[0].order * speed.hertz
        for fault, signature in SIGNATURES.items()
        if not signature.in_healthy and (combs := signature.combs(machine))
    }
    orders = marked_orders(replace(machine, gears=None))
    marks = {name: order * speed.hertz for name, order in orders.items()}
    highest = _highest_line(machine, "envelope") * speed.hertz
    shafts = machine.gears.shaft_frequencies(speed.rpm) if machine.gears else [speed.hertz]

    def measured_in(lines: LineSpectra, shows_in: str) -> dict[str, list[HarmonicFamily]]:
        return {
            fault: [measure(lines, fault, comb, speed) for comb in combs]
            for fault, signature in SIGNATURES.items()
            if signature.shows_in == shows_in and (combs := signature.combs(machine))
        }

    # The signal's own lines need a far lower sample rate than the envelope's.
    measured, velocity = {}, None
    if not (stopped or why_unusable(run, least_rate=3 * speed.hertz)):
        reach = max(highest, _highest_line(machine, "spectrum") * speed.hertz)
        signal = run.lines(up_to=1.1 * reach).without(shafts)
        measured = measured_in(signal, "spectrum")
        amplitudes = converted(signal.amplitudes(0), signal.frequencies, unit, "velocity")
        velocity = ChannelSpectrum(signal.step / speed.hertz, *amplitudes, USUAL_ORDERS)
    problem = why_unusable(run, least_rate=BAND_MARGIN * highest)
    if stopped or problem:
        plain = replace(demodulate(run.signal, sample_rate=run.sample_rate), marks=marks)
        evidence = ChannelEvidence(speed, expected, measured, velocity, plain, stopped=stopped)
        return replace(evidence, reasons=(problem,) if problem else ())

    slowest = min(comb.order for entry in SIGNATURES.values() for comb in entry.combs(machine))
    if machine.has_unknown_bearing:
        highest = max(highest, min(3 * HIGHEST_ORDER * speed.hertz, run.sample_rate / 3))
        slowest = min(slowest, policy.CAGE_ORDERS[0])
    turn = run.sample_rate / speed.hertz
    blocks = split_blocks(run.signal, wanted=2 * SEGMENT_TURNS * turn)
    envelope = envelope_lines(
        (_clip_knocks(block, turn / slowest) for block in blocks),
        sample_rate=run.sample_rate,
        shaft=speed.hertz,
        up_to=1.1 * highest,
        narrowest=BAND_MARGIN * highest,
    )
    # Evening out a run-up smears the mains, so a line in their place is something else.
    mains = () if speed.run_up else MAINS_LINES
    envelope = envelope.without(shafts).without(mains, only_if_seen=True)
    measured = measured_in(envelope, "envelope") | measured
    whole = envelope.spectrum(0, marks)
    evidence = ChannelEvidence(speed, expected, measured, velocity, whole, envelope.deepest())
    evidence = _judged(evidence, Spectra(envelope, signal, speed), machine)
    return replace(evidence, reasons=(*evidence.reasons, *_doubts_of(speed)))


def why_unusable(run: SteadySignal, *, least_rate: float) -> Reason | None:
    if run.signal.min() == run.signal.max():
        return Reason("flat")
    if run.turns < FEWEST_TURNS:
        return Reason(
            "too short", turns=run.turns, fewest=FEWEST_TURNS, seconds=60 / run.speed.hertz
        )
    if run.sample_rate < least_rate:
        return Reason("rate too low", rpm=run.speed.rpm, least=least_rate, rate=run.sample_rate)
    return None


def _clip_knocks(signal: Floats, period: float) -> Floats:
    """Cut down stray knocks, since the echoes of two can pass for a repetition.

    Any fault strikes within each `period` of samples, so the usual peak of one is its scale.
    """
    centred = signal - np.median(signal)
    peaks = np.maximum.reduceat(np.abs(centred), np.arange(0, signal.size, round(period)))
    limit = policy.STRAY_KNOCK * np.median(peaks) or np.inf
    return np.clip(centred, -limit, limit)


def _highest_line(machine: Machine, shows_in: str) -> float:
    """Return the highest order that is sought in a kind of spectrum, and at least the tenth."""
    orders = [
        max(signature.multiples) * comb.order
        for signature in SIGNATURES.values()
        if signature.shows_in == shows_in
        for comb in signature.combs(machine)
    ]
    return max([10.0, *orders])


def _judged(evidence: ChannelEvidence, spectra: Spectra, machine: Machine) -> ChannelEvidence:
    """Name or suspect the fault with the strongest lines, unless something else explains them."""
    envelope, speed, marks = spectra.envelope, spectra.speed, evidence.spectrum.marks
    ranked = sorted(evidence.families.values(), key=lambda family: -family.margin)
    candidates = [family for family in ranked if family.strength in ("moderate", "clear")]
    electrical = {family: electrical_reading(family, spectra) for family in candidates}
    strong = [family for family in candidates if not electrical[family]]
    is_named = any(family.strength == "clear" for family in strong)
    other = None if is_named else unexplained_family(spectra)
    is_unknown = machine.has_unknown_bearing and other and other.strength == "clear"
    if other and is_unknown:
        fault = likely_part(other, spectra)
        strong = [replace(other, fault=fault)]
        expected = evidence.expected | {fault: other.frequency}
        evidence = replace(
            evidence, measured=evidence.measured | {fault: strong}, expected=expected
        )
    if not strong:
        reasons = [*filter(None, electrical.values())]
        reasons = reasons or [_no_fault_reason(evidence, other, machine)]
        reasons += _hidden_faults(evidence, envelope.resolution)
        spectrum = envelope.spectrum(other.row if other else 0, marks)
        return replace(evidence, spectrum=spectrum, reasons=tuple(reasons))

    family, *weaker = strong
    signature, is_clear = SIGNATURES[family.fault], family.strength == "clear"
    row = family.row if signature.shows_in == "envelope" else 0
    spectrum = envelope.spectrum(row, marks | {family.title: family.frequency})
    evidence = replace(evidence, spectrum=spectrum, suspected=family.fault)
    if is_clear and (doubt := other_reading(family, spectra, machine)):
        return replace(evidence, reasons=(doubt,))
    order, facts = family.comb.order, {"advice": signature.advice, "band": spectrum.origin}
    if is_unknown:
        reasons = [family.reason("unknown bearing", order=family.frequency / speed.hertz, **facts)]
        reasons.append(Reason(f"without geometry: {family.fault}"))
    else:
        reasons = [family.reason(f"{family.strength} lines", expected=order * speed.hertz, **facts)]
    if others := [rival.title for rival in weaker if rival.strength == "clear"]:
        reasons.append(Reason("further lines", parts=others))
    if speed.source == "given" and abs(round(order) / order - 1) < policy.SLIP + speed.error:
        reasons.append(Reason("rests on speed", harmonic=round(order)))
    if is_clear:
        evidence = replace(evidence, fault=family.fault, suspected=None)
    return replace(evidence, reasons=tuple(reasons))


def _no_fault_reason(
    evidence: ChannelEvidence, other: HarmonicFamily | None, machine: Machine
) -> Reason:
    if other:
        kind = "shallow lines" if machine.has_unknown_bearing else "unexplained lines"
        return other.reason(kind, order=other.frequency / evidence.speed.hertz)
    faint = [family.title for family in evidence.families.values() if family.strength == "faint"]
    if faint:
        return Reason("faint lines", parts=faint)
    return Reason("no unknown lines" if machine.has_unknown_bearing else "no lines")


def _hidden_faults(evidence: ChannelEvidence, resolution: float) -> list[Reason]:
    """Name the faults whose lines this recording cannot tell from known ones."""
    shaft = evidence.speed.hertz
    hidden = [
        SIGNATURES[fault].title
        for fault, line in evidence.expected.items()
        if np.abs(line - np.r_[shaft * round(line / shaft), MAINS_LINES]).min() < resolution
    ]
    return [Reason("could hide", parts=hidden)] if hidden else []
