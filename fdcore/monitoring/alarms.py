"""Alarms, by one sequential test. Each is decided from the recordings up to it, and no later one.

The test is Page's CUSUM (Biometrika 41, 1954) for the share of recordings that are past a limit.
It adds up the log10 of how much likelier each recording makes a fault than health.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from fdcore.condition import policy
from fdcore.core.checks import Floats, Ints
from fdcore.core.display import Summarised, listed
from fdcore.data.times import Time, time_text
from fdcore.monitoring.baseline import Mask, decibels
from fdcore.monitoring.faults import Faults, Line
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import INDICATORS, title
from fdcore.monitoring.plans import Plan
from fdcore.monitoring.scores import Scores

HIGH_STEP = np.log10(policy.FAULTY_CHANCE / policy.HEALTHY_CHANCE)
NORMAL_STEP = np.log10((1 - policy.FAULTY_CHANCE) / (1 - policy.HEALTHY_CHANCE))
# However grave a recording is, it may be a knock. So it gives only half of what an alarm needs.
GRAVE_STEP = policy.ALARM_EVIDENCE / 2
RISES_SHOWN = 4
# This name gives way to a more exact one.
UNKNOWN_PART = "bearing"


@dataclass(repr=False)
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


class Watch:
    """Runs the test over one machine's history, and keeps the `alarms` that it raises.

    It follows `signs` on every channel: each indicator's rise, each fault's line, and those in
    `past`, which holds the dB by which each recording is past zone D and the user's limit.
    `steps` is what each recording showed of each sign, and `cusum` is the test at the end.
    """

    def __init__(
        self, history: History, plan: Plan, scores: Scores, faults: Faults, past: dict[str, Floats]
    ) -> None:
        self.history, self.alarms = history, list[Alarm]()
        self.signs: list[str | Line] = [*INDICATORS, *faults.shown, *past]
        self.causes = ["rise"] * len(INDICATORS) + ["fault"] * len(faults.shown) + list(past)
        # A neighbour hears a fault more faintly, so the largest of these tells the likely place.
        self.sizes = np.nan_to_num(np.dstack([scores.rise, *faults.shown.values(), *past.values()]))
        self.steps = _steps(scores, faults.shown.values(), past.values())
        self.in_alarm = np.zeros(history.rows.shape, bool)
        counted = _steps(scores, faults.counted, past.values())
        points = _operating_points(history, scores)
        for period in plan.periods:
            for alarm in self.standing:
                alarm.cleared, alarm.cleared_recording = self._moment(period.span.start - 1)
                alarm.repaired = True
            self.cusum = Cusum(points.max() + 1, *counted.shape[1:])
            for index in period.span:
                self.cusum.add(index, counted[index], points[index])
                self.in_alarm[index] = self.cusum.active.any(axis=1)
                self._update(index)

    @property
    def standing(self) -> list[Alarm]:
        return [alarm for alarm in self.alarms if alarm.stands]

    def _update(self, index: int) -> None:
        """Clear, raise and name alarms after one recording."""
        channels, active, sizes = self.history.channels, self.cusum.active, self.sizes[index]
        heard = {channels[row]: row for row in np.flatnonzero(self.in_alarm[index]).tolist()}
        for alarm in self.standing:
            if heard.keys().isdisjoint([alarm.channel, *alarm.also_on]):
                alarm.cleared, alarm.cleared_recording = self._moment(index)
        sources = [channels.index(alarm.channel) for alarm in self.standing]
        loudness = {row: sizes[row, active[row]].max() for row in heard.values()}
        if others := [row for row in loudness if row not in sources]:
            loudest = max(others, key=loudness.__getitem__)
            if loudness[loudest] > sizes[sources].max(initial=-np.inf) + policy.LEAST_RISE_DB:
                self.alarms.append(self._raised(index, loudest))
        explained = {name for alarm in self.standing for name in (alarm.channel, *alarm.also_on)}
        if self.standing:
            self.standing[-1].also_on += tuple(name for name in heard if name not in explained)
        for alarm in self.standing:
            rows = [heard[name] for name in (alarm.channel, *alarm.also_on) if name in heard]
            signs = [self.signs[sign] for sign in np.nonzero(active[rows])[1]]
            lines = [sign for sign in signs if isinstance(sign, Line) and sign.fault != alarm.fault]
            if lines and alarm.fault in (None, UNKNOWN_PART):
                alarm.fault, alarm.fault_title = lines[0].fault, lines[0].title
                alarm.named, alarm.named_recording = self._moment(index)

    def _raised(self, index: int, channel: int) -> Alarm:
        history, cusum, sizes = self.history, self.cusum, self.sizes[index, channel]
        began = cusum.since[:, channel][cusum.raised[:, channel]].min()
        has_risen = (cusum.evidence[0, channel] >= HIGH_STEP) & (sizes > 0)
        risen = [sign for sign in np.argsort(-sizes) if has_risen[sign] and sign < len(INDICATORS)]
        return Alarm(
            time=history.times[index],
            recording=history.names[index],
            channel=history.channels[channel],
            asset=history.asset,
            began=history.times[began],
            began_recording=history.names[began],
            rises={INDICATORS[sign]: float(sizes[sign]) for sign in risen},
            causes=tuple(dict.fromkeys(compress(self.causes, cusum.active[channel]))),
        )

    def _moment(self, index: int) -> tuple[Time | None, str]:
        return self.history.times[index], self.history.names[index]


def _steps(scores: Scores, lines: Iterable[Floats], past: Iterable[Floats]) -> Floats:
    """Return the evidence that each recording adds, as (recordings, channels, signs)."""
    excess = scores.rise - scores.margin
    rises = np.where(excess >= 0, np.where(excess < policy.GRAVE_DB, HIGH_STEP, GRAVE_STEP), excess)
    grave = np.dstack([*(np.where(shown == 0, -1, shown) for shown in lines), *past])
    steps = np.dstack([rises, np.where(grave >= 0, GRAVE_STEP, grave)])
    # What cannot be trusted never counts towards clearing an alarm, and a copy not at all.
    steps = np.where(steps < 0, NORMAL_STEP * scores.trusted[..., None], np.nan_to_num(steps))
    return steps * (scores.running & (scores.flaws != "copy"))[..., None]


def _operating_points(history: History, scores: Scores) -> Ints:
    """Number each pair of a condition and a narrow range of speeds."""
    speeds = np.nan_to_num(decibels(history.fact("rpm")) // decibels(1 + policy.NEAR_SPEED))
    return np.unique(np.c_[scores.conditions, speeds], axis=0, return_inverse=True)[1]


def _when(time: Time | None, recording: str | None) -> str:
    text, name = time_text(time), recording or ""
    return f"{text} ({name})" if text not in name else text or name
