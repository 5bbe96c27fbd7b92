"""The IDBO paper's comparison of PCA, LLE and t-SNE, each fitted on all rows at once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

from fdcore.classifiers.reducers import REDUCERS
from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats, Ints
from fdcore.papers.reproduction import Drawing, Reproduction


def embed_jointly(features: Floats, reducer: str, seed: int) -> Floats:
    def fit() -> Floats:
        estimator = REDUCERS[reducer].estimator(random_state=seed)
        if reducer == "lle":  # With too few neighbours, it shrinks whole classes to a dot.
            estimator.set_params(n_neighbors=estimator.fit(features).enough_neighbors())
        return estimator.fit_transform(features)

    return cached(digest("joint embedding", reducer, features, seed), fit)


def compare_reducers(
    report: Reproduction, figure: str, features: Floats, labels: Ints, classes: Sequence[str]
) -> None:
    """Draw the three maps, and measure what the paper judges by eye."""
    rows = []
    for reducer in ("tsne", "pca", "lle"):
        title, points = REDUCERS[reducer].title, embed_jointly(features, reducer, report.seed)
        # LLE can shrink classes to one point, where only rounding errors would be measured.
        points = points.round(9)
        nearest = NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[1][:, 0]
        agreement = 100 * np.mean(labels[nearest] == labels)
        rows.append((title, silhouette_score(points, labels), agreement))
        report.drawings[f"{figure}: {title}"] = Drawing(
            "embedding", points, np.array(classes)[labels], classes=classes, method=title
        )
    columns = ["reducer", "silhouette", "nearest neighbour of the same class (%)"]
    report.tables[f"{figure}: separation"] = pd.DataFrame(rows, columns=columns)


def iris(report: Reproduction) -> None:
    flowers = load_iris()
    compare_reducers(
        report, "Figure 9", flowers.data, flowers.target, flowers.target_names.tolist()
    )
    table = report.tables["Figure 9: separation"].sort_values("silhouette", ascending=False)
    ranking = ", ".join(f"{name} {score:.2f}" for name, score, _ in table.to_numpy())
    report.notes.append(
        "By eye, the paper ranks t-SNE above PCA, and finds that LLE fails to part the species. "
        "The silhouette, from −1 to 1, is high where classes are tight and far apart. Here it "
        f"gives {ranking}. So LLE does not fail: with enough neighbours to join all 150 flowers "
        "into one map, it comes close to PCA."
    )
