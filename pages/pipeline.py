"""Pick data and a recipe, change any setting, and see the score with what it rests on."""

import streamlit as st

from fdcore.plots.signals import plot_waveform
from fdcore.ui.messages import explain
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views import runs
from fdcore.ui.views.pipeline import early_view, introduction, result_view
from fdcore.ui.widgets.output import chart, panels
from fdcore.ui.widgets.pickers import LOADING
from fdcore.ui.widgets.recipe_form import recipe_form

settings, results = panels()

with settings:
    st.button(
        "Run",
        key="run",
        type="primary",
        icon=":material/play_arrow:",
        width="stretch",
        on_click=runs.ask_for_evaluation,
    )
    recipe_form()

with results:
    with st.container():
        runs.evaluate_if_due()
        early = runs.watch_evaluation()
        result = early or runs.shown().result
        if runs.is_shown_without_recordings():
            st.info(
                "This result was shared without its recordings. Run scores the data chosen above.",
                icon=":material/lock:",
            )
        changes = [] if result is None else runs.changes_since(result)
        if changes and not jobs.is_running(LOADING):
            busy = jobs.is_running(runs.EVALUATING)
            advice = "Below is the earlier result." if busy else "Press Run."
            jobs.show_out_of_date(f"{'; '.join(changes[:4])}. {advice}")
    if early is not None:
        early_view(early)
    elif result is not None:
        result_view(result)
    else:
        introduction(state.dataset().simulated)
        explain("One recording of each class.")
        chart(plot_waveform(state.dataset()), key="waveforms")
