"""A score, with everything needed to judge it."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from fdcore.experiments.runs import RUNS, Run
from fdcore.export.notebook import download_name, notebook_download
from fdcore.pipeline.result import Result
from fdcore.pipeline.stage_log import StageTime
from fdcore.plots import results as figures
from fdcore.plots.signals import plot_spectrum, plot_waveform
from fdcore.plots.style import class_colours
from fdcore.ui.labels import changes_text, data_title, setting_label
from fdcore.ui.messages import explain, literal, note, showing_errors
from fdcore.ui.runtime import state
from fdcore.ui.views import runs, saved
from fdcore.ui.widgets.inputs import bound, choose, view_picker
from fdcore.ui.widgets.output import chart, download, table

# Beyond this, the confusion matrix needs the whole width.
MAX_CLASSES_BESIDE = 12
MAX_WINDOWS_OFFERED = 500
SCORES = r"""
With $n_{ij}$ test windows of true class $i$ labelled $j$, pooled over the folds:

$$
\text{accuracy}=\frac{\sum_i n_{ii}}{\sum_{i,j} n_{ij}} \qquad
\text{recall}_i=\frac{n_{ii}}{\sum_j n_{ij}} \qquad
\text{precision}_j=\frac{n_{jj}}{\sum_i n_{ij}}
$$

Recordings are split before they are filtered or cut into windows, so no sample is on both
sides. K, α, the scaling and the classifier are settled on each fold's training side alone.
"""


def early_view(result: Result) -> None:
    """Show a preview, or a score whose controls are still being computed."""
    _headline(result, None if result.preview else runs.shown().result)
    chart(result.plot(), key="early-confusion")


def result_view(result: Result) -> None:
    _headline(result, runs.shown().previous)
    if len(result.classes) > MAX_CLASSES_BESIDE:
        left = right = st.container()
    else:
        left, right = st.columns([62, 38])
    with left:
        matrix = figures.plot_confusion(result.confusion, result.classes)
        clicked = chart(matrix, key="confusion", clickable=True)
    with right:
        same_rows = {"height": matrix.layout.height, "margin": matrix.layout.margin}
        chart(figures.plot_recall(result).update_layout(same_rows), key="recall")
    with st.container():
        if clicked:
            _cell(result, *(result.classes[round(clicked[0][axis])] for axis in "yx"))
        else:
            explain(
                "Each cell counts test windows; those off the diagonal are mistakes. "
                "**Click a number** to see its windows.",
                SCORES,
            )
    _keep_and_share(result)
    views = {
        "Controls": _controls,
        "Split": _split,
        "Convergence": _convergence,
        "Stages": _stages,
        "Tables": _tables,
    }
    views[view_picker(list(views), key="result-view")](result)


def introduction(simulated: bool) -> None:
    """Tell a newcomer what the page shows, and the way to their own files."""
    machine = "a simulated machine" if simulated else "your machine"
    st.markdown(
        f"This page trains a classifier on vibration from {machine}, and its accuracy is the share "
        "of unseen windows whose class it names rightly. The controls beside it are simpler "
        "methods on the same windows, so a recipe has earned only what it scores above them."
    )
    if simulated:
        st.page_link(
            "pages/data.py", label="To use your own files, go to Data.", icon=":material/upload:"
        )


def run_downloads(result: Result, *, key: str) -> None:
    if result.recipe.own_parts:
        st.caption("This run used its author's own code, which was not saved.")
        return
    shared = runs.without_server_sources(result)
    download(
        "Notebook",
        lambda: notebook_download(shared)[1],
        download_name(shared),
        key=f"{key}-notebook",
        help="A Jupyter notebook that repeats this run.",
    )
    download(
        "Recipe",
        result.recipe.to_toml,
        "recipe.toml",
        key=f"{key}-recipe",
        help="For `fdcore evaluate --recipe recipe.toml`, or to open here again.",
    )


def show_link(run: Run) -> None:
    saved.show_link(RUNS, run.id)
    if runs.may_share(run):
        bound(
            st.toggle,
            "Share the recordings too",
            key=f"share-{run.id}",
            value=saved.access(run.id).shares_recordings,
            on_change=partial(runs.share_recordings, run),
            help="While this is off, the link shows others the result alone.",
        )


def _headline(result: Result, previous: Result | None) -> None:
    row = st.container(key="scores")
    score, weakest, *controls = row.columns([1.3, 1, *[1] * len(result.controls)])
    change: dict[str, Any] = {}
    if previous is not None and not runs.have_same_test(previous, result):
        if runs.data_of(previous) == runs.data_of(result):
            note("The previous run had another split, so its score does not compare with this one.")
    elif previous is not None:
        points = round(100 * (result.accuracy - previous.accuracy), 1)
        differences = changes_text(previous.recipe.differences(result.recipe))
        change = {
            "delta": f"{points:+.1f}" if points else "same",
            "delta_color": "normal" if points else "off",
            "delta_arrow": "auto" if points else "off",
            "delta_description": f"previous run {previous.accuracy:.1%}",
            "help": literal("Since the previous run. " + "; ".join(differences or ["No change."])),
        }
    title = "Accuracy (preview)" if result.preview else "Accuracy"
    score.container(key="accuracy").metric(title, f"{result.accuracy:.1%}", **change)
    label = min(result.recall, key=result.recall.__getitem__)
    which = f": {label}" if result.recall[label] < 1 else ""
    weakest.metric(literal(f"Lowest recall{which}"), f"{result.recall[label]:.1%}")
    for column, (name, share) in zip(controls, result.controls.items(), strict=True):
        column.metric(name.capitalize(), f"{share:.1%}", help="A control; see Controls below.")
    introduction(result.data.simulated)
    note(
        f"{data_title(result.data)}: tested on {result.summary()['Tested on']}. "
        f"95% interval: {result.interval_text}. Macro F1: {result.macro_f1:.1%}. "
        f"Split: {result.split_text}. {' '.join(result.notes)}"
    )
    st.markdown(" ".join(map(_stage_badge, result.stages)))


def _stage_badge(stage: StageTime) -> str:
    name = literal(stage.name)
    if not stage.computed:
        return f":green-badge[:material/bolt: {name}: cached]"
    partly = ", partly cached" if stage.cached else ""
    return f":gray-badge[{name}: {stage.seconds:.1f} s{partly}]"


def _cell(result: Result, true: str, predicted: str) -> None:
    windows = result.windows()
    windows = windows[(windows["true"] == true) & (windows["predicted"] == predicted)]
    with st.container(border=True, key="cell"):
        st.markdown(f"**{literal(f'{len(windows)} windows of {true} labelled {predicted}')}**")
        titles = {
            index: f"{row['recording']}, from {row['start (s)']:.3f} s"
            for index, row in windows.head(MAX_WINDOWS_OFFERED).iterrows()
        }
        window = windows.loc[choose("Window", titles, key="cell-window")]
        if not runs.uses_current_data(result):
            st.info("Load this run's data to see the window itself.")
            return
        recording = (*state.dataset(), *(state.test_set() or ()))[window["entry"]].load()
        start = window["start (s)"]
        span = (start, start + result.plan.length / result.plan.sample_rate)
        colour = class_colours(result.classes)[true]
        for column, plot in zip(st.columns(2), (plot_waveform, plot_spectrum), strict=True):
            figure = plot(recording, time_range=span).update_traces(line_color=colour)
            with column:
                chart(figure, key=plot.__name__.replace("plot_", "window-"))


def _keep_and_share(result: Result) -> None:
    page = runs.shown()
    with st.container(border=True), showing_errors():
        with st.container(horizontal=True, vertical_alignment="center"):
            if page.run is not None:
                saved.saved_notice(page.run)
            elif run := saved.save_button(RUNS, partial(runs.save_result, result)):
                page.run, page.lacks_recordings = run, False
                st.rerun()
            run_downloads(result, key="result")
        if page.run is not None:
            show_link(page.run)


def _controls(result: Result) -> None:
    explain(
        "Simpler methods on the same windows. If the signal level alone does as well, the classes "
        "differ in loudness and the score says little; if no decomposition does, it adds nothing."
    )
    chart(figures.plot_controls(result), key="controls")


def _split(result: Result) -> None:
    explain("Which seconds of which recordings trained, and which were held out to test.")
    folds = {index: f"Fold {index + 1}" for index in range(len(result.folds))}
    fold = choose("Fold", folds, key="split-fold", width=200) if len(folds) > 1 else 0
    chart(figures.plot_split(result, fold), key="split")


def _convergence(result: Result) -> None:
    curves = list(result.folds[0].curves)
    if not curves:
        explain("This recipe searches nothing, so there is no curve to draw.")
        return
    explain("The best value so far in each search, on training data alone, and what was chosen.")
    for index, column in enumerate(st.columns(len(curves))):
        with column:
            chart(figures.plot_curves(result, curves[index]), key=f"convergence-{index + 1}")
    chosen = pd.DataFrame(
        {"Fold": number} | {setting_label(name): value for name, value in fold.chosen.items()}
        for number, fold in enumerate(result.folds, 1)
    )
    if len(chosen.columns) > 1:
        table(chosen, key="chosen-settings", formats=dict.fromkeys(chosen.columns, "%.5g"))


def _stages(result: Result) -> None:
    explain("A piece is computed again only if its input or its own settings have changed.")
    rows = [(s.name, round(s.seconds, 3), s.computed, s.cached) for s in result.stages]
    columns = ["Stage", "Seconds", "Pieces computed", "Pieces from the cache"]
    table(pd.DataFrame(rows, columns=columns), key="stages")


def _tables(result: Result) -> None:
    table(result.table(), key="classes", percent=("recall", "precision", "F1"))
    table(result.windows().drop(columns="entry"), key="windows")
