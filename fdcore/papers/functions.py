"""Both papers' races on test functions, and the chaotic maps that start their swarms."""

from collections.abc import Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fdcore.core.cache import cached, digest
from fdcore.optimizers.chaos import cubic_map, logistic_map
from fdcore.optimizers.comparison import Variant
from fdcore.optimizers.suites import SUITES, compare_on_suite
from fdcore.papers.published import FUNCTION_RESULTS
from fdcore.papers.reproduction import Drawing, Reproduction

N_VARIABLES = 30
CUBIC_START = 0.3
ORBIT_STEPS = 2000
OLGTO_RIVALS: dict[str, Variant] = {
    "OLGTO": ("olgto", {}),
    "GTO": ("gto", {"w": 0.5}),
    **{name: (name.lower(), {}) for name in ("WOA", "DBO", "GWO", "NGO", "HHO")},
}
IDBO_OPTIONS = {"start": CUBIC_START}
IDBO_RIVALS: dict[str, Variant] = {
    "IDBO": ("idbo", IDBO_OPTIONS),
    **{name: (name.lower(), {}) for name in ("DBO", "GWO", "SSA")},
}
OLGTO_BUDGET = {"n_variables": N_VARIABLES, "population": 100, "iterations": 1000, "trials": 5}
IDBO_BUDGET = {"n_variables": N_VARIABLES, "population": 30, "iterations": 500, "trials": 10}
# In 30 variables, a short race ends before OLGTO has overtaken the fast starters.
OLGTO_QUICK = {"n_variables": 10, "population": 30, "iterations": 100, "trials": 3}
IDBO_QUICK = {"n_variables": N_VARIABLES, "population": 15, "iterations": 40, "trials": 2}
SHIFT_NOTE = (
    "A shifted function has its optimum moved away from the origin and the diagonal, "
    "towards which many swarms drift whatever they are minimising."
)


def olgto_functions(report: Reproduction) -> None:
    budget = OLGTO_QUICK if report.quick else OLGTO_BUDGET
    equal_cost = budget | {"max_evaluations": budget["population"] * (budget["iterations"] + 1)}
    race = partial(_race, report, "Figure 2", "olgto", methods=OLGTO_RIVALS)
    tables = {
        "as published": race("as published", shifted=False, **budget),
        "shifted": race("shifted", shifted=True, **budget),
        "equal evaluations": race("equal evaluations", shifted=False, **equal_cost),
    }
    report.tables["Figure 2: median final value"] = _by_method(tables, "median")
    report.tables |= {f"Figure 2, {variant}": table for variant, table in tables.items()}
    report.notes += [
        _budget_note(budget),
        "So few runs cannot separate seven methods by the rank test; compare the medians.",
        "The paper shows one run, in which OLGTO leads on both and solves F12 at iteration 579.",
        "GTO, OLGTO and NGO try two points a member in each iteration, so the race is repeated "
        f"at {equal_cost['max_evaluations']:,} evaluations for all.",
        SHIFT_NOTE,
    ]


def idbo_functions(report: Reproduction) -> None:
    budget = IDBO_QUICK if report.quick else IDBO_BUDGET
    columns = ["function", "method", "best", "mean", "spread"]
    tables = {"published": pd.DataFrame(FUNCTION_RESULTS, columns=columns)}
    race = partial(_race, report, "Figure 3", methods=IDBO_RIVALS)
    for shifted, reading in product((False, True), ("likely", "stated")):
        variant = f"{reading} functions, shifted" if shifted else f"{reading} functions"
        tables[variant] = race(f"idbo-{reading}", variant, shifted=shifted, **budget)
    report.tables["Table 2: mean final value"] = _by_method(tables, "mean")
    report.tables["Table 1: test functions"] = _function_table()
    report.tables |= {f"Table 2, {variant}": table for variant, table in tables.items()}
    report.notes += [
        _budget_note(budget),
        "The printed results do not fit the functions that the paper states, so the race also "
        "runs on the likely ones, which GWO's printed results point to.",
        SHIFT_NOTE,
    ]


def chaotic_maps(report: Reproduction) -> None:
    orbits = {
        ("Figure 1", "cubic (IDBO)"): cubic_map(ORBIT_STEPS, start=CUBIC_START),
        ("Equation 11", "logistic (OLGTO)"): logistic_map(ORBIT_STEPS, seed=report.seed),
        ("Reference", "uniform random"): np.random.default_rng(report.seed).random(ORBIT_STEPS),
    }
    rows = []
    for (figure, name), orbit in orbits.items():
        rows.append((name, orbit.min(), orbit.max(), 100 * np.mean(np.abs(orbit - 0.5) > 0.4)))
        report.drawings[f"{figure}: {name}"] = Drawing("orbit", orbit)
    columns = ["sequence", "lowest", "highest", "in the outer tenths (%)"]
    report.tables["Figure 1: coverage"] = pd.DataFrame(rows, columns=columns)
    report.notes.append(
        f"Each sequence has {ORBIT_STEPS:,} values. Both papers use a map to spread the first "
        "population evenly; an even spread puts 20% in the outer tenths."
    )


def _race(
    report: Reproduction, figure: str, suite: str, variant: str, **settings: Any
) -> pd.DataFrame:
    """Race over a suite. Draw each function's curves, and return all results in one table."""
    run = partial(compare_on_suite, suite, seed=report.seed, **settings)
    tables = {}
    for number, race in cached(digest("papers' race", suite, run.keywords), run).races.items():
        title = SUITES[suite][number].title
        tables[f"{number} {title}"] = race.table()
        caption = f"{title}, shifted" if settings["shifted"] else title
        report.drawings[f"{figure}: {number}, {variant}"] = Drawing("race", race, caption=caption)
    return pd.concat(tables, names=["function"]).reset_index()


def _by_method(tables: Mapping[str, pd.DataFrame], column: str) -> pd.DataFrame:
    """Return a row for each variant and function, with one statistic in a column a method."""
    return pd.DataFrame(
        {"run": variant, "function": name} | dict(zip(rows["method"], rows[column], strict=True))
        for variant, table in tables.items()
        for name, rows in table.groupby("function", sort=False)
    )


def _function_table() -> pd.DataFrame:
    rows = [
        (reading, number, problem.title, problem.limit, problem.minimum(N_VARIABLES))
        for reading in ("stated", "likely")
        for number, problem in SUITES[f"idbo-{reading}"].items()
    ]
    return pd.DataFrame(rows, columns=["set", "number", "function", "range (±)", "minimum"])


def _budget_note(budget: Mapping[str, int]) -> str:
    return (
        f"Each method runs {budget['trials']} times in {budget['n_variables']} variables, with "
        f"{budget['population']} members and {budget['iterations']:,} iterations."
    )
