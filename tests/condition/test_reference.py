import numpy as np
import pytest
from scipy import stats

from fdcore.condition.reference import Reference, Slope

NOISE = np.random.default_rng(0).normal(size=(400, 3))


def test_without_conditions_a_deviation_is_a_standard_score():
    values = NOISE * [1, 5, 0.1] + [0, 7, -2]
    assert Reference.fit(values).deviations(values) == pytest.approx(stats.zscore(values, ddof=1))


def test_the_scatter_may_be_given_or_bounded():
    assert Reference.fit([[1.0, 2.0]], scatter=[2, 4]).deviations([5, 0]).tolist() == [2, -0.5]
    assert Reference.fit(np.ones((5, 1)), least_scatter=0.5).deviations([2]).tolist() == [2]
    assert Reference.fit(np.ones((5, 1)), typical_scatter=2).scatter == pytest.approx(2**0.5)


def test_a_weak_belief_gives_least_squares():
    speeds = np.linspace(0, 6, 400)
    values = NOISE + np.outer(speeds, [0, 2, -1])
    reference = Reference.fit(values, speeds[:, None], slopes=[Slope(1, 1e3)])
    for feature, column in enumerate(values.T):
        line = stats.linregress(speeds, column)
        assert reference.expected([9])[feature] == pytest.approx(line.intercept + 9 * line.slope)
        error = reference.slope_covariance[feature, 0, 0] ** 0.5
        assert error == pytest.approx(line.stderr, rel=0.01)


def test_the_belief_decides_where_the_conditions_never_varied():
    reference = Reference.fit(NOISE, np.full((400, 1), 5.0), slopes=[Slope([1, 2, 3], 2)])
    assert reference.expected([7]) - reference.centre == pytest.approx([2, 4, 6])
    assert reference.uncertainty([7]) == pytest.approx([np.hypot(1, 4)] * 3, rel=0.01)


def test_wild_and_missing_values_do_no_harm():
    values = NOISE.copy()
    values[:10, 0], values[::2, 1], values[:, 2] = 1e6, np.nan, np.nan
    reference = Reference.fit(values, winsorised=0.15)
    assert reference.centre[:2] == pytest.approx([0, 0], abs=0.15)
    assert reference.scatter[:2] == pytest.approx([1, 1], abs=0.15)
    assert reference.counts.tolist() == [400, 200, 0]
    assert np.isnan(reference.deviations([0, 0, 0])[2])
