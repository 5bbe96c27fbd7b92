"""Alarms, by one sequential test. Each is decided from the recordings up to it, and no later one.

The test is Page's CUSUM (Biometrika 41, 1954) for the share of recordings that are past a limit.
It adds up the log10 of how much likelier each recording makes a fault than health.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fdcore.condition import policy
from fdcore.core.checks import Floats, Ints
from fdcore.core.display import Summarised, listed
from fdcore.data.times import Time, time_text
from fdcore.monitoring.baseline import Mask, decibels
from fdcore.monitoring.faults import Faults, Line
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import INDICATORS, title
from fdcore.monitoring.plans import Period
from fdcore.monitoring.scores import Scores

HIGH_STEP = np.log10(policy.FAULTY_CHANCE / policy.HEALTHY_CHANCE)
NORMAL_STEP = np.log10((1 - policy.FAULTY_CHANCE) / (1 - policy.HEALTHY_CHANCE))
# However grave a recording is, it may be a knock. So it gives only half of what an alarm needs.
GRAVE_STEP = policy.ALARM_EVIDENCE / 2
RISES_SHOWN = 4
# This name gives way to a more exact one.
UNKNOWN_PART = "bearing"


@dataclass(frozen=True, repr=False)
class Alarm(Summarised):
    """One event. A time is None where the recordings have none.

    Later recordings never change the fields up to `causes`. They can fill in the others.
    """

    time: Time | None
    recording: str
    channel: str
    asset: str
    began: Time | None
    began_recording: str
    rises: dict[str, float]
    """The dB by which each indicator had risen when it was raised, the highest first."""
    causes: tuple[str, ...]
    """What raised it: any of rise, fault, zone and limit."""
    fault: str | None = None
    """A name in `SIGNATURES`, such as outer, or None unless the physics names one."""
    fault_title: str = ""
    named: Time | None = None
    named_recording: str | None = None
    also_on: tuple[str, ...] = ()
    """The other channels that have heard it."""
    cleared: Time | None = None
    cleared_recording: str | None = None
    repaired: bool = False
    """Whether a repair closed it. It is then cleared at the last recording before the repair."""

    @property
    def stands(self) -> bool:
        return self.cleared_recording is None

    def summary(self) -> dict[str, str]:
        rises = [f"{title(name)} +{rise:.1f} dB" for name, rise in self.rises.items()]
        more = len(rises) - RISES_SHOWN
        named, cleared = self.named_recording, _when(self.cleared, self.cleared_recording)
        facts = {
            "Asset": self.asset,
            "Raised": _when(self.time, self.recording),
            "Raised by": listed(self.causes),
            "Change began": _when(self.began, self.began_recording),
            "Likely channel": self.channel,
            "Rose": ", ".join(rises[:RISES_SHOWN]) + (f" and {more} more" if more > 0 else ""),
            "Fault": f"{self.fault_title}, named at {_when(self.named, named)}" if named else "",
            "Also heard on": listed(self.also_on),
            "Repaired after" if self.repaired else "Cleared": cleared,
        }
        return {name: fact for name, fact in facts.items() if fact}


class Sign(NamedTuple):
    """Something that the test follows on every channel: a rise, a fault, the zone or the limit."""

    cause: str
    subject: str | Line = ""


class Cusum:
    """The running test of every sign on every channel, as arrays of (tests, channels, signs).

    The first test takes all recordings. Each operating point has one of its own as well, since a
    fault that shows at only one must be found there, and must not be cleared anywhere else.
    """

    def __init__(self, n_points: int, n_channels: int, n_signs: int) -> None:
        self.evidence = np.zeros((1 + n_points, n_channels, n_signs))
        # A sign is raised from when its evidence is enough until none is left.
        self.raised = np.zeros(self.evidence.shape, bool)
        # The first recording of the evidence that there is.
        self.since = np.zeros(self.evidence.shape, int)

    def add(self, index: int, steps: Floats, operating_point: int) -> None:
        for test in (0, 1 + operating_point):
            evidence = self.evidence[test]
            self.since[test, evidence == 0] = index
            np.clip(evidence + steps, 0, policy.ALARM_EVIDENCE, out=evidence)
            self.raised[test] |= evidence >= policy.ALARM_EVIDENCE
            self.raised[test] &= evidence > 0

    @property
    def active(self) -> Mask:
        return np.asarray(self.raised.any(axis=0))


class Watch(NamedTuple):
    """The alarms, and the test's `evidence` at the end. `steps` is what each recording showed."""

    alarms: list[Alarm]
    signs: list[Sign]
    steps: Floats
    evidence: Floats
    in_alarm: Mask


def watch(
    history: History,
    periods: list[Period],
    scores: Scores,
    faults: Faults,
    past: dict[str, Floats],
) -> Watch:
    """Run the test. `past` holds the dB by which each recording is past zone D and the limit."""
    signs = [Sign("rise", name) for name in INDICATORS]
    signs += [*(Sign("fault", line) for line in faults.lines), *map(Sign, past)]
    absolute = np.stack(list(past.values()), axis=2)
    excess = scores.rise - scores.margin
    rises = np.where(excess >= 0, np.where(excess < policy.GRAVE_DB, HIGH_STEP, GRAVE_STEP), excess)

    is_new = (history.rows >= 0) & (scores.flaws != "copy") & ~scores.stopped[:, None]

    def steps_with(shown: Floats) -> Floats:
        grave = np.concatenate([np.where(shown == 0, -1, shown), absolute], axis=2)
        steps = np.concatenate([rises, np.where(grave >= 0, GRAVE_STEP, grave)], axis=2)
        # What cannot be trusted never counts towards clearing an alarm, and a copy not at all.
        steps = np.where(steps < 0, NORMAL_STEP * scores.trusted[..., None], np.nan_to_num(steps))
        return steps * is_new[..., None]

    steps, counted = steps_with(faults.shown), steps_with(faults.counted)
    # A neighbour hears a fault more faintly, so the largest of these tells the likely place.
    sizes = np.nan_to_num(np.concatenate([scores.rise, faults.shown, absolute], axis=2))

    alarms, in_alarm = list[Alarm](), np.zeros(history.rows.shape, bool)
    points = _operating_points(history, scores)
    for period in periods:
        if period.span.start:
            alarms = [_cleared(alarm, history, period.span.start - 1, True) for alarm in alarms]
        cusum, standing = Cusum(points.max() + 1, *steps.shape[1:]), list[int]()
        for index in period.span:
            cusum.add(index, counted[index], points[index])
            in_alarm[index] = cusum.active.any(axis=1)
            if standing or in_alarm[index].any():
                _update(alarms, standing, history, index, cusum, signs, sizes[index])
    return Watch(alarms, signs, steps, cusum.evidence[0], in_alarm)


def _operating_points(history: History, scores: Scores) -> Ints:
    """Number each pair of a condition and a narrow range of speeds."""
    speeds = np.nan_to_num(decibels(history.fact("rpm")) // decibels(1 + policy.NEAR_SPEED))
    return np.unique(np.c_[scores.conditions, speeds], axis=0, return_inverse=True)[1]


def _update(
    alarms: list[Alarm],
    standing: list[int],
    history: History,
    index: int,
    cusum: Cusum,
    signs: list[Sign],
    sizes: Floats,
) -> None:
    """Clear, raise and name alarms after one recording. `standing` holds places in `alarms`."""
    loudness = np.where(cusum.active, sizes, -np.inf).max(axis=1)
    heard = {history.channels[row]: int(row) for row in np.flatnonzero(cusum.active.any(axis=1))}
    for place in list(standing):
        if not heard.keys() & {alarms[place].channel, *alarms[place].also_on}:
            alarms[place] = _cleared(alarms[place], history, index, False)
            standing.remove(place)
    sources = [history.channels.index(alarms[place].channel) for place in standing]
    others = [row for row in heard.values() if row not in sources]
    loudest = max(others, key=loudness.__getitem__, default=None)
    to_outdo = sizes[sources].max(initial=-np.inf) + policy.LEAST_RISE_DB
    if loudest is not None and loudness[loudest] > to_outdo:
        standing.append(len(alarms))
        alarms.append(_raised(history, index, loudest, cusum, signs, sizes[loudest]))
    for place in reversed(standing):
        alarm = alarms[place]
        explained = {name for at in standing for name in (alarms[at].channel, *alarms[at].also_on)}
        also_on = (*alarm.also_on, *(name for name in heard if name not in explained))
        alarms[place] = alarm = replace(alarm, also_on=also_on)
        rows = [heard[name] for name in (alarm.channel, *also_on) if name in heard]
        subjects = [signs[sign].subject for sign in np.nonzero(cusum.active[rows])[1]]
        lines = [subject for subject in subjects if isinstance(subject, Line)]
        line = next((line for line in lines if line.fault != alarm.fault), None)
        if line and alarm.fault in (None, UNKNOWN_PART):
            alarms[place] = replace(
                alarm,
                fault=line.fault,
                fault_title=line.title,
                named=history.times[index],
                named_recording=history.names[index],
            )


def _raised(
    history: History, index: int, channel: int, cusum: Cusum, signs: list[Sign], sizes: Floats
) -> Alarm:
    active, evident = cusum.active[channel], cusum.evidence[0, channel] >= HIGH_STEP
    began = cusum.since[:, channel][cusum.raised[:, channel]].min()
    risen = [sign for sign in np.argsort(-sizes) if evident[sign] and signs[sign].cause == "rise"]
    return Alarm(
        time=history.times[index],
        recording=history.names[index],
        channel=history.channels[channel],
        asset=history.asset,
        began=history.times[began],
        began_recording=history.names[began],
        rises={INDICATORS[sign]: float(sizes[sign]) for sign in risen if sizes[sign] > 0},
        causes=tuple(dict.fromkeys(signs[sign].cause for sign in np.flatnonzero(active))),
    )


def _cleared(alarm: Alarm, history: History, index: int, repaired: bool) -> Alarm:
    if not alarm.stands:
        return alarm
    time, name = history.times[index], history.names[index]
    return replace(alarm, cleared=time, cleared_recording=name, repaired=repaired)


def _when(time: Time | None, recording: str | None) -> str:
    text, name = time_text(time), recording or ""
    return f"{text} ({name})" if text not in name else text or name
