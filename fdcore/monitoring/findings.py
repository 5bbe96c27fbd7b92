"""What one machine's history shows: its state, its alarms and its levels."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from fdcore.condition import policy
from fdcore.condition.verdict import Reason, Verdict
from fdcore.core.checks import Floats, Ints
from fdcore.data.times import time_text
from fdcore.machinery.severity import ZONES, Zone
from fdcore.monitoring.alarms import HIGH_STEP, Sign, watch
from fdcore.monitoring.baseline import decibels
from fdcore.monitoring.faults import Line, follow_faults
from fdcore.monitoring.growth import Growth, describe_growth, fit_growth
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import BANDS, INDICATORS, RATIOS, title
from fdcore.monitoring.plans import Plan
from fdcore.monitoring.scores import score
from fdcore.monitoring.states import caveats, decide
from fdcore.monitoring.trust import lost_alarm, sensor_problems


class Findings:
    """Judges one machine. `doubts` are the reasons not to trust its data."""

    def __init__(
        self,
        history: History,
        plan: Plan,
        doubts: Sequence[Reason],
        notes: Sequence[str],
        other_assets: Collection[str],
    ) -> None:
        self.history, self.plan, period = history, plan, plan.periods[-1]
        self.scores = score(history, plan.periods)
        self.faults = follow_faults(history, plan, self.scores)
        # Each indicator, and the ISO zone, as (recordings, channels).
        self.levels, self.zones = self._levels(), self._zones()
        unmeasured = Reason("limit unmeasured", indicator=title(plan.limit_on))
        if plan.limit_on not in self.levels:  # Other machines of the plant may have that line.
            doubts, self.plan = [*doubts, unmeasured], plan._replace(limit=None, limit_on="rms")
            plan = self.plan
        past_limit = decibels(self.levels[plan.limit_on] / (plan.limit or np.nan))
        past_zone = np.where(self.zones == Zone("D"), 1, -1) * self.levels["velocity"]
        past = {"zone": past_zone, "limit": past_limit}
        self.watch = watch(history, plan.periods, self.scores, self.faults, past)
        self.alarms = self.watch.alarms
        self.standing = [alarm for alarm in self.alarms if alarm.stands]
        # The last recording of each channel with the machine running, and that channel.
        running = enumerate(map(self._running, range(len(history.channels))))
        first = (period.span if self.standing else period.compared).start
        self.latest = [(rows[-1], channel) for channel, rows in running if np.any(rows >= first)]
        self.doubts = [*doubts, *sensor_problems(history, self.scores, period)]
        self.doubts += lost_alarm(history, plan, self.alarms, other_assets)
        if self.latest and not self.doubts:
            if plan.limit and not self.highest(plan.limit_on):
                self.doubts.append(unmeasured)
            units = [history.points[index].reading.units for index, _ in self.latest]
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
        zone = max(filter(None, (self.zones[at] for at in self.latest)), key=str, default=None)
        is_trusted = all(self.scores.trusted[at] for at in self.latest)
        return zone if zone and (is_trusted or zone.letter in "CD") else None

    @property
    def channel(self) -> int:
        """The channel to look at first."""
        if self.standing:
            return self.history.channels.index(self.standing[-1].channel)
        urgency = np.where(self.scores.trusted, np.nan_to_num(self.scores.joint), np.inf)
        return max(self.latest, key=urgency.__getitem__, default=(0, 0))[1]

    @property
    def indicator(self) -> str:
        """The indicator to look at first."""
        if self.zone and self.zone.letter in "CD":
            return "velocity"
        return next(iter(self.standing[-1].rises if self.standing else ()), self.plan.limit_on)

    def showing(self) -> list[tuple[int, Sign]]:
        """Return each channel and sign that shows in the last recording, or has of late."""
        steps, evidence = self.watch.steps, self.watch.evidence
        recent = steps[self.plan.periods[-1].compared][-policy.SUSTAINED :]
        of_late = (evidence >= HIGH_STEP) | ((recent > 0).sum(axis=0) > 1)
        return [
            (at[1], self.watch.signs[place])
            for at in self.latest
            for place in np.flatnonzero((steps[at] > 0) | of_late[at[1]])
        ]

    def faults_shown(self) -> dict[str, Line]:
        """Return a fault for each channel on which any shows. An alarm has placed its own."""
        placed = {alarm.fault: alarm.channel for alarm in self.standing}
        signs = [
            (at, sign.subject) for at, sign in self.showing() if isinstance(sign.subject, Line)
        ]
        return {
            placed.get(line.fault, self.history.channels[channel]): line
            for channel, line in sorted(signs, key=lambda sign: sign[1].fault in placed)
        }

    def past_limit(self) -> list[str]:
        """Return the channels whose last recording is past the user's limit."""
        levels, limit = self.levels[self.plan.limit_on], self.plan.limit or np.inf
        return [self.history.channels[at[1]] for at in self.latest if levels[at] >= limit]

    def velocity(self) -> tuple[float, str] | None:
        """Return the highest velocity RMS when the machine last ran, and its channel."""
        at = self.highest("velocity")
        return at and (float(self.levels["velocity"][at]), self.history.channels[at[1]])

    def change(self) -> float | None:
        """Return the dB by which `indicator` has changed on `channel` since the reading before."""
        if not self.latest:
            return None
        levels = decibels(self.levels[self.indicator][self._running(self.channel), self.channel])
        changes = np.diff(levels[np.isfinite(levels)])
        return float(changes[-1]) if changes.size else None

    def growth(self) -> Growth | None:
        """Fit the limit's indicator since the standing alarm began, at the last condition."""
        return fit_growth(*self._since_alarm()) if self.standing else None

    def limits(self, channel: int, indicator: str) -> Floats:
        """Return the level at which each recording's indicator counts as high, in its own unit."""
        excess = (self.scores.rise - self.scores.margin)[:, channel]
        past = dict(zip(INDICATORS, excess.T, strict=True)).get(indicator, np.nan)
        return self.levels[indicator][:, channel] / 10 ** (past / 20)

    def unit_of(self, channel: int, indicator: str) -> str:
        depths = [line.indicator for line in self.faults.lines if not line.has_unit]
        units = {"velocity": "mm/s"} | dict.fromkeys([*RATIOS, *depths], "")
        return units.get(indicator, self.history.units[channel])

    def last_running(self, channel: int) -> int:
        rows = self._running(channel)
        return int(rows[-1] if rows.size else (self.history.rows[:, channel] >= 0).argmax())

    def summary(self) -> dict[str, str]:
        history, zone, (*_, limit, name) = self.history, self.zone, self.plan
        first, last = time_text(history.times[0]), time_text(history.times[-1])
        recordings = f"{len(history.points):,}" + (f", from {first} to {last}" if first else "")
        if n_stopped := self.scores.stopped.sum():
            recordings += f"; {n_stopped:,} with the machine stopped"
        n_joined = self.scores.joined[self.plan.periods[-1].span].any(axis=1).sum()
        facts = {
            "State": self.verdict.text,
            "Why": self.reason,
            "Recordings": recordings,
            "Baseline": f"{n_joined:,} recordings",
        }
        if at := self.highest("velocity"):
            severity = asdict(history.by_channel("severities")[at])
            facts["Velocity"] = str(Reason("velocity", channel=history.channels[at[1]], **severity))
        if zone:
            facts["ISO 20816-3"] = f"Zone {zone}: {ZONES[zone.letter]}"
            if zone.letter in "AB" and self.state != "normal":
                facts["ISO 20816-3"] += ", by velocity alone, which misses early faults"
        if self.standing:
            unit = history.elapsed()[1]
            facts["Growth"] = str(describe_growth(*self._since_alarm(), title(name), unit))
        if limit and (at := self.highest(name)):
            share = f"{self.levels[name][at] / limit:.0%} of {limit:g} {self.unit_of(at[1], name)}"
            place = history.channels[at[1]]
            facts["Your limit"] = f"The {title(name)} on {place} is at {share.strip()}"
        return facts | {"Advice": self.advice}

    def _levels(self) -> dict[str, Floats]:
        names = [*INDICATORS, *(line.indicator for line in self.faults.lines)]
        levels = np.concatenate([self.history.values, self.faults.amplitudes], axis=2)
        pairs = zip(names, levels.transpose(2, 0, 1), strict=True)
        return {name: own for name, own in pairs if name not in BANDS or np.isfinite(own).any()}

    def _zones(self) -> NDArray[np.object_]:
        """Clipping only hides a worse zone, so zone D stands even then."""
        zones, grading = np.full(self.history.rows.shape, None), self.plan.machine_class
        if grading:
            zones[:] = np.frompyfunc(grading.grade, 1, 1)(self.history.by_channel("severities"))
        zones[self.scores.stopped[:, None] | ~self.scores.trusted & (zones != Zone("D"))] = None
        return zones

    def _running(self, channel: int) -> Ints:
        return np.flatnonzero((self.history.rows[:, channel] >= 0) & ~self.scores.stopped)

    def highest(self, indicator: str) -> tuple[int, int] | None:
        """Return the one of `latest` in which an indicator is highest."""
        levels = self.levels[indicator]
        return max(
            (at for at in self.latest if levels[at] > 0), key=levels.__getitem__, default=None
        )

    def _since_alarm(self) -> tuple[Floats, Floats]:
        rows, conditions = self._running(self.channel), self.scores.conditions
        levels = self.levels[self.plan.limit_on][rows, self.channel]
        used = self.scores.trusted[rows, self.channel] & (conditions[rows] == conditions[rows[-1]])
        used &= (levels > 0) & (rows >= self.history.names.index(self.standing[-1].began_recording))
        return self.history.elapsed()[0][rows[used]], levels[used]
