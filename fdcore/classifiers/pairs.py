"""One-versus-one RBF machines: class weights, fitting a pair, and counting votes."""

import functools

import numpy as np
from sklearn.svm import SVC

from fdcore.core.checks import Floats, Ints


def class_weights(counts: Ints) -> Floats:
    """Weigh the classes so that a rare one counts as much as a common one."""
    return counts.sum() / (np.count_nonzero(counts) * np.maximum(counts, 1))


def squared_distances(rows: Floats, others: Floats) -> Floats:
    distances = rows @ (-2 * others.T)
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", others, others)
    return np.maximum(distances, 0, out=distances)


def fit_pair(
    rows: Floats, signs: Floats, penalties: Floats, gamma: float
) -> tuple[Ints, Floats, float]:
    """Return the support rows, their signed weights and the bias. `penalties` is each row's C."""
    machine = SVC(C=1.0, gamma=gamma).fit(rows, signs, sample_weight=penalties)
    return machine.support_, machine.dual_coef_[0], float(machine.intercept_[0])


def vote(margins: Floats, n_classes: int) -> Floats:
    """Turn (pairs, rows) margins into (rows, classes) votes; the wider margin wins a tie."""
    sides = pair_sides(n_classes).astype(margins.dtype)
    votes = (np.sign(margins).T @ sides + n_classes - 1) / 2
    confidence = margins.T @ sides
    return votes + confidence / (3 * (np.abs(confidence) + 1))


@functools.cache
def pair_sides(n_classes: int) -> Floats:
    """Return (pairs, classes): 1 for the first class of each pair, and −1 for the second."""
    first, second = np.triu_indices(n_classes, 1)
    return np.eye(n_classes)[first] - np.eye(n_classes)[second]
