"""Pick data and a recipe, change any setting, and see the score with what it rests on."""

import streamlit as st

from fdcore.ui import jobs, runs, state
from fdcore.ui.messages import showing_errors
from fdcore.ui.recipe_form import recipe_form
from fdcore.ui.result_view import result_view

settings, results = st.columns([27, 73], gap="medium")
result = runs.current_result()
first_visit = result is None and runs.EVALUATING not in state.workspace().jobs

with settings, st.container(border=True):
    st.button(
        "Run",
        key="run",
        type="primary",
        icon=":material/play_arrow:",
        width="stretch",
        on_click=runs.start_evaluation,
    )
    recipe_form()

with results:
    with st.container():
        if first_visit and not jobs.is_running("loading"):
            with showing_errors():
                runs.start_evaluation()
        jobs.show_job(runs.EVALUATING)
        busy = jobs.is_running(runs.EVALUATING) or jobs.is_running("loading")
        if result is not None and not busy and (changes := runs.changes_since(result)):
            jobs.show_out_of_date(f"{'. '.join(changes[:4])}. Press Run.")
    if result is not None:
        result_view(result)
