import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest, f, norm, ttest_1samp

from benchmarks.paired_test import EQUAL_METHODS, POWER_CASE, simulated_pair, told_apart
from fdcore.core.multiple_tests import holm
from fdcore.experiments.statistics import Tally, min_f_p_value, paired_p_value

TRIALS = 300


def tally(right, tested):
    return Tally.of(
        np.atleast_2d(right)[None], np.broadcast_to(tested, np.atleast_2d(right).shape)[None]
    )


@pytest.mark.parametrize(
    ("n_units", "repeats", "level", "scatter", "luck"),
    EQUAL_METHODS.values(),
    ids=EQUAL_METHODS,
)
def test_equal_methods_are_seldom_told_apart_and_intervals_cover_the_truth(
    n_units, repeats, level, scatter, luck, monkeypatch
):
    monkeypatch.setattr("fdcore.experiments.statistics.SIGN_PATTERNS", 999)
    random = np.random.default_rng(0)
    quantiles = norm.ppf((np.arange(10_000) + 0.5) / 10_000)
    truth = expit(level + np.sqrt(2 * scatter**2 + luck**2) * quantiles).mean()
    pairs = [simulated_pair(random, n_units, repeats, level, scatter, luck) for _ in range(TRIALS)]
    rejected = np.mean([paired_p_value(*pair) < 0.05 for pair in pairs])
    low, high = np.transpose([one.interval for pair in pairs for one in pair])
    covered = np.mean((low <= truth) & (truth <= high))
    assert rejected <= 0.05
    assert covered >= 0.9


def test_a_real_difference_is_found_and_a_further_repeat_costs_little_power():
    once, twice, five = (told_apart(9, repeats, *POWER_CASE, trials=60) for repeats in (1, 2, 5))
    assert twice > once - 0.2
    assert five > max(once, 0.85)


def test_min_f_is_clarks():
    by_unit, by_repeat = np.array([0.0, 1, 2, 3, 4, 8]), np.array([1.0, 3, 5])
    f1, f2 = (ttest_1samp(means, 0).statistic ** 2 for means in (by_unit, by_repeat))
    freedom = (f1 + f2) ** 2 / (f1**2 / 2 + f2**2 / 5)
    assert min_f_p_value(by_unit, by_repeat) == pytest.approx(f.sf(f1 * f2 / (f1 + f2), 1, freedom))


def test_units_that_are_all_right_or_all_wrong_give_the_exact_mcnemar_test():
    first, second = np.array([1] * 8 + [0] + [1] * 5), np.array([0] * 8 + [1] + [1] * 5)
    found = paired_p_value(tally(30 * first, 30), tally(30 * second, 30))
    assert found == pytest.approx(binomtest(8, 9).pvalue)


def test_repeats_and_windows_add_no_units():
    right = np.array([9, 10, 8, 10, 7, 10])
    once, often = tally(right, 10), tally(np.tile(100 * right, (20, 1)), 1000)
    assert often.interval == pytest.approx(once.interval)
    assert paired_p_value(often, tally(np.zeros((20, 6)), 1000)) == pytest.approx(2 / 64)
    few = tally(np.full((20, 5), 1000), 1000)
    assert few.interval is None
    assert np.isnan(paired_p_value(few, tally(np.zeros((20, 5)), 1000)))


def test_holm_steps_down_and_never_falls():
    found = holm(np.array([0.01, 0.04, 0.03, 0.005, np.nan]))
    assert found == pytest.approx([0.03, 0.06, 0.06, 0.02, np.nan], nan_ok=True)
