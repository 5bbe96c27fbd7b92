"""The whale optimization algorithm.

Unlike in the authors' program, all whales move at once, so that they can be evaluated as a batch,
and the last moves are evaluated, so that every method has as many iterations.
"""

import numpy as np

from fdcore.optimizers.loop import Search


def woa(search: Search) -> None:
    """Whale optimization algorithm (Mirjalili and Lewis, 2016).

    Each of the (members, variables) positions X draws A = 2(1 − s)(2U − 1) and C = 2U.
    Half encircle, P − A·|C·P − X|, where P is the best. If |A| ≥ 1, each coordinate of P
    comes from a random whale of its own instead.
    Half spiral, best + |best − X|·e^l·cos 2πl, with l between −1 − s and 1.

    Example: `minimize(f, bounds, method="woa")`.
    """
    rng, column = search.rng, (search.size, 1)
    whales = search.uniform()
    search.evaluate(whales)
    for progress in search.iterate(whales, count_from=0):
        stride = 2 * (1 - progress) * rng.uniform(-1, 1, column)
        strangers = np.take_along_axis(whales, rng.integers(search.size, size=search.shape), axis=0)
        prey = np.where(np.abs(stride) < 1, search.best, strangers)
        circles = prey - stride * np.abs(rng.uniform(0, 2, column) * prey - whales)
        turn = rng.uniform(-1 - progress, 1, column)
        distance = np.abs(search.best - whales)
        spirals = search.best + distance * np.exp(turn) * np.cos(2 * np.pi * turn)
        whales[:] = np.where(rng.random(column) < 0.5, circles, spirals)
        search.evaluate(whales)
