"""Northern goshawk optimization."""

import numpy as np

from fdcore.core.checks import Ints
from fdcore.optimizers.loop import Search

CHASE_RADIUS = 0.02


def ngo(search: Search) -> None:
    """Northern goshawk optimization (Dehghani, Hubálovský and Trojovský, 2021).

    Each of the (members, variables) positions X in turn makes two moves, each kept if better:

    - Strike at a random member P: X + U(P − I·X) with I in {1, 2} if P is fitter,
      otherwise X + U(X − P).
    - Chase: X(1 + 0.02(1 − s)(2U − 1)).

    Example: `minimize(f, bounds, method="ngo")`.
    """
    rng = search.rng
    hawks = search.uniform()
    values = search.evaluate(hawks)
    for progress in search.iterate(hawks):
        prey = rng.integers(search.size, size=search.size)
        strides, factors = rng.random(search.shape), rng.integers(1, 3, (search.size, 1))
        chases = 1 + CHASE_RADIUS * (1 - progress) * rng.uniform(-1, 1, search.shape)
        # Row `i` holds hawk i before its turn, and row `size + i` after it.
        places, scores = np.vstack([hawks, hawks]), np.tile(values, 2)
        targets = prey + search.size * (prey < np.arange(search.size))
        for wave in waves(prey):
            here, here_values, target = hawks[wave], values[wave], places[targets[wave]]
            is_fitter = (scores[targets[wave]] < here_values)[:, None]
            heading = np.where(is_fitter, target - factors[wave] * here, here - target)
            search.try_moves(here, here_values, here + strides[wave] * heading)
            search.try_moves(here, here_values, here * chases[wave])
            places[search.size + wave], scores[search.size + wave] = here, here_values
        hawks[:], values[:] = places[search.size :], scores[search.size :]


def waves(prey: Ints) -> list[Ints]:
    """Group the hawks into batches that give the same result as taking turns one by one.

    A hawk waits only for its prey, and only if the prey's turn comes before its own.
    """
    levels: list[int] = []
    for hawk, target in enumerate(prey.tolist()):
        levels.append(levels[target] + 1 if target < hawk else 0)
    return [np.flatnonzero(np.equal(levels, level)) for level in range(max(levels) + 1)]
