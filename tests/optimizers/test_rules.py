"""Each algorithm's moves against its twin, and its results against published ones."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from fdcore.core.progress import Task
from fdcore.optimizers.chaos import LEVY_SCALE, cubic_map, levy_steps, logistic_map
from fdcore.optimizers.comparison import compare_optimizers
from fdcore.optimizers.dbo import dance
from fdcore.optimizers.functions import TEST_FUNCTIONS
from fdcore.optimizers.loop import Search
from fdcore.optimizers.search import minimize
from fdcore.optimizers.space import Space
from fdcore.optimizers.suites import SUITES
from fdcore.optimizers.table import OPTIMIZERS
from tests.optimizers import twins

OLGTO = {"falling_threshold": True, "osprey_move": True, "levy_flight": True}
IDBO = {"levy_flight": True, "adaptive_weight": True}
VARIANTS = [
    *(
        (name, getattr(twins, name), {})
        for name in ("gto", "dbo", "gwo", "woa", "hho", "ngo", "ssa")
    ),
    ("gto", twins.gto, {"w": 0.5}),
    *(("olgto", twins.gto, OLGTO | off) for off in [{}, *({name: False} for name in OLGTO)]),
    *(("idbo", twins.dbo, IDBO | off) for off in [{}, *({name: False} for name in IDBO)]),
]


class Rigged(Search):
    """Starts from a given population, and turns the dice after each iteration."""

    start = None

    def uniform(self):
        return super().uniform() if self.history else self.start.copy()

    def record(self, members):
        self.rng.turn += bool(self.history)
        super().record(members)


@pytest.mark.parametrize("offset", [0, 3, 6, 9])
@pytest.mark.parametrize(("method", "twin", "options"), VARIANTS)
def test_moves_match_the_member_by_member_twin(method, twin, options, offset):
    start = np.random.default_rng(offset).uniform(-twins.LIMIT, twins.LIMIT, (30, 3))
    seen = []

    def compute(points):
        seen.extend(points)
        return twins.bowl(points).tolist()

    search = Rigged(
        compute,
        Task("", 0),
        Space([(-twins.LIMIT, twins.LIMIT)] * 3),
        size=30,
        iterations=twins.ITERATIONS,
        budget=None,
        rng=twins.Dice(30, 3, offset),
    )
    search.start = start
    plain_start = {"chaotic_start": False} if OPTIMIZERS[method].switches else {}
    OPTIMIZERS[method].run(search, **options, **plain_start)

    dice, judge = twins.Dice(30, 3, offset), twins.Judge()
    for member in start:
        judge(member)
    expected = twin(start.copy(), dice, judge, **options)
    for ours, theirs in zip(search.populations[1:], expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)
        dice.turn += 1
    # Rejected candidates leave no mark on the population, so they are compared too.
    distances = cdist(seen, judge.seen)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-6


def test_dancers_turn_by_a_tangent_and_stay_put_at_right_angles():
    dice, homes = twins.Dice(30, 3, offset=0), np.array([[1.0, 2, 3]])
    expected = homes + np.tan(np.radians(20)) * np.array([1, 0, 1])
    np.testing.assert_allclose(dance(dice, homes, np.full((1, 3), 2.0)), expected)
    moves = dance(np.random.default_rng(0), np.ones((5000, 1)), np.zeros((5000, 1)))
    assert np.abs(moves - 1).max() == pytest.approx(np.tan(np.radians(89)))


def test_chaotic_starts_fill_the_population_row_by_row():
    def start(method, **settings):
        result = minimize(sum, [(0, 1)] * 3, method=method, iterations=0, **settings)
        return result.populations[0].ravel()

    logistic, cubic = start("olgto"), start("idbo")
    np.testing.assert_allclose(logistic[1:], 4 * logistic[:-1] * (1 - logistic[:-1]))
    np.testing.assert_allclose(cubic[1:], 2.595 * cubic[:-1] * (1 - cubic[:-1] ** 2))
    for seed in (0, 1):
        np.testing.assert_allclose(start("idbo", seed=seed, options={"start": 0.3}), cubic_map(45))


@pytest.mark.parametrize(("improved", "original"), [("olgto", "gto"), ("idbo", "dbo")])
def test_with_every_switch_off_the_improved_method_is_the_original(improved, original):
    def run(method, *off):
        options = dict.fromkeys(off, False)
        return minimize(twins.bowl, [(-9, 9)] * 3, method=method, options=options).populations

    switches = OPTIMIZERS[improved].switches
    assert len(switches) == {"olgto": 4, "idbo": 3}[improved]
    np.testing.assert_array_equal(run(improved, *switches), run(original))
    assert not any(np.array_equal(run(improved, switch), run(improved)) for switch in switches)


@pytest.mark.parametrize("start", [0.25, 0.5, 0.75])
def test_the_logistic_orbit_escapes_its_fixed_points(start):
    assert len(set(logistic_map(100, start=start))) == 100


def test_the_cubic_orbit_has_its_known_span():
    orbit = cubic_map(20_000)
    assert (orbit.min(), orbit.max()) == pytest.approx((0.006, 0.999), abs=5e-4)


def test_levy_steps_have_the_published_scale_and_a_power_law_tail():
    steps = np.abs(levy_steps(np.random.default_rng(0), (400_000,)))
    assert round(LEVY_SCALE, 4) == 0.6966
    assert np.mean(steps > 5) / np.mean(steps > 20) == pytest.approx(4**1.5, rel=0.1)


def medians(problem, methods, *, trials=3, **settings):
    settings = {"population": 30, "iterations": 500, "vectorized": True} | settings
    found = compare_optimizers(
        problem, problem.bounds(), methods=methods, trials=trials, **settings
    )
    return np.median(found.values, axis=1)


@pytest.mark.parametrize(
    ("row", "published"),
    {
        "F1": 6.7e-28,
        "F2": 8.3e-17,
        "F3": 7.5e-7,
        "F4": 1.7e-50,
        "F5": 3.6e-100,
        "F6": 1e-13,
    }.items(),
)
def test_gwo_matches_the_published_column(row, published):
    [median] = medians(SUITES["idbo-likely"][row], ["gwo"], trials=7)
    assert published / 100 < median < published * 100


def test_olgto_beats_gto_on_f6_at_the_papers_settings():
    methods = {"olgto": ("olgto", {}), "gto": ("gto", {"w": 0.5})}
    problem = SUITES["olgto"]["F6"]
    olgto, gto = medians(problem, methods, trials=2, population=100, iterations=1000)
    assert olgto < gto / 1000 < 1e-12


def test_idbo_leads_only_while_the_optimum_is_at_the_origin():
    sphere = TEST_FUNCTIONS["sphere"]
    idbo, dbo = medians(sphere, ["idbo", "dbo"], trials=2)
    assert idbo < dbo < 1e-80
    idbo, dbo = medians(sphere.shifted(), ["idbo", "dbo"], trials=2)
    assert idbo > 100 * dbo


def test_grid_search_visits_an_even_grid_with_both_ends():
    seen = []
    bounds = [(3, 5), (1e-2, 1e2)]
    settings = {"integer": [0], "log": [1], "population": 4, "max_evaluations": 17}
    minimize(lambda x: seen.append(tuple(x)) or 0, bounds, method="grid", **settings)
    expected = [(k, 10.0**power) for k in (3, 4, 5) for power in range(-2, 3)]
    np.testing.assert_allclose(sorted(seen), expected)


def test_random_search_draws_afresh_and_evenly():
    from scipy.stats import kstest

    result = minimize(sum, [(2, 6)], method="random", population=20, iterations=99)
    assert result.nfev == 2000
    assert kstest(result.populations.ravel(), "uniform", (2, 4)).pvalue > 0.01


def test_differential_evolution_is_scipys():
    from scipy.optimize import differential_evolution

    rng, bounds = np.random.default_rng(0), [(-9, 9)] * 3
    start = -9 + 18 * rng.random((15, 3))
    theirs = differential_evolution(
        twins.bowl,
        bounds,
        init=start,
        maxiter=20,
        tol=0,
        polish=False,
        updating="deferred",
        rng=rng,
    )
    np.testing.assert_allclose(minimize(twins.bowl, bounds, method="de").x, theirs.x)
