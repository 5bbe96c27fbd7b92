"""Locally linear embedding."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from fdcore.classifiers.reducer import Dimensions, MostRows, Reducer, sample_rows
from fdcore.core.checks import Floats, check_count
from fdcore.core.settings import setting

LLE_RIDGE = 1e-3
# The cost of each row's weights grows with the cube of this.
LLE_MOST_NEIGHBORS = 200


@dataclass(eq=False, repr=False)
class LLEReducer(Reducer):
    """Locally linear embedding: keep the weights that rebuild each row from its neighbours.

    Roweis and Saul (2000), Science 290, 2323. At most `max_rows` rows, drawn at random, shape
    the map. Groups of rows that have no neighbour outside each shrink to about one point.
    """

    n_components: Dimensions = 2
    _: KW_ONLY
    n_neighbors: Annotated[int, setting("Neighbours", "Those that rebuild a row.", ge=1)] = 12
    max_rows: MostRows = 2000
    random_state: int | None = 0

    def count_groups(self, n_neighbors: int) -> int:
        """Count the groups of fitted rows whose neighbours all lie within the group."""
        graph = kneighbors_graph(self.rows_, n_neighbors).tocoo()
        count, groups = connected_components(graph, connection="strong")
        leaving = groups[graph.row] != groups[graph.col]
        return int(count) - len(np.unique(groups[graph.row[leaving]]))

    def enough_neighbors(self) -> int:
        """Double the neighbours until the fitted rows form one group, or a limit is reached."""
        count, most = self.n_neighbors_, min(LLE_MOST_NEIGHBORS, len(self.rows_) - 1)
        while count < most and self.count_groups(count) > 1:
            count = min(2 * count, most)
        return count

    def _fit(self, rows: Floats, seed: int) -> None:
        most = check_count("max_rows", self.max_rows, least=self.n_components_ + 1)
        self.rows_ = sample_rows(rows, most, seed)
        self.n_neighbors_ = min(self.n_neighbors, len(self.rows_) - 1)
        # The sparse solver fails where classes lie apart.
        lle = LocallyLinearEmbedding(
            n_neighbors=self.n_neighbors_,
            n_components=self.n_components_,
            reg=LLE_RIDGE,
            eigen_solver="dense",
            neighbors_algorithm="brute",
        )
        self.embedding_ = lle.fit(self.rows_).embedding_

    def _transform(self, rows: Floats) -> Floats:
        """Give each row's neighbours the weights that rebuild it, and apply those in the map."""
        search = NearestNeighbors(n_neighbors=self.n_neighbors_, algorithm="brute").fit(self.rows_)
        points = np.empty((len(rows), self.n_components_))
        for point, row, near in zip(points, rows, search.kneighbors(rows)[1], strict=True):
            gram = (self.rows_[near] - row) @ (self.rows_[near] - row).T
            ridge = LLE_RIDGE * (gram.trace() or 1) * np.eye(len(near))
            weights = np.linalg.solve(gram + ridge, np.ones(len(near)))
            point[:] = weights @ self.embedding_[near] / weights.sum()
        return points
