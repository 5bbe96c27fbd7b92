"""The sparrow search algorithm.

Unlike in the authors' program, the roles scale with the population, so that a small one works.
"""

import numpy as np

from fdcore.core.checks import Floats
from fdcore.optimizers.loop import Search, keep_better

PRODUCER_SHARE = 0.2
SAFE_CHANCE = 0.8
MAX_SCOUTS = 20


def ssa(search: Search) -> None:
    """Sparrow search algorithm (Xue and Shen, 2020).

    Sparrows are ranked from 1 by their own best positions p, of shape (variables,).

    - The best fifth produce: p·exp(−rank / (U·T)), or in one iteration of five p + N.
    - The worse half scatter: N·exp((worst − p) / rank²). The others join the best current
      position X*: X* + mean(±|p − X*|).
    - Up to 20 scouts then move to best + N|p − best|; the best sparrow instead flees to
      p + (2U − 1)|p − worst| / (f − f_worst).

    Example: `minimize(f, bounds, method="ssa", population=30)`.
    """
    rng = search.rng
    sparrows = search.uniform()
    values = search.evaluate(sparrows)
    homes, home_values = sparrows.copy(), values.copy()
    n_producers = max(1, round(PRODUCER_SHARE * search.size))

    def fly(members: np.ndarray, moves: Floats) -> None:
        values[members] = search.evaluate(moves)
        sparrows[members] = moves

    for _ in search.iterate(sparrows):
        order = home_values.argsort(kind="stable")
        producers, others = order[:n_producers], order[n_producers:]
        worst = sparrows[order[-1]].copy()
        fly(producers, produce(rng, homes[producers], search.iterations))
        fly(others, scrounge(rng, homes[others], sparrows[values.argmin()], worst, search.size))
        scouts = rng.permutation(search.size)[:MAX_SCOUTS]
        fly(scouts, scout(rng, homes, home_values, worst)[scouts])
        keep_better(homes, home_values, sparrows, values)


def produce(rng: np.random.Generator, homes: Floats, iterations: int) -> Floats:
    column = (len(homes), 1)
    if rng.random() >= SAFE_CHANCE:
        return homes + rng.standard_normal(column)
    ranks = np.arange(1, len(homes) + 1)[:, None]
    return homes * np.exp(-ranks / ((1 - rng.random(column)) * iterations))


def scrounge(
    rng: np.random.Generator, homes: Floats, leader: Floats, worst: Floats, size: int
) -> Floats:
    ranks = np.arange(size - len(homes) + 1, size + 1)[:, None]
    with np.errstate(over="ignore"):  # An overflow lands on the edge of the box.
        scattered = rng.standard_normal(ranks.shape) * np.exp((worst - homes) / ranks**2)
    signs = 2 * rng.integers(2, size=homes.shape) - 1
    joined = leader + (signs * np.abs(homes - leader)).mean(axis=1, keepdims=True)
    return np.where(ranks > size / 2, scattered, joined)


def scout(rng: np.random.Generator, homes: Floats, values: Floats, worst: Floats) -> Floats:
    best, column = homes[values.argmin()], (len(homes), 1)
    gathered = best + rng.standard_normal(homes.shape) * np.abs(homes - best)
    with np.errstate(all="ignore"):  # Values may be infinite, or all the same.
        lead = values.min() - values.max() + 1e-50
        fled = homes + rng.uniform(-1, 1, column) * np.abs(homes - worst) / lead
    return np.where(values[:, None] > values.min(), gathered, fled)
