"""Both papers' races on test functions, and the chaotic maps that start their swarms."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fdcore.core.cache import cached, digest
from fdcore.core.progress import track
from fdcore.optimizers.chaos import cubic_map, logistic_map
from fdcore.optimizers.comparison import Variant, compare_optimizers
from fdcore.optimizers.functions import FUNCTION_SETS, TEST_FUNCTIONS, Problem
from fdcore.optimizers.race import Race
from fdcore.papers.published import FUNCTION_RESULTS
from fdcore.papers.reproduction import Drawing, Outputs

N_VARIABLES = 30
CUBIC_START = 0.3
ORBIT_STEPS = 2000
OLGTO_RIVALS: dict[str, Variant] = {
    "OLGTO": ("olgto", {}),
    "GTO": ("gto", {"w": 0.5}),
    **{name: (name.lower(), {}) for name in ("WOA", "DBO", "GWO", "NGO", "HHO")},
}
IDBO_RIVALS: dict[str, Variant] = {
    "IDBO": ("idbo", {"start": CUBIC_START}),
    **{name: (name.lower(), {}) for name in ("DBO", "GWO", "SSA")},
}
OLGTO_BUDGET = {"variables": N_VARIABLES, "population": 100, "iterations": 1000, "trials": 5}
IDBO_BUDGET = {"variables": N_VARIABLES, "population": 30, "iterations": 500, "trials": 10}
# In 30 variables, a short race ends before OLGTO has overtaken the fast starters.
OLGTO_QUICK = {"variables": 10, "population": 30, "iterations": 100, "trials": 3}
IDBO_QUICK = {"variables": N_VARIABLES, "population": 15, "iterations": 40, "trials": 2}
SHIFT_NOTE = (
    "A shifted function has its optimum moved away from the origin and the diagonal, "
    "towards which many swarms drift whatever they are minimising."
)


def olgto_functions(quick: bool, seed: int) -> Outputs:
    budget = OLGTO_QUICK if quick else OLGTO_BUDGET
    equal_cost = budget | {"max_evaluations": budget["population"] * (budget["iterations"] + 1)}
    outputs, summaries = Outputs(), []
    races = {
        "as published": (False, budget),
        "shifted": (True, budget),
        "equal evaluations": (False, equal_cost),
    }
    for variant, (shifted, settings) in races.items():
        part = _race_set("Figure 2", variant, "olgto", shifted, OLGTO_RIVALS, settings, seed)
        table = outputs.tables[f"Figure 2, {variant}"] = part.tables[variant]
        outputs.drawings |= part.drawings
        summaries.append(_by_method(table, "median", variant))
    outputs.tables = {
        "Figure 2: median final value": pd.concat(summaries, ignore_index=True)
    } | outputs.tables
    outputs.notes += [
        _budget_note(budget),
        "So few runs cannot separate seven methods by the rank test; compare the medians.",
        "The paper shows one run, in which OLGTO leads on both and solves F12 at iteration 579.",
        "GTO, OLGTO and NGO try two points a member in each iteration, so the race is repeated "
        f"at {equal_cost['max_evaluations']:,} evaluations for all.",
        SHIFT_NOTE,
    ]
    return outputs


def idbo_functions(quick: bool, seed: int) -> Outputs:
    budget = IDBO_QUICK if quick else IDBO_BUDGET
    printed = pd.DataFrame(
        [
            (number, method, *values)
            for number, row in FUNCTION_RESULTS.items()
            for method, values in row.items()
        ],
        columns=["function", "method", "best", "mean", "spread"],
    )
    outputs, summaries = Outputs(), [_by_method(printed, "mean", "published")]
    for shifted in (False, True):
        for reading in ("likely", "stated"):
            variant = f"{reading} functions" + ", shifted" * shifted
            part = _race_set(
                "Figure 3", variant, f"idbo-{reading}", shifted, IDBO_RIVALS, budget, seed
            )
            table = outputs.tables[f"Table 2, {variant}"] = part.tables[variant]
            outputs.drawings |= part.drawings
            summaries.append(_by_method(table, "mean", variant))
    outputs.tables = {
        "Table 2: mean final value": pd.concat(summaries, ignore_index=True),
        "Table 1: test functions": _function_table(),
        "Table 2, published": printed,
    } | outputs.tables
    outputs.notes += [
        _budget_note(budget),
        "The printed results do not fit the functions that the paper states, so the race also "
        "runs on the likely ones, which GWO's printed results point to.",
        SHIFT_NOTE,
    ]
    return outputs


def chaotic_maps(quick: bool, seed: int) -> Outputs:
    orbits = {
        "cubic (IDBO)": cubic_map(ORBIT_STEPS, start=CUBIC_START),
        "logistic (OLGTO)": logistic_map(ORBIT_STEPS, seed=seed),
        "uniform random": np.random.default_rng(seed).random(ORBIT_STEPS),
    }
    table = pd.DataFrame(
        [
            (name, orbit.min(), orbit.max(), 100 * np.mean(np.abs(orbit - 0.5) > 0.4))
            for name, orbit in orbits.items()
        ],
        columns=["sequence", "lowest", "highest", "in the outer tenths (%)"],
    )
    drawings = {
        f"{figure}: {name}": Drawing("orbits", {name: orbit})
        for figure, (name, orbit) in zip(
            ("Figure 1", "Equation 11", "Reference"), orbits.items(), strict=True
        )
    }
    note = (
        f"Each sequence has {ORBIT_STEPS:,} values. Both papers use a map to spread the first "
        "population evenly; an even spread puts 20% in the outer tenths."
    )
    return Outputs({"Figure 1: coverage": table}, drawings, [note])


def _race_set(
    figure: str,
    variant: str,
    function_set: str,
    shifted: bool,
    rivals: Mapping[str, Variant],
    budget: Mapping[str, Any],
    seed: int,
) -> Outputs:
    """Race on each function of a set. The one table is named after the variant."""
    tables, drawings = [], {}
    with track(f"Racing: {variant}", len(FUNCTION_SETS[function_set])) as task:
        for number, key in FUNCTION_SETS[function_set].items():
            problem = TEST_FUNCTIONS[key].shifted() if shifted else TEST_FUNCTIONS[key]
            race = _race(problem, rivals, budget, seed)
            table = race.table().reset_index()
            table.insert(0, "function", f"{number} {TEST_FUNCTIONS[key].title}")
            tables.append(table)
            drawings[f"{figure}: {number}, {variant}"] = Drawing(
                "comparison", race, caption=problem.title
            )
            task.advance()
    return Outputs({variant: pd.concat(tables, ignore_index=True)}, drawings)


def _race(
    problem: Problem, rivals: Mapping[str, Variant], budget: Mapping[str, Any], seed: int
) -> Race:
    settings = dict(budget)
    bounds = problem.bounds(settings.pop("variables"))
    run = partial(
        compare_optimizers, problem, bounds, methods=rivals, seed=seed, vectorized=True, **settings
    )
    return cached(digest("race", problem.title, rivals, budget, seed), run)


def _by_method(table: pd.DataFrame, column: str, variant: str) -> pd.DataFrame:
    """Return a row a function, with one statistic in a column a method."""
    return pd.DataFrame(
        {"run": variant, "function": name} | dict(zip(rows["method"], rows[column], strict=True))
        for name, rows in table.groupby("function", sort=False)
    )


def _function_table() -> pd.DataFrame:
    rows = [
        (reading, number, problem.title, problem.limit, problem.minimum(N_VARIABLES))
        for reading in ("stated", "likely")
        for number, key in FUNCTION_SETS[f"idbo-{reading}"].items()
        for problem in [TEST_FUNCTIONS[key]]
    ]
    return pd.DataFrame(rows, columns=["set", "number", "function", "range (±)", "minimum"])


def _budget_note(budget: Mapping[str, int]) -> str:
    return (
        f"Each method runs {budget['trials']} times in {budget['variables']} variables, with "
        f"{budget['population']} members and {budget['iterations']:,} iterations."
    )
