"""Northern goshawk optimization."""

import numpy as np

from fdcore.optimizers.loop import Search

CHASE_RADIUS = 0.02


def ngo(search: Search) -> None:
    """Northern goshawk optimization (Dehghani, Hubálovský and Trojovský, 2021).

    Each of the (members, variables) positions X makes two moves, each kept only if better:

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
        towards = hawks[prey] - rng.integers(1, 3, (search.size, 1)) * hawks
        heading = np.where((values[prey] < values)[:, None], towards, hawks - hawks[prey])
        search.try_moves(hawks, values, hawks + rng.random(search.shape) * heading)
        radius = CHASE_RADIUS * (1 - progress)
        search.try_moves(hawks, values, hawks * (1 + radius * rng.uniform(-1, 1, search.shape)))
