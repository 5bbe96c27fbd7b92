"""`minimize`: one entry to every optimizer."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, check_count
from fdcore.core.errors import InputError
from fdcore.core.progress import track
from fdcore.optimizers.loop import Search
from fdcore.optimizers.objective import Objective, compute_values
from fdcore.optimizers.result import SearchResult
from fdcore.optimizers.space import Space
from fdcore.optimizers.table import OPTIMIZERS, OptimizerLike

MAX_STORED_NUMBERS = 10**8


def minimize(
    f: Objective,
    bounds: ArrayLike,
    *,
    method: OptimizerLike = "olgto",
    population: int = 15,
    iterations: int = 20,
    seed: int = 0,
    integer: Sequence[int] = (),
    log: Sequence[int] = (),
    log_step: float | None = None,
    max_evaluations: int | None = None,
    options: Mapping[str, Any] | None = None,
    vectorized: bool = False,
    parallel: bool = False,
    name: str = "Searching",
) -> SearchResult:
    """Search a box for the point where `f` is smallest. No point is computed twice.

    Args:
        f: Takes a point of shape (variables,) in real units, with integers already whole, and
            returns a number. Infinity marks a point to avoid; NaN is an error.
        bounds: A (low, high) pair for each variable. Both ends can be reached.
        method: A name in `OPTIMIZERS`, or your own function that takes a `Search`.
        population: The members of the swarm.
        iterations: How often the swarm moves.
        seed: Seeds every random choice.
        integer: The indices of the variables that are whole numbers.
        log: The indices of those that are searched by their logarithm. A variable may be both.
        log_step: Rounds log variables to multiples of this many decades, so that a converged swarm
            does not compute points that hardly differ.
        max_evaluations: Takes the place of `iterations`: the method's schedule is stretched over
            this many candidates, repeats included.
        options: Settings of the method, such as `{"levy_flight": False}`.
        vectorized: Whether `f` takes (points, variables) and returns (points,).
        parallel: Whether the workers share each batch of new points. The result is the same.
        name: What the progress bar says.

    >>> best = minimize(lambda x: (x[0] - 1) ** 2 + x[1], [(-5, 5), (3, 10)], integer=[1])
    >>> best.x.round(2).tolist()
    [1.0, 3.0]
    """
    optimizer = OPTIMIZERS.find(method)
    settings = optimizer.check_options(options)
    if not callable(f):
        raise InputError(f"f must be a function of one point; got {type(f).__name__}.")
    space = Space(bounds, integer=integer, log=log, log_step=log_step)
    least = optimizer.min_population
    population = check_count(f"population for {optimizer.name}", population, least=least)
    iterations = check_count("iterations", iterations, least=0)
    if max_evaluations is not None:
        max_evaluations = check_count("max_evaluations", max_evaluations, least=population)
        # Every built-in method tries at least one candidate a member in each iteration.
        iterations = math.ceil(max_evaluations / population) - 1
    if (iterations + 1) * population * len(space) > MAX_STORED_NUMBERS:
        raise InputError(
            f"population × iterations × variables must stay under {MAX_STORED_NUMBERS:,}, "
            "because every point is remembered. Lower one of them."
        )
    rng = np.random.default_rng(check_count("seed", seed, least=0))
    compute = functools.partial(compute_values, f, vectorized=vectorized, parallel=parallel)
    with track(name, max_evaluations or iterations + 1) as task:
        search = Search(compute, task, space, population, iterations, max_evaluations, rng)
        optimizer.run(search, **settings)
        if not (search.spent and search.history):
            raise InputError(
                f"{optimizer.name} must score its points with search.evaluate(members), and move "
                "them inside `for progress in search.iterate(members)`."
            )
        search.finish()
    if search.best_value == np.inf:
        raise InputError(f"f was infinite at all {len(search.known)} points tried. Check bounds.")
    return SearchResult(
        x=space.to_points(search.best),
        fun=search.best_value,
        nfev=len(search.known),
        history=np.array(search.history),
        evaluations=np.array(search.evaluations),
        populations=_stack(search.populations),
        method=optimizer.name,
    )


def _stack(populations: list[Floats]) -> Floats:
    """Return (iterations, members, variables), with NaN where a population was smaller."""
    size = max(map(len, populations))
    stacked = np.full((len(populations), size, populations[0].shape[1]), np.nan)
    for rows, members in zip(stacked, populations, strict=True):
        rows[: len(members)] = members
    return stacked
