"""The IDBO paper's gearbox experiment."""

from typing import Any

import numpy as np
import pandas as pd

from fdcore.core.progress import tracked
from fdcore.data.dataset import Dataset
from fdcore.features.decomposer import Decomposer
from fdcore.features.statistics import kurtosis
from fdcore.papers import published
from fdcore.papers.embeddings import compare_reducers, embed_jointly
from fdcore.papers.functions import IDBO_OPTIONS, IDBO_RIVALS
from fdcore.papers.modes import PaperMethod
from fdcore.papers.reproduction import Drawing, Reproduction
from fdcore.papers.scoring import DiagnosisExperiment, score_as_published
from fdcore.papers.windows import Framing, lowest_rate
from fdcore.pipeline.recipe import load_recipe

METHOD = PaperMethod(load_recipe("idbo-vmd-tsne"), n_impulsive=4, solver={"stopping": "matlab"})
FRAMING = Framing(length=1024, hop=1024, count=50, train_share=0.8)
FULL_METHOD = "IDBO-VMD + t-SNE"
FIXED_DECOMPOSITIONS = {
    "EMD + t-SNE": Decomposer("emd", {"n_modes": 6}),
    "VMD + t-SNE": METHOD.vmd(6, 2000.0),
}
N_FAULTS_SEARCHED = 4


def gearbox(report: Reproduction, data: Dataset) -> None:
    run = DiagnosisExperiment(report, data, METHOD.searching(options=IDBO_OPTIONS), FRAMING)
    _compare_decompositions(run)
    _describe_optima(run)
    _compare_optimizers(run)
    compare_reducers(report, "Figure 10", run.features, run.windows.labels, data.classes)
    report.notes.append("As published, t-SNE also maps the training and test windows together.")


def _compare_decompositions(run: DiagnosisExperiment) -> None:
    report, windows, method = run.report, run.windows, run.method
    classes = windows.data.classes
    for name in tracked("Comparing decompositions", published.GEARBOX_ACCURACY):
        features, recipe = run.features, run.recipe
        if fixed := FIXED_DECOMPOSITIONS.get(name):
            choices = [method.pick_modes(window[None], fixed) for window in windows.firsts]
            features = method.describe_each_class(windows, choices)
            settings = {n: v for n, v in fixed.settings.items() if n not in method.solver}
            recipe = recipe.replace(decomposition={"method": fixed.method, **settings})
        points = embed_jointly(features, "tsne", report.seed)
        score = run.scores[name] = score_as_published(windows, points, "svm", {}, report.seed)
        run.evaluate(name, recipe, controls=name == FULL_METHOD)
        labels = np.array(classes)[windows.labels]
        report.drawings[f"Figure 11: {name}, as published"] = Drawing(
            "embedding", points, labels, is_test=windows.is_late, classes=classes, method="t-SNE"
        )
        report.drawings[f"Figure 12: {name}, as published"] = Drawing(
            "predictions", score.truth, score.predicted, classes
        )
    run.evaluate("no t-SNE", run.recipe.replace(reduction="none"))
    run.report_accuracy("Table 5: accuracy", published.GEARBOX_ACCURACY)
    run.draw_confusions("Confusion")


def _describe_optima(run: DiagnosisExperiment) -> None:
    rate, rows, kurtoses = lowest_rate(run.windows.data), [], {}
    by_class = zip(run.searches.items(), run.choices, run.windows.firsts, strict=True)
    for (label, search), choice, window in by_class:
        modes = choice.decompose(window, rate)
        kept = ", ".join(str(int(mode) + 1) for mode in choice.keep)
        rows.append((label, modes.n_modes, int(search.x[1]), search.fun, kept))
        kurtoses[label] = kurtosis(modes.modes)
    printed = published.GEARBOX_OPTIMA
    columns = ["class", "K", "alpha", "envelope entropy", "kept modes"]
    run.report.tables |= {
        "Table 3: K and α of each class": pd.DataFrame(rows, columns=columns),
        "Table 3, published": pd.DataFrame([row[:3] for row in printed], columns=columns[:3]),
        "Table 4: kurtosis of each mode": _kurtosis_table(kurtoses),
        "Table 4, published": _kurtosis_table({row[0]: row[3] for row in printed}),
    }
    # The paper shows one fault; here that is the last class.
    curve = Drawing("convergence", {label: search}, value_name="Envelope entropy")
    spectra = Drawing("modes", modes, caption=label)
    run.report.drawings["Figure 6: search for K and α"] = curve
    run.report.drawings["Figures 7 and 8: modes and spectra"] = spectra


def _kurtosis_table(kurtoses: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {"class": label} | {f"mode {number}": value for number, value in enumerate(values, 1)}
        for label, values in kurtoses.items()
    )


def _compare_optimizers(run: DiagnosisExperiment) -> None:
    report = run.report
    rows: list[dict[str, object]] = []
    faults = list(enumerate(run.windows.data.classes))[-N_FAULTS_SEARCHED:]
    for index, label in tracked("Comparing optimizers on VMD", faults):
        window, searches = run.windows.firsts[[index]], {}
        for name, (optimizer, options) in IDBO_RIVALS.items():
            rival = run.method.searching(optimizer=optimizer, options=options)
            searches[name] = rival.run_search(window, report.seed + index)
        report.drawings[f"Figure 5{'abcd'[len(rows)]}: four optimizers"] = Drawing(
            "convergence", searches, value_name="Envelope entropy", caption=label
        )
        rows.append({"class": label} | {name: search.fun for name, search in searches.items()})
    report.tables["Figure 5: lowest envelope entropy"] = pd.DataFrame(rows)
