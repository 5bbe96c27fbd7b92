"""Both papers' recipes with each of the six classifiers, on three real data sets.

Each is `fdcore evaluate DATA --recipe RECIPE --set classifier=NAME`, with the default split.
"""

from collections.abc import Iterator

import fdcore
from benchmarks.harness import Figure, real_data

DATA = ("cwru-0hp", "motor", "gearbox")
RECIPES = ("olgto-vmd-svm", "idbo-vmd-tsne")
CLASSIFIERS = ("tuned-svm", "knn", "forest", "elm", "bp", "cnn-bilstm")


def measure() -> Iterator[Figure]:
    for name in DATA:
        data = fdcore.load_dataset(real_data() / f"{name}.csv")
        for recipe in map(fdcore.load_recipe, RECIPES):
            own = fdcore.evaluate(data, recipe)
            scores = {
                classifier: fdcore.evaluate(
                    data, recipe.replace(classifier=classifier), controls=False
                ).accuracy
                for classifier in CLASSIFIERS
            }
            detail = ", ".join(f"{k} {100 * v:.1f}" for k, v in (scores | own.controls).items())
            yield Figure(f"{recipe.name} on {name}", 100 * own.accuracy, "%", detail=detail)
