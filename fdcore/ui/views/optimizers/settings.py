"""The Optimizers page's settings, and running the race that they describe."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from fdcore.core.cache import cached, digest
from fdcore.optimizers.functions import TEST_FUNCTIONS, Problem
from fdcore.optimizers.race import Race
from fdcore.optimizers.suites import SUITES, compare_on_suite
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.ui.labels import optimizer_name, setting_label
from fdcore.ui.widgets.inputs import remembered

T = TypeVar("T")


@dataclass(frozen=True)
class RaceSettings:
    """`variants` gives each runner's method and options by its name.

    `budget` holds the other arguments of `compare_on_suite`.
    """

    function: str
    suite: str
    shifted: bool
    variants: dict[str, tuple[str, dict[str, Any]]]
    budget: dict[str, Any]

    @property
    def problem(self) -> Problem:
        plain = TEST_FUNCTIONS[self.function]
        return plain.shifted() if self.shifted else plain

    def run(self, suite: str | None = None) -> Race:
        """Race over a suite, or else on the chosen function."""
        settings = {"methods": self.variants, "shifted": self.shifted, **self.budget}
        compare = partial(compare_on_suite, suite or {self.function: self.problem}, **settings)
        outcome = cached(digest("race", suite or self.function, settings), compare)
        return outcome if suite else outcome.races[self.function]


def race_settings(unused: Collection[str]) -> RaceSettings:
    """Draw the settings, but for those that the view has no use for."""

    def ask(name: str, widget: Callable[..., Any], label: str, default: T, **options: Any) -> T:
        if name in unused:
            return default
        return remembered(widget, label, key=f"race-{name}", default=default, **options)

    def count(name: str, default: int, least: int, most: int) -> int:
        return ask(name, st.number_input, name.title(), default, min_value=least, max_value=most)

    def pick(name: str, label: str, titles: dict[Any, str]) -> Any:
        return ask(name, st.selectbox, label, next(iter(titles)), options=titles)

    function = pick("function", "Test function", {n: f.title for n, f in TEST_FUNCTIONS.items()})
    suite = pick("suite", "Suite", {name: _suite_name(name) for name in SUITES})
    is_cec = suite == "cec2022"  # Its functions are shifted already, and come in two sizes.
    shifted = is_cec or ask(
        "shifted", st.toggle, "Shift the optimum", False,
        help="Most test functions are best at the centre, where many swarms drift anyway.",
    )  # fmt: skip
    methods = ask(
        "methods", st.pills, "Optimizers", ["gto", "olgto", "dbo", "idbo", "pso", "random"],
        options=list(OPTIMIZERS), format_func=optimizer_name, selection_mode="multi",
        help="  \n".join(optimizer.title for optimizer in OPTIMIZERS.values()),
    )  # fmt: skip
    variants: dict[str, tuple[str, dict[str, Any]]] = {}
    with st.container():
        for method in (method for method in OPTIMIZERS if method in methods):
            variants[optimizer_name(method)] = (method, {})
            if "methods" not in unused and (off := _switched_off(method)):
                variants[variant_name(method, off)] = (method, dict.fromkeys(off, False))
    with st.expander("Size and budget", key="fold-race", type="compact"):
        if is_cec:
            n_variables = pick("cec-variables", "Variables", {10: "10", 20: "20"})
        else:
            n_variables = count("variables", 30, 2, 100)
        population = count("population", 30, 5, 100)
        iterations = count("iterations", 100, 5, 1000)
        equal = ask(
            "equal", st.toggle, "Equal evaluations", False,
            help="Stops every optimizer after population × iterations candidates.",
        )  # fmt: skip
        budget = {"trials": count("trials", 10, 2, 50), "seed": count("seed", 0, 0, 2**31)}
    budget |= {"n_variables": n_variables, "population": population, "iterations": iterations}
    if equal:
        budget["max_evaluations"] = population * iterations
    if "variables" not in unused and "grid" in methods and 2**n_variables > population * iterations:
        del variants[optimizer_name("grid")]
        st.caption(f"Grid sits out: {n_variables} variables are too many for this budget.")
    return RaceSettings(function, suite, shifted, variants, budget)


def _suite_name(name: str) -> str:
    paper, _, kind = name.partition("-")
    usual = f"The {paper.upper()} paper's functions" + (f", {kind}" if kind else "")
    return {"classical": "Classical functions", "cec2022": "CEC 2022"}.get(name, usual)


def variant_name(method: str, off: list[str]) -> str:
    name = optimizer_name(method)
    return f"{name} without {', '.join(map(_switch_name, off))}" if off else name


def _switched_off(method: str) -> list[str]:
    switches = list(OPTIMIZERS[method].switches)
    if not switches:
        return []
    on = remembered(
        st.pills, f"Improvements of {optimizer_name(method)}", key=f"race-{method}",
        default=switches, options=switches, format_func=_switch_name, selection_mode="multi",
        help="Switch some off, and that variant races beside the whole method.",
    )  # fmt: skip
    return [switch for switch in switches if switch not in on]


def _switch_name(switch: str) -> str:
    label = setting_label(f"search.options.{switch}")
    return label if switch == "levy_flight" else label.lower()
