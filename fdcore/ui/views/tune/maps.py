"""The Tune page's map, and its comparison of optimizers."""

from typing import Any

import streamlit as st

from fdcore.pipeline.tuning_maps import TuningMap
from fdcore.plots.search import plot_convergence
from fdcore.ui.labels import optimizer_name
from fdcore.ui.messages import explain, showing_errors
from fdcore.ui.runtime import state
from fdcore.ui.views.tune.searches import Point, Tuning
from fdcore.ui.widgets.output import chart, table


def map_view(tuning: Tuning, tuning_map: TuningMap, swarm: str) -> None:
    search = tuning_map.searches[swarm]
    figure = tuning_map.landscape.plot(search, selected=tuning.fixed)
    messages = st.container()
    for point in chart(figure, key=f"{tuning.name}-map", clickable=True)[:1]:
        with messages:
            _adopt(tuning, (float(point["x"]), float(point["y"]))[: len(tuning.variables)])
    legend = f"yellow is best. Play shows how {optimizer_name(swarm)} moved over it"
    if len(tuning.variables) == 1:
        legend = "lower is better"
    text = f"{tuning.shade}, on training windows; {legend}."
    explain(f"{text} Click a point to put it into the recipe.", tuning.details)


def recipe_status(tuning: Tuning, tuning_map: TuningMap | None, n_folds: int) -> None:
    """Say what the recipe does now, and offer the alternatives."""
    if tuning.fixed is not None:
        st.markdown(f"The recipe uses **{_text(tuning, tuning.fixed)}**.")
        if n_folds > 1:
            st.caption(
                "Other folds test the windows behind this map, so a point picked here can flatter "
                "the score. A search is redone in each fold, and cannot."
            )
    else:
        st.markdown(tuning.unused or f"The recipe **searches** {tuning.subject} in each run.")
    if tuning_map is not None:
        best = tuple(tuning_map.landscape.best_point.tolist())
        if st.button("Adopt the map's best", width="stretch", disabled=best == tuning.fixed):
            _adopt(tuning, best)
    if (tuning.fixed or tuning.unused) and st.button("Let the recipe search", width="stretch"):
        _change(tuning.searching)


def rivals_view(tuning: Tuning, tuning_map: TuningMap) -> None:
    landscape, frame = tuning_map.landscape, tuning_map.table()
    frame["Optimizer"] = frame["Optimizer"].map(optimizer_name)
    numbers = (*landscape.names, landscape.value_name, "Gap to the map's best")
    table(
        frame, key=f"{tuning.name}-optimizers", percent=("Better cells",),
        formats=dict.fromkeys(numbers, "%.5g"), height="content",
    )  # fmt: skip
    named = {optimizer_name(method): search for method, search in tuning_map.searches.items()}
    figure = plot_convergence(
        named, value_name=landscape.value_name, by_evaluations=True, goal=landscape.best_value
    )
    chart(figure, key=f"{tuning.name}-convergence")
    explain(
        f"One seeded run of each, with the same population and iterations. The map's best is "
        f"{landscape.best_value:.5g}, at {_text(tuning, tuple(landscape.best_point))}; "
        "a negative gap means that a search found a better point between the cells."
    )


def _text(tuning: Tuning, point: Point) -> str:
    return ", ".join(f"{n} = {value:.6g}" for n, value in zip(tuning.variables, point, strict=True))


def _adopt(tuning: Tuning, point: Point) -> None:
    if point != tuning.fixed:
        _change(tuning.fixing(point))


def _change(changes: dict[str, Any]) -> None:
    before = state.recipe()
    with showing_errors():
        state.change_recipe(changes)
    if state.recipe() != before:
        st.rerun()
