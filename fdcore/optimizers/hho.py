"""Harris hawks optimization.

Unlike in the authors' program, all hawks move at once, so that they can be evaluated as a batch,
and the last moves are evaluated, so that every method has as many iterations. Dives are clipped to
the box, because a function need not be defined outside it.
"""

import numpy as np

from fdcore.core.checks import Floats
from fdcore.optimizers.chaos import levy_steps
from fdcore.optimizers.loop import Search, keep_better


def hho(search: Search) -> None:
    """Harris hawks optimization (Heidari and others, 2019).

    Each of the (members, variables) positions X draws the energy E = 2(1 − s)(2U − 1) and
    the jump J = 2U of the best position R. With M the mean position:

    - |E| ≥ 1, perch: evenly X_r − U|X_r − 2U·X|, or R − M − U(low + U(high − low)).
    - Otherwise half besiege: R − X − E|J·R − X| if |E| ≥ 0.5, else R − E|R − X|.
    - The others dive: Y = R − E|J·R − X|, with M for X if |E| < 0.5. If Y is no better
      they try Y + U·Lévy, and if that is no better they stay.

    Example: `minimize(f, bounds, method="hho")`.
    """
    rng, column = search.rng, (search.size, 1)
    hawks = search.uniform()
    values = search.evaluate(hawks)
    for progress in search.iterate(hawks, count_from=0):
        rabbit = search.best
        energy = 2 * (1 - progress) * rng.uniform(-1, 1, column)
        perches, soft = np.abs(energy) >= 1, np.abs(energy) >= 0.5
        dives = ~perches & (rng.random(column) < 0.5)
        jumped = rng.uniform(0, 2, column) * rabbit
        sieges = np.where(
            soft,
            rabbit - hawks - energy * np.abs(jumped - hawks),
            rabbit - energy * np.abs(rabbit - hawks),
        )
        swoops = rabbit - energy * np.abs(jumped - np.where(soft, hawks, hawks.mean(axis=0)))
        moves = np.where(perches, perch(search, hawks), np.where(dives, swoops, sieges))
        move_values = search.evaluate(moves)

        missed = dives[:, 0] & (move_values >= values)
        hawks[~missed], values[~missed] = moves[~missed], move_values[~missed]
        zigzags = moves + rng.random(search.shape) * levy_steps(rng, search.shape)
        retries, retry_values = zigzags[missed], np.full(search.size, np.inf)
        retry_values[missed] = search.evaluate(retries)
        zigzags[missed] = retries
        keep_better(hawks, values, zigzags, retry_values)


def perch(search: Search, hawks: Floats) -> Floats:
    rng, column = search.rng, (search.size, 1)
    others = hawks[rng.integers(search.size, size=search.size)]
    by_family = others - rng.random(column) * np.abs(others - rng.uniform(0, 2, column) * hawks)
    tree = rng.random(column) * search.space.spread(rng.random(column))
    return np.where(rng.random(column) < 0.5, by_family, search.best - hawks.mean(axis=0) - tree)
