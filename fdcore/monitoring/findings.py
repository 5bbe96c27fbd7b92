"""What one machine's history shows: its state, its alarms and its levels."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fdcore.condition import policy
from fdcore.condition.verdict import Reason, Verdict
from fdcore.core.checks import Floats
from fdcore.data.times import time_text
from fdcore.machinery.severity import ZONES, Zone
from fdcore.monitoring.alarms import HIGH_STEP, Watch
from fdcore.monitoring.baseline import decibels
from fdcore.monitoring.faults import Line, follow_faults
from fdcore.monitoring.growth import describe_growth, fit_growth
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import BANDS, INDICATORS, RATIOS, title
from fdcore.monitoring.plans import Plan
from fdcore.monitoring.scores import Scores
from fdcore.monitoring.states import caveats, decide
from fdcore.monitoring.trust import lost_alarm, sensor_problems

if TYPE_CHECKING:
    import pandas as pd


class Findings:
    """Judges one machine.

    Attributes:
        state: One of `STATES`, with its `reasons` as data, and its `reason` and `advice` as text.
        alarms: All of them in order of time. Those that have not cleared are also `standing`.
        doubts: The reasons not to trust its data.
        levels: Each indicator, as (recordings, channels). So are the `severities` and `zones`.
        latest: For each channel's name, the position of its last recording with the machine
            running, and its own.
        showing: Each channel's name and sign that shows in the last recording, or has of late.
    """

    def __init__(
        self,
        history: History,
        plan: Plan,
        doubts: Sequence[Reason],
        notes: Sequence[str],
        other_assets: Collection[str],
    ) -> None:
        self.history, self.plan, period = history, plan, plan.periods[-1]
        self.name = history.asset or "The rest"
        self.scores = Scores(history, plan.periods)
        self.faults = follow_faults(history, plan, self.scores)
        self.levels = {
            name: levels.astype(float)
            for name, levels in history.levels.items()
            if name not in BANDS or np.isfinite(levels).any()
        }
        self.levels |= {line.indicator: levels for line, levels in self.faults.amplitudes.items()}
        self.severities = history.by_channel("severities")
        self.zones = self._zones()
        unmeasured = Reason("limit unmeasured", indicator=title(plan.limit_on))
        if plan.limit_on not in self.levels:  # Other machines of the plant may have that line.
            doubts = [*doubts, unmeasured]
            self.plan = plan = plan._replace(limit=None, limit_on="rms")
        past = {
            "zone": np.where(self.zones == Zone("D"), 1, -1) * self.levels["velocity"],
            "limit": decibels(self.levels[plan.limit_on] / (plan.limit or np.nan)),
        }
        self.watch = Watch(history, plan, self.scores, self.faults, past)
        self.alarms, self.standing = self.watch.alarms, self.watch.standing
        first = (period.span if self.standing else period.compared).start
        self.latest = {
            name: (self.last_running(channel), channel)
            for channel, name in enumerate(history.channels)
            if self.scores.running[first:, channel].any()
        }
        self.showing = self._showing()
        self.doubts = [*doubts, *sensor_problems(history, self.scores, period)]
        self.doubts += lost_alarm(history, plan, self.alarms, other_assets)
        if self.latest and not self.doubts:
            if plan.limit and self.highest(plan.limit_on) is None:
                self.doubts.append(unmeasured)
            units = [history.readings[index].units for index, _ in self.latest.values()]
            if plan.machine_class and not any(map(any, units)):
                self.doubts.append(Reason("zone unmeasured"))
        self.state, self.reasons = decide(self)
        places = [f"{a.channel} ({a.fault_title})" if a.fault else a.channel for a in self.standing]
        answer = Reason("alarm on" if places else "state", places=places, state=self.state.title())
        self.verdict = Verdict(self.state, answer, tuple(self.reasons), self.fault)
        self.reason, self.advice = self.verdict.reason, self.verdict.advice
        self.notes = [*notes, *map(str, caveats(self))]

    @property
    def fault(self) -> str | None:
        """The likely fault, as a name in `SIGNATURES`."""
        named = [alarm.fault for alarm in self.standing if alarm.fault]
        return next(iter(named or (line.fault for line in self.faults_shown().values())), None)

    @property
    def zone(self) -> Zone | None:
        """The worst channel's. A good one is withheld unless every sensor can be trusted."""
        latest = self.latest.values()
        zone = max(filter(None, (self.zones[at] for at in latest)), key=str, default=None)
        is_trusted = all(self.scores.trusted[at] for at in latest)
        return zone if zone and (is_trusted or zone.letter in "CD") else None

    @property
    def channel(self) -> int:
        """The channel to look at first."""
        if self.standing:
            return self.history.channels.index(self.standing[-1].channel)
        urgency = np.where(self.scores.trusted, np.nan_to_num(self.scores.joint), np.inf)
        return max(self.latest.values(), key=urgency.__getitem__, default=(0, 0))[1]

    @property
    def indicator(self) -> str:
        """The indicator to look at first."""
        if self.zone and self.zone.letter in "CD":
            return "velocity"
        return next(iter(self.standing[-1].rises if self.standing else ()), self.plan.limit_on)

    def faults_shown(self) -> dict[str, Line]:
        """Return a fault for each channel on which any shows. An alarm has placed its own."""
        placed = {alarm.fault: alarm.channel for alarm in self.standing}
        lines = [(channel, sign) for channel, sign in self.showing if isinstance(sign, Line)]
        lines.sort(key=lambda pair: pair[1].fault in placed)
        return {placed.get(line.fault, channel): line for channel, line in lines}

    def highest(self, indicator: str) -> tuple[str, float] | None:
        """Return the channel on which an indicator was highest when it last ran, and that level."""
        levels = [(name, float(self.levels[indicator][at])) for name, at in self.latest.items()]
        return max((pair for pair in levels if pair[1] > 0), key=itemgetter(1), default=None)

    def past_limit(self) -> list[str]:
        """Return the channels whose last recording is past the user's limit."""
        levels, limit = self.levels[self.plan.limit_on], self.plan.limit or np.inf
        return [name for name, at in self.latest.items() if levels[at] >= limit]

    def limits(self, channel: int, indicator: str) -> Floats:
        """Return the level at which each recording's indicator counts as high, in its own unit."""
        excess = (self.scores.rise - self.scores.margin)[:, channel]
        past = dict(zip(INDICATORS, excess.T, strict=True)).get(indicator, np.nan)
        return self.levels[indicator][:, channel] / 10 ** (past / 20)

    def unit_of(self, channel: int, indicator: str) -> str:
        depths = [line.indicator for line in self.faults.amplitudes if not line.has_unit]
        units = {"velocity": "mm/s"} | dict.fromkeys([*RATIOS, *depths], "")
        return units.get(indicator, self.history.units[channel])

    def last_running(self, channel: int) -> int:
        rows = np.flatnonzero(self.scores.running[:, channel])
        return int(rows[-1] if rows.size else (self.history.rows[:, channel] >= 0).argmax())

    def summary(self) -> dict[str, str]:
        history, zone, plan = self.history, self.zone, self.plan
        first, last = time_text(history.times[0]), time_text(history.times[-1])
        recordings = f"{len(history.points):,}" + (f", from {first} to {last}" if first else "")
        if n_stopped := self.scores.stopped.sum():
            recordings += f"; {n_stopped:,} with the machine stopped"
        n_joined = self.scores.joined[plan.periods[-1].span].any(axis=1).sum()
        facts = {
            "State": self.verdict.text,
            "Why": self.reason,
            "Recordings": recordings,
            "Baseline": f"{n_joined:,} recordings",
        }
        if highest := self.highest("velocity"):
            severity = asdict(self.severities[self.latest[highest[0]]])
            facts["Velocity"] = str(Reason("velocity", channel=highest[0], **severity))
        if zone:
            facts["ISO 20816-3"] = f"Zone {zone}: {ZONES[zone.letter]}"
            if zone.letter in "AB" and self.state != "normal":
                facts["ISO 20816-3"] += ", by velocity alone, which misses early faults"
        if self.standing:
            unit = history.elapsed()[1]
            facts["Growth"] = str(describe_growth(*self._since_alarm(), title(plan.limit_on), unit))
        if plan.limit and (highest := self.highest(plan.limit_on)):
            channel, level = highest
            unit = self.unit_of(history.channels.index(channel), plan.limit_on)
            share = f"{level / plan.limit:.0%} of {plan.limit:g} {unit}".strip()
            facts["Your limit"] = f"The {title(plan.limit_on)} on {channel} is at {share}"
        return facts | {"Advice": self.advice}

    def fleet_row(self) -> dict[str, Any]:
        history = self.history
        return {
            "asset": history.asset,
            "state": self.state,
            "reason": self.reason,
            "fault": self.fault,
            "zone": self.zone and str(self.zone),
            "change": self._change() if self.latest else None,
            "indicator": self.indicator,
            "channel": history.channels[self.channel] if history.channels else None,
            "date": history.times[history.readable[-1]] if history.channels else None,
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the findings as plain data."""
        history, velocity = self.history, self.highest("velocity")
        growth = fit_growth(*self._since_alarm()) if self.standing else None
        return self.fleet_row() | {
            "reasons": [reason.kind for reason in self.reasons],
            "recordings": len(history.names),
            "last_recording": history.names[-1],
            "stopped": np.array(history.names)[self.scores.stopped].tolist(),
            "velocity": velocity and velocity[1],
            "past_limit": self.past_limit(),
            "growth": growth and asdict(growth) | {"time_unit": history.elapsed()[1]},
            "advice": self.advice,
            "notes": self.notes,
        }

    def table(self) -> pd.DataFrame:
        """Return a row for each recording and channel."""
        import pandas as pd

        history, scores = self.history, self.scores
        at = index, channel = np.nonzero(history.rows >= 0)
        cases = {
            "stopped": scores.stopped[:, None],
            "alarm": self.watch.in_alarm,
            "high": (self.watch.steps > 0).any(axis=2),
            "baseline": scores.joined,
            "not judged": np.isnan(scores.joint),
        }
        statuses = np.select(list(cases.values()), list(cases), "normal")
        columns = {
            "asset": history.asset,
            "time": [history.times[position] for position in index.tolist()],
            "recording": np.array(history.names)[index],
            "channel": np.array(history.channels)[channel],
            "status": np.where(scores.trusted, statuses, scores.flaws)[at],
            "stopped": scores.stopped[index],
            "score": scores.joint[at],
            "condition": [history.readings[position].condition for position in index.tolist()],
            "rpm": history.fact("rpm")[index],
            "unit": np.array(history.units)[channel],
        }
        if self.plan.machine_class:
            columns["zone"] = [zone and str(zone) for zone in self.zones[at]]
        return pd.DataFrame(columns | {name: levels[at] for name, levels in self.levels.items()})

    def _zones(self) -> NDArray[np.object_]:
        """Clipping only hides a worse zone, so zone D stands even then."""
        zones, grading = np.full(self.history.rows.shape, None), self.plan.machine_class
        if grading:
            zones[:] = np.frompyfunc(grading.grade, 1, 1)(self.severities)
        zones[self.scores.stopped[:, None] | ~self.scores.trusted & (zones != Zone("D"))] = None
        return zones

    def _showing(self) -> list[tuple[str, str | Line]]:
        watch = self.watch
        recent = watch.steps[self.plan.periods[-1].compared][-policy.SUSTAINED :]
        of_late = (watch.cusum.evidence[0] >= HIGH_STEP) | ((recent > 0).sum(axis=0) > 1)
        return [
            (name, watch.signs[sign])
            for name, (index, channel) in self.latest.items()
            for sign in np.flatnonzero((watch.steps[index, channel] > 0) | of_late[channel])
        ]

    def _change(self) -> float | None:
        """Return the dB by which `indicator` has changed on `channel` since the reading before."""
        running = self.scores.running[:, self.channel]
        levels = decibels(self.levels[self.indicator][running, self.channel])
        changes = np.diff(levels[np.isfinite(levels)])
        return float(changes[-1]) if changes.size else None

    def _since_alarm(self) -> tuple[Floats, Floats]:
        """Return the limit's indicator since the standing alarm began, at the last condition."""
        scores, channel = self.scores, self.channel
        levels = self.levels[self.plan.limit_on][:, channel]
        used = scores.running[:, channel] & scores.trusted[:, channel] & (levels > 0)
        used &= scores.conditions == scores.conditions[self.last_running(channel)]
        used[: self.history.names.index(self.standing[-1].began_recording)] = False
        return self.history.elapsed()[0][used], levels[used]
