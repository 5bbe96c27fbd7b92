"""One small model for each family of features, with their probabilities averaged."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fdcore.core.checks import Floats


class AveragedViews(ClassifierMixin, BaseEstimator):
    """Fit a model to each family of features and average their probabilities."""

    def __init__(
        self, *, feature_groups: Sequence[str] | None = None, random_state: int = 0
    ) -> None:
        self.feature_groups = feature_groups
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        groups = np.array(
            [""] * rows.shape[1] if self.feature_groups is None else self.feature_groups
        )
        self.columns_ = [np.flatnonzero(groups == name) for name in dict.fromkeys(groups)]
        self.models_ = [
            make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)).fit(
                rows[:, c], labels
            )
            for c in self.columns_
        ]
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False)
        votes = [
            m.predict_proba(rows[:, c]) for m, c in zip(self.models_, self.columns_, strict=True)
        ]
        return np.mean(votes, axis=0)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
