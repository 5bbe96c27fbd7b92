"""The grey wolf optimizer.

Unlike the authors' program, it evaluates the last moves, so that every method has as many
iterations. Its first leaders are the best three wolves, or one could be left at the origin.
"""

import numpy as np

from fdcore.core.checks import Floats
from fdcore.optimizers.loop import Search


def gwo(search: Search) -> None:
    """Grey wolf optimizer (Mirjalili, Mirjalili and Lewis, 2014).

    Each of the (members, variables) positions X moves to the mean of P − A·|C·P − X| over
    three leaders P. A = a(2U − 1) and C = 2U are drawn for each coordinate; a = 2(1 − s).

    Example: `minimize(f, bounds, method="gwo", population=30, iterations=500)`.
    """
    wolves = search.uniform()
    values = search.evaluate(wolves)
    ranks = values.argsort(kind="stable")[:3]
    leaders, leader_values = wolves[ranks], values[ranks].tolist()
    for progress in search.iterate(wolves, count_from=0):
        wolves[:] = hunt(search.rng, wolves, leaders, 2 * (1 - progress))
        promote(leaders, leader_values, wolves, search.evaluate(wolves))


def hunt(rng: np.random.Generator, wolves: Floats, leaders: Floats, reach: float) -> Floats:
    shape, prey = (3, *wolves.shape), leaders[:, None]
    distance = np.abs(rng.uniform(0, 2, shape) * prey - wolves)
    return (prey - rng.uniform(-reach, reach, shape) * distance).mean(axis=0)


def promote(leaders: Floats, leader_values: list[float], wolves: Floats, values: Floats) -> None:
    """Let each wolf take the place of the first leader it beats, who is not demoted."""
    for wolf, value in enumerate(values.tolist()):
        for rank, leader_value in enumerate(leader_values):
            if value < leader_value:
                leaders[rank], leader_values[rank] = wolves[wolf], value
            if value <= leader_value:
                break
