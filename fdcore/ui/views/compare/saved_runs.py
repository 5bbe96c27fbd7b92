"""The list of saved runs, and what differed between them."""

import pandas as pd
import streamlit as st

from fdcore.experiments.runs import RUNS, Run
from fdcore.experiments.sweeps import acting_settings
from fdcore.pipeline.fields import all_settings
from fdcore.plots.results import plot_recalls
from fdcore.ui.labels import data_title, value_text
from fdcore.ui.messages import explain
from fdcore.ui.runtime import classroom
from fdcore.ui.views import runs, saved
from fdcore.ui.views.pipeline import run_downloads, show_link
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.output import chart, table

MAX_COMPARED = 6


def saved_runs() -> None:
    listed = saved.visible(RUNS)
    if not listed:
        elsewhere = "" if classroom.in_classroom() else ", or call `fdcore.save_run` in Python"
        st.info(f"No run is saved yet. Press **Save run** on the Pipeline page{elsewhere}.")
        return
    by_id = {run.id: run for run in listed}
    titles = {run.id: f"{len(listed) - age}. {run.name}" for age, run in enumerate(listed)}
    explain("Saved runs outlast a restart and the cache. Each has a link that reopens it.")
    table(_overview(listed, titles), key="runs", percent=("Accuracy", "Macro F1", "Lowest recall"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = by_id[choose("Run", titles, key="chosen-run")]
        _actions(run)
    show_link(run)
    if len(listed) > 1:
        st.subheader("What differed", anchor=False)
        chosen = remembered(
            st.multiselect, "Runs to compare", key="compared-runs", default=list(titles)[:2],
            options=titles, max_selections=MAX_COMPARED,
        )  # fmt: skip
        if len(chosen) > 1:
            _differences({titles[run_id]: by_id[run_id] for run_id in chosen})


def _overview(listed: list[Run], titles: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Run": titles[run.id],
            "Accuracy": run.result.accuracy,
            "Macro F1": run.result.macro_f1,
            "Lowest recall": min(run.result.recall.values()),
            "Data": data_title(run.result.data),
            "Recipe": run.result.recipe.title,
            "Split": run.result.split,
            "Saved": f"{run.saved.astimezone():%Y-%m-%d %H:%M}",
        }
        for run in listed
    )


def _actions(run: Run) -> None:
    if st.button("Open", type="primary", icon=":material/open_in_new:"):
        runs.open_run(run)
        st.switch_page("pages/pipeline.py")
    run_downloads(run.result, key="saved")
    saved.remove_button(RUNS, run)


def _differences(chosen: dict[str, Run]) -> None:
    results = {title: run.result for title, run in chosen.items()}
    rows = [
        ["Accuracy", *(f"{result.accuracy:.1%}" for result in results.values())],
        ["Data", *(data_title(result.data) for result in results.values())],
        ["Split", *(result.split_text for result in results.values())],
    ]
    settings = [all_settings(result.recipe) for result in results.values()]
    used = [acting_settings(result.recipe, result.split) for result in results.values()]
    for name in dict.fromkeys(name for column in used for name in column):
        values = {column[name].value for column in settings if name in column}
        if len(values) > 1 or not all(name in column for column in settings):
            cells = [
                value_text(name, column[name].value) if name in column else "" for column in used
            ]
            rows.append([next(column[name].label for column in used if name in column), *cells])
    first, *others = results.values()
    if not all(runs.have_same_test(first, other) for other in others):
        st.warning("These runs differ in their data or split, so their scores do not compare.")
    shown = [row for row in rows if len(set(row[1:])) > 1 or row is rows[0]]
    table(pd.DataFrame(shown, columns=["What", *results]), key="differences")
    chart(plot_recalls(results), key="recalls")
