"""A small SVM solver for cross-validation, where a call to libsvm costs more than the solving.

It is sequential minimal optimization with second-order working sets (Fan, Chen and Lin, 2005),
and stops where libsvm does. Its answers are tested against scikit-learn's `SVC`.
"""

import numpy as np
from numpy.typing import NDArray

from fdcore.core.checks import Floats, Ints
from fdcore.core.jit import kernel

Singles = NDArray[np.float32]

TOLERANCE = 1e-3
# Only a huge C on overlapping classes needs more steps, and is by then seen to be poor.
MAX_STEPS_PER_ROW = 20
PLACES = 2**13 - 1  # A rank's low bits, which must hold `MAX_TUNING_ROWS`.
UNRANKED = -(2**63)


@kernel
def pair_margins(
    similarity: Singles, train: Ints, starts: Ints, test: Ints, penalties: Floats, margins: Singles
) -> None:
    """Train an SVM for each pair of classes, and add its decisions to zeroed (pairs, test) margins.

    `train` lists rows class by class, from `starts`. `penalties` is each class's C.
    A positive margin favours the first class of the pair.
    """
    size = len(train)
    rows = np.empty(size, np.int64)
    state = np.empty((4, size))
    weights, errors, floors, ceilings = state[0], state[1], state[2], state[3]
    gathered = np.empty((size, size), np.float32)
    loaded = np.empty(size, np.int64)
    to_test = np.empty((size, len(test)), np.float32)
    for row in range(size):
        source = similarity[train[row]]
        for column in range(len(test)):
            to_test[row, column] = source[test[column]]
    pair = 0
    for first in range(len(penalties)):
        for second in range(first + 1, len(penalties)):
            count = 0
            for code in (first, second):
                sign = 1.0 if code == first else -1.0
                for row in range(starts[code], starts[code + 1]):
                    rows[count], loaded[count] = row, 0
                    weights[count], errors[count] = 0.0, sign
                    floors[count] = min(0.0, sign * penalties[code])
                    ceilings[count] = max(0.0, sign * penalties[code])
                    count += 1

            highest = lowest = 0.0
            for _ in range(MAX_STEPS_PER_ROW * count + 1000):
                top = bottom = UNRANKED
                for k in range(count):
                    error = errors[k]
                    top = max(top, _rank(error, k, weights[k] < ceilings[k]))
                    bottom = max(bottom, _rank(-error, k, weights[k] > floors[k]))
                up = _place(top)
                highest = -np.inf if top == UNRANKED else errors[up]
                lowest = np.inf if bottom == UNRANKED else errors[_place(bottom)]
                if highest - lowest < TOLERANCE:
                    break
                near_up = _row(similarity, train, rows, count, up, gathered, loaded)
                best = UNRANKED
                for k in range(count):
                    gap = highest - errors[k]
                    gain = gap * abs(gap) / _curvature(near_up[k])
                    best = max(best, _rank(gain, k, weights[k] > floors[k]))
                down = _place(best)
                step = (highest - errors[down]) / _curvature(near_up[down])
                near_down = _row(similarity, train, rows, count, down, gathered, loaded)
                step = min(step, ceilings[up] - weights[up], weights[down] - floors[down])
                weights[up] += step
                weights[down] -= step
                for k in range(count):
                    errors[k] -= step * (near_up[k] - near_down[k])

            # A class with no training rows leaves one side infinite, and loses the pair.
            bias = 0.0 if count == 0 else max(-1e6, min(1e6, (highest + lowest) / 2))
            decisions = margins[pair]
            for k in range(count):
                if weights[k] != 0:
                    weight, near = np.float32(weights[k]), to_test[rows[k]]
                    for column in range(len(test)):
                        decisions[column] += weight * near[column]
            for column in range(len(test)):
                decisions[column] += bias
            pair += 1


@kernel
def _rank(value: float, place: int, eligible: bool) -> int:
    """Return an integer that sorts as `value` does, with `place` in its lowest bits.

    The maximum of integers vectorises, and the search for a largest float's place does not.
    """
    bits = np.float64(value).view(np.int64)
    ordered = bits ^ ((bits >> 63) & ~UNRANKED)
    return int(ordered | PLACES) - place if eligible else UNRANKED


@kernel
def _place(rank: int) -> int:
    return ~rank & PLACES


@kernel
def _curvature(similarity: float) -> float:
    return max(2.0 - 2.0 * similarity, 1e-12)


@kernel
def _row(
    similarity: Singles,
    train: Ints,
    rows: Ints,
    count: int,
    k: int,
    gathered: Singles,
    loaded: Ints,
) -> Singles:
    """Return one row of the pair's own kernel matrix, copying it out on first use."""
    row = gathered[k]
    if not loaded[k]:
        source = similarity[train[rows[k]]]
        for column in range(count):
            row[column] = source[train[rows[column]]]
        loaded[k] = 1
    return row
