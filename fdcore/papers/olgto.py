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
from fdcore.papers.modes import QUICK_SEARCH, PaperMethod
from fdcore.papers.origin import PAPERS_OWN
from fdcore.papers.reproduction import AS_PUBLISHED, PUBLISHED, Drawing, Reproduction
from fdcore.papers.scoring import DiagnosisExperiment, score_as_published
from fdcore.papers.windows import Framing, Windows, first_samples
from fdcore.pipeline.recipe import load_recipe

# Modes stay in the order they started in, which is how the paper numbers them.
METHOD = PaperMethod(
    load_recipe("olgto-vmd-svm"),
    solver={"tau": 1.0, "stopping": "matlab", "sort": False},
    extracting={"tolerance": 1e-6},
)
BEARING_FRAMING = Framing(length=2048, hop=1000, count=120, train_share=2 / 3)
MOTOR_FRAMING = Framing(length=2048, hop=1000, count=2000, train_share=0.6)
FIXED_SVM = {"C": 3.0, "gamma": 1.5}
QUICK_SETTINGS = {"tuned-svm": QUICK_SEARCH, "bp": {"epochs": 5}, "cnn-bilstm": {"epochs": 30}}

OPTIMUM = ("class", "alpha", "K", "fitness", "mode")
FULL_METHOD = "OLGTO-VMD-OLGTO-SVM"
# A method's name is that of its classifier, after this if it describes a mode and not the samples.
ON_A_MODE = "OLGTO-VMD-"
CLASSIFIERS = {
    "SVM": "svm",
    "OLGTO-SVM": "tuned-svm",
    "KNN": "knn",
    "CNN-BiLSTM": "cnn-bilstm",
    "ELM": "elm",
    "BP": "bp",
    "RF": "forest",
}


def printed_choice(method: PaperMethod, row: published.Optimum) -> Decomposer:
    """Return the K, α and mode of a row of the paper's Table 2."""
    return method.vmd(row.n_modes, row.alpha, (row.mode - 1,))


def bearing(report: Reproduction, data: Dataset) -> None:
    run = DiagnosisExperiment(report, data, METHOD, BEARING_FRAMING)
    _compare_classifiers(run, "Table 5: accuracy", published.BEARING_ACCURACY)
    report.tables["Tables 1 and 3: search settings"] = _search_settings(run)
    report.drawings["Figure 4: waveforms"] = _waveforms(data, data.classes[:4])
    _report_modes(run, "Table 2", "Figure 7", published.BEARING_OPTIMA.values())
    _report_svms(run, "Table 4", "Figure 8", published.BEARING_SVMS)
    run.draw_confusions("Figure 9")
    if report.data_origin == PAPERS_OWN:
        _at_printed_settings(report, run.windows)


def motor(report: Reproduction, data: Dataset) -> None:
    run = DiagnosisExperiment(report, data, METHOD, MOTOR_FRAMING)
    _compare_classifiers(run, "Table 8: accuracy", published.MOTOR_ACCURACY)
    report.drawings["Figure 6: waveforms"] = _waveforms(data, data.classes)
    _report_modes(run, "Table 6", "Figure 10", published.MOTOR_OPTIMA)
    _report_svms(run, "Table 7", "Figure 11", published.MOTOR_SVMS)
    run.draw_confusions("Figure 12")


def _compare_classifiers(run: DiagnosisExperiment, title: str, printed: dict[str, float]) -> None:
    report = run.report
    for name in tracked("Comparing classifiers", printed):
        classifier = CLASSIFIERS[name.removeprefix(ON_A_MODE)]
        if classifier == "cnn-bilstm" and not find_spec("torch"):
            report.notes.append("The CNN-BiLSTM is left out, because torch is not installed.")
            continue
        settings, rows = _settings(classifier, report.quick), run.features
        recipe = run.recipe.replace(classifier={"name": classifier, "settings": settings})
        if not name.startswith(ON_A_MODE):
            recipe = recipe.replace(decomposition="none", features=("samples",))
            rows = _samples(run.windows)
        if classifier == "tuned-svm":
            settings = settings | {"scale": "linear"}
        run.scores[name] = score_as_published(run.windows, rows, classifier, settings, report.seed)
        run.evaluate(name, recipe, controls=name == FULL_METHOD)
    full = report.runs[FULL_METHOD].recipe
    one_mode = full.replace(decomposition={"keep": "fitness", "n_kept": 1})
    run.evaluate("each window's fittest mode alone", one_mode)
    run.report_accuracy(title, printed)
    report.notes.append(
        "Without a label to pick one mode by, the runs without leaks describe all of them."
    )


def _settings(classifier: str, quick: bool) -> dict[str, Any]:
    if classifier == "svm":
        return FIXED_SVM
    return QUICK_SETTINGS.get(classifier, {}) if quick else {}


def _search_settings(run: DiagnosisExperiment) -> pd.DataFrame:
    modes, svm = run.recipe.search, TunedSVM(**_settings("tuned-svm", run.report.quick))
    rows = [
        ("alpha", *modes.alpha, modes.population, modes.iterations),
        ("K", *modes.n_modes, modes.population, modes.iterations),
        ("C", svm.c_min, svm.c_max, svm.population, svm.iterations),
        ("gamma", svm.gamma_min, svm.gamma_max, svm.population, svm.iterations),
    ]
    return pd.DataFrame(rows, columns=["variable", "from", "to", "population", "iterations"])


def _report_modes(run: DiagnosisExperiment, table: str, figure: str, printed: Iterable) -> None:
    rows = [
        (label, int(search.x[1]), int(search.x[0]), search.fun, int(choice.keep[0]) + 1)
        for (label, search), choice in zip(run.searches.items(), run.choices, strict=True)
    ]
    run.report.tables[f"{table}: K and α of each class"] = pd.DataFrame(rows, columns=OPTIMUM)
    run.report.tables[f"{table}, published"] = pd.DataFrame(list(printed), columns=OPTIMUM)
    curves = Drawing("convergence", run.searches, value_name="PE/MI of the best mode")
    run.report.drawings[f"{figure}: search for K and α"] = curves


def _report_svms(run: DiagnosisExperiment, table: str, figure: str, printed: Mapping) -> None:
    searches = {name: score.search for name, score in run.scores.items() if score.search}
    rows = []
    for name, search in searches.items():
        rows.append((name, "published", *printed[name]))
        rows.append((name, "our run as published", *search.x, search.best_iteration))
    columns = ["method", "source", "C", "gamma", "found at iteration"]
    run.report.tables[f"{table}: C and γ"] = pd.DataFrame(rows, columns=columns)
    curves = Drawing("convergence", searches, value_name="Cross-validation error")
    run.report.drawings[f"{figure}: search for C and γ"] = curves


def _at_printed_settings(report: Reproduction, windows: Windows) -> None:
    """Repeat Tables 2 and 5 with no search of ours, which only the paper's records allow."""
    optima = [published.BEARING_OPTIMA[entry.channel_names[0]] for entry in windows.data]
    choices = [printed_choice(METHOD, optimum) for optimum in optima]
    fitness = list(map(Decomposer.mode_fitness, choices, windows.firsts))
    table = report.tables["Table 2, published"] = pd.DataFrame(optima, columns=OPTIMUM)
    table["our fitness there"] = [values.min() for values in fitness]
    table["our mode there"] = [values.argmin() + 1 for values in fitness]

    features, rows = METHOD.describe_each_class(windows, choices), []
    for name, accuracy in published.BEARING_ACCURACY.items():
        svm = dict(zip(FIXED_SVM, published.BEARING_SVMS.get(name, ()), strict=False)) or FIXED_SVM
        values = features if name.startswith(ON_A_MODE) else _samples(windows)
        score = score_as_published(windows, values, "svm", svm, report.seed)
        rows.append((name, accuracy, score.percent))
    accuracies = pd.DataFrame(rows, columns=["method", PUBLISHED, AS_PUBLISHED])
    report.tables["Table 5, at the published K, α, mode, C and γ"] = accuracies


def _samples(windows: Windows) -> Floats:
    return windows.cut(np.arange(len(windows.labels)))


def _waveforms(data: Dataset, labels: Iterable[str]) -> Drawing:
    firsts = (next(entry for entry in data if entry.label == label) for label in labels)
    one_second = tuple(first_samples(entry, math.ceil(entry.sample_rate)) for entry in firsts)
    return Drawing("waveform", replace(data, entries=one_second, source=None))
