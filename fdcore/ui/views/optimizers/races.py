"""The views of the Optimizers page."""

import inspect
from dataclasses import replace
from functools import partial

import streamlit as st

from fdcore.optimizers.comparison import ablations
from fdcore.optimizers.functions import TEST_FUNCTIONS
from fdcore.optimizers.landscape import map_landscape
from fdcore.optimizers.race import Race
from fdcore.optimizers.search import minimize
from fdcore.optimizers.suites import SUITES
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.plots.landscapes import plot_landscape
from fdcore.plots.search import plot_finals, plot_race
from fdcore.ui.labels import optimizer_name
from fdcore.ui.messages import explain, literal
from fdcore.ui.runtime import jobs
from fdcore.ui.views import equations
from fdcore.ui.views.optimizers.settings import RaceSettings, variant_name
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.output import chart, table

MAP_POINTS = 121
SWARM_ITERATIONS = 40


def _race(race: RaceSettings) -> None:
    if outcome := jobs.live_value("race", race, race.run, title="Racing"):
        _verdict(race, outcome)
        chart(plot_race(outcome, median=True), key="race")
        explain(
            f"The best value so far, as the median of {race.budget['trials']} trials; lower is "
            "better. Values below 1e-8 tie. Shift the optimum to see whether the lead holds.",
            _details(race),
        )
        _table(outcome, key="race-results")


def _swarm(race: RaceSettings) -> None:
    names = {name: name for name in race.variants}
    runner = choose("Swarm", names, key="race-swarm", label_visibility="collapsed", width=320)
    problem, (method, options) = race.problem, race.variants[runner]
    budget = {name: race.budget[name] for name in ("population", "seed")}
    budget |= {"iterations": SWARM_ITERATIONS, "vectorized": True}
    search = minimize(problem, problem.bounds(2), method=method, options=options, **budget)
    landscape = map_landscape(problem, problem.bounds(2), points=MAP_POINTS, vectorized=True)
    figure = plot_landscape(landscape, search, optimum=problem.optimum(2), clickable=False)
    chart(figure, key="swarm")
    explain(
        f"{race.problem.title}, with two variables; yellow is lowest. Play shows "
        f"{SWARM_ITERATIONS} iterations of one swarm, and the small dots are everywhere it went.",
        _details(race, method),
    )


def _shift(race: RaceSettings) -> None:
    both = {"Plain": replace(race, shifted=False), "Shifted": replace(race, shifted=True)}

    def work() -> dict[str, Race]:
        return {name: settings.run() for name, settings in both.items()}

    if outcomes := jobs.live_value("race-shift", both, work, title="Racing twice"):
        for name, settings in both.items():
            _verdict(settings, outcomes[name])
        chart(plot_finals(outcomes), key="plain-and-shifted")
        explain(
            "Where each trial ended, before and after the optimum is shifted; further left is "
            "better. An optimizer that truly searches ends alike on both. Mind the two axes.",
            _details(race),
        )
        for name, comparison in outcomes.items():
            st.markdown(f"**{name}**")
            _table(comparison, key=f"race-{name.lower()}-results")


def _improvements(race: RaceSettings) -> None:
    improved = [method for method, optimizer in OPTIMIZERS.items() if optimizer.switches]
    method = remembered(
        st.pills, "Method", key="race-improved", default=improved[0], options=improved,
        format_func=optimizer_name, required=True, label_visibility="collapsed",
    )  # fmt: skip
    none = dict.fromkeys(OPTIMIZERS[method].switches, False)
    variants = {variant_name(m, list(off)): (m, dict(off)) for m, off in ablations(method).values()}
    variants[f"{optimizer_name(method)} without any"] = (method, none)
    race = replace(race, variants=variants)
    if outcome := jobs.live_value("race-ablation", race, race.run, title="Racing"):
        _verdict(race, outcome)
        chart(plot_finals({race.problem.title: outcome}), key="improvements")
        explain(
            "Where each trial ended with one improvement switched off; further left is better. "
            "An improvement matters if its row lies to the right of the first.",
            _details(race, method),
        )
        _table(outcome, key="improvement-results")


def _suite(race: RaceSettings) -> None:
    work = partial(race.run, race.suite)
    if outcome := jobs.live_value("race-suite", race, work, title="Racing over the suite"):
        kind = "shifted functions" if race.shifted else "functions"
        where = f"{len(outcome.races)} {kind} of {race.budget['n_variables']} variables"
        st.markdown(f"{where}: **{outcome.verdict}**")
        chart(outcome.plot(), key="suite")
        explain(
            "Each optimizer's mean rank over the suite as the budget is spent; lower is better. "
            "The tables give the final ranks, and the mean errors behind them.",
            equations.SUITE,
        )
        _table(outcome, key="suite-results")
        titles = {name: _function_name(race.suite, name) for name in outcome.races}
        for name, frame in {"ranks": outcome.ranks, "errors": outcome.means}.items():
            formats = dict.fromkeys(outcome.methods, "%.3g")
            frame = frame.rename(index=titles).rename_axis(f"Function, with its {name}")
            table(frame.reset_index(), key=f"suite-{name}", formats=formats, height="content")


def _function_name(suite: str, name: str) -> str:
    title = SUITES[suite][name].title
    return title if name in TEST_FUNCTIONS else f"{name}: {title}"


def _verdict(race: RaceSettings, outcome: Race) -> None:
    where = f"{race.problem.title}, {race.budget['n_variables']} variables"
    st.markdown(f"{where}: **{outcome.verdict}**")


def _table(outcome: Race, *, key: str) -> None:
    frame = outcome.table().sort_values("mean rank").reset_index().rename(columns=str.capitalize)
    formats = dict.fromkeys(frame.columns[1:], "%.3g") | {"Evaluations": "%d"}
    table(frame, key=key, formats=formats, height="content")


def _details(race: RaceSettings, method: str | None = None) -> str:
    """The function's formula, and a method's rules, as their docstrings give them."""
    formula = literal(inspect.getdoc(race.problem.formula))
    text = f"**{race.problem.title}:** {formula}, each variable within ±{race.problem.limit:g}.\n"
    if method is not None:
        rules = (inspect.getdoc(OPTIMIZERS[method].run) or "").partition("Example:")[0]
        text += "\n" + rules.replace("*", r"\*") + equations.SYMBOLS
    return text + equations.RACE


# Each view, and the settings that would have no effect on it.
VIEWS = {
    "Race": (_race, {"suite"}),
    "Swarm": (_swarm, {"suite", "variables", "iterations", "equal", "trials"}),
    "Plain and shifted": (_shift, {"suite", "shifted"}),
    "Improvements": (_improvements, {"suite", "methods"}),
    "Whole suite": (_suite, {"function"}),
}
