"""Watching machines that have dated recordings and no labels."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fdcore.condition.verdict import Reason, State
from fdcore.core.checks import check_choice
from fdcore.core.display import Displayable, facts_html, listed
from fdcore.core.errors import InputError
from fdcore.core.progress import collect
from fdcore.data.batch import Failure, Recordings
from fdcore.data.catalog import Catalog, scan
from fdcore.data.metadata import COLUMNS, OPTIONS, WATCHING, given_options
from fdcore.data.simulation.run import simulated
from fdcore.data.timelines import Timeline, timelines
from fdcore.data.times import time_text
from fdcore.machinery.severity import MachineClass
from fdcore.machinery.signatures import SIGNATURES
from fdcore.monitoring.alarms import Alarm
from fdcore.monitoring.findings import Findings
from fdcore.monitoring.history import History, measure_all
from fdcore.monitoring.plans import DEFAULT_BASELINE, BaselineChoice, plan_for
from fdcore.monitoring.states import STATES
from fdcore.monitoring.trust import silence, undated, with_sound_clock, without_repeats

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Trend(Displayable):
    """The findings on each machine by its name, and the files that gave none."""

    assets: dict[str, Findings]
    unused: tuple[Failure, ...]
    """Every file that was not used, even if it is no recording."""
    keywords: str
    """The settings that `trend` was given, as they would be typed in Python."""
    simulated: bool
    remarks: tuple[str, ...]
    """What the catalog has to say of the files."""

    @cached_property
    def ranked(self) -> list[Findings]:
        """The machines, the worst first."""
        return sorted(self.assets.values(), key=_urgency)

    @property
    def state(self) -> State:
        """The worst machine's state."""
        return self.asset().state

    @property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(failure for failure in self.unused if not failure.passed_over)

    @property
    def alarms(self) -> list[Alarm]:
        """Every alarm, cleared or not, machine by machine and in order of time."""
        return [alarm for findings in self.assets.values() for alarm in findings.alarms]

    @property
    def standing(self) -> list[Alarm]:
        return [alarm for alarm in self.alarms if alarm.stands]

    @property
    def notes(self) -> list[str]:
        return list(self.remarks) + [
            f"{findings.name}: {note}" if len(self.assets) > 1 else note
            for findings in self.assets.values()
            for note in findings.notes
        ]

    def asset(self, name: str | None = None) -> Findings:
        """Return the findings on the machine of this `name`, by default those on the worst."""
        if name is None:
            return self.ranked[0]
        check_choice("asset", name, self.assets)
        return self.assets[name]

    def fleet(self) -> pd.DataFrame:
        """Return a row for each machine, the worst first.

        `change` is in dB since the reading before the last, of the `indicator` on the `channel`
        to look at first.
        """
        import pandas as pd

        rows = [findings.fleet_row() for findings in self.ranked]
        return pd.DataFrame(rows, dtype=object).astype({"change": float})

    def overview(self) -> list[dict[str, str]]:
        """Return the rows of `fleet` as text for people."""
        return list(map(_fleet_text, self.ranked))

    def summary(self) -> dict[str, str]:
        """Return the only machine's summary, or else a line for each state."""
        facts = {"Data": "Simulated"} if self.simulated else {}
        if len(self.assets) == 1:
            facts |= self.asset().summary() | {"Notes": " ".join(self.notes)}
        else:
            for state in STATES:
                names = [machine.name for machine in self.assets.values() if machine.state == state]
                facts[state.capitalize()] = listed(names)
            facts["Notes"] = " ".join(self.remarks)
        facts["Left out"] = listed([failure.name for failure in self.unused])
        return {name: fact for name, fact in facts.items() if fact}

    def table(self) -> pd.DataFrame:
        """Return a row for each recording and channel, and one for each file that was not used.

        `score` is the highest rise as a share of its limit. Velocity is in mm/s, a line in the
        envelope is a depth of modulation, and the other levels are in `unit`.
        """
        import pandas as pd

        failed = [failure.to_dict() | {"status": "failed"} for failure in self.unused]
        parts = [*map(Findings.table, self.assets.values()), pd.DataFrame(failed)]
        return pd.concat([part for part in parts if len(part)], ignore_index=True)

    def plot(
        self, indicator: str | None = None, *, channel: str | None = None, asset: str | None = None
    ) -> Figure:
        """Draw every channel's score, above one indicator with its limit.

        Args:
            indicator: Such as "rms" or "velocity". By default it is the one to look at first.
            channel: The name of the channel whose indicator is drawn, with a like default.
            asset: The machine's name. By default it is the worst.
        """
        from fdcore.plots.trends import plot_trend

        return plot_trend(self.asset(asset), indicator, channel)

    def to_dict(self) -> dict[str, Any]:
        """Return the findings as JSON can hold them."""
        findings = {
            "state": self.state,
            "alarm_stands": bool(self.standing),
            "simulated": self.simulated,
            "assets": [findings.to_dict() for findings in self.ranked],
            "alarms": [asdict(alarm) | {"stands": alarm.stands} for alarm in self.alarms],
            "failures": [failure.to_dict() for failure in self.unused],
        }
        return dict(json.loads(json.dumps(findings, default=_iso_text)))

    def _repr_html_(self) -> str:
        return facts_html(self.summary(), self.fleet().to_html(index=False, na_rep=""))


def trend(
    recordings: Recordings | Catalog,
    *,
    baseline: BaselineChoice | str = DEFAULT_BASELINE,
    group: int | None = None,
    mounting: str | None = None,
    limit: float | None = None,
    limit_on: str = "rms",
    repaired: Any = None,
    assets: Mapping[str, Mapping[str, Any]] | None = None,
    day_first: bool | None = None,
    same_machine: bool | None = None,
    pattern: str | None = None,
    **options: Any,
) -> Trend:
    """Tell of each machine whether it is bad now, has changed, and has data that can be trusted.

    Args:
        recordings: A folder, a zip, a manifest, a list, "simulated-plant" or "simulated-run".
        baseline: How many first recordings may form it, or its (first, last) as names or times.
        group: For ISO 20816-3 zones, 1 (over 300 kW) or 2 (15 to 300 kW).
        mounting: For those zones, rigid or flexible.
        limit: The level of the indicator `limit_on` at which you would stop the machine.
        limit_on: An indicator's name.
        repaired: The date of a repair, or the name of the first recording after it, or a list of
            those. A repair closes the alarms and starts a new baseline.
        assets: What differs by machine, as in {"pump": {"rpm": 1480, "iso_class": "2 rigid"}}. It
            takes a manifest's columns and overrules them, as they overrule the other keywords.
        day_first: Whether 03/04/2024 is in April, where no other date tells.
        same_machine: Whether folders such as archive and new hold one machine.
        pattern: Takes facts from the names of files, as in "{asset}/*".
        **options: A manifest's columns, such as sample_rate, unit, rpm and bearing.

    >>> alarm = trend("simulated-run?recordings=50").alarms[0]
    >>> alarm.channel, alarm.fault
    ('drive end', 'outer')
    """
    example = simulated(recordings) if isinstance(recordings, str) else None
    catalog = scan(example or recordings, given_options(options), pattern=pattern)
    as_dated, unused = timelines(catalog.members, day_first, same_machine)
    clocks = [with_sound_clock(timeline) for timeline in as_dated]
    plant, assets = [timeline for timeline, _, _ in clocks], assets or {}
    known = [timeline.asset for timeline in plant]
    for name in assets:
        if name not in known:
            raise InputError(f"There is no asset {name!r}, only {listed([*map(repr, known)])}.")
    shared = {"baseline": baseline, "limit": limit, "limit_on": limit_on, "repaired": repaired}
    shared |= {"day_first": day_first}
    has_class = group is not None or mounting is not None
    defaults = shared | {"iso_class": MachineClass(group, mounting) if has_class else None}  # type: ignore[arg-type]
    machines = (_watched(*clock, plant, defaults, assets) for clock in clocks)
    judged = []
    for findings, failures in collect("Machines", machines, len(plant)):
        judged.append(findings)
        unused += failures
    if not any(findings.history.channels for findings in judged):
        first = min(unused, key=lambda failure: failure.passed_over)
        raise InputError("No recording could be used. ", f"{first.name}: ", *first.cause.args)
    indicators = dict.fromkeys(name for findings in judged for name in findings.levels)
    check_choice("limit_on", limit_on, indicators)
    settings = options | shared | {"group": group, "mounting": mounting, "assets": assets or None}
    settings |= {"same_machine": same_machine, "pattern": pattern}
    settings["limit_on"] = None if limit_on == "rms" else limit_on
    typed = [f"{name}={value!r}" for name, value in settings.items() if value is not None]
    return Trend(
        assets={findings.history.asset: findings for findings in judged},
        unused=tuple(unused),
        keywords=", ".join(typed),
        simulated=example is not None,
        remarks=catalog.notes,
    )


def _watched(
    timeline: Timeline,
    misdated: list[Failure],
    leaps: list[Reason],
    plant: list[Timeline],
    defaults: Mapping[str, Any],
    assets: Mapping[str, Mapping[str, Any]],
) -> tuple[Findings, list[Failure]]:
    """Measure and judge one machine. How it is watched is no part of its keys in the cache."""
    overrides = assets.get(timeline.asset, {})
    for name in overrides:
        check_choice("A machine's setting", name, [*WATCHING, *OPTIONS])
    facts = given_options({name: value for name, value in overrides.items() if name in OPTIONS})
    roles = {column.role for column in COLUMNS.values()} - {"watching"}
    members = [
        replace(row, given=row.given.only(*roles).overlaid(facts)) for row in timeline.members
    ]
    points, times, repeats = without_repeats(measure_all(members), timeline.times)
    history = History(timeline.asset, points, times)
    others = [other for other in plant if other is not timeline]
    their_names = {row.name for other in others for row in other.members}
    plan = plan_for(timeline, history, defaults, overrides, their_names)
    doubts = [*leaps, *silence(timeline, plant), *undated(timeline, points)]
    findings = Findings(history, plan, doubts, timeline.notes, {other.asset for other in others})
    return findings, [*(point.failure for point in points if point.failure), *misdated, *repeats]


def _fleet_text(findings: Findings) -> dict[str, str]:
    row = findings.fleet_row()
    return {
        "Machine": findings.name,
        "State": row["state"],
        "Fault": SIGNATURES[row["fault"]].title if row["fault"] else "",
        "Zone": row["zone"] or "",
        "Change": "" if row["change"] is None else f"{row['change']:+.1f} dB",
        "Last reading": time_text(row["date"]),
        "Why": row["reason"],
    }


def _urgency(findings: Findings) -> tuple[int, bool, float]:
    """Within a state, those that should be stopped come first, and then the highest scores."""
    must_stop = findings.past_limit() or str(findings.zone) == "D"
    highest = np.nan_to_num(findings.scores.joint[-1]).max(initial=0)
    return STATES.index(findings.state), not must_stop, -highest * (findings.state != "normal")


def _iso_text(time: datetime | timedelta) -> str:
    return time.isoformat() if isinstance(time, datetime) else str(time)
