"""The cross-validation error that tuning an SVM minimises."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_X_y

from fdcore.classifiers.base import as_input_error, encode_labels, squared_distances
from fdcore.classifiers.folds import Folds, as_folds, even_sample
from fdcore.classifiers.pairs import class_weights, pair_sides, vote
from fdcore.classifiers.smo import Rbf, pair_margins
from fdcore.core.checks import Floats, Ints, check_count, check_positive
from fdcore.core.errors import InputError
from fdcore.features.scaling import unit_range

TUNING_ROWS = 2000
MAX_TUNING_ROWS = 8000


class _Fold(NamedTuple):
    """Rows as `pair_margins` takes them, and each class's weight."""

    train: Ints
    test: Ints
    weights: Floats


class SvmObjective:
    """Maps (C, gamma) to the cross-validation error of an RBF SVM, from 0 to 1.

    The error is the mean over classes of the share of rows missed. Many settings tie on it, so
    the mean hinge loss of the held-out rows is added, scaled to less than half of one miss.
    Beyond `tuning_rows`, a seeded sample stands for the rows. It can be pickled and called from
    several threads.

    >>> from sklearn.datasets import load_iris
    >>> SvmObjective(*load_iris(return_X_y=True))([10, 1]) < 0.05
    True
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        cv: int | Folds = 3,
        tuning_rows: int = TUNING_ROWS,
        seed: int = 0,
    ) -> None:
        with as_input_error():
            rows, labels = check_X_y(X, y, dtype=np.float64)
        classes, codes = encode_labels(labels)
        check_count("tuning_rows", tuning_rows, least=10, most=MAX_TUNING_ROWS)
        kept = even_sample(codes, tuning_rows, np.random.default_rng(seed))
        folds = as_folds(cv, codes)
        # In this order, each class of each fold is a few runs of rows.
        roles = [np.isin(kept, side) for fold in folds for side in fold]
        kept = kept[np.lexsort([*roles[::-1], codes[kept]])]
        self.n_classes, codes = len(classes), codes[kept]
        self.sides = pair_sides(self.n_classes)
        self.folds, truths = [], []
        for fold in folds:
            train, test = (np.isin(kept, side) for side in fold)
            counts = np.bincount(codes[train], minlength=self.n_classes)
            test &= counts[codes] > 0  # No setting can find an unseen class.
            if test.any() and np.count_nonzero(counts) > 1:
                by_class = _runs(train & (codes == np.arange(self.n_classes)[:, None]))
                self.folds.append(_Fold(by_class, _runs(test[None])[0], class_weights(counts)))
                truths.append(codes[test])
        if not self.folds:
            raise InputError(
                "There are too few rows to tune the SVM by cross-validation. "
                "Add rows to each class, or use the SVM with fixed settings."
            )
        scaled = unit_range(rows[kept], rows.min(axis=0), np.ptp(rows, axis=0))
        self.distances = squared_distances(scaled, scaled).astype(np.float32)
        np.fill_diagonal(self.distances, 0)
        self.mean_distance = float(self.distances.mean())
        self.truth = np.concatenate(truths)
        self.row_weights = class_weights(np.bincount(self.truth))[self.truth] / len(self.truth)

    def __call__(self, point: ArrayLike) -> float:
        margins = self.margins(point)
        missed = vote(margins, self.n_classes).argmax(axis=1) != self.truth
        sides = self.sides[:, self.truth]
        narrowest = np.where(sides != 0, sides * margins, 1).min(axis=0)
        hinge = np.clip(1 - narrowest, 0, 2) / 2
        return float(self.row_weights @ (missed + hinge * self.row_weights.min() / 2))

    def margins(self, point: ArrayLike) -> Floats:
        """Return (pairs of classes, held-out rows) decisions, by fold and then by class."""
        if np.shape(point) != (2,):
            raise InputError(f"The point must be (C, gamma); got {point!r}.")
        penalty, gamma = map(check_positive, ("C", "gamma"), np.asarray(point).tolist())
        # Similarities near 1 would lose their digits in single precision, so 1 is taken off.
        rbf = Rbf(self.distances, np.float32(gamma), np.float32(gamma * self.mean_distance < 1))
        return np.hstack(
            [pair_margins(rbf, train, test, penalty * shares) for train, test, shares in self.folds]
        )


def _runs(masks: NDArray[np.bool_]) -> Ints:
    """Return (masks, runs, 2): where each run of True starts and stops, then empty runs."""
    edges = [np.flatnonzero(np.diff(mask, prepend=False, append=False)) for mask in masks]
    most = max(map(len, edges))
    return np.array([np.pad(ends, (0, most - len(ends))).reshape(-1, 2) for ends in edges])
