"""The dung beetle optimizer, and IDBO, which changes its start and its thieves.

The roles scale with the population, so that a small one works. These depart from the IDBO paper's
printed text:

- It gives no dancing, role sizes or R, so they are DBO's own. One iteration in ten dances, and the
  roles take 6, 6, 7 and 11 of 30 beetles.
- Eq. 11 has 1 − R in both bounds, which would make the patch a point. The upper one has 1 + R.
- Eq. 20 puts the whole denominator inside Γ. The usual form gives σ = 0.6966.
- Eq. 22 is left out, since it is a rule of sparrow search that nothing else uses.

Eq. 23 is as printed. It multiplies the best position by a step near 0, so thieves gather at the
origin. For VMD that means small K and α.
"""

from typing import Annotated

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.settings import setting
from fdcore.optimizers.chaos import cubic_map, levy_steps
from fdcore.optimizers.loop import Search, keep_better
from fdcore.optimizers.space import Space

# Of 30 beetles, 6 roll, 6 breed, 7 forage and 11 steal.
ROLE_ENDS = (6 / 30, 12 / 30, 19 / 30)
DANCE_CHANCE = 0.1
LEVY_FACTOR = 0.01


def dbo(search: Search) -> None:
    """Dung beetle optimizer (Xue and Shen, 2023).

    Each beetle moves from its own best position p, of shape (variables,). X* is the best
    current position, Xb the best ever, and a patch is X(1 − R) to X(1 + R), with R = 1 − s.

    - Roll: p + 0.3|p − worst| ± 0.1·p_before, or dance: p + tan θ·|p − p_before|.
    - Breed: X* + U(p − low) + U(p − high), inside the patch of X*.
    - Forage: p + N(p − low) + U(p − high), with the patch of Xb.
    - Steal: Xb + 0.5·N(|p − X*| + |p − Xb|).

    Example: `minimize(f, bounds, method="dbo", population=30)`.
    """
    idbo(search, chaotic_start=False, levy_flight=False, adaptive_weight=False)


def idbo(
    search: Search,
    *,
    chaotic_start: Annotated[bool, setting("Chaotic start", "From a cubic orbit.")] = True,
    levy_flight: Annotated[bool, setting("Lévy flight", "Of the thieves.")] = True,
    adaptive_weight: Annotated[bool, setting("Adaptive weight", "It falls over time.")] = True,
    start: Annotated[float | None, setting("Start of the orbit", "Empty draws it.", ge=0)] = None,
) -> None:
    """Improved DBO, from the IDBO-VMD and t-SNE paper (eqs. 18–23).

    Thieves move to Lévy·Xb + 0.5·N(|p − X*| + |p − ω·Xb|).

    - `chaotic_start` fills the (members, variables) positions from one cubic orbit. It
      begins at a seeded draw, or at `start`; the paper's 0.3 gives every seed one population.
    - `levy_flight` multiplies Xb by 0.01 of a Lévy step, which pulls thieves to the origin.
    - `adaptive_weight` sets ω = tanh 2(1 − s) rather than 1.

    Example: `minimize(f, bounds, method="idbo", options={"start": 0.3})`.
    """
    rng, space = search.rng, search.space
    if chaotic_start:
        first = rng.uniform(0.01, 0.99) if start is None else start
        orbit = cubic_map(search.size * len(space), start=first)
        beetles = space.spread(orbit.reshape(search.shape))
    else:
        beetles = search.uniform()
    values = search.evaluate(beetles)
    homes, home_values, earlier_homes = beetles.copy(), values.copy(), beetles.copy()
    ends = [0, *(round(share * search.size) for share in ROLE_ENDS), search.size]
    rollers, breeders, foragers, thieves = map(slice, ends, ends[1:])
    for progress in search.iterate(beetles):
        best, worst = search.best, beetles[values.argmax()]
        if rng.random() < DANCE_CHANCE:
            beetles[rollers] = dance(rng, homes[rollers], earlier_homes[rollers])
        else:
            beetles[rollers] = roll(rng, homes[rollers], earlier_homes[rollers], worst)
        values[rollers] = search.evaluate(beetles[rollers])

        leader = beetles[values.argmin()].copy()
        beetles[breeders] = breed(rng, homes[breeders], leader, patch(space, leader, progress))
        beetles[foragers] = forage(rng, homes[foragers], patch(space, best, progress))
        weight = np.tanh(2 * (1 - progress)) if adaptive_weight else 1.0
        beetles[thieves] = steal(rng, homes[thieves], leader, best, weight, levy_flight)
        values[rollers.stop :] = search.evaluate(beetles[rollers.stop :])

        earlier_homes = homes.copy()
        keep_better(homes, home_values, beetles, values)


def roll(rng: np.random.Generator, homes: Floats, earlier: Floats, worst: Floats) -> Floats:
    heading = np.where(rng.random((len(homes), 1)) < 0.9, 1, -1)
    return homes + 0.3 * np.abs(homes - worst) + 0.1 * heading * earlier


def dance(rng: np.random.Generator, homes: Floats, earlier: Floats) -> Floats:
    degrees = rng.integers(1, 181, (len(homes), 1))
    slope = np.where(degrees % 90 == 0, 0, np.tan(np.radians(degrees)))
    return homes + slope * np.abs(homes - earlier)


def patch(space: Space, center: Floats, progress: float) -> tuple[Floats, Floats]:
    return space.clip(center * progress), space.clip(center * (2 - progress))


def breed(
    rng: np.random.Generator, homes: Floats, leader: Floats, nest: tuple[Floats, Floats]
) -> Floats:
    low, high = nest
    first, second = rng.random((2, *homes.shape))
    eggs = leader + first * (homes - low) + second * (homes - high)
    # Negative coordinates turn the patch inside out, and land on its `high` end.
    return np.minimum(np.maximum(eggs, low), high)


def forage(rng: np.random.Generator, homes: Floats, ground: tuple[Floats, Floats]) -> Floats:
    low, high = ground
    stride = rng.standard_normal((len(homes), 1))
    return homes + stride * (homes - low) + rng.random(homes.shape) * (homes - high)


def steal(
    rng: np.random.Generator,
    homes: Floats,
    leader: Floats,
    best: Floats,
    weight: float,
    levy_flight: bool,
) -> Floats:
    distance = np.abs(homes - leader) + np.abs(homes - weight * best)
    scatter = 0.5 * rng.standard_normal(homes.shape) * distance
    return scatter + (LEVY_FACTOR * levy_steps(rng, homes.shape) * best if levy_flight else best)
