"""Principal component analysis."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn.decomposition import PCA

from fdcore.classifiers.reducer import Dimensions, Reducer
from fdcore.core.checks import Floats


@dataclass(eq=False, repr=False)
class PCAReducer(Reducer):
    """Project the scaled features onto their directions of greatest variance.

    Pearson (1901), Phil. Mag. 2, 559.

    >>> PCAReducer(1).fit_transform([[0, 0], [1, 10], [2, 20]]).round(2).ravel().tolist()
    [-0.71, 0.0, 0.71]
    """

    n_components: Dimensions = 2
    _: KW_ONLY
    random_state: int | None = 0

    def _fit(self, rows: Floats, seed: int) -> None:
        with np.errstate(invalid="ignore"):  # Equal rows have no variance to share out.
            pca = PCA(self.n_components_, random_state=seed).fit(rows)
        self.mean_, self.components_ = pca.mean_, pca.components_
        self.explained_variance_ratio_ = np.nan_to_num(pca.explained_variance_ratio_)

    def _transform(self, rows: Floats) -> Floats:
        return (rows - self.mean_) @ self.components_.T
