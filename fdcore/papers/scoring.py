"""Scoring each method twice, as published and without leaks, beside the printed figure."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.checks import Floats, Ints
from fdcore.data.dataset import Dataset
from fdcore.optimizers.result import SearchResult
from fdcore.papers.modes import QUICK_SEARCH, PaperMethod
from fdcore.papers.reproduction import (
    AS_PUBLISHED,
    PUBLISHED,
    WITHOUT_LEAKS,
    Drawing,
    Reproduction,
)
from fdcore.papers.windows import Framing, Windows, excerpt, framing_notes, lay_windows
from fdcore.pipeline.evaluation import evaluate
from fdcore.pipeline.recipe import Recipe

QUICK_WINDOWS = {"OLGTO": 30, "IDBO": 15}


@dataclass(frozen=True, eq=False)
class Predictions:
    """The class indices of test windows. The classifier is dropped on purpose."""

    truth: Ints
    predicted: Ints
    search: SearchResult | None = None

    @property
    def percent(self) -> float:
        return 100 * float(np.mean(self.truth == self.predicted))


def score_as_published(
    windows: Windows, features: Floats, classifier: str, settings: Mapping[str, Any], seed: int
) -> Predictions:
    """Train on each class's first windows and test on the rest, however they overlap."""
    estimator = CLASSIFIERS[classifier].build(settings, random_state=seed)
    test, labels = windows.is_late, windows.labels
    predicted = estimator.fit(features[~test], labels[~test]).predict(features[test])
    return Predictions(labels[test], predicted, getattr(estimator, "search_", None))


class DiagnosisExperiment:
    """What the three diagnosis experiments share: a search for each class, and two scores a method.

    `features` describe each window by its class's choice. `recipe` is the paper's built-in one,
    with this experiment's windows and search budget.
    """

    def __init__(
        self, report: Reproduction, data: Dataset, method: PaperMethod, framing: Framing
    ) -> None:
        wanted, seed = framing, report.seed
        if report.quick:
            method = method.searching(**QUICK_SEARCH)
            wanted = replace(framing, count=QUICK_WINDOWS[report.experiment.paper])
        windows = lay_windows(data, wanted)
        report.notes += framing_notes(windows, framing)
        self.report, self.method, self.windows = report, method, windows
        self.choices = method.choose_for_each_class(windows.firsts, seed)
        self.searches = {
            data.classes[index]: method.run_search(window[None], seed + index)
            for index, window in enumerate(windows.firsts)
        }
        self.features = method.describe_each_class(windows, self.choices)
        changes = {
            "windows.length": windows.framing.length,
            "windows.overlap": 1 - windows.framing.hop / windows.framing.length,
            "split.train_fraction": framing.train_share,
        }
        # Without leaks, the optimizer's start follows the seed.
        no_options = {"options": dict.fromkeys(method.recipe.search.options)}
        self.recipe = method.recipe.replace(changes, search=no_options, seed=seed)
        self.scores: dict[str, Predictions] = {}
        self._excerpt = excerpt(windows)

    def evaluate(self, name: str, recipe: Recipe, *, controls: bool = False) -> None:
        """Score a method without leaks. One that has no score as published counts as a control."""
        self.report.runs[name] = evaluate(self._excerpt, recipe, controls=controls)

    def report_accuracy(self, title: str, published: Mapping[str, float]) -> None:
        """Add the accuracy table and its controls, which are those of the last method."""
        scores, runs = self.scores, self.report.runs
        rows = [
            (name, published[name], score.percent, 100 * runs[name].accuracy)
            for name, score in scores.items()
        ]
        table = pd.DataFrame(rows, columns=["method", PUBLISHED, AS_PUBLISHED, WITHOUT_LEAKS])
        last = list(scores)[-1]
        full = runs[last]
        controls = {name: run.accuracy for name, run in runs.items() if name not in scores}
        percents = [(name, 100 * share) for name, share in (controls | full.controls).items()]
        shared = pd.DataFrame([fold.chosen for fold in full.folds])
        shared.insert(0, "fold", range(1, len(shared) + 1))
        self.report.tables |= {
            title: table,
            "Controls without leaks": pd.DataFrame(percents, columns=["control", WITHOUT_LEAKS]),
            "Shared settings without leaks": shared.rename(columns={"n_modes": "K"}),
        }
        self.report.drawings = {title: Drawing("accuracies", table)} | self.report.drawings
        self.report.notes += [
            f"As published, {len(scores[last].truth):,} windows are tested, and each is decomposed "
            "by the settings of its true class, so that score is no estimate for a new signal.",
            f"Without leaks, all classes share settings chosen on training data, and the split is "
            f"{full.split_text}; {full.confusion.sum():,} windows are tested.",
            *full.notes,
        ]

    def draw_confusions(self, figure: str) -> None:
        for name, score in self.scores.items():
            run, leaky = self.report.runs[name], confusion_matrix(score.truth, score.predicted)
            for protocol, confusion in (("as published", leaky), ("without leaks", run.confusion)):
                drawing = Drawing("confusion", confusion, run.classes)
                self.report.drawings[f"{figure}: {name}, {protocol}"] = drawing
