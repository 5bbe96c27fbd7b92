"""Rank the recipe's features, see them by class and on maps, and look at any window."""

from functools import partial

import streamlit as st

from fdcore.pipeline.exploring import explore_features
from fdcore.ui import state
from fdcore.ui.jobs import following
from fdcore.ui.lab.feature_views import VIEWS, Shown, map_settings
from fdcore.ui.lab.shared import data_note, effective_settings, fold_picker, panels, recipe_key
from fdcore.ui.widgets import view_picker

settings, results = panels()

with results:
    view = view_picker(list(VIEWS), key="features-view")

with settings:
    with st.container():
        effective_settings("features")
        effective_settings("decomposition.method", "search.enabled")
        effective_settings("decomposition.n_modes", "decomposition.alpha")
    with st.expander("Windows and modes", key="fold-windows", type="compact"):
        effective_settings("windows.", "decomposition.keep", "decomposition.n_kept")
    with st.expander("Maps", key="fold-maps", type="compact"):
        for_maps = map_settings()
    study = state.study()
    fold = fold_picker(study)

with results:
    key = (recipe_key("reduction.", "classifier.", "noise."), fold)
    work = partial(explore_features, study, fold=fold)
    if space := following("features", key, work, title="Describing the training windows"):
        VIEWS[view](Shown(space, key, for_maps))
        facts = space.summary()
        sample = f", of which {len(space.drawn):,} are drawn" * (
            len(space.drawn) < len(space.labels)
        )
        data_note(
            f"{facts['Features']} features of {facts['Training windows']} training windows"
            f"{sample}. Decomposition: {facts['Decomposition']}."
        )
