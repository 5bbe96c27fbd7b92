"""Alarms: rises that persist. Each is decided from the recordings up to it, and no later one."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

import numpy as np

from fdcore.core.display import Summarised, listed
from fdcore.data.times import Time, time_text
from fdcore.machinery.bearings import FAULT_TITLES
from fdcore.monitoring.baseline import LEAST_RISE_DB
from fdcore.monitoring.faults import name_fault
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import title
from fdcore.monitoring.scores import Scores

# A recording adds 1 to an indicator's evidence at its limit or above, nothing at this share of
# the limit, and takes up to 1 away below it. This is Page's CUSUM with bounded steps.
NEUTRAL_SHARE, EVIDENCE_NEEDED = 0.75, 3
# An alarm ends after this many recordings in a row at which its indicators are back to normal.
QUIET_TO_CLEAR = 6
# The change began after the last recording that was below this share of the limit.
ONSET_SHARE = 0.5
RISES_SHOWN = 4


@dataclass(frozen=True, repr=False)
class Alarm(Summarised):
    """One event. A time is None where the recordings have none.

    Later recordings never change the fields up to `rises`. They can add to the others.
    """

    time: Time | None
    recording: str
    channel: str
    asset: str
    began: Time | None
    began_recording: str
    rises: dict[str, float]
    """The dB by which each indicator had risen when it was raised, the highest first."""
    fault: str | None
    """Inner, outer, ball, cage, or the shaft of a gear; None unless the physics names one."""
    named: Time | None
    named_recording: str | None
    also_on: tuple[str, ...]
    """The other channels that have heard it."""
    cleared: Time | None
    cleared_recording: str | None

    @property
    def stands(self) -> bool:
        return self.cleared_recording is None

    @property
    def fault_title(self) -> str:
        return FAULT_TITLES.get(self.fault or "", self.fault or "")

    def summary(self) -> dict[str, str]:
        rises = [f"{title(name)} +{rise:.1f} dB" for name, rise in self.rises.items()]
        more = len(rises) - RISES_SHOWN
        named = _when(self.named, self.named_recording)
        facts = {
            "Asset": self.asset,
            "Raised": _when(self.time, self.recording),
            "Change began": _when(self.began, self.began_recording),
            "Likely channel": self.channel,
            "Rose": ", ".join(rises[:RISES_SHOWN]) + (f" and {more} more" if more > 0 else ""),
            "Fault": f"{self.fault_title}, named at {named}" if self.fault else "not named",
            "Also heard on": listed(self.also_on),
            "Cleared": _when(self.cleared, self.cleared_recording),
        }
        return {name: fact for name, fact in facts.items() if fact}


@dataclass
class _Event:
    channel: int
    raised: int
    began: int
    rises: dict[str, float]
    heard_on: set[int] = field(default_factory=set)
    quiet: int = 0
    cleared: int | None = None


def find_alarms(history: History, scores: Scores) -> list[Alarm]:
    return [_described(event, history, scores) for event in _events(history, scores)]


def _events(history: History, scores: Scores) -> list[_Event]:
    ratios = scores.ratios
    steps = np.nan_to_num(np.clip((ratios - NEUTRAL_SHARE) / (1 - NEUTRAL_SHARE), -1, 1))
    judged, shape = np.isfinite(scores.joint), ratios.shape[1:]
    # Evidence adds up over all recordings, and apart for each operating point, since some
    # faults show at only one.
    evidence = defaultdict[object, np.ndarray](lambda: np.zeros(shape))
    recent = [deque[int](maxlen=EVIDENCE_NEEDED) for _ in history.channels]
    events, involved = list[_Event](), np.zeros(shape, bool)
    for index in np.flatnonzero(judged.any(axis=1)).tolist():
        for channel in np.flatnonzero(judged[index]):
            recent[channel].append(index)
        persistent = np.zeros(shape, bool)
        for key in (None, scores.groups[index].max()):
            evidence[key] = np.clip(evidence[key] + steps[index], 0, EVIDENCE_NEEDED)
            persistent |= (evidence[key] >= EVIDENCE_NEEDED) & (steps[index] > 0)
        involved |= persistent
        standing = [event for event in events if event.cleared is None]
        for event in standing:
            own = steps[index, event.channel, involved[event.channel]]
            if own.any():
                event.quiet = 0 if own.max() > 0 else event.quiet + 1
            if event.quiet >= QUIET_TO_CLEAR:
                event.cleared, involved[event.channel] = index, False
                for its in evidence.values():
                    its[event.channel] = 0
        if not persistent.any():
            continue
        standing = [event for event in standing if event.cleared is None]
        heard = np.flatnonzero(persistent.any(axis=1)).tolist()
        sources = [event.channel for event in standing]
        if not set(heard) - set(sources):
            continue
        # A neighbour hears a fault more faintly, so only a louder channel has its own.
        rises = {
            channel: np.where(
                persistent[channel] | (channel in sources),
                scores.rise[list(recent[channel]), channel],
                np.nan,
            )
            for channel in {*heard, *sources}
        }
        loudness = {
            channel: np.nan_to_num(np.median(its, axis=0)).max() for channel, its in rises.items()
        }
        loudest = max(heard, key=loudness.__getitem__)
        if all(loudness[loudest] > loudness[source] + LEAST_RISE_DB for source in sources):
            standing.append(_raised(index, loudest, persistent[loudest], history, scores, ratios))
            events.append(standing[-1])
        explained = {one for event in standing for one in (event.channel, *event.heard_on)}
        standing[-1].heard_on |= set(heard) - explained
    return events


def _raised(
    index: int,
    channel: int,
    persistent: np.ndarray,
    history: History,
    scores: Scores,
    ratios: np.ndarray,
) -> _Event:
    its = np.fmax.reduce(ratios[: index + 1, channel][:, persistent], axis=1)
    same_group = scores.groups[: index + 1, channel] == scores.groups[index, channel]
    normal = np.flatnonzero(same_group & (its < ONSET_SHARE)).max(initial=-1)
    began = int(normal + 1 + np.argmax(its[normal + 1 :] >= ONSET_SHARE))
    rise = scores.rise[index, channel]
    risen = np.flatnonzero(persistent | (ratios[index, channel] >= 1))
    ordered = sorted(risen, key=lambda one: -rise[one])
    return _Event(
        channel, index, began, {history.indicators[one]: float(rise[one]) for one in ordered}
    )


def _described(event: _Event, history: History, scores: Scores) -> Alarm:
    def moment(index: int | None) -> tuple[Time | None, str | None]:
        return (None, None) if index is None else (history.times[index], names[index])

    names = history.names
    span = range(max(event.began, event.raised - EVIDENCE_NEEDED + 1), event.cleared or len(names))
    fault, named = name_fault(history, scores, event.channel, span)
    return Alarm(
        history.times[event.raised], names[event.raised], history.channels[event.channel],
        history.asset, history.times[event.began], names[event.began], event.rises,
        fault, *moment(None if named is None else max(named, event.raised)),
        tuple(history.channels[one] for one in sorted(event.heard_on)), *moment(event.cleared),
    )  # fmt: skip


def _when(time: Time | None, recording: str | None) -> str:
    text = time_text(time)
    return (
        f"{text} ({recording})"
        if text and text not in (recording or "")
        else text or recording or ""
    )
