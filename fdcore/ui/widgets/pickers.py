"""Choosing the data set, the recipe and the fold."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from fdcore.data.dataset import Dataset
from fdcore.data.loading import BUILT_IN
from fdcore.pipeline.recipe import BUILT_IN_RECIPES
from fdcore.pipeline.study import Study
from fdcore.ui.labels import data_title
from fdcore.ui.runtime import jobs, state
from fdcore.ui.widgets.inputs import bound, choose

LOADING = "loading"
_OTHER_DATA = "Your own files, CWRU, other rigs…"


def load_data(
    load: Callable[[], Dataset], *, title: str, as_test: bool = False, own: bool = False
) -> None:
    """Load in the background; the present data stay if that fails. Call it from a callback."""
    use = state.set_own_dataset if own else state.set_dataset
    then = partial(state.set_dataset, as_test=True) if as_test else use
    jobs.start_job(LOADING, load, title=title, then=then)


def show_loading() -> None:
    jobs.show_job(LOADING)
    if LOADING in state.workspace().jobs and not jobs.is_running(LOADING):
        st.button("Dismiss", on_click=jobs.forget_job, args=(LOADING,))


def data_picker() -> None:
    current = state.dataset()
    rigs = {title: name for name, title in BUILT_IN.items() if name.startswith("simulated-")}
    loaded = {data_title(data): data for data in (*state.workspace().recent_data, current)}

    def pick(title: str) -> None:
        if title in loaded:
            jobs.forget_job(LOADING)
            state.set_dataset(loaded[title])
        elif title in rigs:
            load_data(partial(state.simulated, rigs[title]), title="Simulating")

    fields = state.workspace().screen.fields
    if "data" in fields and fields["data"].shown == _OTHER_DATA:
        del fields["data"]
        st.switch_page("pages/data.py")
    test = state.test_set()
    bound(
        st.selectbox,
        "Data" if test is None else "Data (with a separate test set)",
        key="data",
        value=data_title(current),
        on_change=pick,
        options=[*(rigs | loaded), _OTHER_DATA],
    )


def recipe_picker() -> None:
    kept, current = state.workspace(), state.recipe()
    offered = {name: state.built_in_recipe(name) for name in BUILT_IN_RECIPES}
    for recipe in filter(None, (current, kept.changed_recipe, kept.picked_recipe)):
        title = recipe.title
        while title in offered and offered[title].differences(recipe):
            title += " (earlier)"
        offered[title] = recipe
    bound(
        st.selectbox,
        "Recipe",
        key="recipe",
        value=current.title,
        on_change=lambda title: state.set_recipe(offered[title]),
        options=list(offered),
        help="Every setting from recordings to a label. **robust** is meant for your own data; "
        "the other two follow the papers.",
    )


def fold_picker(study: Study) -> int:
    count = len(study.split.folds)
    if count == 1:
        return 0
    return choose(
        "Training side of",
        {index: f"Fold {index + 1} of {count}" for index in range(count)},
        key="lab-fold",
        help=f"Each fold holds out other {study.split.method}s. Their windows are not used here.",
    )
