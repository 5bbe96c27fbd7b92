"""The IDBO paper's gearbox experiment."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fdcore.core.progress import tracked
from fdcore.data.dataset import Dataset
from fdcore.features.decomposer import Decomposer
from fdcore.features.statistics import kurtosis
from fdcore.papers import published
from fdcore.papers.embeddings import compare_reducers, embed_jointly
from fdcore.papers.functions import IDBO_RIVALS
from fdcore.papers.modes import (
    QUICK_SEARCH,
    PaperMethod,
    choose_for_each_class,
    describe_each_class,
    first_window,
)
from fdcore.papers.reproduction import Drawing, Outputs
from fdcore.papers.scoring import (
    confusion_drawings,
    recipe_without_leaks,
    report_accuracy,
    score_as_published,
)
from fdcore.papers.windows import Framing, Windows, excerpt, framing_notes, lay_windows, lowest_rate
from fdcore.pipeline.evaluation import evaluate

RECIPE = "idbo-vmd-tsne"
METHOD = PaperMethod.of_recipe(RECIPE, n_impulsive=4, solver={"stopping": "matlab"}).searching(
    options=IDBO_RIVALS["IDBO"][1]
)
FRAMING = Framing(length=1024, hop=1024, count=50, train_share=0.8)
QUICK_WINDOWS = 15
FULL_METHOD = "IDBO-VMD + t-SNE"
FIXED_DECOMPOSITIONS = {
    "EMD + t-SNE": Decomposer("emd", {"n_modes": 6}),
    "VMD + t-SNE": METHOD.vmd(6, 2000.0),
}
N_FAULTS_SEARCHED = 4


def gearbox(data: Dataset, quick: bool, seed: int) -> Outputs:
    method = METHOD.searching(**QUICK_SEARCH) if quick else METHOD
    windows = lay_windows(data, replace(FRAMING, count=QUICK_WINDOWS) if quick else FRAMING)
    choices = choose_for_each_class(windows, method, seed)
    outputs = _compare_decompositions(windows, method, choices, seed)
    features = describe_each_class(windows, method, choices)
    for part in (
        _describe_optima(windows, method, choices, seed),
        _compare_optimizers(windows, method, seed),
        compare_reducers("Figure 10", features, windows.labels, data.classes, seed),
    ):
        outputs.tables |= part.tables
        outputs.drawings |= part.drawings
    outputs.notes = [
        *framing_notes(windows, FRAMING),
        *outputs.notes,
        "As published, t-SNE also maps the training and test windows together.",
    ]
    return outputs


def _compare_decompositions(
    windows: Windows, method: PaperMethod, searched: list[Decomposer], seed: int
) -> Outputs:
    classes, data = windows.data.classes, excerpt(windows)
    shared = recipe_without_leaks(RECIPE, windows.framing, method, seed)
    scores, runs, drawings = {}, {}, {}
    for name in tracked("Comparing decompositions", published.GEARBOX_ACCURACY):
        choices, recipe = searched, shared
        if fixed := FIXED_DECOMPOSITIONS.get(name):
            firsts = (first_window(windows, index) for index in range(len(classes)))
            choices = [method.pick_modes(window, fixed) for window in firsts]
            settings = {n: v for n, v in fixed.settings.items() if n not in method.solver}
            recipe = shared.replace(decomposition={"method": fixed.method, **settings})
        points = embed_jointly(describe_each_class(windows, method, choices), "tsne", seed)
        score = scores[name] = score_as_published(windows, points, "svm", {}, seed)
        runs[name] = evaluate(data, recipe, controls=name == FULL_METHOD)
        drawings[f"Figure 11: {name}, as published"] = Drawing(
            "embedding",
            points,
            np.array(classes)[windows.labels],
            is_test=windows.is_late,
            classes=classes,
            method="t-SNE",
        )
        drawings[f"Figure 12: {name}, as published"] = Drawing(
            "predictions", score.truth, score.predicted, classes
        )
    runs["no t-SNE"] = evaluate(data, shared.replace(reduction="none"), controls=False)
    outputs = report_accuracy("Table 5: accuracy", published.GEARBOX_ACCURACY, scores, runs)
    outputs.drawings |= drawings | confusion_drawings("Confusion", scores, runs)
    return outputs


def _describe_optima(
    windows: Windows, method: PaperMethod, choices: list[Decomposer], seed: int
) -> Outputs:
    rate, rows, kurtoses = lowest_rate(windows.data), [], {}
    for index, (label, choice) in enumerate(zip(windows.data.classes, choices, strict=True)):
        window = first_window(windows, index)
        search = method.run_search(window, seed + index)
        modes = choice.decompose(window[0], rate)
        kept = ", ".join(str(int(mode) + 1) for mode in choice.keep)
        rows.append((label, modes.n_modes, int(search.x[1]), search.fun, kept))
        kurtoses[label] = kurtosis(modes.modes)
    printed = published.GEARBOX_OPTIMA
    tables = {
        "Table 3: K and α of each class": pd.DataFrame(
            rows, columns=["class", "K", "alpha", "envelope entropy", "kept modes"]
        ),
        "Table 3, published": pd.DataFrame(
            [(label, *row[:2]) for label, row in printed.items()], columns=["class", "K", "alpha"]
        ),
        "Table 4: kurtosis of each mode": _kurtosis_table(kurtoses),
        "Table 4, published": _kurtosis_table({label: row[2] for label, row in printed.items()}),
    }
    # The paper shows one fault; here that is the last class.
    drawings = {
        "Figure 6: search for K and α": Drawing(
            "convergence", {label: search}, value_name="Envelope entropy"
        ),
        "Figures 7 and 8: modes and spectra": Drawing("modes", modes, caption=label),
    }
    return Outputs(tables, drawings)


def _kurtosis_table(kurtoses: dict) -> pd.DataFrame:
    return pd.DataFrame(
        {"class": label} | {f"mode {number}": value for number, value in enumerate(values, 1)}
        for label, values in kurtoses.items()
    )


def _compare_optimizers(windows: Windows, method: PaperMethod, seed: int) -> Outputs:
    faults = list(enumerate(windows.data.classes))[-N_FAULTS_SEARCHED:]
    rows, drawings = [], {}
    for number, (index, label) in tracked(
        "Comparing optimizers on VMD", enumerate(faults), len(faults)
    ):
        window = first_window(windows, index)
        searches = {
            name: method.searching(optimizer=optimizer, options=options).run_search(
                window, seed + index
            )
            for name, (optimizer, options) in IDBO_RIVALS.items()
        }
        rows.append({"class": label} | {name: search.fun for name, search in searches.items()})
        drawings[f"Figure 5{'abcd'[number]}: four optimizers"] = Drawing(
            "convergence", searches, value_name="Envelope entropy", caption=label
        )
    return Outputs({"Figure 5: lowest envelope entropy": pd.DataFrame(rows)}, drawings)
