"""Rank the recipe's features, see them by class and on maps, and look at any window."""

from functools import partial

import streamlit as st

from fdcore.pipeline.exploring import explore_features
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views.features import VIEWS, ShownFeatures, map_settings
from fdcore.ui.widgets.inputs import view_picker
from fdcore.ui.widgets.output import data_note, panels
from fdcore.ui.widgets.pickers import fold_picker
from fdcore.ui.widgets.recipe_form import effective_settings

IN_VIEW = ("decomposition.method", "search.enabled", "decomposition.n_modes", "decomposition.alpha")

settings, results = panels()

with results:
    view = view_picker(list(VIEWS), key="features-view")

with settings:
    with st.container():
        effective_settings("features")
        for name in IN_VIEW:
            effective_settings(name)
    with st.expander("Windows, modes and features", key="fold-windows", type="compact"):
        effective_settings("windows.", "decomposition.", "feature_settings.", but=IN_VIEW)
    with st.expander("Maps", key="fold-maps", type="compact"):
        for_maps = map_settings()
    study = state.study()
    fold = fold_picker(study)

with results:
    key = (state.recipe_key("reduction.", "classifier.", "noise."), fold)
    work = partial(explore_features, study, fold=fold)
    if space := jobs.live_value("features", key, work, title="Describing the training windows"):
        VIEWS[view](ShownFeatures(space, key, for_maps))
        facts = space.summary()
        is_sample = len(space.drawn) < len(space.labels)
        sample = f", of which {len(space.drawn):,} are drawn" if is_sample else ""
        data_note(
            f"{facts['Features']} features of {facts['Training windows']} training windows"
            f"{sample}. Decomposition: {facts['Decomposition']}."
        )
