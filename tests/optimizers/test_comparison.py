import math

import numpy as np
import pytest

from fdcore.core.errors import InputError
from fdcore.core.workers import threads
from fdcore.optimizers.comparison import ablations, compare_optimizers
from fdcore.optimizers.functions import TEST_FUNCTIONS
from fdcore.optimizers.race import Race

SPHERE = TEST_FUNCTIONS["sphere"].shifted()


def compare(**settings):
    small = {"population": 6, "iterations": 3, "vectorized": True}
    return compare_optimizers(SPHERE, SPHERE.bounds(4), **small | settings)


def made_of(**values):
    curves = np.array(list(values.values()), dtype=float)[..., None]
    return Race(tuple(values), curves, np.array([0]), "iteration", np.ones(curves.shape[:2]))


def test_ten_trials_are_ten_different_runs_and_the_same_ten_every_time():
    with threads(1):
        first = compare(methods=["olgto", "idbo"])
    with threads(2):
        np.testing.assert_array_equal(compare(methods=["olgto", "idbo"]).curves, first.curves)
    other = compare(methods=["olgto", "idbo"], seed=1)
    starts = np.hstack([first.curves[..., 0], other.curves[..., 0]])
    assert [len(set(row)) for row in starts] == [20, 20]


def test_equal_iterations_and_equal_evaluations():
    by_iterations = compare(methods=["gto", "gwo"], trials=2)
    assert by_iterations.table()["evaluations"].tolist() == [42, 24]
    assert by_iterations.curves.shape == (2, 2, 4)
    by_budget = compare(methods=["gto", "gwo", "hho"], trials=2, max_evaluations=100)
    assert (by_budget.evaluations == 100).all()
    assert by_budget.steps[[0, -1]].tolist() == [6, 100]
    assert (np.diff(by_budget.curves) <= 0).all()


def test_the_statistics_have_known_answers():
    found = made_of(middle=range(11, 16), low=range(1, 6), high=range(21, 26))
    exact = 2 / math.comb(10, 5)
    assert found.leader == "low"
    np.testing.assert_allclose(found.p_values, [3 * exact, np.nan, 3 * exact])
    np.testing.assert_allclose(found.table().loc["middle"][:5], [11, 13, 2.5**0.5, 13, 2])


def test_ties_and_tiny_values():
    tied = made_of(first=[0] * 5, second=[0] * 5)
    assert tied.p_values[1] == 1
    assert tied.table()["spread"].tolist() == [0, 0]
    assert "second" in tied.summary().values()
    spread = made_of(only=[1e-200, 3e-200]).table()["spread"].iloc[0]
    assert spread / 1e-200 == pytest.approx(2**0.5)


def test_ablations_turn_each_improvement_off_alone():
    found = compare(methods=ablations("idbo"), trials=2)
    assert found.methods[:2] == ("idbo", "idbo without chaotic start")
    assert len(found.methods) == 4


@pytest.mark.parametrize(
    "settings", [{"methods": []}, {"methods": "gto"}, {"methods": ["x"]}, {"trials": 1}]
)
def test_bad_settings(settings):
    with pytest.raises(InputError, match=r"method|optimizer|trials"):
        compare(**settings)
