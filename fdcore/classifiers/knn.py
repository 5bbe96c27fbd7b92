"""Nearest neighbours."""

from sklearn.neighbors import KNeighborsClassifier

from fdcore.classifiers.base import ProbabilityClassifier
from fdcore.core.checks import Floats, Ints, check_count


class NearestNeighbors(ProbabilityClassifier):
    """Votes among the training rows nearest by Euclidean distance, on columns scaled to [0, 1]."""

    def __init__(self, *, n_neighbors: int = 1) -> None:
        self.n_neighbors = n_neighbors

    def _fit(self, rows: Floats, codes: Ints) -> None:
        count = check_count("n_neighbors", self.n_neighbors, most=len(rows))
        self.neighbors_ = KNeighborsClassifier(count, algorithm="brute").fit(rows, codes)

    def _scores(self, rows: Floats) -> Floats:
        return self.neighbors_.predict_proba(rows)
