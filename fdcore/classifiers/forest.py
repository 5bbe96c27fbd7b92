"""The random forest."""

from sklearn.ensemble import RandomForestClassifier

from fdcore.classifiers.base import ProbabilityClassifier, seed_of
from fdcore.core.checks import Floats, Ints, check_count
from fdcore.core.progress import track
from fdcore.core.workers import thread_count

TREES_AT_ONCE = 10


class Forest(ProbabilityClassifier):
    """Averages bootstrapped trees, each split chosen among `max_features` random columns."""

    def __init__(
        self,
        *,
        n_trees: int = 10,
        min_leaf: int = 1,
        max_features: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self.n_trees = n_trees
        self.min_leaf = min_leaf
        self.max_features = max_features
        self.random_state = random_state

    def _fit(self, rows: Floats, codes: Ints) -> None:
        n_trees = check_count("n_trees", self.n_trees)
        forest = RandomForestClassifier(
            min_samples_leaf=check_count("min_leaf", self.min_leaf),
            max_features=min(check_count("max_features", self.max_features), rows.shape[1]),
            random_state=seed_of(self.random_state),
            warm_start=True,
            n_jobs=thread_count(),
        )
        with track("Growing the forest", n_trees) as task:
            while task.done < n_trees:
                batch = min(max(TREES_AT_ONCE, thread_count()), n_trees - task.done)
                forest.set_params(n_estimators=int(task.done + batch)).fit(rows, codes)
                task.advance(batch)
        # Threads would add the trees' votes up in a different order each time.
        self.forest_ = forest.set_params(n_jobs=None)

    def _scores(self, rows: Floats) -> Floats:
        return self.forest_.predict_proba(rows)
