"""The ways to reduce a table of features to a few columns."""

import numpy as np

from fdcore.classifiers.listing import Listing
from fdcore.classifiers.reducer import Reducer, sample_rows
from fdcore.classifiers.tsne import TSNEReducer
from fdcore.core.checks import Floats, check_count


class PCAReducer(Reducer):
    """Project the scaled features onto their directions of greatest variance.

    Pearson (1901), Phil. Mag. 2, 559.

    >>> PCAReducer(1).fit_transform([[0, 0], [1, 10], [2, 20]]).round(2).ravel().tolist()
    [-0.71, 0.0, 0.71]
    """

    def __init__(self, n_components: int = 2, *, random_state: int | None = 0) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def _fit(self, rows: Floats, seed: int) -> None:
        from sklearn.decomposition import PCA

        with np.errstate(invalid="ignore"):  # Equal rows have no variance to share out.
            found = PCA(self.n_components_, random_state=seed).fit(rows)
        self.mean_, self.components_ = found.mean_, found.components_
        self.explained_variance_ratio_ = np.nan_to_num(found.explained_variance_ratio_)

    def _transform(self, rows: Floats) -> Floats:
        return (rows - self.mean_) @ self.components_.T


class LLEReducer(Reducer):
    """Locally linear embedding: keep the weights that rebuild each row from its neighbours.

    Roweis and Saul (2000), Science 290, 2323. At most `max_rows` rows, drawn at random, shape
    the map. Classes that lie far apart each shrink to about one point.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        n_neighbors: int = 12,
        max_rows: int = 2000,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, rows: Floats, seed: int) -> None:
        from sklearn.manifold import LocallyLinearEmbedding

        most = check_count("max_rows", self.max_rows, least=self.n_components_ + 1)
        rows = sample_rows(rows, most, seed)
        # The sparse solver fails where classes lie apart; a search tree is not plain state.
        self.lle_ = LocallyLinearEmbedding(
            n_neighbors=min(check_count("n_neighbors", self.n_neighbors), len(rows) - 1),
            n_components=self.n_components_,
            eigen_solver="dense",
            neighbors_algorithm="brute",
        )
        self.lle_.set_output(transform="default").fit(rows)

    def _transform(self, rows: Floats) -> Floats:
        return self.lle_.transform(rows)


REDUCERS: dict[str, Listing] = {
    "tsne": Listing("t-SNE", TSNEReducer),
    "pca": Listing("PCA", PCAReducer),
    "lle": Listing("LLE", LLEReducer),
}
