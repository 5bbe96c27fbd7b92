"""The random forest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from fdcore.classifiers.base import ProbabilityClassifier, seed_of
from fdcore.core.checks import Floats, Ints
from fdcore.core.progress import track
from fdcore.core.settings import setting
from fdcore.core.workers import thread_count

TREES_AT_ONCE = 10


@dataclass(eq=False, repr=False, kw_only=True)
class Forest(ProbabilityClassifier):
    """Averages bootstrapped trees, each split chosen among `max_features` random columns.

    scikit-learn grows the trees. They are kept as plain arrays, which no upgrade can outdate,
    and which `joined_trees` names.
    """

    n_trees: Annotated[int, setting("Trees", "More are steadier and slower.", ge=1)] = 10
    min_leaf: Annotated[int, setting("Smallest leaf", "In training windows.", ge=1)] = 1
    max_features: Annotated[
        int, setting("Features tried at a split", "They are drawn at random.", ge=1)
    ] = 3
    random_state: int | None = 0

    def _fit(self, rows: Floats, codes: Ints) -> None:
        forest = RandomForestClassifier(
            min_samples_leaf=self.min_leaf,
            max_features=min(self.max_features, rows.shape[1]),
            random_state=seed_of(self.random_state),
            warm_start=True,
            n_jobs=thread_count(),
        )
        with track("Growing the forest", self.n_trees) as task:
            while task.done < self.n_trees:
                batch = min(max(TREES_AT_ONCE, thread_count()), self.n_trees - task.done)
                forest.set_params(n_estimators=int(task.done + batch)).fit(rows, codes)
                task.advance(batch)
        trees = [
            (tree.children_left, tree.children_right, tree.feature, tree.threshold, tree.value)
            for tree in (member.tree_ for member in forest.estimators_)
        ]
        self.__dict__.update(joined_trees(trees))

    def _scores(self, rows: Floats) -> Floats:
        rows = rows.astype(np.float32)  # scikit-learn chose the thresholds in single precision.
        nodes = np.tile(self.roots_, (len(rows), 1))
        for _ in range(len(self.children_)):
            values = np.take_along_axis(rows, self.features_[nodes], axis=1)
            onward = self.children_[nodes, (values > self.thresholds_[nodes]).astype(int)]
            if np.array_equal(onward, nodes):
                break
            nodes = onward
        return self.shares_[nodes].mean(axis=1)


def joined_trees(trees: Sequence[tuple[Any, ...]]) -> dict[str, Any]:
    """Return a forest's fitted attributes, with the nodes of all trees numbered through.

    Both children of a leaf are the leaf itself, so a row that has reached one stays there.
    """
    left, right, features, thresholds, values = map(np.concatenate, zip(*trees, strict=True))
    sizes = [len(tree[0]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.column_stack([left, right]) + roots.repeat(sizes)[:, None]
    return {
        "roots_": roots,
        "children_": np.where(left[:, None] < 0, np.arange(len(left))[:, None], children),
        "features_": np.maximum(features, 0),
        "thresholds_": thresholds,
        "shares_": values[:, 0] / values[:, 0].sum(axis=1, keepdims=True),
    }
