"""`robust` trained at one condition and tested at each other, with and without adaptation.

Every method is scored on the same windows. The worst case follows: each transfer is run again
with only one class at the target, once for each class.
"""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np
import pandas as pd

import fdcore
from benchmarks.harness import Figure, real_data
from fdcore.experiments.comparison import Comparison

ROBUST = fdcore.load_recipe("robust").replace({"split.unlabelled_share": 0.3})
METHODS = {name: ROBUST.replace(adaptation=name) for name in ("none", "center", "coral")}


def measure() -> Iterator[Figure]:
    gains = []
    for name in ("gearbox.csv", "helical.csv"):
        data = fdcore.load_dataset(real_data() / name)
        means = mean_accuracies(fdcore.compare(data, METHODS, transfer=True))
        gains.append(means - means["none"])
        detail = ", ".join(f"{method} {score:.1f}%" for method, score in means.items())
        yield Figure(f"Best gain on {name}", gains[-1].max(), " points", detail=detail)
        yield from one_class_only(name, data)
    best = (sum(gains) / len(gains)).max()
    yield Figure("The best adaptation's mean gain", best, " points", at_least=8)
    yield networks(fdcore.load_dataset(real_data() / "gearbox.csv"))


def networks(data: fdcore.Dataset) -> Figure:
    """To keep it short, it trains at one condition only, and at a quarter of the sample rate."""
    wdcnn = fdcore.load_recipe("wdcnn").replace({"windows.sample_rate": data[0].sample_rate / 4})
    methods = {name: wdcnn.replace(adaptation=name) for name in ("none", "adabn", "mmd", "dann")}
    others = ["30hz-high", "30hz-low", "40hz-low", "50hz-high"]
    source, targets = data.where(condition="40hz-high"), data.where(condition=others)
    means = mean_accuracies(fdcore.compare(source, methods, transfer=True, test=targets))
    detail = ", ".join(f"{method} {score:.1f}%" for method, score in means.items())
    return Figure("Best gain of WDCNN", means.max() - means["none"], " points", detail=detail)


def mean_accuracies(comparison: Comparison) -> pd.Series:
    table = comparison.table()
    return 100 * table[table["train"].isna()].set_index("method")["accuracy"]


def one_class_only(name: str, data: fdcore.Dataset) -> Iterator[Figure]:
    conditions = sorted({entry.condition for entry in data})
    scores: dict[str, list[float]] = {method: [] for method in METHODS}
    for (source, target), label in product(permutations(conditions, 2), data.classes):
        test = data.where(condition=target, label=label)
        for method, recipe in METHODS.items():
            trained = data.where(condition=source)
            result = fdcore.evaluate(trained, recipe, test=test, controls=False)
            scores[method].append(100 * result.accuracy)
    detail = ", ".join(f"{method} {np.mean(own):.1f}%" for method, own in scores.items())
    gain = np.mean(scores["center"]) - np.mean(scores["none"])
    yield Figure(f"Centring on {name}, one class in the target", gain, " points", detail=detail)
