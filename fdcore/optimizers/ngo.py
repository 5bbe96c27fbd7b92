"""Northern goshawk optimization."""

from collections import defaultdict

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
        for wave in waves(prey):
            here, here_values, targets = hawks[wave], values[wave], prey[wave]
            is_fitter = (values[targets] < here_values)[:, None]
            target = hawks[targets]
            heading = np.where(is_fitter, target - factors[wave] * here, here - target)
            search.try_moves(here, here_values, here + strides[wave] * heading)
            search.try_moves(here, here_values, here * chases[wave])
            hawks[wave], values[wave] = here, here_values


def waves(prey: Ints) -> list[Ints]:
    """Group the hawks into batches that give the same result as taking turns one by one.

    A hawk waits only for its prey, and only if the prey's turn comes first. Any other hawk is in
    the first wave, where it finds its prey unmoved.
    """
    levels: list[int] = []
    members = defaultdict(list)
    for hawk, target in enumerate(prey.tolist()):
        levels.append(levels[target] + 1 if target < hawk else 0)
        members[levels[-1]].append(hawk)
    return [np.array(wave) for wave in members.values()]
