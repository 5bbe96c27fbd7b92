"""A small SVM solver for cross-validation, where a call to libsvm costs more than the solving.

It is sequential minimal optimization with second-order working sets (Fan, Chen and Lin, 2005),
and stops where libsvm does. Its answers are tested against scikit-learn's `SVC`.

Each row has a sign, 1 for the first class of a pair and −1 for the second, and a weight between 0
and its sign × C. A row's sum is Σ weight × similarity over all rows, and its error is its sign less
its sum. The weights add up to 0, so each step raises one and lowers another by as much:

1. Of the weights that can rise, `up` is the one whose row has the highest error.
2. Of those that can fall, `down` is the one that gains most with it. The gain is gap² / curvature,
   where the gap is the difference of their errors, and the curvature 1 − their similarity.
3. The step closes that gap, unless one of the two weights meets a bound first.

The weights are optimal when no gap is above `TOLERANCE`. The bias then lies between the highest
error of those that can rise and the lowest of those that can fall.

All else is there so that the loops over rows compile to vector code. They are in single precision,
have no branches, and run on to a multiple of `LANES`. A set of rows is given as runs of
(start, stop), since copying runs is far quicker than picking rows one by one.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fdcore.core.checks import Floats, Ints
from fdcore.core.jit import aligned, helper, kernel

Singles = NDArray[np.float32]

TOLERANCE = np.float32(1e-3)
# Only a huge C on overlapping classes needs more steps, and is by then seen to be poor.
MAX_STEPS_PER_ROW = 20
# A weight within this share of C from a bound is on it, but for rounding.
ROUNDING = 1e-9
LANES = 16  # Loops run on to a multiple of this, since a remainder is slow.
INDEX_BITS = 2**13 - 1  # The low bits of a `_sort_key`, which must hold `MAX_TUNING_ROWS`.
LOWEST_KEY = np.int32(-(2**31))
MIN_CURVATURE = np.float32(1e-12)  # Equal rows have none.
# Smaller similarities change no decision, and denormal numbers are slow.
MIN_EXPONENT = np.float32(-60)
LOG_2 = np.float32(math.log(2))
# The coefficients of exp(x) − 1, from the highest power down.
TAYLOR = tuple(np.float32(1 / math.factorial(power)) for power in range(7, 0, -1))


class Rbf(NamedTuple):
    """The similarities exp(−gamma·distances) − shift. No decision depends on the shift."""

    distances: Singles
    gamma: np.float32
    shift: np.float32


def pair_margins(rbf: Rbf, train: Ints, test: Ints, penalties: Floats) -> Floats:
    """Train an SVM for each pair of classes, and return its (pairs, test rows) decisions.

    `train` is (classes, runs, 2), `test` is (runs, 2), and `penalties` is each class's C.
    A positive margin favours the first class of the pair.
    """
    n_classes, n_tests = len(train), int(np.diff(test).sum())
    first, second = np.nonzero(~np.tri(n_classes, dtype=bool))
    runs = np.concatenate([train[first], train[second]], axis=1)
    width = _padded(int(np.diff(runs).sum(axis=1).max())) + LANES
    # Kernels allocate nothing. `_train_pairs` names each line of these arrays.
    scratch = (
        np.empty((2, width), np.int64),
        np.empty((2, width)),
        aligned(np.zeros, (width + 3, width), np.float32),
    )
    weights = np.zeros((len(rbf.distances), n_classes), np.float32)
    biases = np.empty(len(runs))
    _train_pairs(rbf, runs, np.stack([first, second]), penalties, scratch, weights, biases)
    sums = aligned(np.zeros, (n_classes, n_classes, _padded(n_tests) + LANES), np.float32)
    unused = sums[0, 0]  # No class is its own rival, so this line can hold similarities.
    _sum_similarities(rbf, train, test, weights, unused, sums)
    # A class with no training rows leaves the bias infinite, and loses the pair.
    biases = np.nan_to_num(biases, posinf=1e6, neginf=-1e6)
    return (sums[first, second] + sums[second, first])[:, :n_tests] + biases[:, None]


@kernel
def _train_pairs(
    rbf: Rbf,
    runs: Ints,
    classes: Ints,
    penalties: Floats,
    scratch: tuple[Ints, Floats, Singles],
    weights_against: Singles,
    biases: Floats,
) -> None:
    """Write each row's weight against each other class, and each pair's bias.

    `runs` is (pairs, runs, 2), with the first class's runs in the first half, and `classes` is
    (2, pairs). The local arrays have an entry k for each row of the pair in hand:

    - `rows[k]` is its number in `rbf.distances`, and `bounds[k]` is its sign × C.
    - `similarities[k]` holds its similarity to each of the others, once `is_filled[k]`. Only the
      rows that take a step ever need them.
    - `rising_sign[k]` is its sign while its weight can rise, and otherwise −∞. `falling_sign[k]`
      is its sign while its weight can fall, and otherwise ∞. So a weight at a bound loses every
      comparison, with no branch. The entries past the last row can do neither.
    """
    integers, doubles, similarities = scratch
    rows, is_filled, weights, bounds = integers[0], integers[1], doubles[0], doubles[1]
    sums, rising_sign, falling_sign = similarities[-3], similarities[-2], similarities[-1]
    self_similarity = np.float32(1) - rbf.shift
    for pair in range(len(runs)):
        # All weights start at 0, where the first class's can only rise and the second's only fall.
        for k in range(len(rows)):
            is_filled[k], weights[k], sums[k] = 0, 0, 0
            rising_sign[k], falling_sign[k] = -np.inf, np.inf
        n_rows = 0
        for run in range(runs.shape[1]):
            for row in range(runs[pair, run, 0], runs[pair, run, 1]):
                if 2 * run < runs.shape[1]:
                    bounds[n_rows], rising_sign[n_rows] = penalties[classes[0, pair]], 1
                else:
                    bounds[n_rows], falling_sign[n_rows] = -penalties[classes[1, pair]], -1
                rows[n_rows] = row
                n_rows += 1

        n_padded, step, up, down, highest_error = _padded(n_rows), 0.0, 0, 0, np.float32(1)
        for steps_left in range(MAX_STEPS_PER_ROW * n_rows + 1000, -1, -1):
            # 1. Add the last step to the sums, and choose `up` in the same pass.
            error_key = LOWEST_KEY
            for k in range(n_padded):
                sums[k] += np.float32(step) * (similarities[up, k] - similarities[down, k])
                # A key keeps few digits, so it gets only the change from the last highest error.
                error_key = max(error_key, _sort_key(rising_sign[k] - sums[k] - highest_error, k))
            up = int(~error_key & INDEX_BITS)
            highest_error = rising_sign[up] - sums[up]
            if not is_filled[up] and up < n_rows:
                _fill_similarities(rbf, rows[up], runs[pair], similarities[up])
                is_filled[up] = 1

            # 2. Choose `down`, or stop if no gap is left.
            gain_key, has_gap = LOWEST_KEY, False
            for k in range(n_padded):
                gap = highest_error - (falling_sign[k] - sums[k])
                curvature = max(self_similarity - similarities[up, k], MIN_CURVATURE)
                gain_key = max(gain_key, _sort_key(gap * abs(gap) / curvature, k))
                has_gap |= gap >= TOLERANCE
            if not (has_gap and steps_left):
                break
            down = int(~gain_key & INDEX_BITS)
            if not is_filled[down]:
                _fill_similarities(rbf, rows[down], runs[pair], similarities[down])
                is_filled[down] = 1

            # 3. Take the step, and note which ways the two weights can still move.
            step = (highest_error - falling_sign[down] + sums[down]) / 2
            step /= max(self_similarity - similarities[up, down], MIN_CURVATURE)
            step = min(step, max(bounds[up], 0.0) - weights[up])
            step = min(step, weights[down] - min(bounds[down], 0.0))
            weights[up] += step
            weights[down] -= step
            for k in (up, down):
                sign, slack = math.copysign(1.0, bounds[k]), ROUNDING * abs(bounds[k])
                rising_sign[k] = sign if weights[k] < max(bounds[k], 0.0) - slack else -np.inf
                falling_sign[k] = sign if weights[k] > min(bounds[k], 0.0) + slack else np.inf

        # In double precision, since tiny sums would be lost beside the signs.
        lowest_bias, highest_bias = -np.inf, np.inf
        for k in range(n_rows):
            lowest_bias = max(lowest_bias, np.float64(rising_sign[k]) - sums[k])
            highest_bias = min(highest_bias, np.float64(falling_sign[k]) - sums[k])
            rival = classes[int(bounds[k] > 0), pair]
            weights_against[rows[k], rival] = weights[k]
        biases[pair] = (lowest_bias + highest_bias) / 2


@kernel
def _sum_similarities(
    rbf: Rbf, train: Ints, test: Ints, weights: Singles, similarities: Singles, sums: Singles
) -> None:
    """Write Σ weight × similarity over a class's rows, as (class, rival, test row).

    A training row's `similarities` to the test rows are computed once for all its rivals, and only
    if it is a support vector against one of them.
    """
    for code in range(len(train)):
        for run in range(train.shape[1]):
            for row in range(train[code, run, 0], train[code, run, 1]):
                is_filled = False
                for rival in range(len(train)):
                    weight = weights[row, rival]
                    if weight == 0:
                        continue
                    if not is_filled:
                        _fill_similarities(rbf, row, test, similarities)
                        is_filled = True
                    for k in range(len(similarities)):
                        sums[code, rival, k] += weight * similarities[k]


@helper
def _fill_similarities(rbf: Rbf, row: int, runs: Ints, out: Singles) -> None:
    """Write a row's similarities to the rows of `runs`, and up to `LANES` more to ignore.

    The library's exponential does not compile to vector code. This one does: with n the whole
    number nearest to x / ln 2, exp(x) = 2ⁿ (1 + the series of exp(rest) − 1).
    """
    n_written = 0
    for run in range(len(runs)):
        start, length = runs[run, 0], runs[run, 1] - runs[run, 0]
        distances, target = rbf.distances[row, start : start + _padded(length)], out[n_written:]
        n_written += length
        for k in range(len(distances)):
            exponent = max(-rbf.gamma * distances[k], MIN_EXPONENT)
            doublings = np.rint(exponent / LOG_2)
            rest, series = exponent - doublings * LOG_2, np.float32(0)
            for coefficient in TAYLOR:
                series = (series + coefficient) * rest
            # 2ⁿ is the float whose exponent field, above its 23 bits of fraction, is n + 127.
            power = np.int32((np.int32(doublings) + 127) << 23).view(np.float32)
            # The compiler may reorder the sum, and lose a tiny series beside power − shift = 0.
            target[k] = series if power == rbf.shift else power * series + power - rbf.shift


@helper
def _sort_key(value: np.float32, index: int) -> np.int32:
    """Return an integer that sorts as `value` does, but with `~index` in its lowest bits.

    The largest key then says where the largest value is, or the first of those that tie. A maximum
    of integers compiles to vector code, and a search for the index of the largest float does not.
    """
    bits = np.float32(value).view(np.int32)
    # The bits of negative floats sort backwards, so all but their sign are flipped. Without each
    # cast, Numba would widen the integers, and half as many would fit a vector.
    flips = np.int32(np.int32(-np.int32(bits < 0)) & ~LOWEST_KEY)
    return np.int32(np.int32(np.int32(bits ^ flips) | INDEX_BITS) ^ np.int32(index))


@helper
def _padded(count: int) -> int:
    return -(-count // LANES) * LANES
