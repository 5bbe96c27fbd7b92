"""How one machine is watched: its baseline, its limits and its repairs."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from fdcore.core.checks import check_count
from fdcore.core.errors import InputError, SettingName
from fdcore.data.metadata import Metadata
from fdcore.data.timelines import Timeline
from fdcore.data.times import read_time
from fdcore.machinery.severity import MachineClass
from fdcore.monitoring.history import History

# A number of first recordings, or the first and the last: names, times, or places on the chart.
BaselineChoice = int | tuple[Any, Any]

DEFAULT_BASELINE, SHORTEST_BASELINE = 20, 5


class Period(NamedTuple):
    """The recordings between two repairs, by position. None may follow the last repair yet.

    Its baseline takes the `wanted` first recordings, or else those of the `chosen` range.
    """

    span: range
    wanted: int
    chosen: range | None

    @property
    def compared(self) -> range:
        """The recordings before a chosen baseline are not compared with it."""
        return range((self.chosen or self.span).start, self.span.stop)


class Plan(NamedTuple):
    """`limit` is the level of the indicator `limit_on` at which the user would stop the machine."""

    periods: list[Period]
    machine_class: MachineClass | None
    limit: float | None
    limit_on: str


def plan_for(
    timeline: Timeline,
    history: History,
    shared: Mapping[str, Any],
    overrides: Mapping[str, Any],
    others: Collection[str],
) -> Plan:
    """Lay a machine's `overrides` over its manifest's, and those over the `shared` ones.

    Repairs add up. `others` names the other machines' recordings: a shared repair or baseline that
    names a recording is for its machine alone, and one that could end any alarm is refused.
    """
    layers = [*(row.given.facts for row in timeline.members), overrides]
    stated = {name: fact for layer in layers for name, fact in layer.items() if fact is not None}
    settings, names, day_first = {**shared, **stated}, history.names, shared["day_first"]
    repairs = {when for layer in (shared, *layers) for when in _listed(layer.get("repaired"))}
    if others and set(_listed(shared["repaired"])).difference(others, names):
        raise _for_which_machine("repaired")
    cuts = {
        names.index(when) if when in names else _around(history, "repaired", when, day_first).stop
        for when in repairs.difference(others)
    }

    wanted, chosen = _read_baseline(settings["baseline"]), range(0)
    if isinstance(wanted, tuple):
        ends, wanted = wanted, DEFAULT_BASELINE
        if ends[0] not in others:
            first, last = (_around(history, "baseline", end, day_first) for end in ends)
            chosen = range(first.start, last.stop)
        is_shared = others and "baseline" not in stated and ends[0] not in names
        if is_shared and chosen.start:
            raise _for_which_machine("baseline")
        if len(chosen) < SHORTEST_BASELINE and not is_shared:
            raise InputError(
                "The ", SettingName("baseline"), f" holds {len(chosen)} recordings of "
                f"{history.asset or 'the machine'}, and needs at least {SHORTEST_BASELINE}.",
            )  # fmt: skip
    periods = []
    for span in (range(*ends) for ends in pairwise([0, *sorted(cuts - {0}), len(names)])):
        is_chosen = len(chosen) >= SHORTEST_BASELINE and chosen.start in span
        periods.append(
            Period(span, len(chosen), chosen) if is_chosen else Period(span, wanted, None)
        )
    grading = settings["iso_class"] and MachineClass.of(settings["iso_class"])
    return Plan(periods, grading, Metadata(limit=settings["limit"]).limit, settings["limit_on"])


def _around(history: History, setting: str, moment: Any, day_first: bool | None) -> range:
    """Return the positions of the recordings at a name or a time. A bare date is a whole day."""
    places, first = history.places, history.times[0]
    if moment in history.names:
        return range(history.names.index(moment), history.names.index(moment) + 1)
    time: Any = read_time(str(moment), day_first)
    if isinstance(time, timedelta) and isinstance(first, timedelta):
        time = (time - first) / timedelta(hours=1)
    is_past = isinstance(time, datetime) and history.is_dated
    is_past = is_past and time.date() <= max(datetime.now(), places[-1]).date()
    if not (is_past or (isinstance(time, float) and not history.is_dated)):
        raise InputError(
            SettingName(setting), f" cannot be {moment!r} for {history.asset or 'the machine'}. "
            f"Give a recording's name, or a time that has come, such as {places[0]}.",
        )  # fmt: skip
    is_day = history.is_dated and len(str(moment).strip()) <= len("2000-01-01")
    end = time + timedelta(days=1, microseconds=-1) if is_day else time
    return range(bisect_left(places, time), bisect_right(places, end))


def _for_which_machine(setting: str) -> InputError:
    return InputError(
        "Given for the whole plant, ", SettingName(setting), " could end any machine's alarm. Give "
        f"it for one machine: with assets, as --set MACHINE:{setting}=..., or in the manifest.",
    )  # fmt: skip


def _listed(repaired: Any) -> list[str]:
    cells = repaired if isinstance(repaired, list | tuple) else str(repaired or "").split("|")
    return [str(cell).strip() for cell in cells if cell]


def _read_baseline(baseline: Any) -> BaselineChoice:
    """Take a count, a pair, or text such as "20" or "2024-03-01..2024-03-20"."""
    if isinstance(baseline, str):
        baseline = int(baseline) if baseline.isdecimal() else baseline.split("..")
    if not isinstance(baseline, tuple | list):
        return check_count("baseline", baseline, least=SHORTEST_BASELINE)
    if len(baseline) != 2:
        raise InputError("The ", SettingName("baseline"), " is a number, or two names or times.")
    return str(baseline[0]).strip(), str(baseline[1]).strip()
