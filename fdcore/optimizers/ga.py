"""A genetic algorithm for real variables.

There is no standard form. This one clips its children to the box.
"""

from typing import Annotated

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.settings import setting
from fdcore.optimizers.loop import Search

CrossoverChance = Annotated[float, setting("Crossover chance", "For each child.", ge=0, le=1)]
CrossoverIndex = Annotated[float, setting("Crossover index", "Larger stays closer.", ge=0)]
Mutations = Annotated[float, setting("Mutations", "On average, in each child.", ge=0)]
MutationIndex = Annotated[float, setting("Mutation index", "Larger stays closer.", ge=0)]


def ga(
    search: Search,
    *,
    crossover_chance: CrossoverChance = 0.9,
    crossover_index: CrossoverIndex = 15.0,
    mutations: Mutations = 1.0,
    mutation_index: MutationIndex = 20.0,
) -> None:
    """Genetic algorithm with the real-valued operators of Deb and Agrawal (1995).

    Each iteration breeds as many children as there are (members, variables) positions:

    - Select: each of a child's two parents P and Q is the fitter of two random members.
    - Cross: with `crossover_chance`, each coordinate of P has an even chance to become
      (P + Q)/2 ± β(P − Q)/2. This is simulated binary crossover; β is close to 1.
    - Mutate: on average, `mutations` coordinates move by δ times their range. This is
      polynomial mutation; δ is close to 0.
    - Survive: the best of parents and children together form the next population.

    A larger `crossover_index` or `mutation_index` keeps children closer to their parents.

    Example: `minimize(f, bounds, method="ga", options={"mutations": 2})`.
    """
    rng, shape = search.rng, search.shape
    members = search.uniform()
    values = search.evaluate(members)
    ranges = search.space.upper - search.space.lower
    for _ in search.iterate(members):
        first, second = (members[tournament_winners(rng, values)] for _ in range(2))
        crosses = (rng.random((search.size, 1)) < crossover_chance) & (rng.random(shape) < 0.5)
        children = np.where(crosses, binary_crossover(rng, first, second, crossover_index), first)
        mutates = rng.random(shape) < mutations / len(ranges)
        children += mutates * ranges * polynomial_steps(rng, shape, mutation_index)
        all_values = np.concatenate([values, search.evaluate(children)])
        survivors = all_values.argsort(kind="stable")[: search.size]
        members[:], values = np.concatenate([members, children])[survivors], all_values[survivors]


def tournament_winners(rng: np.random.Generator, values: Floats) -> np.ndarray:
    first, second = rng.integers(len(values), size=(2, len(values)))
    return np.where(values[first] <= values[second], first, second)


def binary_crossover(
    rng: np.random.Generator, first: Floats, second: Floats, index: float
) -> Floats:
    draws = rng.random(first.shape)
    spread = np.where(draws < 0.5, 2 * draws, 0.5 / (1 - draws)) ** (1 / (index + 1))
    side = np.where(rng.random(first.shape) < 0.5, -1, 1)
    return (first + second + side * spread * (first - second)) / 2


def polynomial_steps(rng: np.random.Generator, shape: tuple[int, ...], index: float) -> Floats:
    """Draw steps δ between −1 and 1, with a density in proportion to (1 − |δ|)^`index`."""
    draws = rng.uniform(-1, 1, shape)
    return np.sign(draws) * (1 - np.abs(draws) ** (1 / (index + 1)))
