"""Sifting, for EMD and its ensemble forms.

Every rule here is a default of PyEMD 1.10, which saved EMD models were trained with: where
the extrema are, how they are mirrored, which spline joins them, and when sifting stops.
The thresholds are absolute, and meant for signals with a range near 1.
"""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from fdcore.core.checks import Floats, Ints
from fdcore.core.jit import kernel
from fdcore.core.progress import check_cancelled
from fdcore.core.settings import setting

MAX_SIFTS = 999
# A mode cannot be cancelled halfway, and one of this length can take several seconds.
MAX_SAMPLES = 2_000_000

# A sift has settled once its change is small by any one of these three measures.
SCALED_VARIANCE, POINTWISE_CHANGE, ENERGY_RATIO = 0.001, 0.2, 0.2
LEAST_ENERGY = 1e-10
# What is left holds no more modes below this range, or this sum of magnitudes.
LEAST_RANGE, LEAST_SUM = 0.001, 0.005
# How many samples the widest vector instructions take at once.
LANES = 8

MaxSifts = Annotated[
    int, setting("Most sifts", "How often one mode is sifted at most.", ge=1, le=MAX_SIFTS)
]


def sift(rests: Floats, count: int, max_sifts: int) -> Iterator[Floats]:
    """Yield `count` intrinsic mode functions of `(rows, samples)`, the fastest first.

    Each is subtracted from `rests` in place. A row that has no more gives zeros.
    """
    is_spent = np.zeros(len(rests), bool)
    for index in range(count):
        check_cancelled()
        functions = np.zeros(rests.shape)
        _take_functions(rests, functions, is_spent, max_sifts, index == count - 1)
        yield functions


def sift_modes(rows: Floats, n_modes: int, max_sifts: int) -> Floats:
    """Return `(rows, n_modes, samples)`: what is left, then the functions from slow to fast."""
    modes = np.empty((len(rows), n_modes, rows.shape[1]))
    for index, functions in enumerate(sift(rows, n_modes - 1, max_sifts)):
        modes[:, -1 - index] = functions
    modes[:, 0] = rows
    return modes


def oscillates(signal: Floats) -> bool:
    """Say whether a signal is large enough, and turns often enough, to be sifted."""
    places, turns = np.empty(len(signal) + 2, np.int64), np.empty(len(signal), np.uint8)
    return _find_extrema(signal, places, turns) > 2 and _spans(signal, LEAST_RANGE)


@kernel
def _take_functions(
    rests: Floats, functions: Floats, is_spent: NDArray[np.bool_], max_sifts: int, is_last: bool
) -> None:
    n_rows, n = rests.shape
    places, turns = np.empty(n + 2, np.int64), np.empty(n, np.uint8)
    spline, envelopes = np.empty((8, n // 2 + 9)), np.empty((2, n + LANES))
    change = np.empty(n)
    for row in range(n_rows):
        if is_spent[row]:
            continue
        rest, function = rests[row], functions[row]
        for i in range(n):
            function[i] = rest[i]
        count = _find_extrema(function, places, turns)
        for _ in range(max_sifts):
            if count <= 2:
                is_spent[row] = True
                break
            is_signed = True
            for first in range(1, 3):
                n_knots = _place_knots(function, places, count, first, spline)
                side = function[places[first]] - function[places[3 - first]]
                for k in range(n_knots):
                    is_signed &= side * spline[1, k] >= 0.0
                _fit_spline(spline, n_knots)
                _evaluate_spline(spline, n_knots, envelopes[first - 1])
            for i in range(n):
                change[i] = 0.5 * (envelopes[0, i] + envelopes[1, i])
                function[i] -= change[i]
            count = _find_extrema(function, places, turns)
            if is_signed and _has_settled(function, change, count):
                break
        total = 0.0
        for i in range(n):
            change[i] = rest[i] - function[i]
            total += abs(change[i])
        is_spent[row] |= total < LEAST_SUM or not _spans(change, LEAST_RANGE)
        is_trend = count <= 2 and (is_spent[row] or is_last)
        for i in range(n):
            if is_trend:
                function[i] = 0.0
            else:
                rest[i] = change[i]


@kernel
def _find_extrema(x: Floats, places: Ints, turns: NDArray[np.uint8]) -> int:
    """Count the extrema, and list them between the two ends. Maxima and minima alternate."""
    n = len(x)
    has_ties = False
    for i in range(n - 2):
        product = (x[i + 1] - x[i]) * (x[i + 2] - x[i + 1])
        turns[i] = product < 0.0
        has_ties |= product == 0.0
    end: Any = np.uint64(1)  # Unsigned, which spares each index a test of its sign.
    if has_ties:
        # A flat top counts at its middle. As in PyEMD, one that starts at sample 1 is passed
        # over, and one that starts at sample 0 is taken to follow the signal's last step.
        start, before = 0, x[n - 1] - x[n - 2]
        for i in range(n - 1):
            after = x[i + 1] - x[i]
            if after != 0.0:
                if before * after < 0.0 and i > 0 and (start != 1 or i == 1):
                    places[end] = np.rint((start + i) / 2)
                    end += np.uint64(1)
                start, before = i + 1, after
    else:
        for i in range(n - 2):  # Without a branch, which noise would make unpredictable.
            places[end] = i + 1
            end += turns[i]
    places[0], places[end] = 0, n - 1
    return int(np.int64(end)) - 1


@kernel
def _place_knots(x: Floats, places: Ints, count: int, first: int, spline: Floats) -> int:
    """Write every second extremum from `first`, and up to two mirrored ones at each end.

    Times go to the first row of `spline` and values to the second. Returns their number.
    """
    n_knots = 0
    for side in range(2):
        end, step = side * (count + 1), 1 - 2 * side
        outer, inner = places[end + step], places[end + 2 * step]
        # Mirror about the outermost extremum. If that does not reach past the end, mirror
        # about the end; and if the end overshoots the next extremum, it is a knot itself.
        axis, nearest, farthest = outer, 2, 5 if count > 5 else count
        if (x[places[end]] - x[inner]) * (x[outer] - x[inner]) <= 0.0:
            axis, nearest, farthest = places[end], 0, 3
        elif step * (2 * axis - places[end + step * (farthest - 1)] - places[end]) > 0:
            axis, nearest, farthest = places[end], 1, 4 if count > 4 else count
        for j in range(farthest - nearest + 1):
            source = end - nearest - j if side else farthest - j
            if (source - first) % 2 == 0:
                spline[0, n_knots] = 2 * axis - places[source]
                spline[1, n_knots] = x[places[source]]
                n_knots += 1
        if not side:
            times, values, extrema = spline[0, n_knots:], spline[1, n_knots:], places[first:]
            n_own = (count - first) // 2 + 1
            for k in range(n_own):
                times[k], values[k] = extrema[2 * k], x[np.uint64(extrema[2 * k])]
            n_knots += n_own
    return n_knots


@kernel
def _fit_spline(spline: Floats, n: int) -> None:
    """Write each piece's linear, square and cubic coefficients under its time and value.

    The spline is not-a-knot, or natural if there are only three knots.
    """
    times, values, slopes, squares, cubes = spline[0], spline[1], spline[2], spline[3], spline[4]
    widths, factors, diagonal = spline[5], spline[6], spline[7]
    for k in range(n - 1):
        widths[k] = times[k + 1] - times[k]
        slopes[k] = (values[k + 1] - values[k]) / widths[k]
    # Row k of a tridiagonal system gives the square coefficient at knot k + 1.
    below, above = cubes, factors
    for k in range(n - 2):
        below[k], above[k] = widths[k], widths[k + 1]
        diagonal[k] = 2.0 * (widths[k] + widths[k + 1])
    left, right = widths[0] / widths[1], widths[n - 2] / widths[n - 3]
    if n > 3:
        diagonal[0] += widths[0] * (1.0 + left)
        above[0] -= widths[0] * left
        diagonal[n - 3] += widths[n - 2] * (1.0 + right)
        below[n - 3] -= widths[n - 2] * right
    # Each pivot is a ratio of two determinants, so that no step waits for a division.
    # They start afresh every 32 rows, before they can overflow.
    inverse = upper = solved = 0.0
    for block in range(0, n - 2, 32):
        before, determinant = inverse, 1.0
        for row in range(block, block + 32 if block + 32 < n - 2 else n - 2):
            i, following = np.uint64(row), np.uint64(row + 1)
            before, determinant = determinant, diagonal[i] * determinant - below[i] * upper * before
            upper, inverse = above[i], before / determinant
            # Storing the factor keeps the compiler from moving its product onto the slow path.
            below[i] = factor = below[i] * inverse
            solved = 3.0 * (slopes[following] - slopes[i]) * inverse - factor * solved
            squares[following], factors[i] = solved, upper * inverse
    for k in range(n - 4, 0, -2):  # Two rows a step, so that only the second waits for the last.
        i, h, g = np.uint64(k + 1), np.uint64(k), np.uint64(k - 1)
        near, far = squares[i], squares[h] - factors[g] * squares[i]
        diagonal[h] = both = factors[g] * factors[h]  # Stored, as above.
        squares[i] = near - factors[h] * solved
        squares[h] = solved = far + both * solved
    if n % 2 == 0:
        squares[1] -= factors[0] * solved
    squares[0] = squares[n - 1] = 0.0
    if n > 3:
        squares[0] = squares[1] + left * (squares[1] - squares[2])
        squares[n - 1] = squares[n - 2] + right * (squares[n - 2] - squares[n - 3])
    for k in range(n - 1):
        cubes[k] = (squares[k + 1] - squares[k]) / (3.0 * widths[k])
        slopes[k] -= widths[k] * (2.0 * squares[k] + squares[k + 1]) / 3.0


@kernel
def _evaluate_spline(spline: Floats, n_knots: int, envelope: Floats) -> None:
    """Write the spline's value at each sample. `envelope` ends in `LANES` spare places."""
    n, start = len(envelope) - LANES, 0
    stops = spline[7].view(np.int64)
    for k in range(n_knots - 1):  # In a loop of its own, this takes whole vectors.
        stop = int(spline[0, k + 1])
        stops[k] = n if stop >= n - 1 else 0 if stop < 0 else stop
    for k in range(n_knots - 1):
        stop = stops[k]
        offset, value = start - spline[0, k], spline[1, k]
        slope, square, cube = spline[2, k], spline[3, k], spline[4, k]
        # Whole vectors are quicker than exact lengths. The next piece overwrites the excess.
        for j in range((stop - start + LANES - 1) & -LANES):
            t = offset + j
            envelope[np.uint64(start + j)] = value + t * (slope + t * (square + t * cube))
        start = stop


@kernel
def _has_settled(function: Floats, change: Floats, n_extrema: int) -> bool:
    """Say whether a sift changed little, and left one zero crossing an extremum.

    `change` is used up.
    """
    crossings = int(function[0] == 0.0)
    for i in range(len(function) - 1):
        a, b = function[i], function[i + 1]
        crossings += (a * b < 0.0) | ((b == 0.0) & (a != 0.0))
    if abs(n_extrema - crossings) > 1:
        return False
    energy = old_energy = changed = 0.0
    for i in range(len(function)):
        energy += function[i] * function[i]
        old_energy += (function[i] + change[i]) * (function[i] + change[i])
        changed += change[i] * change[i]
    if energy < LEAST_ENERGY or changed < ENERGY_RATIO * old_energy:
        return energy >= LEAST_ENERGY
    pointwise = 0.0
    for i in range(len(function)):
        pointwise += change[i] * change[i] / (function[i] * function[i])
        change[i] += function[i]
    return pointwise < POINTWISE_CHANGE or _spans(change, changed / SCALED_VARIANCE)


@kernel
def _spans(x: Floats, least: float) -> bool:
    """Say whether the range of `x` is at least `least`."""
    low = high = x[0]
    for i in range(len(x)):
        low = x[i] if x[i] < low else low
        high = x[i] if x[i] > high else high
        if high - low >= least:
            return True
    return False
