"""The gorilla troops optimizer, and OLGTO, which changes it in four places.

With s the share of the search that is done, these depart from the OLGTO paper's printed text:

- It gives β as 0.3 in §2.1 and 3 in §2.3, and W as 0.5. GTO's code has β = 3 and W = 0.8, which are
  the defaults here. Its Figure 2 needs `options={"w": 0.5}`.
- It swaps the ranges of l and r₄, which are [−1, 1] and [0, 1].
- The third case of eqs. 1 and 18 misplaces a bracket and loses an index.
- The powers g and 1/g of eq. 8 cancel, which leaves the absolute mean.
- It calls W of eq. 14 a step weight, but W's only role in GTO is as a threshold on C.
- Lévy flight follows exploitation in §2.2, and is part of it in §2.2.4, which gives the equations.
  So eq. 21 replaces eq. 7. C never reaches W after s = 0.56, so no Lévy step is taken late.

One thing differs from GTO's own program. A restart draws a number for each coordinate, because one
number reaches only the diagonal. On a shifted sphere in 30 variables, with 30 members and 150
iterations, this lowers GTO's median over 300 runs from 259 to 192.
"""

from typing import Annotated

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.settings import setting
from fdcore.optimizers.chaos import levy_steps, logistic_map
from fdcore.optimizers.loop import Search

FIRST_THRESHOLD, LAST_THRESHOLD = 1.5, 0.4

Threshold = Annotated[float, setting("Threshold w", "Above it, gorillas follow the best.", ge=0)]
Migration = Annotated[float, setting("Migration chance p", "Of a move to a random point.", ge=0)]
StepScale = Annotated[float, setting("Step scale β", "Of the competing move.", ge=0)]


def gto(search: Search, *, w: Threshold = 0.8, p: Migration = 0.03, beta: StepScale = 3.0) -> None:
    """Artificial gorilla troops optimizer (Abdollahzadeh, Gharehchopogh and Mirjalili, 2021).

    Each iteration draws C = (1 + cos 2U)(1 − s) and L = C·U(−1, 1), then gives each of the
    (members, variables) positions X two candidates G, each kept only if it is better:

    - Explore: a random point with probability `p`; otherwise, evenly, (U − C)X_r + L·Z·X
      with Z in (−C, C), or X − L[L(X − G_a) + U(X − G_b)].
    - Exploit: if C ≥ `w`, follow the best, X + L·|mean G|·(X − best); otherwise compete,
      best − (best − X)(2U − 1)·`beta`·E, with E normal.

    Example: `minimize(f, bounds, method="gto", options={"w": 0.5})`.
    """
    olgto(
        search,
        chaotic_start=False,
        falling_threshold=False,
        osprey_move=False,
        levy_flight=False,
        w=w,
        p=p,
        beta=beta,
    )


def olgto(
    search: Search,
    *,
    chaotic_start: Annotated[bool, setting("Chaotic start", "From a logistic orbit.")] = True,
    falling_threshold: Annotated[bool, setting("Falling threshold", "In place of w.")] = True,
    osprey_move: Annotated[bool, setting("Osprey move", "While exploring.")] = True,
    levy_flight: Annotated[bool, setting("Lévy flight", "In place of following.")] = True,
    w: Threshold = 0.8,
    p: Migration = 0.03,
    beta: StepScale = 3.0,
) -> None:
    """GTO with osprey and Lévy moves, from the OLGTO-VMD-SVM paper (eqs. 11–21).

    - `chaotic_start` fills the (members, variables) positions from one logistic orbit.
    - `falling_threshold` replaces `w` with 1.5 − 1.1s.
    - `osprey_move` replaces the second exploring move with X_r + U(X − I·X_r), I in {1, 2}.
    - `levy_flight` replaces following with best + Lévy·(best − X).

    Example: `minimize(f, bounds, method="olgto", options={"levy_flight": False})`.
    """
    rng = search.rng
    if chaotic_start:
        orbit = logistic_map(search.size * len(search.space), seed=int(rng.integers(2**63)))
        troop = search.space.spread(orbit.reshape(search.shape))
    else:
        troop = search.uniform()
    values = search.evaluate(troop)
    candidates = troop.copy()
    for progress in search.iterate(troop):
        reach = (1 + np.cos(2 * rng.random())) * (1 - progress)
        lead = reach * rng.uniform(-1, 1)
        if osprey_move:
            visits = osprey_visits(rng, troop)
        else:
            visits = gorilla_visits(rng, troop, reach, lead)
        explore(search, troop, candidates, visits, lead=lead, restart_chance=p)
        search.try_moves(troop, values, candidates)

        if falling_threshold:
            w = FIRST_THRESHOLD - (FIRST_THRESHOLD - LAST_THRESHOLD) * progress
        if reach < w:
            candidates = compete(rng, troop, search.best, beta)
        elif levy_flight:
            candidates = search.best + levy_steps(rng, search.shape) * (search.best - troop)
        else:
            follow(troop, candidates, search.best, lead)
        search.try_moves(troop, values, candidates)


def gorilla_visits(rng: np.random.Generator, troop: Floats, reach: float, lead: float) -> Floats:
    hosts = troop[rng.integers(len(troop), size=len(troop))]
    wander = rng.uniform(-reach, reach, troop.shape) * troop
    return (rng.random((len(troop), 1)) - reach) * hosts + lead * wander


def osprey_visits(rng: np.random.Generator, troop: Floats) -> Floats:
    hosts = troop[rng.integers(len(troop), size=len(troop))]
    column = (len(troop), 1)
    return hosts + rng.random(column) * (troop - rng.integers(1, 3, column) * hosts)


def explore(
    search: Search,
    troop: Floats,
    candidates: Floats,
    visits: Floats,
    *,
    lead: float,
    restart_chance: float,
) -> None:
    """Overwrite the candidates member by member: later members must see the earlier ones' moves."""
    rng, size = search.rng, search.size
    restarts = rng.random(size) < restart_chance
    migrates = ~restarts & (rng.random(size) < 0.5)
    moves = np.where(restarts[:, None], search.uniform(), visits)
    guides = rng.integers(size, size=(size, 2)).tolist()
    pulls = rng.random(size).tolist()
    for member in np.flatnonzero(migrates).tolist():
        first, second = (
            (moves if guide < member else candidates)[guide] for guide in guides[member]
        )
        here = troop[member]
        moves[member] = here - lead * (lead * (here - first) + pulls[member] * (here - second))
    candidates[:] = moves


def follow(troop: Floats, candidates: Floats, best: Floats, lead: float) -> None:
    """Overwrite the candidates member by member, keeping their mean current."""
    steps = lead * (troop - best) / len(troop)
    total = candidates.sum(axis=0)
    with np.errstate(over="ignore", invalid="ignore"):  # In a wide box the mean can run away.
        for here, step, candidate in zip(troop, steps, candidates, strict=True):
            move = here + np.abs(total) * step
            total += move - candidate
            candidate[:] = move


def compete(rng: np.random.Generator, troop: Floats, best: Floats, beta: float) -> Floats:
    column = (len(troop), 1)
    violence = rng.standard_normal(troop.shape)
    violence = np.where(rng.random(column) < 0.5, violence, violence[:, :1])
    return best - (best - troop) * rng.uniform(-1, 1, column) * beta * violence
