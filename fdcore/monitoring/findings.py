"""What one asset's history shows: its state, how urgent that is, and what to do."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fdcore.core.display import listed
from fdcore.data.times import time_text
from fdcore.machinery.severity import ZONES, MachineClass
from fdcore.monitoring.alarms import Alarm
from fdcore.monitoring.baseline import LEAST_RISE_DB, SUSPECT_FALL_DB, drift
from fdcore.monitoring.growth import Growth, fit_growth
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import is_band, title
from fdcore.monitoring.scores import SHORTEST_BASELINE, Scores

State = Literal["alarm", "watch", "normal", "learning", "stopped"]

DRIFT_DB = 1.0
# The level must have passed a limit in most of this many latest recordings.
LATEST = 3


@dataclass(frozen=True)
class Limit:
    """The level of one indicator, in its own unit, at which the user would stop the machine."""

    indicator: str
    value: float | None


@dataclass(frozen=True, eq=False)
class Findings:
    history: History
    scores: Scores
    alarms: tuple[Alarm, ...]
    machine_class: MachineClass | None
    limit: Limit

    @property
    def standing(self) -> list[Alarm]:
        return [alarm for alarm in self.alarms if alarm.stands]

    @property
    def state(self) -> State:
        """An alarm stands whether or not the machine runs. Otherwise the last recording decides."""
        if self.standing:
            return "alarm"
        if self.scores.stopped[-1]:
            return "stopped"
        highest = np.fmax.reduce(self.scores.joint[-1])
        return "learning" if np.isnan(highest) else "watch" if highest >= 1 else "normal"

    @property
    def channel(self) -> int:
        """The channel to look at first."""
        alarms = self.standing or self.alarms
        if alarms:
            return self.history.channels.index(alarms[-1].channel)
        return int(np.nan_to_num(self.scores.joint[-1], nan=-np.inf).argmax())

    @property
    def indicator(self) -> str:
        """The indicator to look at first."""
        alarms = self.standing or self.alarms
        return next(iter(alarms[-1].rises)) if alarms else self.limit.indicator

    def last_running(self, channel: int) -> int:
        has_channel = self.history.rows[:, channel] >= 0
        running = has_channel & ~self.scores.stopped
        return int(np.flatnonzero(running if running.any() else has_channel)[-1])

    def limits(self, channel: int, indicator: str) -> np.ndarray:
        """Return the level at which each recording's indicator scores 1, in its own unit."""
        at = slice(None), channel, self.history.indicators.index(indicator)
        return self.history.values[at] * 10 ** (
            (self.scores.margin[at] - self.scores.rise[at]) / 20
        )

    def statuses(self) -> np.ndarray:
        """Return a word for each recording and channel."""
        scores, names = self.scores, self.history.names
        in_alarm = np.zeros(scores.groups.shape, bool)
        for alarm in self.alarms:
            end = None if alarm.stands else names.index(alarm.cleared_recording or "")
            channel = self.history.channels.index(alarm.channel)
            in_alarm[names.index(alarm.recording) : end, channel] = True
        cases = {
            "stopped": scores.stopped[:, None],
            "flat": self.history.values[:, :, 0] == 0,
            "baseline": scores.in_baseline,
            "not judged": np.isnan(scores.joint),
            "alarm": in_alarm,
            "high": scores.joint >= 1,
        }
        return np.select(list(cases.values()), list(cases), "normal")

    def velocity(self) -> tuple[float, str] | None:
        """Return the highest velocity RMS when the machine last ran, and its channel."""
        column = self.history.indicators.index("velocity")
        velocities = self.history.values[~self.scores.stopped, :, column]
        known = velocities[np.isfinite(velocities).any(axis=1)]
        if not len(known):
            return None
        return float(np.nanmax(known[-1])), self.history.channels[np.nanargmax(known[-1])]

    @property
    def zone(self) -> str | None:
        velocity = self.velocity()
        return self.machine_class.zone(velocity[0]) if velocity and self.machine_class else None

    def growth(self) -> Growth | None:
        """Fit the limit's indicator since the standing alarm began, at the last operating point."""
        if not self.standing:
            return None
        levels, groups = (
            self.history.series(self.channel, self.limit.indicator),
            self.scores.groups[:, self.channel],
        )
        used = (levels > 0) & (groups == groups[groups >= 0][-1])
        used[: self.history.names.index(self.standing[-1].began_recording)] = False
        return fit_growth(self.history.elapsed()[0][used], levels[used])

    def past_limit(self) -> list[str]:
        """Return the channels on which the user's limit has been passed."""
        column = self.history.indicators.index(self.limit.indicator)
        running = self.history.values[~self.scores.stopped, :, column]
        latest = [its[np.isfinite(its)][-LATEST:] for its in running.T]
        pairs = zip(self.history.channels, latest, strict=True)
        limit = self.limit.value or np.inf
        return [name for name, its in pairs if its.size and np.median(its) >= limit]

    def summary(self) -> dict[str, str]:
        history, velocity, zone = self.history, self.velocity(), self.zone
        dates = [time_text(history.times[end]) for end in (0, -1)]
        count, stopped = len(history.points), int(self.scores.stopped.sum())
        blind = ", by velocity alone, which misses early faults" * (
            zone in ("A", "B") and bool(self.standing)
        )
        facts = {
            "State": self._state_text(),
            "Recordings": f"{count:,}"
            + (f", from {dates[0]} to {dates[1]}" if dates[0] else ", in the order of their names")
            + (f"; {stopped:,} with the machine stopped" if stopped else ""),
            "Baseline": f"{self.scores.in_baseline.any(axis=1).sum():,} recordings",
            "Velocity": f"{velocity[0]:.3g} mm/s RMS on {velocity[1]}" if velocity else "",
            "ISO 20816-3": f"Zone {zone}: {ZONES[zone]}{blind}" if zone else "",
            **self._outlook(),
            "Advice": self.advice,
        }
        return {name: fact for name, fact in facts.items() if fact}

    @property
    def advice(self) -> str:
        sentences = [self._advice_on_state()]
        if past := self.past_limit():
            sentences.append(
                f"The {title(self.limit.indicator)} has passed your limit on {listed(past)}."
            )
        if self.zone == "D":
            sentences.append("In zone D the vibration itself does harm: stop as soon as you can.")
        elif self.zone == "C":
            sentences.append("In zone C the machine should run only until it can be repaired.")
        return " ".join(sentences)

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the state."""
        history, scores, notes = self.history, self.scores, []
        if history.times[0] is None:
            notes.append("No times were found, so the recordings are in the order of their names.")
        for channel, name in enumerate(history.channels):
            notes += [f"On {name}, {note}" for note in self._notes_on(channel)]
        n_groups = max(len(set(its[its >= 0])) for its in scores.groups.T)
        if n_groups > 1:
            notes.append(
                f"There are {n_groups} operating points, which differ in condition, speed or the "
                "kind of unit. Each is compared with its own baseline, so a fault that was there "
                "in its first recordings counts as normal."
            )
        if count := int(scores.unlike.any(axis=1).sum()):
            notes.append(
                f"{count:,} recordings differ from the baseline in rate or length, so only their "
                "bands and velocity are compared."
            )
        if self.machine_class and not self.velocity():
            notes.append("There is no ISO zone without the unit of acceleration or velocity.")
        return notes

    def _drift_on(self, channel: int) -> str | None:
        scores, names = self.scores, self.history.indicators
        groups = scores.groups[:, channel]
        for group in np.unique(groups[np.isfinite(scores.joint[:, channel])]):
            own = scores.in_baseline[:, channel] & (groups == group) & ~scores.unlike[:, channel]
            changes = {
                name: drift(20 * np.log10(its))
                for name, its in zip(names, self.history.values[own, channel].T, strict=True)
                if its.size >= SHORTEST_BASELINE and its.min() > 0
            }
            if (change := changes.get("rms", 0)) <= -DRIFT_DB:
                return (
                    f"the baseline is drifting: its RMS falls by {-change:.1f} dB, as in a run-in. "
                    "A later baseline would show a fault sooner."
                )
            name = (
                "rms" if change >= DRIFT_DB else max(changes, key=changes.__getitem__, default="")
            )
            if change >= DRIFT_DB or changes.get(name, 0) >= LEAST_RISE_DB:
                return (
                    f"the baseline is drifting: its {title(name)} rises by {changes[name]:.1f} dB. "
                    "A fault may have begun already, so choose an earlier or shorter baseline."
                )
        return None

    def _notes_on(self, channel: int) -> list[str]:
        scores, rms = self.scores, self.history.series(channel, "rms")
        notes = [note] if (note := self._drift_on(channel)) else []
        rises = scores.rise[:, channel, 0]
        latest = rises[np.isfinite(rises)][-LATEST:]
        if latest.size and latest.max() < -SUSPECT_FALL_DB:
            notes.append(f"the level is {-latest[-1]:.0f} dB low. Check the sensor and the unit.")
        if flat := int(np.sum((rms == 0) & ~scores.stopped)):
            notes.append(f"the signal is flat in {flat:,} recordings. Check the sensor.")
        return notes

    def _state_text(self) -> str:
        if not self.standing:
            return self.state.capitalize()
        places = [
            alarm.channel + (f" ({alarm.fault_title})" if alarm.fault else "")
            for alarm in self.standing
        ]
        return f"Alarm on {listed(places)}" + "; now stopped" * bool(self.scores.stopped[-1])

    def _outlook(self) -> dict[str, str]:
        facts, (name, limit) = {}, (self.limit.indicator, self.limit.value)
        if self.standing:
            growth, unit = self.growth(), self.history.elapsed()[1]
            pace = growth and f"doubles every {_span(growth.doubling, unit)}"
            facts["Growth"] = f"The {title(name)} {pace or 'is not clearly growing'}"
        level = self.history.series(self.channel, name)[self.last_running(self.channel)]
        if limit and np.isfinite(level):
            place, unit = (
                self.history.channels[self.channel],
                self.history.unit_of(self.channel, name),
            )
            share = f"{level / limit:.0%} of {limit:g} {unit}".strip()
            facts["Your limit"] = f"The {title(name)} on {place} is at {share}"
        return facts

    def _advice_on_state(self) -> str:
        if not self.standing:
            return _ADVICE[self.state]
        alarm = self.standing[-1]
        place, leading = alarm.channel, next(iter(alarm.rises))
        if alarm.fault:
            part = alarm.fault if alarm.fault.startswith("gear") else "bearing"
            return f"Plan to replace the {part} near {place}, and record more often until then."
        rises = self.scores.rise[self.history.names.index(alarm.recording), self.channel]
        bands = rises[np.isfinite(rises) & [is_band(name) for name in self.history.indicators]]
        if bands.size and np.percentile(bands, 25) > max(
            0, np.percentile(bands, 90) - LEAST_RISE_DB
        ):
            return (
                f"All bands rose alike on {place}. Check the load, the sensor and the unit first."
            )
        hint = _HINTS.get(leading, "Give the speed and the geometry, if you have not, to name it.")
        return f"Inspect the machine near {place}, and record more often. {hint}"


_ADVICE = {
    "watch": "The last recording is high, which is not yet an alarm. Record again soon.",
    "normal": "Nothing has risen above the baseline. Keep recording as before.",
    "learning": "The last recording has no baseline to be compared with yet. Record more, or "
    "choose a shorter baseline.",
    "stopped": "The machine was stopped in the last recording. Record it running.",
}
_HINTS = {
    "shaft 1×": "A rise at the shaft's speed often means unbalance.",
    "shaft 2×": "A rise at twice the shaft's speed often means misalignment.",
    "shaft 3×": "A rise of the shaft's harmonics often means looseness or misalignment.",
}


def _span(amount: float, unit: str) -> str:
    if unit == "hours" and not 2 <= amount <= 72:
        amount, unit = (60 * amount, "minutes") if amount < 2 else (amount / 24, "days")
    return f"{float(f'{amount:.2g}'):,g} {unit}"
