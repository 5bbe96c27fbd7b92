"""Intervals and paired tests for methods that were run several times on the same recordings.

Repeats reuse the recordings, so they add no units. They add a second source of variance: the
seed, which moves the scores of all units together.
"""

from dataclasses import dataclass

import numpy as np

from fdcore.core.checks import Floats
from fdcore.pipeline.scores import MIN_UNITS, mean_interval

SIGN_PATTERNS = 9999


@dataclass(frozen=True, eq=False)
class Tally:
    """One method's shares of the test windows, as (repeats, units). A row of `tested` sums to 1."""

    right: Floats
    tested: Floats

    @classmethod
    def of(cls, right: Floats, tested: Floats) -> "Tally":
        """Take counts as (tasks, repeats, units). Each task weighs the same."""
        totals = tested.sum(axis=-1, keepdims=True)
        return cls((right / totals).mean(axis=0), (tested / totals).mean(axis=0))

    @property
    def accuracies(self) -> Floats:
        """Each repeat's accuracy."""
        return self.right.sum(axis=1)

    @property
    def weights(self) -> Floats:
        return self.tested.mean(axis=0)

    @property
    def unit_scores(self) -> Floats:
        return self.right.mean(axis=0) / self.weights

    @property
    def interval(self) -> tuple[float, float] | None:
        luck = _variance_of_mean(self.accuracies)
        return mean_interval(self.unit_scores, self.weights, added_variance=luck)


def paired_p_value(first: Tally, second: Tally) -> float:
    """Test that two methods have the same mean accuracy over units and seeds. NaN if too few units.

    One repeat allows only a permutation test, which flips the signs of the units' differences.
    With more, Clark's min F′ must reject too, which takes both units and repeats as random.
    """
    from scipy.stats import permutation_test

    if len(first.weights) < MIN_UNITS:
        return np.nan
    gaps = (first.unit_scores - second.unit_scores) * (first.weights + second.weights) / 2
    # Ties change no sum. Sorting keeps the order of the recordings out of a sampled p-value.
    untied = np.sort(gaps[np.abs(gaps) > 1e-12])
    if len(untied) < 2:
        return 1.0
    flipped = permutation_test(
        (untied,), np.sum, permutation_type="samples", n_resamples=SIGN_PATTERNS, batch=1000, rng=0
    )
    by_repeat = first.accuracies - second.accuracies
    if _variance_of_mean(by_repeat) < 1e-24:  # Every repeat gave the same difference.
        return float(flipped.pvalue)
    return max(float(flipped.pvalue), min_f_p_value(len(gaps) * gaps, by_repeat))


def min_f_p_value(by_unit: Floats, by_repeat: Floats) -> float:
    """Test that a mean difference is zero, given its means in each unit and in each repeat.

    With F₁ and F₂ the squares of Student's t over each, min F′ is F₁F₂ / (F₁ + F₂), and its degrees
    of freedom are Satterthwaite's. Clark (1973), J. Verbal Learn. Verbal Behav. 12, 335.
    """
    from scipy.stats import f

    variances = np.array([_variance_of_mean(by_unit), _variance_of_mean(by_repeat)])
    freedom = variances.sum() ** 2 / (variances**2 / [len(by_unit) - 1, len(by_repeat) - 1]).sum()
    return float(f.sf(by_unit.mean() ** 2 / variances.sum(), 1, freedom))


def _variance_of_mean(values: Floats) -> float:
    return float(values.var(ddof=1) / len(values)) if len(values) > 1 else 0.0
