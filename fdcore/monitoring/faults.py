"""The lines of each fault over time, from the evidence that `check` answers from."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from fdcore.condition import policy
from fdcore.condition.evidence import Evidence, measure_evidence
from fdcore.condition.reference import Reference, Slope
from fdcore.condition.verdict import Reason
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.progress import check_cancelled
from fdcore.machinery.signatures import SIGNATURES
from fdcore.monitoring.baseline import Mask, decibels, margins
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import BANDS, INDICATORS
from fdcore.monitoring.plans import Plan
from fdcore.monitoring.scores import Scores

# The evidence costs ten times what the indicators do, so it is measured only where it matters.
# That is in a baseline's first recordings, and in more of them if a line is this share of the
# envelope; at intervals; and wherever something stands out, though less often once that lasts.
FIRST_EXAMINED, PROMINENT_LINE = 2, 0.25
QUIET_INTERVAL, LASTING_INTERVAL = 53, 5
# So many of a baseline's recordings tell how high the lines of the healthy machine are.
HEALTHY_EXAMINED = 5


class Line(NamedTuple):
    """One comb of a fault in `SIGNATURES`."""

    fault: str
    place: str

    @property
    def title(self) -> str:
        return SIGNATURES[self.fault].title + (f", {self.place}" if self.place else "")

    @property
    def indicator(self) -> str:
        return f"{SIGNATURES[self.fault].title} line" + (f" ({self.place})" if self.place else "")

    @property
    def has_unit(self) -> bool:
        """A line in the envelope is measured by its depth of modulation."""
        return SIGNATURES[self.fault].shows_in == "spectrum"


class Sighting(NamedTuple):
    """A line in one recording. One that is only `seen` names its fault once it has risen."""

    amplitude: float
    seen: bool
    named: bool


@dataclass(frozen=True, eq=False)
class Faults:
    """The arrays are (recordings, channels, lines), with NaN where a line was not measured."""

    lines: list[Line]
    amplitudes: Floats
    excess: Floats
    """The dB by which a line is past its limit."""
    seen: Mask
    shown: Mask
    """Where a line names its fault."""
    scheduled: Mask
    """The recordings that were examined for a reason that later ones can neither give nor take."""
    quiet: Mask
    """The recordings in which nothing stood out, nor had of late."""
    rivals: dict[str, list[Reason]]
    """What else the lines of a rotor's fault fit."""

    def suspects(self, index: int, channel: int) -> list[Line]:
        """Return the lines that `check` would suspect in one recording."""
        lines = compress(self.lines, self.seen[index, channel])
        return [line for line in lines if not SIGNATURES[line.fault].in_healthy]


class _Examined(dict[int, Evidence | None]):
    """Each recording's evidence, measured when it is first asked for."""

    def __init__(self, history: History, plan: Plan) -> None:
        self.points, self.plan = history.points, plan

    def __missing__(self, index: int) -> Evidence | None:
        check_cancelled()
        self[index] = None
        with suppress(InputError):  # A check that cannot be made names nothing.
            evidence = self.points[index].ask(("evidence", list(SIGNATURES)), measure_evidence)
            if self.plan.limit and self.plan.limit_on == "velocity":  # It outranks the standard's.
                evidence = replace(evidence, severities={})
            self[index] = replace(evidence, machine_class=self.plan.machine_class)
        return self[index]


def follow_faults(history: History, plan: Plan, scores: Scores) -> Faults:
    """Examine the recordings that matter, and tell in which a fault shows."""
    is_fresh = (history.rows >= 0) & ~np.isin(scores.flaws, ["flat", "copy"])
    usable = np.flatnonzero(is_fresh.any(axis=1) & ~scores.stopped & (history.fact("rpm") > 0))
    is_high, examined = (scores.joint >= 1) & scores.trusted, _Examined(history, plan)
    is_odd = np.any(is_high | is_fresh & ~scores.trusted, axis=1)
    scheduled, quiet = _schedule(history, plan, scores, usable, is_odd, examined)

    tracks, references = [], dict[int, tuple[Evidence, ...]]()
    for channel, baselines in enumerate(scores.baselines.T):
        for baseline in np.unique(baselines[is_high[:, channel]]):
            own = usable[(baselines[usable] == baseline) & ~scores.unlike[usable, channel]]
            healthy = own[scores.joined[own, channel]][:HEALTHY_EXAMINED]
            if len(healthy) == HEALTHY_EXAMINED:
                later = own[own > healthy[-1]]
                tracks.append((channel, healthy, later))
                sound = tuple(filter(None, (examined[index] for index in healthy.tolist())))
                changed = (index for index in later.tolist() if is_high[index, channel])
                references |= {i: sound for i in changed if not scores.rose_alike((i, channel))}

    sightings, rivals = [], {}
    for index, alone in sorted((index, own) for index, own in examined.items() if own):
        evidence = replace(alone, references=references.get(index))
        rows = history.rows[index].tolist()
        sightings += [
            (index, rows.index(row), line, own) for row, line, own in _sightings(evidence)
        ]
        if (rotor := evidence.rotor.verdict) and rotor.label:
            rivals[rotor.label] = [reason for reason in rotor.reasons if reason.kind == "fits too"]
    lines = list(dict.fromkeys(line for _, _, line, _ in sightings))
    table = np.full((3, *history.rows.shape, len(lines)), np.nan)
    for index, channel, line, sighting in sightings:
        table[:, index, channel, lines.index(line)] = sighting
    table[:, ~is_fresh] = np.nan
    amplitudes, seen, named = table[0], table[1] > 0, table[2] > 0
    has_unit = np.array([line.has_unit for line in lines], bool)
    amplitudes[..., has_unit] *= history.scales[..., None]
    excess = _excess(history, decibels(amplitudes), has_unit, tracks if lines else [])
    # A fault stirs the lines of others, so only the one that has risen most is named.
    may_name = seen & (is_high & ~named.any(axis=2))[..., None]
    risen = np.where(may_name & (excess >= 0), excess, -1)
    shown = named | (risen >= 0) & (risen == risen.max(axis=2, keepdims=True, initial=0))
    return Faults(lines, amplitudes, excess, seen, shown, scheduled, quiet, rivals)


def _schedule(
    history: History, plan: Plan, scores: Scores, usable: Ints, is_odd: Mask, examined: _Examined
) -> tuple[Mask, Mask]:
    """Examine recordings in order, and return `Faults.scheduled` and `Faults.quiet`.

    After a fault has been named, every recording is examined until it is named again or has stayed
    away, since it may show in only some. The last is always examined, as the state rests on it.
    """
    line, whole = (history.values[..., INDICATORS.index(n)] for n in ("envelope line", "envelope"))
    n_first = np.where(
        (line > PROMINENT_LINE * whole).any(axis=1), policy.SUSTAINED, FIRST_EXAMINED
    )
    scheduled, quiet = np.zeros((2, len(history.points)), bool)
    streak, n_missed, n_seen = 0, policy.SUSTAINED, Counter[int]()
    for position, index in enumerate(usable.tolist()):
        quiet[index] = not is_odd[index] and n_missed >= policy.SUSTAINED
        streak = 0 if quiet[index] else streak + 1
        n_seen[scores.baselines[index].max()] += 1
        interval = LASTING_INTERVAL if streak else QUIET_INTERVAL
        scheduled[index] = (
            n_seen[scores.baselines[index].max()] <= n_first[index]
            or 0 < streak <= policy.SUSTAINED
            or 0 < n_missed < policy.SUSTAINED
            or position % interval == 0
            or plan.limit_on not in INDICATORS
        )
        if (scheduled[index] or index == usable[-1]) and (evidence := examined[index]):
            n_missed = 0 if evidence.fault else n_missed + 1
    return scheduled, quiet


def _sightings(evidence: Evidence) -> Iterator[tuple[int, Line, Sighting]]:
    """Yield each line with the row of its channel. A rotor's fault is named as `check` names it."""
    rotor = evidence.rotor.verdict
    for row, (name, channel) in enumerate(evidence.channels.items()):
        on_rotor = rotor.label if rotor and rotor.reasons[0].facts["channel"] == name else None
        for fault, families in channel.measured.items():
            signature = SIGNATURES[fault]
            may_rise = signature.in_healthy and not (signature.lead or channel.suspected)
            may_rise = (may_rise or fault == channel.suspected) and channel.speed.source != "doubt"
            strongest = max(families, key=lambda family: (family.margin, family.amplitude))
            for family in families:
                seen = may_rise and family.strength in ("moderate", "clear")
                named = family is strongest and fault == (channel.fault or on_rotor)
                yield row, Line(fault, family.comb.place), Sighting(family.amplitude, seen, named)


def _excess(
    history: History, levels: Floats, has_unit: Mask, tracks: list[tuple[int, Ints, Ints]]
) -> Floats:
    """Return the dB by which each line is past its limit, both in itself and against the bands.

    A load could raise either alone. A track is a channel, its healthy recordings, and later ones.
    """
    bands = np.ma.masked_invalid(decibels(history.values[..., -len(BANDS) :])).mean(axis=2)
    both = np.concatenate([levels, levels - has_unit * bands.filled(0)[..., None]], axis=2)
    speeds, excess = decibels(history.fact("rpm"))[:, None], np.full(levels.shape, np.nan)
    for channel, healthy, later in tracks:
        reference = Reference.fit(
            both[healthy, channel],
            speeds[healthy],
            slopes=[Slope(0, policy.SPEED_DOUBT)],
            typical_scatter=policy.TYPICAL_SCATTER_DB,
            winsorised=policy.WINSORISED,
        )
        past = both[later, channel] - reference.expected(speeds[later])
        past -= margins(reference, speeds[later], policy.HEALTHY_CHANCE / len(SIGNATURES))
        excess[later, channel] = np.minimum(*np.split(past, 2, axis=1))
    return excess
