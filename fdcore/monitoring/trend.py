"""Watching machines that have dated recordings and no labels."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fdcore.core.checks import check_choice, check_positive
from fdcore.core.display import Displayable, listed
from fdcore.core.errors import InputError
from fdcore.data.batch import Failure, Recordings
from fdcore.data.catalog import Catalog
from fdcore.data.metadata import given_options
from fdcore.data.timelines import timelines
from fdcore.machinery.severity import MachineClass
from fdcore.monitoring.alarms import Alarm, find_alarms
from fdcore.monitoring.findings import Findings, Limit
from fdcore.monitoring.history import histories
from fdcore.monitoring.readings import is_simulated, list_recordings, measure_all
from fdcore.monitoring.scores import DEFAULT_BASELINE, BaselineChoice, check_baseline, score

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Trend(Displayable):
    """The findings on each asset, by its name, and the files that gave none."""

    assets: dict[str, Findings]
    failures: tuple[Failure, ...]
    settings: dict[str, Any]
    """The keywords that `trend` was given."""
    simulated: bool

    @property
    def alarms(self) -> list[Alarm]:
        """Every alarm, cleared or not, asset by asset and in order of time."""
        return [alarm for found in self.assets.values() for alarm in found.alarms]

    @property
    def standing(self) -> list[Alarm]:
        return [alarm for alarm in self.alarms if alarm.stands]

    @property
    def notes(self) -> list[str]:
        return [self._of(name, note) for name, one in self.assets.items() for note in one.notes]

    @property
    def keywords(self) -> str:
        """The settings as they would be typed in Python."""
        return ", ".join(f"{name}={value!r}" for name, value in self.settings.items())

    def asset(self, name: str | None = None) -> Findings:
        """Return an asset's findings: by default the first with a standing alarm, or the first."""
        if name is None:
            return max(self.assets.values(), key=lambda found: bool(found.standing))
        check_choice("asset", name, self.assets)
        return self.assets[name]

    def summary(self) -> dict[str, str]:
        facts = {"Data": "Simulated"} if self.simulated else {}
        for name, found in self.assets.items():
            facts |= {self._of(name, title): fact for title, fact in found.summary().items()}
        if self.failures:
            facts["Left out"] = listed([failure.name for failure in self.failures])
        return facts | ({"Notes": " ".join(self.notes)} if self.notes else {})

    def table(self) -> pd.DataFrame:
        """Return a row for each recording and channel, and one for each file that failed.

        `score` is the highest rise as a share of its limit. Velocity is in mm/s, and the other
        levels are in `unit`.
        """
        import pandas as pd

        failed = [failure.record() | {"status": "failed"} for failure in self.failures]
        parts = [*map(_table, self.assets.values()), *([pd.DataFrame(failed)] if failed else [])]
        return pd.concat(parts, ignore_index=True)

    def plot(
        self, indicator: str | None = None, *, channel: str | None = None, asset: str | None = None
    ) -> Figure:
        """Draw every channel's score, above one indicator with its limit."""
        from fdcore.plots.trends import plot_trend

        return plot_trend(self.asset(asset), indicator, channel)

    def record(self) -> dict[str, Any]:
        """Return the findings as JSON can hold them."""
        return {
            "alarm_stands": bool(self.standing),
            "simulated": self.simulated,
            "assets": [_record(found) for found in self.assets.values()],
            "alarms": [_plain(asdict(alarm)) | {"stands": alarm.stands} for alarm in self.alarms],
            "failures": [failure.record() for failure in self.failures],
        }

    def _of(self, asset: str, text: str) -> str:
        return f"{asset or 'The rest'}: {text}" if len(self.assets) > 1 else text


def trend(
    recordings: Recordings | Catalog,
    *,
    baseline: BaselineChoice = DEFAULT_BASELINE,
    day_first: bool | None = None,
    same_machine: bool | None = None,
    group: int | None = None,
    mounting: str | None = None,
    limit: float | None = None,
    limit_on: str = "rms",
    inside: Path | None = None,
    **options: Any,
) -> Trend:
    """Tell whether a machine has changed since its first recordings, when, where and how.

    `recordings` is a folder, a zip, a manifest, a list, or "simulated-run". `baseline` is a number
    of first recordings, or the (first, last) of a range, as names or times. `day_first` settles
    dates such as 03/04/2024. `group` (1 or 2) and `mounting` (rigid or flexible) give the ISO
    20816-3 zone. `limit` is the level of the indicator `limit_on` at which you would stop the
    machine. With `inside`, a manifest may name no file outside that folder. The other keywords
    are a manifest's columns, such as sample_rate, unit, rpm and bearing.

    >>> alarm = trend("simulated-run?recordings=50").alarms[0]
    >>> alarm.channel, alarm.fault
    ('drive end', 'outer')
    """
    given, baseline = given_options(options), check_baseline(baseline)
    has_class = group is not None or mounting is not None
    machine_class = MachineClass(group, mounting) if has_class else None  # type: ignore[arg-type]
    level = Limit(limit_on, None if limit is None else check_positive("limit", limit))
    lines, undated = timelines(list_recordings(recordings, given, inside), day_first, same_machine)
    points, failures = measure_all([member for line in lines for member in line.members])
    if not points:
        failures += undated
        raise InputError(
            "No recording could be used. ", f"{failures[0].name}: ", *failures[0].cause.args
        )
    found = histories(lines, points)
    assets, refusals = {}, []
    for history in found:
        check_choice("limit_on", limit_on, history.indicators)
        try:
            scores = score(history, baseline, day_first)
        except InputError as error:  # A range that was chosen for one asset may miss another.
            refusals.append(error)
            scores = score(history, DEFAULT_BASELINE, day_first)
        alarms = tuple(find_alarms(history, scores))
        assets[history.asset] = Findings(history, scores, alarms, machine_class, level)
    if len(refusals) == len(assets):
        raise refusals[0]
    options |= {"baseline": baseline, "day_first": day_first, "group": group, "mounting": mounting}
    options |= {"limit": limit, "limit_on": None if limit_on == "rms" else limit_on}
    settings = {name: one for name, one in options.items() if one is not None}
    return Trend(assets, (*failures, *undated), settings, is_simulated(recordings))


def _table(found: Findings) -> pd.DataFrame:
    import pandas as pd

    history = found.history
    index, channel = np.nonzero(history.rows >= 0)
    readings = [history.points[one].reading for one in index]
    columns = {
        "asset": history.asset,
        "time": [history.times[one] for one in index],
        "recording": np.array(history.names)[index],
        "channel": np.array(history.channels)[channel],
        "status": found.statuses()[index, channel],
        "stopped": found.scores.stopped[index],
        "score": found.scores.joint[index, channel],
        "condition": [one.condition for one in readings],
        "rpm": [one.rpm for one in readings],
        "unit": np.array(history.units)[channel],
    }
    values = pd.DataFrame(history.values[index, channel].astype(float), columns=history.indicators)
    if grading := found.machine_class:
        zones = values["velocity"].map(grading.zone, na_action="ignore")
        columns["zone"] = zones.mask(columns["stopped"])
    return pd.concat([pd.DataFrame(columns), values], axis=1)


def _record(found: Findings) -> dict[str, Any]:
    history, growth, velocity = found.history, found.growth(), found.velocity()
    names = history.names
    return {
        "asset": history.asset,
        "state": found.state,
        "recordings": len(names),
        "last_recording": names[-1],
        "stopped": [name for name, is_so in zip(names, found.scores.stopped, strict=True) if is_so],
        "velocity": velocity and velocity[0],
        "zone": found.zone,
        "past_limit": found.past_limit(),
        "growth": growth and asdict(growth) | {"time_unit": history.elapsed()[1]},
        "advice": found.advice,
        "notes": found.notes,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(one) for name, one in value.items()}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, datetime | timedelta):
        return value.isoformat() if isinstance(value, datetime) else str(value)
    return value
