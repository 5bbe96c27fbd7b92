"""What the reducers share: checked input, and scaling on training rows."""

from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from fdcore.classifiers.base import Scaling, as_input_error, seed_of
from fdcore.core.checks import Floats
from fdcore.core.settings import check_arguments, setting

Dimensions = Annotated[int, setting("Dimensions", "The columns that are left.", ge=1)]
MostRows = Annotated[int, setting("Most windows to fit on", "More are sampled.", ge=4)]


class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Scaling):
    """Min–max scales the columns, then calls `_fit` and `_transform`.

    `n_components_` is less than `n_components` where there are too few rows or columns.
    """

    n_components: int
    random_state: int | None

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn a map from features of shape (rows, columns). Labels play no part."""
        check_arguments(type(self), vars(self))
        with as_input_error():
            rows = validate_data(self, X, dtype=np.float64, order="C", ensure_min_samples=2)
        self._fit_scaling(rows)
        self.n_components_ = min(self.n_components, rows.shape[1], len(rows) - 1)
        self._fit(self._scale(rows), seed_of(self.random_state))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return (rows, components). Each row is placed without regard to the others."""
        rows = self._checked_rows(X, dtype=np.float64, order="C")
        return self._transform(self._scale(rows))

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _fit(self, rows: Floats, seed: int) -> None:
        raise NotImplementedError

    def _transform(self, rows: Floats) -> Floats:
        raise NotImplementedError


def sample_rows(rows: Floats, most: int, seed: int) -> Floats:
    """Return `most` of the rows, drawn at random and in their order, or all if there are fewer."""
    drawn = np.random.default_rng(seed).permutation(len(rows))[:most]
    return rows[np.sort(drawn)]
