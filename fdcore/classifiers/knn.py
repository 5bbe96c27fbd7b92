"""Nearest neighbours."""

from dataclasses import dataclass
from typing import Annotated

from sklearn.neighbors import KNeighborsClassifier

from fdcore.classifiers.base import ProbabilityClassifier
from fdcore.core.checks import Floats, Ints, check_count
from fdcore.core.settings import setting


@dataclass(eq=False, repr=False, kw_only=True)
class NearestNeighbors(ProbabilityClassifier):
    """Votes among the training rows nearest by Euclidean distance, on columns scaled to [0, 1]."""

    n_neighbors: Annotated[int, setting("Neighbours", "How many vote.", ge=1)] = 1

    def _fit(self, rows: Floats, codes: Ints) -> None:
        check_count("n_neighbors", self.n_neighbors, most=len(rows))
        self.rows_, self.codes_ = rows, codes

    def _scores(self, rows: Floats) -> Floats:
        neighbors = KNeighborsClassifier(self.n_neighbors, algorithm="brute")
        return neighbors.fit(self.rows_, self.codes_).predict_proba(rows)
