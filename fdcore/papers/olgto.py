"""The OLGTO paper's bearing and motor experiments."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from fdcore.classifiers.svm import TunedSVM
from fdcore.core.checks import Floats
from fdcore.core.progress import tracked
from fdcore.data.dataset import Dataset
from fdcore.features.decomposer import Decomposer
from fdcore.papers import published
from fdcore.papers.modes import QUICK_SEARCH, PaperMethod, describe_each_class, first_window
from fdcore.papers.origin import PAPERS_OWN
from fdcore.papers.reproduction import AS_PUBLISHED, PUBLISHED, Drawing, Reproduction
from fdcore.papers.scoring import DiagnosisExperiment, score_as_published
from fdcore.papers.windows import Framing, Windows, first_samples

RECIPE = "olgto-vmd-svm"
# Modes stay in the order they started in, which is how the paper numbers them.
METHOD = PaperMethod.of_recipe(
    RECIPE,
    solver={"tau": 1.0, "stopping": "matlab", "sort": False},
    extracting={"tolerance": 1e-6},
)
BEARING_FRAMING = Framing(length=2048, hop=1000, count=120, train_share=2 / 3)
MOTOR_FRAMING = Framing(length=2048, hop=1000, count=2000, train_share=0.6)
FIXED_SVM = {"C": 3.0, "gamma": 1.5}
QUICK_SETTINGS = {"tuned-svm": QUICK_SEARCH, "bp": {"epochs": 5}, "cnn-bilstm": {"epochs": 30}}

FULL_METHOD = "OLGTO-VMD-OLGTO-SVM"
BEARING_CLASSIFIERS = {
    "SVM": "svm",
    "OLGTO-SVM": "tuned-svm",
    "OLGTO-VMD-SVM": "svm",
    FULL_METHOD: "tuned-svm",
}
MOTOR_CLASSIFIERS = {
    "OLGTO-VMD-KNN": "knn",
    "OLGTO-VMD-CNN-BiLSTM": "cnn-bilstm",
    "OLGTO-VMD-ELM": "elm",
    "OLGTO-VMD-BP": "bp",
    "OLGTO-VMD-RF": "forest",
    FULL_METHOD: "tuned-svm",
}


def printed_choices(method: PaperMethod) -> dict[str, Decomposer]:
    """Return the K, α and mode that the paper's Table 2 gives each record."""
    rows = published.BEARING_OPTIMA.items()
    return {record: method.vmd(row.n_modes, row.alpha, (row.mode - 1,)) for record, row in rows}


def bearing(report: Reproduction, data: Dataset) -> None:
    run = _ClassifierExperiment(report, data, METHOD, BEARING_FRAMING)
    run.compare(BEARING_CLASSIFIERS, "Table 5: accuracy", published.BEARING_ACCURACY)
    report.tables |= {
        "Tables 1 and 3: search settings": run.search_settings(),
        "Table 2: K and α of each class": run.optima(),
        "Table 2, published": _optima_table(published.BEARING_OPTIMA.values()),
        "Table 4: C and γ": run.svm_settings(published.BEARING_SVMS),
    }
    report.drawings |= {
        "Figure 4: waveforms": _waveforms(data, data.classes[:4]),
        "Figure 7: search for K and α": run.search_curves(),
        "Figure 8: search for C and γ": run.svm_curves(),
    }
    run.draw_confusions("Figure 9")
    if report.data_origin == PAPERS_OWN:
        report.tables |= _at_printed_settings(run.windows, report.seed)


def motor(report: Reproduction, data: Dataset) -> None:
    run = _ClassifierExperiment(report, data, METHOD, MOTOR_FRAMING)
    has_torch = find_spec("torch") is not None
    classifiers = {k: v for k, v in MOTOR_CLASSIFIERS.items() if has_torch or v != "cnn-bilstm"}
    run.compare(classifiers, "Table 8: accuracy", published.MOTOR_ACCURACY)
    if not has_torch:
        report.notes.append("The CNN-BiLSTM is left out, because torch is not installed.")
    report.tables |= {
        "Table 6: K and α of each class": run.optima(),
        "Table 6, published": _optima_table(published.MOTOR_OPTIMA),
        "Table 7: C and γ": run.svm_settings(published.MOTOR_SVMS),
    }
    report.drawings |= {
        "Figure 6: waveforms": _waveforms(data, data.classes),
        "Figure 10: search for K and α": run.search_curves(),
        "Figure 11: search for C and γ": run.svm_curves(),
    }
    run.draw_confusions("Figure 12")


class _ClassifierExperiment(DiagnosisExperiment):
    """What both of this paper's experiments do: compare classifiers on nine features."""

    def compare(self, classifiers: dict[str, str], title: str, printed: dict[str, float]) -> None:
        windows, seed = self.windows, self.report.seed
        for name, classifier in tracked("Comparing classifiers", classifiers.items()):
            settings, rows = self._settings(classifier), self.features
            recipe = self.recipe.replace(classifier={"name": classifier, "settings": settings})
            if "VMD" not in name:
                recipe = recipe.replace(decomposition="none", features=("samples",))
                rows = _samples(windows)
            if classifier == "tuned-svm":
                settings = settings | {"scale": "linear"}
            self.scores[name] = score_as_published(windows, rows, classifier, settings, seed)
            self.evaluate(name, recipe, controls=name == FULL_METHOD)
        full = self.report.runs[FULL_METHOD].recipe
        one_mode = full.replace(decomposition={"keep": "fitness", "n_kept": 1})
        self.evaluate("each window's fittest mode alone", one_mode)
        self.report_accuracy(title, printed)
        self.report.notes.append(
            "Without a label to pick one mode by, the runs without leaks describe all of them."
        )

    def _settings(self, classifier: str) -> dict[str, Any]:
        if classifier == "svm":
            return FIXED_SVM
        return QUICK_SETTINGS.get(classifier, {}) if self.report.quick else {}

    def search_settings(self) -> pd.DataFrame:
        modes, svm = self.method.search, TunedSVM(**self._settings("tuned-svm"))
        rows = [
            ("alpha", *modes.alpha, modes.population, modes.iterations),
            ("K", *modes.n_modes, modes.population, modes.iterations),
            ("C", svm.c_min, svm.c_max, svm.population, svm.iterations),
            ("gamma", svm.gamma_min, svm.gamma_max, svm.population, svm.iterations),
        ]
        return pd.DataFrame(rows, columns=["variable", "from", "to", "population", "iterations"])

    def optima(self) -> pd.DataFrame:
        rows = [
            (label, int(search.x[1]), int(search.x[0]), search.fun, int(choice.keep[0]) + 1)
            for (label, search), choice in zip(self.searches.items(), self.choices, strict=True)
        ]
        return _optima_table(rows)

    def svm_settings(self, printed: Mapping[str, tuple[float, float, int]]) -> pd.DataFrame:
        rows = []
        for name, published_row in printed.items():
            search = self.scores[name].search
            assert search is not None
            rows.append((name, "published", *published_row))
            rows.append(
                (name, "our run as published", search.x[0], search.x[1], search.best_iteration)
            )
        return pd.DataFrame(rows, columns=["method", "source", "C", "gamma", "found at iteration"])

    def search_curves(self) -> Drawing:
        return Drawing("convergence", self.searches, value_name="PE/MI of the best mode")

    def svm_curves(self) -> Drawing:
        searches = {name: score.search for name, score in self.scores.items() if score.search}
        return Drawing("convergence", searches, value_name="Cross-validation error")


def _at_printed_settings(windows: Windows, seed: int) -> dict[str, pd.DataFrame]:
    """Repeat Tables 2 and 5 with no search of ours, which only the paper's records allow."""
    optima = [published.BEARING_OPTIMA[entry.channel_names[0]] for entry in windows.data]
    choices = [printed_choices(METHOD)[entry.channel_names[0]] for entry in windows.data]
    fitness = [choice.mode_fitness(first_window(windows, i))[0] for i, choice in enumerate(choices)]
    table = _optima_table(optima)
    table["our fitness there"] = [values.min() for values in fitness]
    table["our mode there"] = [values.argmin() + 1 for values in fitness]

    features, rows = describe_each_class(windows, METHOD, choices), []
    for name, accuracy in published.BEARING_ACCURACY.items():
        svm = dict(zip(FIXED_SVM, published.BEARING_SVMS.get(name, ()), strict=False)) or FIXED_SVM
        values = features if "VMD" in name else _samples(windows)
        rows.append((name, accuracy, score_as_published(windows, values, "svm", svm, seed).percent))
    return {
        "Table 2, published": table,
        "Table 5, at the published K, α, mode, C and γ": pd.DataFrame(
            rows, columns=["method", PUBLISHED, AS_PUBLISHED]
        ),
    }


def _optima_table(rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=["class", "alpha", "K", "fitness", "mode"])


def _samples(windows: Windows) -> Floats:
    return windows.cut(np.arange(len(windows.labels)))


def _waveforms(data: Dataset, labels: Iterable[str]) -> Drawing:
    firsts = (next(entry for entry in data if entry.label == label) for label in labels)
    one_second = tuple(first_samples(entry, math.ceil(entry.sample_rate)) for entry in firsts)
    return Drawing("waveform", replace(data, entries=one_second, source=None))
