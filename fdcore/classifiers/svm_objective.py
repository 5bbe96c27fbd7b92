"""The cross-validation error that tuning an SVM minimises."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_X_y

from fdcore.classifiers.base import as_input_error, encode_labels
from fdcore.classifiers.folds import Folds, as_folds, even_sample
from fdcore.classifiers.pairs import class_weights, pair_sides, squared_distances, vote
from fdcore.classifiers.smo import pair_margins
from fdcore.core.checks import Floats, Ints, check_count, check_positive
from fdcore.core.errors import InputError
from fdcore.features.scaling import unit_range

TUNING_ROWS = 2000
MAX_TUNING_ROWS = 8000
# Smaller similarities change no decision, and denormal numbers are slow.
MIN_EXPONENT = -60


class _Fold(NamedTuple):
    train: Ints
    starts: Ints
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
        self.n_classes, self.codes = len(classes), codes[kept]
        self.sides = pair_sides(self.n_classes)
        self.folds = []
        for fold in as_folds(cv, codes):
            train, test = (np.flatnonzero(np.isin(kept, side)) for side in fold)
            counts = np.bincount(self.codes[train], minlength=self.n_classes)
            test = test[counts[self.codes[test]] > 0]  # No setting can find an unseen class.
            if len(test) and np.count_nonzero(counts) > 1:
                train = train[self.codes[train].argsort(kind="stable")]
                self.folds.append(
                    _Fold(train, np.r_[0, counts.cumsum()], test, class_weights(counts))
                )
        if not self.folds:
            raise InputError(
                "There are too few rows to tune the SVM by cross-validation. "
                "Add rows to each class, or use the SVM with fixed settings."
            )
        scaled = unit_range(rows[kept], rows.min(axis=0), np.ptp(rows, axis=0))
        self.distances = squared_distances(scaled, scaled).astype(np.float32)
        np.fill_diagonal(self.distances, 0)
        self.truth = np.concatenate([self.codes[fold.test] for fold in self.folds])
        self.row_weights = class_weights(np.bincount(self.truth))[self.truth] / len(self.truth)

    def __call__(self, point: ArrayLike) -> float:
        margins = self.margins(point)
        missed = vote(margins, self.n_classes).argmax(axis=1) != self.truth
        sides = self.sides[:, self.truth]
        narrowest = np.where(sides != 0, sides * margins, 1).min(axis=0)
        hinge = np.clip(1 - narrowest, 0, 2) / 2
        return float(self.row_weights @ (missed + hinge * self.row_weights.min() / 2))

    def margins(self, point: ArrayLike) -> Floats:
        """Return (pairs of classes, held-out rows) decisions, fold after fold."""
        if np.shape(point) != (2,):
            raise InputError(f"The point must be (C, gamma); got {point!r}.")
        penalty, gamma = map(check_positive, ("C", "gamma"), np.asarray(point).tolist())
        similarity = self.distances * np.float32(-gamma)
        np.exp(np.maximum(similarity, MIN_EXPONENT, out=similarity), out=similarity)
        parts = []
        for train, starts, test, weights in self.folds:
            parts.append(np.zeros((len(self.sides), len(test)), np.float32))
            pair_margins(similarity, train, starts, test, penalty * weights, parts[-1])
        return np.concatenate(parts, axis=1, dtype=np.float64)
