"""The sum of Gaussian similarities over all pairs of templates, which fuzzy entropy needs.

Two facts spare most of the pairs for templates of two and three samples:

- exp(−(a − b)²) = 2/√π ∫ exp(−2(t − a)²) exp(−2(t − b)²) dt. So the sum over all pairs from two
  sets of numbers is the dot product of their densities, each a sum of bells on a grid.
- De-meaned triples sum to zero. So where two samples both rise from one triple to another, the
  third falls by more than either, and that one number is the distance.
"""

import math
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.jit import helper, kernel
from fdcore.core.progress import check_cancelled

# The trapezoid rule at this step gives the integral to 1e-13.
GRID_STEP = 0.28
GRID_WEIGHT = 2 / math.sqrt(math.pi) * GRID_STEP
BELL_POINTS = 32
BELL_SHIFTS = 128
MAX_GRID_POINTS = 16_384
MAX_FULL_SUM = 16_384
# Up to this many templates, visiting every pair is faster than laying out a grid.
FEW_TEMPLATES = 400
# Above this mean similarity, the fast sums are right to about one part in 1e10.
LEAST_MEAN_SIMILARITY = 1e-4
# Loops over a multiple of this many values run wholly in vector code.
LANES = 8

# Bells centred at each of BELL_SHIFTS places within one grid step.
_STEPS = np.arange(BELL_POINTS) * GRID_STEP
_GAPS = _STEPS - (BELL_POINTS // 2 - 1 + (np.c_[:BELL_SHIFTS] + 0.5) / BELL_SHIFTS) * GRID_STEP
_BELLS = np.exp(-2 * _GAPS**2)
# exp(−t) is the 64th power of this polynomial, which unlike `exp` compiles to vector code.
_ROOT: tuple[Any, ...] = tuple(
    Chebyshev.interpolate(lambda t: np.exp(-t / 64), 6, domain=[0, 12])
    .convert(kind=Polynomial)
    .coef
)


def log_similarities(sets: Floats) -> Floats:
    """Return ln Σ exp(−d²) over the pairs of templates in each of (sets, length, templates).

    d is a pair's largest difference, once each template has lost its mean.
    """
    n_sets, length, count = sets.shape
    pairs = math.comb(count, 2)
    if length == 1:
        return np.full(n_sets, math.log(pairs))
    totals = _fast_sums(_demeaned(sets))
    is_accurate = totals > LEAST_MEAN_SIMILARITY * pairs + count / 10
    logarithms = np.log(totals, out=np.empty(n_sets), where=is_accurate)
    for index in np.flatnonzero(~is_accurate):
        logarithms[index] = _log_of_full_sum(_demeaned(sets[index]))
    return logarithms


def _demeaned(templates: Floats) -> Floats:
    return templates - templates.mean(axis=-2, keepdims=True)


def _fast_sums(sets: Floats) -> Floats:
    """Return each set's sum, or 0 where there is no fast way to it. `sets` is used up."""
    n_sets, length, count = sets.shape
    totals = np.zeros(n_sets)
    if count <= FEW_TEMPLATES or length > 3:
        for index in range(n_sets if count <= MAX_FULL_SUM else 0):
            check_cancelled()
            totals[index] = _sum_of_pairs(sets[index], np.empty(count))
        return totals
    sets -= sets.min(axis=2, keepdims=True)
    grid_sizes = sets.max(axis=(1, 2)) // GRID_STEP + BELL_POINTS + 1
    fits = grid_sizes <= MAX_GRID_POINTS
    sets, grid_sizes = sets if fits.all() else sets[fits], grid_sizes[fits].astype(np.int64)
    if length == 2:
        totals[fits] = _sums_of_twos(sets, grid_sizes, _BELLS)
    else:
        totals[fits] = _sums_of_threes(sets, _orders(sets), grid_sizes, _BELLS)
    return totals


def _orders(sets: Floats) -> Ints:
    """Return what sorts each of the three samples, such that no pair rises in all of them."""
    count = sets.shape[-1]
    # The keys are whole numbers that sum exactly to zero. Their low bits hold the template's
    # index, which breaks ties, and lets a plain sort stand in for the far slower argsort.
    bits = count.bit_length() + 1
    keys = np.multiply(sets, 2.0**29, out=np.empty(sets.shape, np.int64), casting="unsafe")
    keys <<= bits
    keys += np.arange(count)
    keys[:, 2] = -keys[:, 0] - keys[:, 1]
    keys.sort()
    keys[:, 2] = -keys[:, 2] >> 1
    keys &= 2 ** (bits - 1) - 1
    return keys


def _log_of_full_sum(templates: Floats) -> float:
    """Sum every pair in logarithms: slow, but right for any length and any distance."""
    if templates.shape[1] > MAX_FULL_SUM:
        raise InputError(
            f"Fuzzy entropy takes at most {MAX_FULL_SUM:,} samples at an order above 2 or at so "
            "fine a tolerance. Use shorter windows, order 2 or a larger tolerance."
        )
    logarithm = -math.inf
    for i in range(1, templates.shape[1]):
        check_cancelled()
        squares = np.abs(templates[:, :i] - templates[:, i, None]).max(axis=0) ** 2
        nearest = squares.min()
        logarithm = np.logaddexp(logarithm, math.log(np.exp(nearest - squares).sum()) - nearest)
    return float(logarithm)


@helper
def _decay(t: float) -> float:
    """Return exp(−t) for t from 0 to 45: to 2e-11 of itself below 12, and to 1e-14 above."""
    c0, c1, c2, c3, c4, c5, c6 = _ROOT
    square = t * t
    value = (c0 + c1 * t) + square * ((c2 + c3 * t) + square * ((c4 + c5 * t) + square * c6))
    for _ in range(6):
        value *= value
    return value


@kernel
def _sum_of_pairs(templates: Floats, distances: Floats) -> float:
    """Visit every pair: each template with the one `gap` after it, going round at the end."""
    length, count = templates.shape
    total = 0.0
    for gap in range(1, count // 2 + 1):
        for i in range(count):
            distances[i] = 0.0
        for place in range(length):
            x = templates[place]
            later, last, wrapped = x[gap:], x[count - gap :], distances[count - gap :]
            for i in range(count - gap):
                other = abs(later[i] - x[i])
                distances[i] = other if other > distances[i] else distances[i]
            for i in range(gap):
                other = abs(last[i] - x[i])
                wrapped[i] = other if other > wrapped[i] else wrapped[i]
        # Halfway round, each pair would be met from both of its ends.
        for i in range(gap if 2 * gap == count else count):
            distance = distances[i] if distances[i] < 6.0 else 6.0
            total += _decay(distance * distance)
    return total


@kernel
def _sums_of_twos(sets: Floats, grid_sizes: Ints, bells: Floats) -> Floats:
    # A de-meaned template of two samples is one number and its negative.
    n_sets, _, count = sets.shape
    totals, one_band = np.zeros(n_sets), np.zeros(count)
    for index in range(n_sets):
        density = np.zeros((1, grid_sizes[index]))
        _add_bells(sets[index, 0], one_band, bells, density)
        for value in density[0]:
            totals[index] += value * value
        totals[index] = (GRID_WEIGHT * totals[index] - count) / 2
    return totals


@kernel
def _sums_of_threes(sets: Floats, orders: Ints, grid_sizes: Ints, bells: Floats) -> Floats:
    """Cut the ranks of each sample into equal bands; visit only the pairs that share a band."""
    n_sets, _, count = sets.shape
    totals, bands, line = np.zeros(n_sets), np.zeros((3, count)), np.zeros((6, count + LANES))
    for i in range(count, count + LANES):
        line[3, i] = -1.0  # The padding is in no band.
    for index in range(n_sets):
        # This size balances the work across bands with that within them.
        band_size = int((2 * count * grid_sizes[index]) ** (1 / 3))
        for place in range(3):
            for band, start in enumerate(range(0, count, band_size)):
                for template in orders[index, place, start : start + band_size]:
                    bands[place, template] = band
        densities = np.empty((3, count // band_size + 1, grid_sizes[index]))
        for lead in range(3):
            _line_up(sets[index], bands, orders[index, lead], lead, line)
            densities.fill(0)
            totals[index] += _sum_across_bands(line, count, bells, densities)
            totals[index] += _sum_within_bands(line, count)
    return totals


@helper
def _add_bells(points: Floats, bands: Floats, bells: Floats, densities: Floats) -> None:
    """Add exp(−2(t − point)²) to the density of each point's band."""
    for i in range(len(points)):
        position = int(points[i] * (BELL_SHIFTS / GRID_STEP))
        cell, shift = position // BELL_SHIFTS, position % BELL_SHIFTS
        miss = points[i] - (position + 0.5) * (GRID_STEP / BELL_SHIFTS)
        slope, intercept = 4 * miss, 4 * miss * (_GAPS[shift, 0] - miss / 2)
        band, bell = int(bands[i]), bells[shift]
        around = densities[band, cell:]
        for j in range(len(bell)):
            # The exact bell is the nearest tabulated one times exp(u), and u is tiny.
            u = intercept + slope * _STEPS[j]
            around[j] += bell[j] * (1 + u * (1 + u * (1 / 2 + u / 6)))


@helper
def _line_up(templates: Floats, bands: Floats, order: Ints, lead: int, line: Floats) -> None:
    """Write the three samples and then their bands, from `lead` on and sorted by it."""
    for place in range(3):
        source = (lead + place) % 3
        for i in range(len(order)):
            line[place, i] = templates[source, order[i]]
            line[3 + place, i] = bands[source, order[i]]


@helper
def _sum_across_bands(line: Floats, count: int, bells: Floats, densities: Floats) -> float:
    """Sum over pairs in which the first two samples both rise by a band or more."""
    current, earlier, below = densities[0], densities[1], densities[2, 0]
    total = 0.0
    start = 0
    for end in range(1, count + 1):
        if line[3, end] == line[3, start]:
            continue
        _add_bells(line[2, start:end], line[4, start:end], bells, current)
        for j in range(len(below)):
            below[j] = 0.0
        for band in range(len(current)):
            new, old = current[band], earlier[band]
            for j in range(len(below)):
                total += new[j] * below[j]
                below[j] += old[j]
                old[j] += new[j]
                new[j] = 0.0
        start = end
    return GRID_WEIGHT * total


@helper
def _sum_within_bands(line: Floats, count: int) -> float:
    """Sum over the pairs that share their first band and that no sum across bands holds."""
    first, second, third = line[0], line[1], line[2]
    first_band, second_band, third_band = line[3], line[4], line[5]
    total = 0.0
    end = 0
    for i in range(count):
        while first_band[end] == first_band[i]:
            end += 1
        # Unsigned indices spare the test for negative ones, which would stop vector code.
        for step in range((end - i + LANES - 2) // LANES * LANES):
            j = np.uint64(i + 1 + step)
            distance = first[j] - first[i]
            other = abs(second[j] - second[i])
            distance = other if other > distance else distance
            other = abs(third[j] - third[i])
            distance = other if other > distance else distance
            distance = distance if distance < 6.0 else 6.0
            second_rise, third_rise = second_band[j] - second_band[i], third_band[j] - third_band[i]
            # A pair is met once for each band that it shares.
            share = 1 / 3 if second_rise == third_rise else 1 / 2
            share = share if second_rise * third_rise == 0 else 1.0
            is_left = (second_rise * third_rise <= 0) & (first_band[j] == first_band[i])
            total += (share if is_left else 0.0) * _decay(distance * distance)
    return total
