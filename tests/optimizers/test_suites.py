import math
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import rosen

from fdcore.core.errors import InputError, MissingExtraError
from fdcore.optimizers import cec
from fdcore.optimizers.comparison import compare_optimizers
from fdcore.optimizers.functions import TEST_FUNCTIONS
from fdcore.optimizers.race import Race
from fdcore.optimizers.suites import SUITES, compare_on_suite

SMALL = {"methods": ["pso", "random"], "trials": 2, "population": 6, "iterations": 2}


def made_of(rows):
    """Each row holds the mean final values of a, b and c on one function."""
    methods = tuple("abc")[: len(rows[0])]
    finals = np.array(rows, dtype=float)[..., None] + np.linspace(-0.1, 0.1, 5)
    races = [
        Race(methods, own[..., None], np.array([0]), "iteration", np.ones(own.shape))
        for own in finals
    ]
    return Race.over({f"F{number}": race for number, race in enumerate(races, 1)})


def test_ranks_and_tests_have_known_answers():
    found = made_of([[2 * k, k, 3 * k] for k in range(1, 9)])
    assert found.leader == "b"
    assert found.table()["mean rank"].tolist() == [2, 1, 3]
    assert found.friedman_p == pytest.approx(math.exp(-8))  # χ² is 16, with two degrees.
    np.testing.assert_allclose(found.p_values, [3 * 2 / 2**8, np.nan, 3 * 2 / 2**8])
    assert "none" in found.summary().values()
    assert [line.y[-1] for line in found.plot().data] == [2, 1, 3]


def test_a_huge_value_counts_once_and_ties_share_a_rank():
    table = made_of([[1, 2], [1, 2], [1e9, 2], [5, 5]]).table()
    assert table.loc["a"][:2].tolist() == [1.375, 3]
    assert table.loc["b"][:5].tolist() == [1.625, 2, 1, 1, 2]


@pytest.mark.filterwarnings("error")
def test_methods_that_always_tie_are_not_told_apart():
    found = made_of([[1, 1, 1]] * 3)
    assert found.friedman_p == 1
    assert "b, c" in found.summary().values()


def test_a_suite_is_each_functions_own_race_shifted_and_less_its_minimum():
    found = compare_on_suite("idbo-stated", n_variables=3, **SMALL)
    problem = TEST_FUNCTIONS["schwefel-2.26"].shifted()
    alone = compare_optimizers(problem, problem.bounds(3), **SMALL)
    np.testing.assert_allclose(found.races["F4"].errors, alone.curves + 3 * 418.9828872724338)
    assert found.ranks.shape == (6, 2)
    assert "mean rank" in pickle.loads(pickle.dumps(found))._repr_html_()


def test_budgets_are_equal_by_default_and_solved_functions_tie():
    found = compare_on_suite("olgto", methods=["gto", "dbo"], n_variables=2, trials=2)
    assert (found.races["F6"].evaluations == 5000).all()
    assert found.ranks.loc["F6"].tolist() == [1.5, 1.5]


def test_a_function_that_the_shift_turns_into_another_counts_once():
    plain = compare_on_suite(shifted=False, **SMALL)
    shifted = compare_on_suite(**SMALL)
    assert set(plain.races) - set(shifted.races) == {"offset-sphere"}
    assert not shifted.means.round(6).duplicated().any()
    assert list(compare_on_suite("olgto", **SMALL).races) == ["F6", "F12"]


def test_a_race_has_a_suites_floor_and_states_unequal_budgets():
    ackley, methods = TEST_FUNCTIONS["ackley"], ["gto", "olgto", "idbo"]
    budget = {"methods": methods, "population": 30, "iterations": 100, "trials": 4}
    alone = compare_optimizers(ackley, ackley.bounds(30), vectorized=True, **budget)
    assert 0 < alone.values.min() <= alone.values.max() < 1e-8
    suite = compare_on_suite({"ackley": ackley}, n_variables=30, shifted=False, **budget)
    expected = (
        "gto, olgto and idbo tie for the best rank. "
        "The budgets are unequal: gto and olgto got up to 2.0 times the evaluations of the rest."
    )
    assert alone.verdict == suite.verdict == expected
    assert "unequal" not in compare_on_suite("olgto", max_evaluations=60, **SMALL).verdict


def test_own_functions_and_own_methods():
    def corner(search):
        members = np.array([search.space.lower])
        search.evaluate(members)
        search.record(members)

    suite = {"slope": (lambda x: x[0] + x[1], [(-2, 1)] * 2), "sphere": TEST_FUNCTIONS["sphere"]}
    found = compare_on_suite(suite, **SMALL | {"methods": [corner, "random"]})
    assert found.means.loc["slope", "corner"] == -4
    assert found.ranks["corner"].tolist() == [1, 2]
    assert len(found.plot().data) == 2


@pytest.mark.parametrize(
    ("suite", "message"),
    [("cec", "one of classical"), ({}, "dict of functions"), ({"mine": sum}, "'mine' must be")],
)
def test_bad_suites_are_explained(suite, message):
    with pytest.raises(InputError, match=message):
        compare_on_suite(suite)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ioh", None)
    cec._load.cache_clear()
    with pytest.raises(MissingExtraError, match="'cec' extra"):
        compare_on_suite("cec2022")


@pytest.fixture
def ioh():
    return pytest.importorskip("ioh")


@pytest.mark.parametrize("n_variables", [10, 20])
def test_cec_functions_have_the_competitions_minima(ioh, n_variables):
    minima = [300, 400, 600, 800, 900, 1800, 2000, 2200, 2300, 2400, 2600, 2700]
    points = np.random.default_rng(0).uniform(-100, 100, (2, 3, n_variables))
    for problem, minimum in zip(SUITES["cec2022"].values(), minima, strict=True):
        assert problem(problem.optimum(n_variables)) == pytest.approx(minimum)
        assert problem.minimum(n_variables) == minimum < problem(points).min()
        assert problem(points)[1, 2] == pickle.loads(pickle.dumps(problem))(points[1, 2])


def test_cec_functions_follow_their_formulas(ioh):
    folder = Path(ioh.__file__).parent / "static" / "cec_transformations" / "2022"
    x = np.random.default_rng(0).uniform(-100, 100, 10)

    def turned(number):
        shift = np.loadtxt(folder / f"shift_data_{number}.txt")[:10]
        return np.loadtxt(folder / f"M_{number}_D10.txt") @ (x - shift)

    weighted, small = np.arange(1, 11) @ turned(1) / 2, 0.0512 * turned(4)
    expected = {
        "F1": 300 + turned(1) @ turned(1) + weighted**2 + weighted**4,
        "F2": 400 + rosen(0.02048 * turned(2) + 1),
        "F4": 800 + (small**2 - 10 * np.cos(2 * np.pi * small) + 10).sum(),
    }
    assert {name: SUITES["cec2022"][name](x) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("name", "value"), [("F3", 741.78), ("F5", 3843.94), ("F9", 4768.75)])
def test_cec_functions_have_the_values_of_the_organisers_code(ioh, name, value):
    assert SUITES["cec2022"][name](np.zeros(10)) == pytest.approx(value, abs=0.005)


def test_the_cec_suite_races_in_one_call_and_refuses_other_sizes(ioh):
    found = compare_on_suite("cec2022", **SMALL)
    assert found.means.shape == (12, 2)
    assert (found.means > 0).all(axis=None)
    with pytest.raises(InputError, match="F6 is defined for 10 or 20 variables; got 2"):
        compare_on_suite("cec2022", n_variables=2)
