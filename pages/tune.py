"""See the whole map that a search moves over, and adopt any point of it."""

from functools import partial

import streamlit as st

from fdcore.optimizers.table import OPTIMIZERS
from fdcore.pipeline.study import Study
from fdcore.ui.labels import optimizer_name
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views.tune.maps import map_view, recipe_status, rivals_view
from fdcore.ui.views.tune.searches import TUNINGS
from fdcore.ui.widgets.inputs import choose, remembered, view_picker
from fdcore.ui.widgets.output import data_note, download_csv, panels
from fdcore.ui.widgets.pickers import fold_picker

settings, results = panels()

with results, st.container(horizontal=True, horizontal_alignment="distribute"):
    tuning = TUNINGS[view_picker(list(TUNINGS), key="tune-view")]()
    swarm_picker = st.container(width="content")

with settings:
    status = st.container()
    with st.container():
        tuning.draw_settings()
    rivals = remembered(
        st.pills, "Also run", key="tune-rivals", default=["gto", "idbo", "random"],
        options=list(OPTIMIZERS), format_func=optimizer_name, selection_mode="multi",
    )  # fmt: skip
    with st.expander("Map", key="fold-map", type="compact"):
        details = {13: "Coarse", 25: "Medium", 49: "Fine"}
        points = choose("Detail", details, key="tune-detail", default=25)
        study = Study(state.dataset(), tuning.recipe, state.test_set())
        fold = fold_picker(study)

with results:
    explore = partial(tuning.explore, study, fold=fold, points=points)
    key = (tuning.key, fold, points)
    tuning_map = jobs.live_value(f"map-{tuning.name}", key, explore, title="Searching and mapping")
    if tuning_map is not None:
        picture = st.container()
        st.subheader("How close each optimizer came", anchor=False)
        methods = list(dict.fromkeys([tuning.optimizer, *rivals]))
        name, work = f"race-{tuning.name}", partial(explore, optimizers=methods)
        if race := jobs.live_value(name, (key, methods), work, title="Racing optimizers"):
            rivals_view(tuning, race)
        shown = race or tuning_map
        swarms = {method: f"Swarm of {optimizer_name(method)}" for method in shown.searches}
        with swarm_picker:
            swarm = choose(
                "Swarm", swarms, key="tune-swarm", label_visibility="collapsed", width=200
            )
        with picture:
            map_view(tuning, shown, swarm)
        data_note(f"Training windows of {study.data.name}.")
        download_csv("Map as CSV", tuning_map.landscape.table, f"{tuning.name}-map")

with status:
    recipe_status(tuning, tuning_map, len(study.split.folds))
