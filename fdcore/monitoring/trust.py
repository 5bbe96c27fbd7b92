"""Can the data be trusted? What is wrong with a machine's sensors, files and clock."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from fdcore.condition import policy
from fdcore.condition.verdict import Reason
from fdcore.core.cache import digest
from fdcore.core.errors import InputError
from fdcore.core.folders import home_folder
from fdcore.data.batch import Failure, PassedOver
from fdcore.data.timelines import Timeline
from fdcore.data.times import Time, time_text
from fdcore.monitoring.alarms import Alarm
from fdcore.monitoring.history import History, Point, measure_all
from fdcore.monitoring.plans import Period, Plan
from fdcore.monitoring.scores import Scores

# Clocks that lose their power start again in 1970 or 1980, or earlier.
EARLIEST_DATE = datetime(1981, 1, 1)
# The number is the version of the notes' format.
MEMORY_FOLDER = "alarms/1"


def with_sound_clock(timeline: Timeline) -> tuple[Timeline, list[Failure], list[Reason]]:
    """Find where the dates leap by years, and leave out a side of the leap that cannot be true.

    Otherwise the newest files of a clock that was reset would come first, and be the baseline.
    """
    dates = [time for time in timeline.times if isinstance(time, datetime)]
    longest = timedelta(days=365 * policy.CLOCK_LEAP_YEARS)
    leaps = [at for at in range(1, len(dates)) if dates[at] - dates[at - 1] > longest]
    if not leaps:
        return timeline, [], []
    before, after = (time_text(dates[at]) for at in (leaps[0] - 1, leaps[0]))
    reason = Reason("clock leaps", before=before, after=after)
    parts = [range(*ends) for ends in pairwise([0, *leaps, len(dates)])]
    possible = [part for part in parts if EARLIEST_DATE <= dates[part.start] <= datetime.now()]
    kept = slice(possible[0].start, possible[-1].stop) if possible else slice(0, len(dates))
    left_out = timeline.members[: kept.start] + timeline.members[kept.stop :]
    error = InputError("Its date cannot be right. Correct it in its name or in a manifest.")
    timeline = replace(timeline, members=timeline.members[kept], times=timeline.times[kept])
    return timeline, [Failure(member.name, error) for member in left_out], [reason]


def without_repeats(
    points: Sequence[Point], times: Sequence[Time | None]
) -> tuple[list[Point], list[Time | None], list[Failure]]:
    """Pass over a second copy of a file. Under another time it is kept, as a frozen recorder's."""
    kept, repeats = dict[object, tuple[Point, Time | None]](), []
    for point, time in zip(points, times, strict=True):
        mark = (point.key, time) if point.key and time is not None else point
        if (first := kept.setdefault(mark, (point, time))[0]) is not point:
            repeats.append(
                Failure(point.member.name, PassedOver(f"It repeats {first.member.name}."))
            )
    return [point for point, _ in kept.values()], [time for _, time in kept.values()], repeats


def silence(timeline: Timeline, plant: Sequence[Timeline]) -> Iterator[Reason]:
    """Tell whether a machine has long stopped reporting while others go on."""
    dates = [time for time in timeline.times if isinstance(time, datetime)]
    if dates:
        newest = max(last for other in plant if isinstance(last := other.times[-1], datetime))
        days = np.diff(np.unique(np.array(dates, "datetime64[D]"))).astype(float)
        usual = np.median(days) if days.size else policy.SILENT_DAYS
        if (newest - dates[-1]).days > max(policy.SILENT_DAYS, policy.MISSED_READINGS * usual):
            yield Reason("silent", last=time_text(dates[-1]), newest=time_text(newest))


def undated(timeline: Timeline, dated: Sequence[Point]) -> Iterator[Reason]:
    """Tell of a recording that was left out for lack of a time, unless it is a mere copy."""
    known = {point.reading.values.tobytes() for point in dated}
    for point in measure_all(timeline.undated):
        if not point.failure and point.reading.values.tobytes() not in known:
            yield Reason("undated", name=point.member.name)
            return


def sensor_problems(history: History, scores: Scores, period: Period) -> Iterator[Reason]:
    """Tell what is wrong with the latest recordings."""
    last = history.points[-1]
    if last.failure:
        yield Reason("newest unreadable", name=last.failure.name, error=last.failure.error)
    rows = [index for index in history.readable if index in period.compared]
    for channel, name in enumerate(history.channels):
        places = np.flatnonzero(history.rows[rows, channel] >= 0)
        if not places.size:
            continue
        # On a route each channel may come in a file of its own, so it is given its turn.
        its_last, *later = history.rows[rows[places[-1] :]] >= 0
        longest_gap = np.diff(places).max(initial=len(history.channels))
        if np.any(its_last & np.any(later, axis=0)) or len(later) >= longest_gap:
            yield Reason("channel gone", channel=name, name=history.names[rows[places[-1]]])
            continue
        running = [rows[place] for place in places if not scores.stopped[rows[place]]]
        recent = running[-policy.SUSTAINED :]
        flaws = scores.flaws[recent, channel].tolist()
        spells = [flaw for flaw, _ in groupby(flaws) if flaw]
        if "new condition" in flaws:
            reading = history.readings[recent[flaws.index("new condition")]]
            yield Reason("new condition", channel=name, condition=reading.condition or "")
        if flaws and flaws[-1] not in (None, "new condition"):
            yield Reason(f"sensor {flaws[-1]}", channel=name)
        elif spells.count("clipped") > 1:  # Those may be the very recordings that hold a fault.
            yield Reason("often clipped", channel=name)


def lost_alarm(
    history: History, plan: Plan, alarms: Sequence[Alarm], other_assets: Collection[str]
) -> Iterator[Reason]:
    """Tell whether an alarm has gone only because other files now form the baseline.

    The files cannot show that. So while an alarm of a rise stands, a note is filed under the last
    recording, to say which was the first. A repair or a chosen baseline ends the doubt.
    """
    folder = home_folder() / MEMORY_FOLDER
    marks = [
        digest(point.reading.values[:, :2], str(time))[:16]
        for point, time in zip(history.points, history.times, strict=True)
        if point.key
    ]
    with suppress(OSError):  # A read-only disk costs only this memory.
        firsts = {}
        for path in filter(Path.exists, map(folder.joinpath, marks)):
            first, _, asset = path.read_text("utf-8", errors="replace").partition(" ")
            if asset not in other_assets:  # It may have been renamed, but not copied from another.
                firsts[path] = first
        lost = set(firsts.values()).difference(marks[:1])
        is_lost = lost and not (alarms or plan.periods[1:] or plan.periods[0].chosen)
        if is_lost:
            yield Reason("alarm lost")
        if marks and (is_lost or any(alarm.stands and alarm.rises for alarm in alarms)):
            folder.mkdir(parents=True, exist_ok=True)
            first = min(lost, default=marks[0])
            (folder / marks[-1]).write_text(f"{first} {history.asset}", "utf-8", errors="replace")
        elif alarms and not lost:  # They have cleared, so the old files may go.
            for path in firsts:
                path.unlink()
