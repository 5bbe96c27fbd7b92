"""Choosing the data set and the recipe."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from fdcore.data.dataset import Dataset
from fdcore.data.loading import BUILT_IN
from fdcore.ui import jobs, state
from fdcore.ui.labels import built_in_recipes, data_title
from fdcore.ui.widgets import bound

LOADING = "loading"
_OTHER_DATA = "Your own files, CWRU, other rigs…"


def load_data(
    load: Callable[[], Dataset],
    *,
    title: str,
    as_test: bool = False,
    own: bool = False,
    key: object = None,
) -> None:
    """Load in the background; the present data stay if that fails. Call it from a callback."""
    use = state.set_own_dataset if own else state.set_dataset
    then = partial(state.set_dataset, as_test=True) if as_test else use
    jobs.start_job(LOADING, load, title=title, key=key, then=then)


def show_loading() -> None:
    jobs.show_job(LOADING)
    if LOADING in state.workspace().jobs and not jobs.is_running(LOADING):
        st.button("Dismiss", on_click=jobs.forget_job, args=(LOADING,))


def data_picker() -> None:
    current = state.dataset()
    rigs = {title: name for name, title in BUILT_IN.items() if name.startswith("simulated-")}
    loaded = {data_title(data): data for data in (*state.recent_data(), current)}

    def pick(title: str) -> None:
        if title == _OTHER_DATA:
            st.session_state["wants data page"] = True
        elif title in loaded:
            jobs.forget_job(LOADING)
            state.set_dataset(loaded[title])
        else:
            load_data(partial(state.simulated, rigs[title]), title="Simulating")

    if st.session_state.pop("wants data page", False):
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
    values, current = state.workspace().values, state.recipe()
    own = filter(None, (values.get("changed recipe"), values.get("picked recipe"), current))
    offered = {one.title: one for one in (*built_in_recipes().values(), *own)}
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
