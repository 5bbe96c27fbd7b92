import numpy as np
import pytest
from scipy.optimize import rosen

from fdcore.optimizers.functions import TEST_FUNCTIONS

POINT = [1.0, -2.0, 3.0]
KNOWN = {
    "sphere": 14,
    "offset-sphere": 2.25 + 2.25 + 12.25,
    "schwefel-1.2": 1 + 1 + 4,
    "schwefel-2.21": 3,
    "schwefel-2.22": 6 + 6,
    "schwefel-2.26": -np.sin(1) + 2 * np.sin(2**0.5) - 3 * np.sin(3**0.5),
    "rosenbrock": rosen(POINT),
    "quartic": 1 + 32 + 243,
    "different-powers": 1 + 8 + 81,
    "ackley": 20 - 20 * np.exp(-0.2 * (14 / 3) ** 0.5),
    "penalized": np.pi / 3 * (10 + 0.25 * 6 + 0.0625 + 1),
}


@pytest.mark.parametrize("name", TEST_FUNCTIONS)
def test_a_known_value(name):
    assert TEST_FUNCTIONS[name](POINT) == pytest.approx(KNOWN[name])


def test_the_penalty_is_quartic_on_both_sides():
    values = TEST_FUNCTIONS["penalized"]([[15.0], [-17.0]])
    np.testing.assert_allclose(values, 16 * np.pi + 100 * np.array([5, 7]) ** 4)


@pytest.mark.parametrize("shifted", [False, True])
@pytest.mark.parametrize("name", TEST_FUNCTIONS)
def test_the_stated_minimum_is_the_minimum(name, shifted):
    problem = TEST_FUNCTIONS[name].shifted() if shifted else TEST_FUNCTIONS[name]
    best = problem.optimum(30)
    assert problem(best) == pytest.approx(problem.minimum(30), abs=1e-9)
    assert np.abs(best).max() < problem.limit
    assert len(set(best)) == (30 if shifted else 1)
    points = np.random.default_rng(0).uniform(-problem.limit, problem.limit, (5000, 2))
    assert problem(points).min() > problem.minimum(2)
    np.testing.assert_allclose(problem(points[:5]), [problem(point) for point in points[:5]])
