"""The level and the power of the paired test, on simulated scores. It runs only by name."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from benchmarks.harness import Figure
from fdcore.experiments.statistics import Tally, paired_p_value

# Units, repeats, and in log-odds the mean level, the units' scatter and the luck of a repeat.
EQUAL_METHODS = {
    "ordinary": (8, 1, 1.0, 1.0, 0),
    "nearly perfect": (8, 5, 6.0, 3.0, 0),
    "lucky draws": (9, 5, 1.0, 0.2, 0.5),
    "more units": (16, 3, 2.0, 1.5, 0.3),
}
# Level, scatter, luck, and a lead that is worth 13 points of accuracy.
POWER_CASE = (0.5, 0.2, 0.1, 0.62)


def measure() -> Iterator[Figure]:
    for name, case in EQUAL_METHODS.items():
        yield Figure(f"False differences, {name}", 100 * told_apart(*case), "%", at_most=5)
    for repeats in (1, 2, 3):
        share = told_apart(9, repeats, *EQUAL_METHODS["lucky draws"][2:])
        yield Figure(f"False differences, lucky draws, {repeats} repeats", 100 * share, "%")
    level, scatter, usual_luck, lead = POWER_CASE
    for luck in (0, usual_luck):
        for repeats in (1, 2, 3, 5):
            share = told_apart(9, repeats, level, scatter, luck, lead)
            yield Figure(f"Power, luck {luck}, {repeats} repeats", 100 * share, "%")


def told_apart(n_units: int, repeats: int, *logits: float, trials: int = 1000) -> float:
    random = np.random.default_rng(0)
    pairs = (simulated_pair(random, n_units, repeats, *logits) for _ in range(trials))
    return float(np.mean([paired_p_value(*pair) < 0.05 for pair in pairs]))


def simulated_pair(
    random: np.random.Generator,
    n_units: int,
    repeats: int,
    level: float,
    scatter: float,
    luck: float,
    lead: float = 0.0,
) -> list[Tally]:
    """Two methods on unequal recordings, whose windows tend to be right or wrong together.

    A recording has a difficulty for both methods and one for each. A repeat has its luck.
    """
    windows = random.integers(10, 80, n_units)
    shared = level + scatter * random.normal(size=n_units)
    logits = shared + scatter * random.normal(size=(2, 1, n_units))
    logits = logits + luck * random.normal(size=(2, repeats, 1)) + [[[lead]], [[0]]]
    tested = np.broadcast_to(windows, (1, repeats, n_units))
    return [Tally.of(random.binomial(tested, expit(own)), tested) for own in logits]
