"""Has it changed? Each recording against the baseline of its channel, condition and period."""

import numpy as np
from numpy.typing import NDArray

from fdcore.condition import policy
from fdcore.condition.standstill import is_stopped
from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats, Ints
from fdcore.data.spelling import folded
from fdcore.monitoring.baseline import Baseline, Mask, creep, decibels, learn
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import BANDS, INDICATORS
from fdcore.monitoring.plans import DEFAULT_BASELINE, Period

# These are the same at any sample rate and length, and the others only within these factors.
_PORTABLE = np.isin(INDICATORS, ["velocity", *BANDS])
SAME_RATE, SAME_LENGTH = 1.06, 1.5


class Scores:
    """A history against its baselines. The arrays are indexed as its `values` are.

    Attributes:
        stopped: Marks the recordings in which the machine stood still.
        running: Marks each channel that a recording has, unless the machine stood still.
        conditions: A number for each recording's condition.
        flaws: The kind of reason why a channel's recording cannot be trusted, or None.
        baselines: A number for the baseline that a recording belongs to or is judged by, or −1.
        joined: Marks what the baselines are made of.
        unlike: Marks another sample rate or length than the baseline's.
        rise: In dB, as is the `margin` that it must pass. Both are NaN where nothing was judged.
        creep: The dB by which the latest levels stay above the first, as (channels, indicators).
        joint: The highest rise of each recording and channel, as a share of its margin.
    """

    def __init__(self, history: History, periods: list[Period]) -> None:
        names = [folded(reading.condition or "").strip() for reading in history.readings]
        self.conditions = np.unique(names, return_inverse=True)[1]
        self.stopped, shape = _standstills(history), history.values.shape
        self.running = (history.rows >= 0) & ~self.stopped[:, None]
        self.flaws = np.where(self.running, _flaws(history), np.array(None))
        self.baselines = np.full(shape[:2], -1)
        self.joined, self.unlike = np.zeros((2, *shape[:2]), bool)
        self.rise, self.margin = np.full((2, *shape), np.nan)
        self.creep = np.zeros(shape[1:])
        for period in periods:
            for channel in range(len(history.channels)):
                _score_channel(history, self, period, channel)
        self.joint = np.fmax.reduce(self.rise / self.margin, axis=2)

    def rose_alike(self, at: tuple[int, int]) -> bool:
        """Whether one recording's bands all rose by about as much, as with a load or a gain."""
        rises = self.rise[at][-len(BANDS) :]
        rises = rises[np.isfinite(rises)]
        low, high = np.quantile(rises, [0.25, 1]) if rises.size else (0, 0)
        return bool(low >= policy.LEAST_RISE_DB and high - low < policy.LARGE_CHANGE_DB)

    @property
    def trusted(self) -> Mask:
        return np.equal(self.flaws, np.array(None))


def _score_channel(history: History, scores: Scores, period: Period, channel: int) -> None:
    """Fill in the scores of one period. Each condition has a baseline of its own."""
    usable = scores.running[:, channel] & scores.trusted[:, channel]
    judged = np.intersect1d(np.flatnonzero(usable), period.compared).astype(int)
    window = judged[judged < (period.chosen or period.span).stop][: period.wanted]
    measured, speeds = decibels(history.values[:, channel]), decibels(history.fact("rpm"))
    levels, rise, margin = measured.copy(), scores.rise[:, channel], scores.margin[:, channel]
    scores.creep[channel] = 0
    wanted = max(len(window), 1) if period.chosen else period.wanted

    def unseen(rows: Ints) -> Floats:
        """Each condition shares in the baseline, and adds its next recordings if it has too few."""
        shared = np.searchsorted(judged, rows) / wanted
        added = np.arange(len(rows)) / min(period.wanted, policy.SUSTAINED)
        return np.maximum(1 - np.minimum(shared, added), 0)

    # They go in the order in which they began, since each is held against the earlier ones.
    for condition in dict.fromkeys(scores.conditions[judged].tolist()):
        rows = judged[scores.conditions[judged] == condition]
        scores.baselines[rows, channel] = rows[0]
        other_setups = _other_setups(history, rows)
        for setup in other_setups:
            scores.unlike[setup, channel] = True
            levels[np.ix_(setup, ~_PORTABLE)] = np.nan
        comparison, scores.joined[rows, channel] = learn(levels[rows], speeds[rows], unseen(rows))
        rise[rows], margin[rows], fallen = comparison
        for setup in other_setups:  # The indicators that do not carry over are learnt anew.
            anew, _ = learn(measured[setup], speeds[setup], unseen(setup))
            rise[setup] = np.where(_PORTABLE, rise[setup], anew.rise)
            margin[setup] = np.where(_PORTABLE, margin[setup], anew.margin)
        scores.flaws[rows[fallen], channel] = "fallen"
        scores.creep[channel] = np.fmax(scores.creep[channel], creep(levels[rows], speeds[rows]))

        earlier = window[scores.joined[window, channel] & (window < rows[0])]
        if len(earlier) >= policy.UNJUDGED and rows[0] not in (period.chosen or ()):
            known = Baseline(levels[earlier], speeds[earlier])
            is_louder = _began_louder(known, levels[rows], speeds[rows], unseen(rows) > 0)
            if rows[0] in window:
                # A baseline may take in several conditions. But until an earlier one comes back,
                # this may be the same under a new name.
                is_earlier = np.isin(scores.conditions[judged], scores.conditions[earlier])
                is_louder &= rows < judged[is_earlier & (judged > rows[0])].min(initial=len(levels))
                is_louder[: policy.UNJUDGED] = False
            scores.flaws[rows[is_louder], channel] = "new condition"


def _began_louder(known: Baseline, levels: Floats, speeds: Floats, is_first: Mask) -> Mask:
    """Nobody has said that a new condition began healthy, so it must begin no louder.

    Mark its first recordings that are high, and all that follow once those would make an alarm.
    """
    high = is_first & known.compare(levels, speeds).high
    return np.asarray(high | (np.cumsum(high) >= policy.ALARM_EVIDENCE))


def _other_setups(history: History, rows: Ints) -> list[Ints]:
    """Group recordings by their rate and length, and leave out the group that most began in."""
    setups = decibels(np.c_[history.fact("sample_rate"), history.fact("seconds")])
    tolerances = decibels(np.array([SAME_RATE, SAME_LENGTH]))
    first, groups = rows[: policy.UNJUDGED], list[Ints]()
    while rows.size:
        is_alike = np.all(np.abs(setups[rows] - setups[rows[0]]) <= tolerances, axis=1)
        groups.append(rows[is_alike])
        rows = rows[~is_alike]
    return sorted(groups, key=lambda group: -np.isin(group, first).sum())[1:]


def _flaws(history: History) -> NDArray[np.object_]:
    """Add the copies of earlier recordings, known by their indicators, to the sensors' flaws."""
    flaws, seen = history.by_channel("flaws"), set()
    for index, channel in np.argwhere(history.rows >= 0).tolist():
        fingerprint = channel, history.values[index, channel].tobytes()
        if fingerprint in seen and flaws[index, channel] != "flat":
            flaws[index, channel] = "copy"
        seen.add(fingerprint)
    return flaws


def _standstills(history: History) -> Mask:
    """Find the stopped recordings. Only those far below the running level are read again.

    Until the machine has run, that level can only be taken from later recordings. They may hold a
    fault, so a third of theirs is used.
    """
    rms = history.levels["rms"].astype(float)
    stopped, running = np.zeros(len(rms), bool), list[Floats]()
    later = _quantiles(rms[:DEFAULT_BASELINE], 0.75)
    level = later / 3
    for index, levels in enumerate(rms):
        is_alive, is_quiet = levels > 0, levels < policy.STOPPED_SHARE * level
        if is_alive.any() and (not running or is_quiet[is_alive].all()):
            stopped[index] = _stands(history, index, np.where(is_quiet, level, 0), is_alive)
        if is_alive.any() and not stopped[index] and len(running) < DEFAULT_BASELINE:
            running.append(levels)
            level = np.fmin(_quantiles(np.array(running), 0.5), later)
    return stopped


def _quantiles(rms: Floats, share: float) -> Floats:
    alive = [levels[levels > 0] for levels in rms.T]
    return np.array([np.quantile(levels, share) if levels.size else np.nan for levels in alive])


def _stands(history: History, index: int, levels: Floats, is_alive: Mask) -> bool:
    point = history.points[index]
    rows, levels = history.rows[index, is_alive], (levels / history.scales[index])[is_alive]

    def stands() -> bool:
        rate, rpm = point.reading.sample_rate, point.reading.rpm
        return all(
            is_stopped(signal, sample_rate=rate, rpm=rpm, running_rms=level or None)
            for signal, level in zip(point.member.read().signals[rows], levels, strict=True)
        )

    return cached(point.key and digest("stopped", point.key, rows, levels), stands)
