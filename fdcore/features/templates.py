"""The entropies that compare pairs of templates: by matches, and by fuzzy similarities."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.jit import exact_kernel
from fdcore.core.progress import check_cancelled
from fdcore.features.entropy_estimator import EntropyEstimator
from fdcore.features.scaling import centred, rescaled, unit_scaled
from fdcore.features.similarity import log_similarities

# Comparing pairs of templates takes too long beyond this.
MAX_SAMPLES = 131_072
# Samples cannot resolve a tolerance below this share of their peak.
FINEST_TOLERANCE = 1e-30
# Enough rows at once that little time is spent holding the GIL, and few enough for the CPU's cache.
SAMPLES_AT_ONCE = 2**14


@dataclass(frozen=True)
class _Templates(EntropyEstimator):
    order: int
    tolerance: float
    relative: bool = True

    @property
    def min_samples(self) -> int:
        return self.order + 2

    def prepared(self, rows: Floats) -> tuple[Floats, Floats]:
        """A constant row gets a tolerance of 0, and is passed over."""
        if rows.shape[-1] > MAX_SAMPLES:
            raise InputError(
                f"Sample and fuzzy entropy take windows of at most {MAX_SAMPLES:,} samples; "
                f"got {rows.shape[-1]:,}. Use shorter windows."
            )
        unit, exponent = unit_scaled(rows)
        deviation = np.sqrt((centred(unit) ** 2).mean(axis=-1))
        tolerance = np.asarray(self.tolerance, float)
        radii = tolerance * deviation if self.relative else rescaled(tolerance, -exponent)
        return unit, np.where(deviation > 0, np.maximum(radii, FINEST_TOLERANCE), 0.0)

    def pooled(self, series: Floats, radii: Floats) -> Floats:
        entropies = np.zeros(series.shape[:2])
        rows, step = np.flatnonzero(radii), max(1, SAMPLES_AT_ONCE // math.prod(series.shape[1:]))
        for start in range(0, len(rows), step):
            check_cancelled()
            block = rows[start : start + step]
            entropies[block] = self._of_block(series[block], radii[block])
        return entropies

    def _of_block(self, series: Floats, radii: Floats) -> Floats:
        raise NotImplementedError


class Matches(_Templates):
    def _of_block(self, series: Floats, radii: Floats) -> Floats:
        rows = series.reshape(-1, series.shape[-1])
        count = rows.shape[1] - self.order
        orders, counts = rows[:, :count].argsort(), np.zeros((len(rows), 2))
        row_radii = radii.repeat(len(rows) // len(radii))
        _count_in_rows(rows, orders, row_radii, np.empty((self.order + 1, count)), counts)
        shorter, longer = np.moveaxis(counts.reshape(*series.shape[:3], 2).sum(axis=2), -1, 0)
        pairs = np.full(longer.shape, float(series.shape[2] * math.comb(count, 2)))
        return np.log(np.divide(shorter, longer, out=pairs, where=longer > 0))


class Similarities(_Templates):
    def _of_block(self, series: Floats, radii: Floats) -> Floats:
        templates = sliding_window_view(series, series.shape[-1] - self.order, axis=-1)
        templates = np.subtract(templates, templates[..., :1, :], order="C")
        templates /= radii.reshape(-1, 1, 1, 1, 1)
        sets = templates.reshape(-1, *templates.shape[-2:])
        shorter, longer = (
            np.logaddexp.reduce(log_similarities(part).reshape(series.shape[:3]), axis=-1)
            for part in (sets[:, :-1], sets)
        )
        return shorter - longer


@exact_kernel
def _count_in_rows(
    rows: Floats, orders: Ints, radii: Floats, templates: Floats, counts: Floats
) -> None:
    """Write each row's two counts of matches. `templates` is working space."""
    length, count = templates.shape
    middle = np.zeros(count)
    for row in range(len(rows)):
        for place in range(length):
            for i in range(count):
                templates[place, i] = rows[row, orders[row, i] + place]
        counts[row, 0], counts[row, 1] = _count_matches(templates, radii[row], middle)


@exact_kernel
def _count_matches(templates: Floats, radius: float, middle: Floats) -> tuple[int, int]:
    """Count pairs that match without and with their last sample.

    `templates` is (samples, count), sorted by first sample, so each one's candidates are a
    short run after it. `middle`, all zeros, is working space for distances in any further samples.
    """
    length, count = templates.shape
    first, last_but_one, last = templates[0], templates[length - 2], templates[length - 1]
    shorter = longer = end = 0
    for i in range(count):
        while end < count and first[end] - first[i] < radius:
            end += 1
        start = i + 1
        for place in range(1, length - 2):
            sample, others = templates[place, i], templates[place, start:]
            for j in range(end - start):
                distance = abs(others[j] - sample)
                middle[j] = distance if place == 1 or distance > middle[j] else middle[j]
        own_near, others_near = last_but_one[i], last_but_one[start:]
        own_last, others_last = last[i], last[start:]
        for j in range(end - start):
            match = (abs(others_near[j] - own_near) < radius) & (middle[j] < radius)
            shorter += match
            longer += match & (abs(others_last[j] - own_last) < radius)
    return shorter, longer
