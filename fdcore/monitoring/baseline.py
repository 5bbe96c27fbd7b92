"""What is usual for one channel, and how far each later recording lies from it.

Levels and speeds are in dB, so a level that goes with a power of the speed is a straight line.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fdcore.condition import policy
from fdcore.condition.reference import Reference, Slope
from fdcore.core.checks import Floats
from fdcore.monitoring.indicators import BANDS, INDICATORS, RATIOS

Mask = NDArray[np.bool_]

BAND_STEP_DB = 10 * np.log10(2)
# While a baseline grows it is fitted again whenever it has gained this share.
REFIT_SHARE = 0.25
_RMS, _BANDS = INDICATORS.index("rms"), np.isin(INDICATORS, BANDS)
# These sum up the whole spectrum, so neither a run-in nor a moving tone raises them.
ENERGIES = np.isin(INDICATORS, ["rms", "envelope", "envelope line"])


class Comparison(NamedTuple):
    """Each level's `rise` above the expected and the `margin` that it must pass.

    A recording has `fallen` if it is far quieter than a load explains, as from a loose sensor.
    """

    rise: Floats
    margin: Floats
    fallen: Mask

    @property
    def high(self) -> Mask:
        return np.asarray((self.rise >= self.margin).any(axis=1))


def least_noticed(margin: Floats) -> Floats:
    """Return the rise in dB that it takes for every one of `ENERGIES` to be past its limit."""
    return np.asarray(np.nan_to_num(margin[..., ENERGIES]).max(axis=-1))


class Baseline:
    """Two references: one follows the speed, and the other the load as well.

    A load moves all bands together, so their median rise stands in for it. The first reference
    catches a machine that is louder than ever, and the second a change of shape at any load.

    `levels` is (recordings, `INDICATORS`). `unseen` is the share of the baseline that is still to
    come, with loads of its own.
    """

    def __init__(self, levels: Floats, speeds: Floats, unseen: float = 0.0) -> None:
        known = speeds[np.isfinite(speeds)]
        self.usual_speed = float(np.median(known)) if known.size else None
        self.speeds = self._filled(speeds)
        is_known = np.isfinite(levels).sum(axis=0) >= min(len(levels), policy.UNJUDGED)
        self.levels = np.where(is_known, levels, np.nan)
        follows = ~np.isin(INDICATORS, RATIOS)
        speed, load = Slope(follows, policy.SPEED_DOUBT), Slope(follows, policy.LOAD_DOUBT)
        self.by_speed = Reference.fit(
            self.levels,
            self.speeds,
            slopes=[speed],
            typical_scatter=policy.TYPICAL_SCATTER_DB + unseen * policy.LEAST_RISE_DB,
            winsorised=policy.WINSORISED,
        )
        self.conditions = self._with_loads(self.levels, self.speeds)
        self.by_load = Reference.fit(
            self.levels,
            self.conditions,
            slopes=[speed, load],
            typical_scatter=policy.TYPICAL_SCATTER_DB,
            winsorised=policy.WINSORISED,
        )

    def compare(self, levels: Floats, speeds: Floats) -> Comparison:
        """Judge recordings. Slopes are not trusted beyond the known speeds, or below the loads."""
        speeds = self._filled(speeds)
        nearest = np.abs(speeds - self.speeds.T).argmin(axis=1)
        gaps = speeds - self.speeds[nearest]
        for_gap = gaps * np.where(gaps > 0, policy.STEEPEST_POWER, policy.STEEPEST_POWER / 2)
        other_speed = np.abs(speeds - (self.usual_speed or 0)) > decibels(1 + policy.SAME_SPEED)
        moved = np.where(other_speed, _moved(self.levels[nearest], gaps), np.nan)

        def against(reference: Reference, at: Floats, known: Floats) -> tuple[Floats, Floats]:
            multiple = -special.stdtrit(reference.freedom, policy.HEALTHY_CHANCE / len(INDICATORS))
            margin = np.maximum(policy.LEAST_RISE_DB, multiple * reference.uncertainty(at))
            for_tones = moved - reference.expected(known[nearest])
            margin = np.fmax(np.hypot(margin, for_gap), margin + for_tones)
            return levels - reference.expected(at), margin

        speeds = np.clip(speeds, self.speeds.min(), self.speeds.max())
        conditions = np.maximum(self._with_loads(levels, speeds), self.conditions.min(axis=0))
        rise, margin = against(self.by_speed, speeds, self.speeds)
        shape_rise, shape_margin = against(self.by_load, conditions, self.conditions)

        fell = -rise > np.maximum(margin, policy.LARGE_CHANGE_DB)
        # A sensor that comes loose loses its highest octave first.
        top = np.flatnonzero(np.isfinite(self.by_speed.centre[_BANDS]))[-3:]
        fallen = fell[:, _RMS] | (fell[:, _BANDS][:, top].all(axis=1) & bool(top.size))
        by_shape = (shape_rise - shape_margin > rise - margin) & ~fallen[:, None]
        margin = np.where(by_shape, shape_margin, margin)
        margin += _for_run_in(shape_rise, shape_margin, rise[:, _RMS])
        return Comparison(np.where(by_shape, shape_rise, rise), margin, fallen)

    def quieter_half(self) -> Mask | None:
        """Return that half if the recordings are of two kinds, which no speed or load explains."""
        scatter = np.nan_to_num(self.by_load.scatter) * ENERGIES
        if scatter.max() < policy.LEAST_RISE_DB:
            return None
        heights = self.by_load.deviations(self.levels, self.conditions)[:, scatter.argmax()]
        return np.asarray(heights <= np.median(heights))

    def _filled(self, speeds: Floats) -> Floats:
        """A speed that is unknown, here or in the whole baseline, is taken to be the usual one."""
        if self.usual_speed is None:
            return np.zeros((len(speeds), 1))
        return np.nan_to_num(speeds, nan=self.usual_speed)[:, None]

    def _with_loads(self, levels: Floats, speeds: Floats) -> Floats:
        rises = np.sort((levels - self.by_speed.expected(speeds))[:, _BANDS])  # NaN sorts last.
        middle = np.isfinite(rises).sum(axis=1, keepdims=True) // 2
        return np.hstack([speeds, np.nan_to_num(np.take_along_axis(rises, middle, axis=1))])


def learn(levels: Floats, speeds: Floats, unseen: Floats) -> tuple[Comparison, Mask]:
    """Judge each recording by those before it, and return which of them joined the baseline.

    `unseen` is the share of the baseline that is still to come at each. Once that is 0, a recording
    may join only at a speed that the baseline lacks, yet is near enough to judge. None joins that
    was judged high or fallen. The very first cannot be judged, but damage only adds, so where they
    disagree the quieter ones are believed.
    """
    count, start = len(levels), policy.UNJUDGED
    rise, margin = np.full((2, *levels.shape), np.nan)
    fallen, joined = np.zeros(count, bool), np.arange(count) < start
    while start < count:
        baseline = Baseline(levels[joined], speeds[joined], unseen[start])
        if start == policy.UNJUDGED and (quieter := baseline.quieter_half()) is not None:
            joined[:start] = quieter
            baseline = Baseline(levels[joined], speeds[joined], unseen[start])
        near = np.abs(speeds[start:, None] - speeds[joined]) < decibels(1 + policy.NEAR_SPEED)
        is_new = (near.sum(axis=1) < policy.UNJUDGED) & np.isfinite(speeds[start:])
        is_wanted = unseen[start:] > 0
        may_join = is_wanted | is_new & np.isfinite(speeds[joined]).any()
        first = int(may_join.argmax()) if may_join.any() else len(may_join)
        most = max(1, int(REFIT_SHARE * joined.sum()))
        batch = int(np.cumprod(may_join[first : first + most]).sum())
        rows = slice(start, start + first + batch)
        comparison = baseline.compare(levels[rows], speeds[rows])
        rise[rows], margin[rows], fallen[rows] = comparison
        is_judged = is_wanted[: first + batch] | (least_noticed(margin[rows]) <= policy.GRAVE_DB)
        joined[rows] = may_join[: first + batch] & is_judged & ~comparison.high & ~comparison.fallen
        start = rows.stop
    return Comparison(rise, margin, fallen), joined


def creep(levels: Floats, speeds: Floats) -> Floats:
    """Return how far each level has stayed above the first recordings', at one speed.

    A baseline takes in a rise that is slow enough. But a load comes and goes, and wear stays.
    """
    first, latest = slice(policy.UNJUDGED), slice(-policy.SUSTAINED, None)
    spread = np.ptp(np.nan_to_num(np.r_[speeds[first], speeds[latest]]))
    if len(levels) < policy.UNJUDGED + policy.SUSTAINED or spread > decibels(1 + policy.SAME_SPEED):
        return np.zeros(levels.shape[1])
    start = np.quantile(levels[first], 0.5, axis=0, method="lower")
    return np.nan_to_num(levels[latest].min(axis=0) - start)


def decibels(amplitudes: NDArray[np.floating] | float) -> Floats:
    """Zero has no level, so it gives NaN."""
    return 20 * np.log10(np.where(np.greater(amplitudes, 0), amplitudes, np.nan), dtype=float)


def _moved(levels: Floats, gaps: Floats) -> Floats:
    """Return the most that known levels can become once their tones have moved with the speed."""
    places = np.arange(len(BANDS))
    sources = places - gaps / BAND_STEP_DB
    weights = np.clip(2 * (1 - np.abs(sources[..., None] - places)), 0, 1)
    power = np.nan_to_num(10 ** (levels[:, _BANDS] / 10))
    moved = levels + policy.LEAST_RISE_DB  # A tone may have met a resonance.
    moved[:, _BANDS] = decibels(np.einsum("rbs,rs->rb", weights, power)) / 2
    # Any tone may come up from below the lowest band, so that one is as loud as the whole.
    from_below = sources < (power > 0).argmax(axis=1)[:, None] - policy.SAME_SPEED
    moved[:, _BANDS] = np.where(from_below, levels[:, [_RMS]], moved[:, _BANDS])
    return moved


def _for_run_in(rise: Floats, margin: Floats, gain: Floats) -> Floats:
    """A run-in moves energy between bands, so a rise must outdo its own channel's deepest fall.

    It adds no energy, so that allowance fades as the RMS rises by `gain`.
    """
    falls = np.fmax(-rise[:, _BANDS], 0)
    falls *= np.fmin(falls / margin[:, _BANDS], 1)  # A fall within the margin is partly chance.
    share = np.clip(1 - np.nan_to_num(gain) / policy.LEAST_RISE_DB, 0, 1)
    return np.outer(share * falls.max(axis=1), ~ENERGIES)
