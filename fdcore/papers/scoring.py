"""Scoring each method twice, as published and without leaks, beside the printed figure."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.checks import Floats, Ints
from fdcore.optimizers.result import SearchResult
from fdcore.papers.modes import PaperMethod
from fdcore.papers.reproduction import AS_PUBLISHED, PUBLISHED, WITHOUT_LEAKS, Drawing, Outputs
from fdcore.papers.windows import Framing, Windows
from fdcore.pipeline.recipe import Recipe, load_recipe
from fdcore.pipeline.result import Result


@dataclass(frozen=True, eq=False)
class Predictions:
    """The class indices of test windows. The classifier is dropped on purpose."""

    truth: Ints
    predicted: Ints
    search: SearchResult | None = None

    @property
    def percent(self) -> float:
        return 100 * float(np.mean(self.truth == self.predicted))

    @property
    def confusion(self) -> Ints:
        return confusion_matrix(self.truth, self.predicted)


def score_as_published(
    windows: Windows, features: Floats, classifier: str, settings: Mapping[str, Any], seed: int
) -> Predictions:
    """Train on each class's first windows and test on the rest, however they overlap."""
    estimator = CLASSIFIERS[classifier].build(settings, random_state=seed)
    test, labels = windows.is_late, windows.labels
    predicted = estimator.fit(features[~test], labels[~test]).predict(features[test])
    return Predictions(labels[test], predicted, getattr(estimator, "search_", None))


def recipe_without_leaks(name: str, framing: Framing, method: PaperMethod, seed: int) -> Recipe:
    """Return a paper's built-in recipe, with this experiment's windows and search budget."""
    return load_recipe(name).replace(
        {
            "windows.length": framing.length,
            "windows.overlap": 1 - framing.hop / framing.length,
            "split.train_fraction": framing.train_share,
            "search.population": method.search.population,
            "search.iterations": method.search.iterations,
        },
        seed=seed,
    )


def report_accuracy(
    title: str,
    published: Mapping[str, float],
    scores: Mapping[str, Predictions],
    runs: dict[str, Result],
) -> Outputs:
    """Start an experiment's findings with its accuracy table. The last run has the controls."""
    table = pd.DataFrame(
        {
            "method": list(scores),
            PUBLISHED: [published[name] for name in scores],
            AS_PUBLISHED: [score.percent for score in scores.values()],
            WITHOUT_LEAKS: [100 * runs[name].accuracy for name in scores],
        }
    )
    full = runs[list(scores)[-1]]
    controls = {name: run.accuracy for name, run in runs.items() if name not in scores}
    controls |= full.controls
    shared = pd.DataFrame([fold.chosen for fold in full.folds])
    shared.insert(0, "fold", range(1, len(shared) + 1))
    tables = {
        title: table,
        "Controls without leaks": pd.DataFrame(
            {"control": list(controls), WITHOUT_LEAKS: [100 * a for a in controls.values()]}
        ),
        "Shared settings without leaks": shared.rename(columns={"n_modes": "K"}),
    }
    n_tested = len(next(iter(scores.values())).truth)
    notes = [
        f"As published, {n_tested:,} windows are tested, and each is decomposed by the settings "
        "of its true class, so that score is no estimate for a new signal.",
        f"Without leaks, all classes share settings chosen on training data, and the split is "
        f"{full.split_text}; {full.confusion.sum():,} windows are tested.",
        *full.notes,
    ]
    return Outputs(tables, {title: Drawing("accuracies", table)}, notes, runs)


def confusion_drawings(
    figure: str, scores: Mapping[str, Predictions], runs: Mapping[str, Result]
) -> dict[str, Drawing]:
    drawings = {}
    for name, score in scores.items():
        for protocol, outcome in (("as published", score), ("without leaks", runs[name])):
            drawings[f"{figure}: {name}, {protocol}"] = Drawing(
                "confusion", outcome.confusion, runs[name].classes
            )
    return drawings
