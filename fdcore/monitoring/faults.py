"""The lines of each fault over time, from the evidence that `check` answers from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fdcore.condition import policy
from fdcore.condition.batches import examine_all
from fdcore.condition.channel import ChannelEvidence
from fdcore.condition.evidence import Evidence
from fdcore.condition.reference import Reference
from fdcore.core.checks import Floats, Ints
from fdcore.core.progress import quietly
from fdcore.machinery.signatures import SIGNATURES
from fdcore.monitoring.baseline import Mask, decibels
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import INDICATORS
from fdcore.monitoring.plans import Plan
from fdcore.monitoring.scores import Scores

# The evidence costs ten times what the indicators do, so it is measured only where it matters.
# That is in a baseline's first recording, and in its next ones if a line is this share of the
# envelope; at intervals; and wherever something stands out, though less often once that lasts.
PROMINENT_LINE = 0.25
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


class Faults(NamedTuple):
    """The arrays are (recordings, channels), with NaN where nothing is known."""

    amplitudes: dict[Line, Floats]
    shown: dict[Line, Floats]
    """1 where a line names its fault, and 0 where it does not."""
    counted: list[Floats]
    """The same for the test, to which it is 0 in a quiet recording that was not due for a look."""
    last: Evidence | None


def follow_faults(history: History, plan: Plan, scores: Scores) -> Faults:
    """Examine the recordings that are due, in order, and tell in which a fault shows.

    After a fault has shown, every recording is due until it shows again or has stayed away. The
    last is examined even if it is not due, for the state, but then decides no alarm.
    """

    @lru_cache(maxsize=4 * HEALTHY_EXAMINED)
    def examined(index: int) -> Evidence | None:
        with quietly():
            [evidence] = examine_all([history.points[index].member])
        if not isinstance(evidence, Evidence):
            return None
        if plan.limit and plan.limit_on == "velocity":  # It outranks the standard's limit.
            evidence = replace(evidence, severities={})
        return replace(evidence, machine_class=plan.machine_class)

    is_fresh = scores.running & ~np.isin(scores.flaws, ["flat", "copy"])
    usable = np.flatnonzero(is_fresh.any(axis=1) & (history.fact("rpm") > 0))
    is_odd = np.any((scores.joint >= 1) | is_fresh & ~scores.trusted, axis=1)
    # A lone high recording is mostly chance, and not worth examining the baseline for.
    n_odd = np.convolve(is_odd, np.ones(policy.SUSTAINED))
    due, quiet = _routine(history, scores, usable), np.zeros(len(history.points), bool)
    amplitudes = defaultdict[Line, Floats](lambda: np.full(history.rows.shape, np.nan))
    shown = amplitudes.copy()
    streak, n_missed, evidence = 0, policy.SUSTAINED, None
    for index in usable.tolist():
        quiet[index] = not is_odd[index] and n_missed >= policy.SUSTAINED
        streak = 0 if quiet[index] else streak + 1
        is_due = streak and (streak <= policy.SUSTAINED or streak % LASTING_INTERVAL == 0)
        due[index] |= is_due or 0 < n_missed < policy.SUSTAINED or plan.limit_on not in INDICATORS
        if (due[index] or index == usable[-1]) and (evidence := examined(index)):
            healthy = _healthy_before(index, scores, usable) if n_odd[index] > 1 else []
            sound = tuple(filter(None, map(examined, healthy)))
            evidence = replace(evidence, references=sound or None)
            n_missed += 1
            for row, (name, measured) in enumerate(evidence.channels.items()):
                at, named = (index, history.rows[index].tolist().index(row)), _named(evidence, name)
                n_missed = 0 if named else n_missed
                for line, amplitude in _amplitudes(measured).items():
                    amplitudes[line][at] = amplitude * (history.scales[at] if line.has_unit else 1)
                    shown[line][at] = line == named
    presumed = np.where(quiet, 0, np.nan)[:, None]
    counted = [np.where(due[:, None], shows, presumed) for shows in shown.values()]
    return Faults(dict(amplitudes), dict(shown), counted, evidence)


def _routine(history: History, scores: Scores, usable: Ints) -> Mask:
    """Mark the recordings that are due although nothing stands out."""
    is_prominent = history.levels["envelope line"] > PROMINENT_LINE * history.levels["envelope"]
    n_first = np.where(is_prominent.any(axis=1), policy.SUSTAINED, 0)
    baselines = scores.baselines.max(axis=1, initial=-1)
    due = np.zeros(len(history.points), bool)
    for baseline in np.unique(baselines[usable]):
        rows = usable[baselines[usable] == baseline]
        counts = np.arange(len(rows))
        due[rows] = (counts < n_first[rows]) | (counts % QUIET_INTERVAL == 0)
    return due


def _healthy_before(index: int, scores: Scores, usable: Ints) -> list[int]:
    """Return some of the baseline of a recording that has risen, unless a load explains that."""
    for channel in np.flatnonzero((scores.joint[index] >= 1) & scores.trusted[index]).tolist():
        if not (scores.rose_alike((index, channel)) or scores.unlike[index, channel]):
            is_same = scores.baselines[usable, channel] == scores.baselines[index, channel]
            healthy = usable[is_same & scores.joined[usable, channel] & (usable < index)]
            return list(healthy[:HEALTHY_EXAMINED].tolist())
    return []


def _amplitudes(channel: ChannelEvidence) -> dict[Line, float]:
    return {
        Line(fault, family.comb.place): family.amplitude
        for fault, families in channel.measured.items()
        for family in families
    }


def _named(evidence: Evidence, name: str) -> Line | None:
    """Return the fault that `check` names on a channel, or else the weaker line that rose most."""
    channel, rotor, rises = evidence.channels[name], evidence.rotor.verdict, {}
    is_here = rotor and rotor.reasons[0].facts["channel"] == name
    if fault := channel.fault or (rotor and is_here and rotor.label):
        strongest = max(channel.measured[fault], key=attrgetter("margin", "amplitude"))
        return Line(fault, strongest.comb.place)
    sound = [known.channels[name] for known in evidence.references or () if name in known.channels]
    for fault, families in channel.measured.items():
        is_gear = SIGNATURES[fault].in_healthy and not SIGNATURES[fault].lead
        if sound and (fault == channel.suspected or (is_gear and not channel.suspected)):
            for family in families:
                if family.strength in ("moderate", "clear"):
                    line = Line(fault, family.comb.place)
                    rises[line] = _rise(line, family.amplitude, sound)
    return max((line for line in rises if rises[line] >= 3), key=rises.__getitem__, default=None)


def _rise(line: Line, amplitude: float, sound: Sequence[ChannelEvidence]) -> float:
    """Return how many scatters a line lies above the healthy machine's."""
    usual = decibels(np.array([[_amplitudes(channel).get(line, np.nan)] for channel in sound]))
    reference = Reference.fit(usual, least_scatter=policy.RISEN_DB / 3)
    return float(reference.deviations(decibels(amplitude))[0])
