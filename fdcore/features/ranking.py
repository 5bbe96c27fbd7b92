"""Which features tell the classes apart."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, Ints, as_signal
from fdcore.core.errors import InputError
from fdcore.features.scaling import centred, ratio, unit_scaled

# Keeps F finite for a feature that does not vary within any class.
LEAST_SHARE_WITHIN = 1e-12


def rank_features(
    values: ArrayLike, labels: ArrayLike, *, names: Sequence[str] | None = None
) -> pd.DataFrame:
    """Rank the columns of (windows, features) values by how well each alone separates classes.

    Returns a row a feature, best first, with the columns:

    - `feature`: its name, from `names` or a data frame's columns.
    - `separation`: the share of the variance of its ranks that lies between classes, from 0
      to 1. This is H/(windows − 1) for the H of Kruskal and Wallis (1952), JASA 47, 583.
      Outliers and changes of scale, such as taking logarithms, hardly move it.
    - `anova_f`: variance between classes over variance within them, each per degree of freedom.

    There are no p-values, as windows of one recording are not independent. To choose features
    for a model, rank training windows only.

    Args:
        values: The features, `(windows, features)`.
        labels: Each window's class.
        names: Each feature's name.

    >>> rank_features([[5, 1], [1, 2], [4, 8], [2, 9]], list("aabb"), names=["x", "y"])
      feature  separation  anova_f
    0       y         0.8     98.0
    1       x         0.0      0.0
    """
    table = as_signal(values, name="values")
    if table.ndim != 2 or np.shape(labels) != table.shape[:1]:
        raise InputError(
            "values must be (windows, features), with a label for each window; "
            f"got {table.shape} and {np.shape(labels)}."
        )
    n_windows, n_features = table.shape
    if names is None:
        names = getattr(values, "columns", [f"feature {i + 1}" for i in range(n_features)])
    if len(names) != n_features:
        raise InputError(f"There are {n_features} features but {len(names)} names.")
    codes, classes = pd.factorize(pd.Series(labels))
    if codes.min() < 0:
        raise InputError("A window has no label. Label it or leave it out.")
    if not 2 <= len(classes) < n_windows:
        raise InputError("Ranking needs two classes or more, and more windows than classes.")

    between = _share_between(table, codes)
    degrees = (n_windows - len(classes)) / (len(classes) - 1)
    ranking = pd.DataFrame(
        {
            "feature": [str(name) for name in names],
            "separation": _share_between(pd.DataFrame(table).rank().to_numpy(), codes),
            "anova_f": degrees * between / np.maximum(1 - between, LEAST_SHARE_WITHIN),
        }
    )
    return ranking.sort_values(["separation", "anova_f"], ascending=False, ignore_index=True)


def _share_between(table: Floats, codes: Ints) -> Floats:
    deviations = centred(unit_scaled(table.T)[0])
    sizes = np.bincount(codes)
    between = sum(deviations[:, codes == i].sum(axis=1) ** 2 / size for i, size in enumerate(sizes))
    return np.minimum(ratio(np.asarray(between), (deviations**2).sum(axis=1)), 1.0)
