"""One-versus-one RBF machines: class weights, fitting a pair, and counting votes."""

import functools
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC

from fdcore.classifiers.base import squared_distances
from fdcore.classifiers.folds import even_sample
from fdcore.classifiers.smo import ROUNDING
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.progress import check_cancelled

MAX_CLASSES = 100
KERNEL_BLOCK = 2**17
MAX_ROUNDS = 8
MAX_STEPS = 2_000_000
# Rows with a margin under 1 are support vectors. Those just above 1 may become so in the next
# round.
VIOLATING_MARGIN, NEAR_MARGIN = 0.999, 1.1


class PairMachine(NamedTuple):
    support: Ints
    weights: Floats
    bias: float


def fit_pair(
    rows: Floats, signs: Floats, penalties: Floats, *, gamma: float, max_rows: int
) -> PairMachine:
    """Separate the rows with sign 1 from those with −1. `penalties` holds each row's C.

    libsvm never gets more than `max_rows`, which bounds its time. Only rows near the boundary
    matter, so a larger set is narrowed to those. If even they are too many, the classes overlap
    widely, and a sample stands for them.
    """

    def solve(chosen: Ints, costs: Floats) -> PairMachine:
        check_cancelled()
        solver = SVC(C=1.0, gamma=gamma, max_iter=MAX_STEPS, random_state=0)
        solver.fit(rows[chosen], signs[chosen], sample_weight=costs[chosen])
        support, weights, bias = chosen[solver.support_], solver.dual_coef_[0], solver.intercept_[0]
        if len(support) == len(chosen) and (abs(weights) > costs[support] * (1 - ROUNDING)).all():
            # No row is on the margin, so many biases are optimal. libsvm means to take the middle
            # one, but rounding sends it to an end, where every row gets the same class.
            sums = kernel_sums(rows[support], weights, rows[support], gamma)
            bias = -(sums[weights > 0].max() + sums[weights < 0].min()) / 2
        return PairMachine(support, weights, bias)

    if len(rows) <= max_rows:
        return solve(np.arange(len(rows)), penalties)
    sides = (signs > 0).astype(np.int64)
    chosen = even_sample(sides, max_rows // 4, np.random.default_rng(0))
    for _ in range(MAX_ROUNDS):
        machine = solve(chosen, penalties)
        sums = kernel_sums(rows[machine.support], machine.weights, rows, gamma)
        margins = signs * (sums + machine.bias)
        if not (np.delete(margins, chosen) < VIOLATING_MARGIN).any():
            return machine
        chosen = np.union1d(machine.support, np.flatnonzero(margins < NEAR_MARGIN))
        if len(chosen) > max_rows:
            chosen = even_sample(sides, max_rows, np.random.default_rng(0))
            thinning = np.bincount(sides) / np.bincount(sides[chosen]) * max_rows / len(rows)
            return solve(chosen, penalties * thinning[sides])
    return machine


def kernel_sums(support: Floats, weights: Floats, rows: Floats, gamma: float) -> Floats:
    """Return Σ weight·exp(−gamma·|support − row|²) as (..., rows), for (..., support) weights."""
    sums = np.zeros((*weights.shape[:-1], len(rows)))
    step = max(1, KERNEL_BLOCK // len(rows))
    for start in range(0, len(support), step):
        check_cancelled()
        exponents = squared_distances(support[start : start + step], rows)
        exponents *= -gamma
        sums += weights[..., start : start + step] @ np.exp(exponents, out=exponents)
    return sums


def class_weights(counts: Ints) -> Floats:
    """Weigh the classes so that a rare one counts as much as a common one."""
    return counts.sum() / (np.count_nonzero(counts) * np.maximum(counts, 1))


def vote(margins: Floats, n_classes: int) -> Floats:
    """Turn (pairs, rows) margins into (rows, classes) votes; the wider margin wins a tie."""
    sides = pair_sides(n_classes)
    votes = (np.sign(margins).T @ sides + n_classes - 1) / 2
    confidence = margins.T @ sides
    return votes + confidence / (3 * (np.abs(confidence) + 1))


@functools.cache
def pair_sides(n_classes: int) -> Floats:
    """Return (pairs, classes): 1 for the first class of each pair, and −1 for the second."""
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"An SVM takes at most {MAX_CLASSES} classes, and the labels name {n_classes}. "
            "Merge classes, or use another classifier."
        )
    first, second = np.triu_indices(n_classes, 1)
    return np.eye(n_classes)[first] - np.eye(n_classes)[second]
