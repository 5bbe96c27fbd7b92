"""What the classifiers share: checked input, scaling on training rows, and labels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fdcore.core.checks import Floats, Ints, check_count
from fdcore.core.errors import InputError
from fdcore.core.settings import check_arguments
from fdcore.core.workers import thread_map
from fdcore.features.scaling import unit_range

ROWS_AT_ONCE = 1024


class Scaling(BaseEstimator):
    """Checks new rows against those that it was fitted on, and scales them by those rows' ranges.

    A subclass is a dataclass of its settings. It sets `eq=False` and `repr=False`, so that it stays
    hashable and prints as scikit-learn's estimators do.
    """

    feature_range: ClassVar[tuple[int, int]] = (0, 1)

    def _fit_scaling(self, rows: Floats) -> None:
        self.lowest_, self.range_ = rows.min(axis=0), np.ptp(rows, axis=0)

    def _scale(self, rows: Floats) -> Floats:
        low, high = self.feature_range
        return low + (high - low) * unit_range(rows, self.lowest_, self.range_)

    def _checked_rows(self, X: ArrayLike, **rules: Any) -> NDArray[Any]:
        check_is_fitted(self)
        with as_input_error():
            return validate_data(self, X, reset=False, **rules)


class Classifier(ClassifierMixin, Scaling):
    """Min–max scales the columns and numbers the classes, then calls `_fit` and `_scores`."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from features of shape (rows, columns) and a label for each row."""
        rows, codes = self._checked_training(X, y, dtype=np.float64)
        self._fit_scaling(rows)
        self._fit(self._scale(rows), codes)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = self._class_scores(X).argmax(axis=1)
        return self.classes_[winners]

    def _class_scores(self, X: ArrayLike) -> Floats:
        rows = self._checked_rows(X, dtype=np.float64)
        starts = range(0, len(rows), ROWS_AT_ONCE)
        blocks = (self._scale(rows[start : start + ROWS_AT_ONCE]) for start in starts)
        return np.concatenate(list(thread_map(self._scores, blocks)))

    def _checked_training(self, X: ArrayLike, y: ArrayLike, **rules: Any) -> tuple[Any, Ints]:
        """Check the settings and data, and learn `classes_`. Return the rows and their codes."""
        check_arguments(type(self), vars(self))
        with as_input_error():
            rows, labels = validate_data(self, X, y, **rules)
        if labels.dtype == object and len({isinstance(label, str) for label in labels}) > 1:
            raise InputError("Some labels are text, and others are blank or numbers. Use one kind.")
        with as_input_error():
            check_classification_targets(labels)
        self.classes_, codes = encode_labels(labels)
        return rows, codes

    def _fit(self, rows: Floats, codes: Ints) -> None:
        raise NotImplementedError

    def _scores(self, rows: Floats) -> Floats:
        """Return (rows, classes) scores; the highest wins."""
        raise NotImplementedError


class ScoringClassifier(Classifier):
    def decision_function(self, X: ArrayLike) -> Floats:
        """Return a score for each class; with two classes, the second one's lead."""
        scores = self._class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


class ProbabilityClassifier(Classifier):
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return (rows, classes) shares that sum to 1."""
        return self._class_scores(X)


def encode_labels(labels: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """Return the sorted classes, and each label's index among them."""
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError("The training rows hold one class only. Add rows of a second class.")
    return classes, codes


def squared_distances(rows: Floats, others: Floats) -> Floats:
    distances = (-2 * rows) @ others.T
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", others, others)
    return np.maximum(distances, 0, out=distances)


def seed_of(random_state: int | None) -> int:
    """Return the seed to use. None draws a fresh one, without touching global random state."""
    if random_state is None:
        return int(np.random.default_rng().integers(2**32))
    return check_count("random_state", random_state, least=0, most=2**32 - 1)


@contextmanager
def as_input_error() -> Iterator[None]:
    """Pass on scikit-learn's complaints about data, which already say what is wrong."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from error
