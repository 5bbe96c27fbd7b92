"""Which recordings form the baseline, which are stopped, and how the rest compare."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdcore.condition.policy import STOPPED_SHARE
from fdcore.condition.standstill import is_stopped
from fdcore.core.checks import Floats, check_count
from fdcore.core.errors import InputError, SettingName
from fdcore.data.recording import Recording
from fdcore.data.times import read_times
from fdcore.data.units import UNITS
from fdcore.monitoring.baseline import compare, n_wild, run_in_allowance
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import is_band

# A number of first recordings, or the first and the last: names, times, or places on the chart.
BaselineChoice = int | tuple[Any, Any]

DEFAULT_BASELINE, SHORTEST_BASELINE = 20, 5
# An operating point with fewer recordings in the baseline adds its next ones.
TOPPED_UP_TO = 10
SAME_SPEED = 0.06
SAME_LENGTH = 1.5

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Scores:
    """A history against its baseline. The arrays of floats are shaped like its values, in dB.

    `groups` numbers the operating point of each recording and channel, and is −1 where it takes no
    part. `rise` is NaN where nothing was judged. `unlike` marks another rate or length.
    """

    stopped: Mask
    in_baseline: Mask
    unlike: Mask
    groups: NDArray[np.int16]
    rise: NDArray[np.float32]
    margin: NDArray[np.float32]

    @property
    def ratios(self) -> NDArray[np.float32]:
        """Each rise as a share of its limit."""
        return self.rise / self.margin

    @property
    def joint(self) -> Floats:
        """The highest ratio of each recording and channel."""
        return np.fmax.reduce(self.ratios, axis=2).astype(np.float64)


def check_baseline(baseline: object) -> BaselineChoice:
    if isinstance(baseline, tuple | list) and len(baseline) == 2:
        return baseline[0], baseline[1]
    return check_count("baseline", baseline, least=SHORTEST_BASELINE)


def score(history: History, baseline: BaselineChoice, day_first: bool | None) -> Scores:
    start, stop = (
        (0, baseline) if isinstance(baseline, int) else _span(history, baseline, day_first)
    )
    stopped, stop = _standstills(history, start, stop, extend=isinstance(baseline, int))
    wanted = baseline if isinstance(baseline, int) else int(np.sum(~stopped[start:stop]))
    if wanted < SHORTEST_BASELINE:
        raise InputError(
            "The ", SettingName("baseline"), f" holds {wanted} recordings of "
            f"{history.asset or 'the machine'} running, and needs at least {SHORTEST_BASELINE}.",
        )  # fmt: skip
    with np.errstate(divide="ignore"):
        levels = 20 * np.log10(history.values)
    levels[~np.isfinite(levels)] = np.nan
    takes_part = np.isfinite(levels[:, :, 0]) & ~stopped[:, None]
    takes_part[:start] = False
    groups = np.where(takes_part, _operating_points(history), -1).astype(np.int16)
    in_baseline, unlike, is_low = np.zeros((3, *groups.shape), bool)
    rise, margin = np.full((2, *levels.shape), np.nan, np.float32)
    needs_setup = [not (is_band(name) or name == "velocity") for name in history.indicators]
    for channel, its_groups in enumerate(groups.T):
        for group in np.unique(its_groups[its_groups >= 0]):
            own = np.flatnonzero(its_groups == group)
            count = max(int(np.sum(own < stop)), min(wanted, TOPPED_UP_TO))
            in_baseline[own[:count], channel] = True
            if count > len(own) or stop > len(groups):
                continue
            its = levels[own, channel].astype(np.float64)
            unlike[own, channel] = _unlike(history, own, count)
            is_low[own, channel] = its[:, 0] < np.median(its[:count, 0])
            its[np.ix_(unlike[own, channel], needs_setup)] = np.nan
            n_tested = int(np.isfinite(levels[own[:count]]).any(axis=0).sum())
            rises, margins = compare(its, in_baseline[own, channel], history.indicators, n_tested)
            margin[own, channel] = margins
            rise[own[count:], channel] = rises[count:]
    margin += run_in_allowance(rise, margin, is_low, history.indicators)
    return Scores(stopped, in_baseline, unlike, groups, rise, margin)


def _span(history: History, ends: tuple[Any, Any], day_first: bool | None) -> tuple[int, int]:
    """Return the positions from the first recording in a range to the one after its last."""
    names, places = history.names, history.places

    def place(end: Any, *, is_last: bool) -> Any:
        if end in names:
            return places[names.index(end)]
        time = read_times([str(end)], [""], day_first)[0]
        if isinstance(places[0], datetime) and isinstance(time, datetime):
            whole_day = is_last and len(str(end)) <= len("2000-01-01")
            return time + whole_day * timedelta(days=1, microseconds=-1)
        if isinstance(time, timedelta) and isinstance(first := history.times[0], timedelta):
            return (time - first) / timedelta(hours=1)
        if not isinstance(places[0], datetime) and isinstance(
            end if isinstance(end, Real) else time, Real
        ):
            return float(end)
        raise InputError(
            "The ", SettingName("baseline"), f" cannot start or end at {end!r}. Give a "
            f"recording's name, or a time such as {places[0]}.",
        )  # fmt: skip

    first, last = place(ends[0], is_last=False), place(ends[1], is_last=True)
    inside = [index for index, one in enumerate(places) if first <= one <= last]
    return (inside[0], inside[-1] + 1) if inside else (0, 0)


def _standstills(history: History, start: int, stop: int, *, extend: bool) -> tuple[Mask, int]:
    """Find the stopped recordings, and move the baseline's end on by one for each inside it.

    The running level comes from the baseline, so the two are settled together. Only recordings far
    below that level are read again, and the first, in case the machine has not yet run at all.
    """
    rms, count = history.values[:, :, 0], stop - start
    stopped, asked = np.zeros(len(rms), bool), set[int]()
    for index in range(start, len(rms)):
        if not _stands(history, index, np.zeros(len(history.channels))):
            break
        stopped[index] = True
    while True:
        if extend:
            running = np.flatnonzero(~stopped)
            stop = int(running[count - 1]) + 1 if len(running) >= count else len(rms) + 1
        usual = np.array([_running_level(one[~stopped[start:stop]]) for one in rms[start:stop].T])
        is_low = rms < STOPPED_SHARE * usual
        quiet = np.flatnonzero(is_low.any(axis=1) & np.all(is_low | ~(rms > 0), axis=1)).tolist()
        fresh = [index for index in quiet if index not in asked and not stopped[index]]
        inside = [index for index in fresh if index < stop]
        for index in inside or fresh:
            asked.add(index)
            stopped[index] = _stands(history, index, usual)
        if not inside:
            return stopped, stop


def _running_level(rms: NDArray[Any]) -> float:
    alive = np.sort(rms[rms > 0])
    return float(alive[-1 - n_wild(len(alive))]) if len(alive) else np.nan


def _stands(history: History, index: int, usual: Floats) -> bool:
    point, levels = history.points[index], dict[int, float | None]()
    for channel, row in enumerate(history.rows[index].tolist()):
        if row >= 0:
            level = float(usual[channel]) / history.scale(index, channel)
            levels[row] = level if level > 0 else None

    def answer(recording: Recording) -> bool:
        rate, rpm = point.reading.sample_rate, point.reading.rpm
        return all(
            is_stopped(recording.signals[row], sample_rate=rate, rpm=rpm, running_rms=level)
            for row, level in levels.items()
        )

    return point.ask(("stopped", levels), answer)


def _operating_points(history: History) -> NDArray[Any]:
    """Number each pairing of condition, speed and quantity. A speed is set by its first use."""
    speeds, numbers = defaultdict[str | None, list[float]](list), dict[object, int]()
    groups = np.empty(history.rows.shape, int)
    for index, point in enumerate(history.points):
        reading = point.reading
        speed, known = reading.rpm, speeds[reading.condition]
        if speed:
            speed = next((one for one in known if abs(speed / one - 1) <= SAME_SPEED), speed)
            known += [speed] * (speed not in known)
        for channel, row in enumerate(history.rows[index].tolist()):
            quantity = reading.units[row] and UNITS[reading.units[row]].quantity
            key = (reading.condition, speed, quantity)
            groups[index, channel] = numbers.setdefault(key, len(numbers)) if row >= 0 else -1
    return groups


def _unlike(history: History, own: NDArray[Any], count: int) -> Mask:
    """Mark the recordings whose rate or length is not that of most of the first `count`."""
    readings = [history.points[index].reading for index in own]
    rates, seconds = np.array([(one.sample_rate, one.seconds) for one in readings]).T
    rate = Counter(rates[:count].round()).most_common(1)[0][0]
    length = np.sort(seconds[:count])[count // 2]
    other_length = np.abs(np.log(seconds / length)) > np.log(SAME_LENGTH)
    return (np.abs(rates / rate - 1) > SAME_SPEED) | other_length
