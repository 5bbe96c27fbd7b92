"""The sum of Gaussian similarities over all pairs of templates, which fuzzy entropy needs."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from fdcore.core.checks import Floats
from fdcore.core.jit import kernel
from fdcore.core.progress import check_cancelled

# Templates further apart than this have a similarity below 1e-14.
REACH = 5.7
# Above this mean similarity, the fast sums are right to about one part in 1e10.
LEAST_MEAN_SIMILARITY = 1e-4
# The trapezoid rule at this step integrates exp(−4t²) to 1e-13.
GRID_STEP = 0.28
GRID_POINTS = 32

# exp(−t) is the 64th power of this polynomial, which unlike `exp` compiles to vector code.
_ROOT = tuple(
    Chebyshev.interpolate(lambda t: np.exp(-t / 64), 6, domain=[0, 12])
    .convert(kind=Polynomial)
    .coef
)


def log_similarity(templates: Floats) -> float:
    """Return ln Σ exp(−d²) over pairs of columns, d being their largest de-meaned difference."""
    length, count = templates.shape
    pairs = math.comb(count, 2)
    if length == 1:
        return math.log(pairs)
    templates = templates - templates.sum(axis=0) / length
    if length == 2:
        # A de-meaned pair of samples is one number and its negative.
        points = templates[0] - templates[0].min()
        steps = points.max() / GRID_STEP
        if steps < count:
            total = _sum_on_grid(points, int(steps))
            if total > count:
                return math.log(total)
    ordered = templates.take(np.argsort(templates[0]), axis=1)
    total = _sum_within_reach(ordered, np.zeros(count))
    return math.log(total) if total > LEAST_MEAN_SIMILARITY * pairs else _log_of_full_sum(templates)


def _sum_on_grid(points: Floats, steps: int) -> float:
    """Sum in linear time, by exp(−(a − b)²) = 2/√π ∫ exp(−2(t − a)²) exp(−2(t − b)²) dt."""
    density = np.zeros(steps + GRID_POINTS + 1)
    _spread(points, np.arange(GRID_POINTS) * GRID_STEP, density)
    with_selves = 2 / math.sqrt(math.pi) * GRID_STEP * float((density**2).sum())
    return (with_selves - len(points)) / 2


def _log_of_full_sum(templates: Floats) -> float:
    """Sum every pair in logarithms: slow, but right however far apart the templates lie."""
    logarithm = -math.inf
    for i in range(1, templates.shape[1]):
        check_cancelled()
        squares = np.abs(templates[:, :i] - templates[:, i, None]).max(axis=0) ** 2
        nearest = squares.min()
        logarithm = np.logaddexp(logarithm, math.log(np.exp(nearest - squares).sum()) - nearest)
    return float(logarithm)


@kernel
def _decay(t: float) -> float:
    """Return exp(−t) for t from 0 to 45: to 2e-11 of itself below 12, and to 1e-14 above."""
    c0, c1, c2, c3, c4, c5, c6 = _ROOT
    value = c0 + t * (c1 + t * (c2 + t * (c3 + t * (c4 + t * (c5 + t * c6)))))
    for _ in range(6):
        value *= value
    return value


@kernel
def _spread(points: Floats, offsets: Floats, density: Floats) -> None:
    for point in points:
        cell = int(point / GRID_STEP)
        centre = point + (GRID_POINTS // 2 - 1 - cell) * GRID_STEP
        around = density[cell:]
        for j in range(len(offsets)):
            gap = offsets[j] - centre
            around[j] += _decay(2 * gap * gap)


@kernel
def _sum_within_reach(templates: Floats, middle: Floats) -> float:
    """Sum over near pairs of `templates`, which is (samples, count) and sorted by first sample.

    `middle`, all zeros, is room for the distances in samples between the second and the last.
    """
    length, count = templates.shape
    first, second, last = templates[0], templates[1], templates[length - 1]
    total = 0.0
    end = 0
    for i in range(count):
        while end < count and first[end] - first[i] < REACH:
            end += 1
        start = i + 1
        for place in range(2, length - 1):
            own, others = templates[place, i], templates[place, start:]
            for j in range(end - start):
                distance = abs(others[j] - own)
                middle[j] = distance if place == 2 or distance > middle[j] else middle[j]
        own_first, own_second, own_last = first[i], second[i], last[i]
        firsts, seconds, lasts = first[start:], second[start:], last[start:]
        for j in range(end - start):
            distance = firsts[j] - own_first
            other = abs(seconds[j] - own_second)
            distance = other if other > distance else distance
            other = abs(lasts[j] - own_last)
            other = other if other > middle[j] else middle[j]
            distance = other if other > distance else distance
            distance = distance if distance < REACH else REACH
            total += _decay(distance * distance)
    return total
