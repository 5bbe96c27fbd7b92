"""The Papers page's view of published results beside ours."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fdcore.data.dataset import Dataset
from fdcore.papers.experiments import EXPERIMENTS, MAX_SEED, Experiment, is_reproduced, reproduce
from fdcore.papers.origin import machine_kind
from fdcore.papers.reproduction import Reproduction
from fdcore.ui.messages import explain, literal, note
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views import equations
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.output import chart, table

THREE_WAYS = (
    "**Published** is the paper's number, on its own data. **As published** is our run of its "
    "protocol, leaks included. **Without leaks** tests on windows that nothing was fitted on."
)


def budget_settings() -> tuple[bool, int]:
    """Return whether the budget is the quick one, and the seed."""
    budget = remembered(
        st.segmented_control, "Budget", key="papers-budget", default="Quick",
        options=["Quick", "Full"], required=True, width="stretch",
        help="Quick shrinks every search and uses fewer windows.",
    )  # fmt: skip
    if budget == "Quick":
        st.caption("Quick numbers are only a sketch. Choose Full before you judge a paper by them.")
    with st.expander("Seed", key="fold-papers", type="compact"):
        seed = remembered(
            st.number_input, "Seed", key="papers-seed", default=0, min_value=0, max_value=MAX_SEED,
            label_visibility="collapsed",
        )  # fmt: skip
    return budget == "Quick", seed


def show_reproduction(settings: DeltaGenerator) -> None:
    with settings:
        titles = {name: f"{entry.paper}: {entry.title}" for name, entry in EXPERIMENTS.items()}
        experiment = EXPERIMENTS[choose("Experiment", titles, key="papers-experiment")]
        st.caption(f"{experiment.description} {experiment.covers} of the {experiment.paper} paper.")
        with st.container():
            data = _data_for(experiment)
        quick, seed = budget_settings()

    _warn_of_other_data(experiment, data)
    key = (experiment.name, data and state.data_key(), quick, seed)
    work = partial(reproduce, experiment.name, data, quick=quick, seed=seed)
    if quick:
        reproduction = jobs.live_value("paper", key, work, title=experiment.title)
    else:
        name = f"paper-{experiment.name}"
        ready = is_reproduced(experiment.name, data, seed=seed)
        if not ready:
            st.caption(f"A full run takes {experiment.cost}. You can leave the page meanwhile.")
        outcome = jobs.job_panel(
            name, key, work, title=experiment.title, auto="always" if ready else "never"
        )
        reproduction = outcome.value if outcome and not outcome.stale else None
    if reproduction:
        _show(reproduction)


def _data_for(experiment: Experiment) -> Dataset | None:
    """Return the shared data, or None for an experiment's own data or its simulated rig."""
    data, kind = state.dataset(), experiment.data_kind
    if kind is None:
        st.caption("It uses neither the data nor the recipe.")
        return None
    st.caption("The paper's settings take the place of the recipe.")
    if data.simulated and kind == "bearing":
        st.page_link(
            "pages/data.py", label="Get the paper's data, CWRU", icon=":material/download:"
        )
    if data.simulated and machine_kind(data) == kind:
        return data
    fits = machine_kind(data) in (kind, None)
    titles = {True: "The data above", False: f"The simulated {kind} rig"}
    return data if choose("Run it on", titles, key=f"papers-{kind}-{fits}", default=fits) else None


def _warn_of_other_data(experiment: Experiment, data: Dataset | None) -> None:
    kind, machine = experiment.data_kind, machine_kind(state.dataset())
    if kind and data is None:
        st.info(f"The paper studied a {kind}. This runs on a simulated one, not on the data above.")
    elif kind and machine != kind:
        origin = f"are of a {machine}" if machine else "may be of another machine"
        st.warning(
            f"The paper studied a {kind}, and these data {origin}. "
            "Our scores do not compare with the published ones."
        )


def _show(reproduction: Reproduction) -> None:
    name = reproduction.experiment.name
    chart(reproduction.plot(_pick("Figure", reproduction.figure_names, name)), key=f"{name}-figure")
    if reproduction.experiment.data_kind:
        explain(THREE_WAYS, equations.PROTOCOLS)
    else:
        explain(reproduction.experiment.description)
    frame = reproduction.table(_pick("Table", tuple(reproduction.tables), name))
    formats = {key: "%.2f" if "%" in str(key) else "%.5g" for key in frame.select_dtypes("float")}
    table(frame, key=f"{name}-table", formats=formats)
    note(f"Data: {reproduction.data_text}. Budget: {reproduction.summary()['Budget']}.")
    if reproduction.notes:
        st.markdown("\n".join(f"- {literal(text)}" for text in reproduction.notes))


def _pick(kind: str, names: tuple[str, ...], experiment: str) -> str:
    if len(names) == 1:
        return names[0]
    label, key = f"{kind}, one of {len(names)}", f"papers-{experiment}-{kind.lower()}-choice"
    return choose(label, {name: name for name in names}, key=key)
