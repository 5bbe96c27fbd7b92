"""Plain searches, which a swarm has to beat to be worth its cost."""

import itertools
import math
from typing import Any

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError
from fdcore.optimizers.loop import Search
from fdcore.optimizers.space import Space


def random_search(search: Search) -> None:
    """Draw (members, variables) fresh positions low + U(high − low) in each iteration.

    See Bergstra and Bengio (2012). Example: `minimize(f, bounds, method="random")`.
    """
    members = search.uniform()
    search.evaluate(members)
    for _ in search.iterate(members):
        members[:] = search.uniform()
        search.evaluate(members)


def grid_search(search: Search) -> None:
    """Visit the finest even grid that the budget allows, (members, variables) at a time.

    Both ends of each range are on the grid. The seed only shuffles the order of the visits.
    Example: `minimize(f, bounds, method="grid", max_evaluations=100)`.
    """
    budget = search.budget or search.size * (search.iterations + 1)
    grid = search.rng.permutation(finest_grid(search.space, budget))
    batches = iter(np.resize(grid, (search.iterations + 1, *search.shape)))
    members = next(batches)
    search.evaluate(members)
    for _ in search.iterate(members):
        members[:] = next(batches)
        search.evaluate(members)


def finest_grid(space: Space, budget: int) -> Floats:
    spans = space.high - space.low
    limits = np.where(space.integer | (spans == 0), spans + 1, np.inf)
    counts = [int(min(2, limit)) for limit in limits]
    if math.prod(counts) > budget:
        raise InputError(
            f"A grid over {len(space)} variables needs at least {math.prod(counts):,} evaluations "
            f"and has {budget:,}. Allow more, or use random search."
        )
    growing = set(range(len(space)))
    while growing:
        index = min(growing, key=counts.__getitem__)
        if counts[index] < limits[index] and (
            math.prod(counts) // counts[index] * (counts[index] + 1) <= budget
        ):
            counts[index] += 1
        else:
            growing.remove(index)
    return np.array(list(itertools.product(*map(space.axis, range(len(space)), counts))))


def differential_evolution(search: Search) -> None:
    """SciPy's differential evolution (Storn and Price, 1997), without its final polish.

    Each of the (members, variables) positions is crossed with best + F(X_a − X_b), with F
    from 0.5 to 1, and replaced if that is no worse. Example: `minimize(f, bounds, method="de")`.
    """
    from scipy import optimize

    def evaluate(columns: Floats) -> Floats:
        members = columns.T.copy()
        values = search.evaluate(members)
        if not search.history:
            search.record(members)
        return values

    def after_iteration(intermediate_result: Any) -> bool:
        search.record(search.space.clip(intermediate_result.population))
        return search.exhausted

    try:
        optimize.differential_evolution(
            evaluate,
            optimize.Bounds(search.space.lower, search.space.upper),
            init=search.uniform(),
            maxiter=search.iterations,
            tol=0,
            atol=-1,  # Like the others, it runs to the end even when all members agree.
            polish=False,
            updating="deferred",
            vectorized=True,
            callback=after_iteration,
            rng=search.rng,
        )
    except RuntimeError as error:
        # SciPy rewords every ValueError and TypeError that the function raises.
        if isinstance(error.__cause__, ValueError | TypeError):
            raise error.__cause__ from None
        raise
