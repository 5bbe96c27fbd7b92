"""VMD against independent implementations and known answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat
from vmdpy import VMD

import fdcore
from fdcore import vmd
from fdcore.decomposition.vmd.quadrature import condense
from tests.decomposition.naive import naive_vmd, noisy_tones, tones

CWRU_RECORDS = (97, 105, 118, 130, 169, 185, 197, 209, 222, 234)
ROUTES = [{}, {"tolerance": 1e-10}, {"tau": 1.0, "max_sweeps": 50}]


def cwru(real_data, record):
    return loadmat(real_data / f"cwru/original/{record}.mat")[f"X{record:03}_DE_time"].ravel()


def converged(x, *arguments, **options):
    return vmd(x, *arguments, tolerance=1e-22, max_sweeps=50_000, **options)


@pytest.mark.parametrize("n_samples", [1000, 1001])
@pytest.mark.parametrize("route", ROUTES)
def test_finds_the_tones(n_samples, route):
    x = tones(n_samples)
    found = vmd(x, 3, 2000, sample_rate=1000, **route)
    assert found.modes.shape == (3, n_samples)
    assert_allclose(found.center_frequencies, [2, 24, 288], atol=0.2)
    assert (x - found.modes.sum(axis=0)).std() < 0.01 * x.std()
    assert_allclose(found.modes.std(axis=1) * np.sqrt(2), [1, 1 / 4, 1 / 16], rtol=0.03)


@given(
    n_samples=st.integers(8, 200),
    n_modes=st.integers(1, 6),
    alpha=st.floats(10, 5000),
    tau=st.sampled_from([0.0, 0.3, 1.0]),
    dc_mode=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_sweeps_equal_the_complex_form(n_samples, n_modes, alpha, tau, dc_mode, seed):
    rng = np.random.default_rng(seed)
    x, centers = rng.normal(1, 1, n_samples), rng.uniform(0, 0.5, n_modes)
    options = {"tau": tau, "dc_mode": dc_mode, "max_sweeps": 12}
    found = vmd(
        x, n_modes, alpha, initial_centers=centers, tolerance=0, sort=False, history=True, **options
    )
    centers[0] *= not dc_mode
    modes, history = naive_vmd(x, centers, alpha, **options)
    assert_allclose(found.modes, modes, atol=1e-9)
    assert_allclose(found.center_history, history[: found.sweeps + 1], atol=1e-10)


@pytest.mark.parametrize(("scale", "tau"), [(1, 0), (1e-3, 0), (30, 0), (0.01, 1)])
def test_matlab_rule_stops_where_the_complex_square_does(scale, tau):
    x = scale * noisy_tones(256)
    modes, history = naive_vmd(x, np.arange(4) / 8, 500, tau=tau, matlab_tolerance=1e-7)
    found = vmd(x, 4, 500, tau=tau, stopping="matlab", sort=False)
    assert found.sweeps == len(history) - 1 < 499
    assert_allclose(found.modes, modes, atol=1e-10 * scale)


@pytest.mark.parametrize(("tau", "dc_mode", "start"), [(0, False, "uniform"), (0.5, True, "zero")])
def test_equals_vmdpy_at_the_same_iterate(tau, dc_mode, start):
    x = noisy_tones(256)
    modes, _, history = VMD(x, 1000, tau, 3, dc_mode, int(start == "uniform"), 1e-4)
    options = {"tau": tau, "dc_mode": dc_mode, "initial_centers": start, "sort": False}
    found = vmd(x, 3, 1000, max_sweeps=len(history) - 1, tolerance=0, history=True, **options)
    assert_allclose(found.center_history, history, atol=1e-12)
    nyquist = (found.modes - modes) * (-1) ** np.arange(256)
    assert np.ptp(nyquist, axis=1).max() < 1e-11

    theirs = vmd(x, 3, 1000, tolerance=1e-4, engine="vmdpy", history=True, **options)
    assert_array_equal(theirs.modes, modes)
    assert_array_equal(theirs.center_history, history)
    assert (theirs.sweeps, theirs.converged) == (found.sweeps, len(history) < 499)


@pytest.mark.parametrize("n_samples", [64, 999, 2048, 10_000])
@pytest.mark.parametrize(
    "options", [{}, {"dc_mode": True}, {"initial_centers": [0.3, 0.0, 0.03], "sort": False}]
)
def test_default_is_where_the_sweeps_converge(n_samples, options):
    x = noisy_tones(n_samples)
    found, expected = vmd(x, 3, **options), converged(x, 3, **options)
    assert found.converged
    assert_allclose(found.modes, expected.modes, atol=1e-6)
    assert_allclose(found.center_frequencies, expected.center_frequencies, atol=1e-8)


def test_default_is_where_the_sweeps_converge_on_real_windows(real_data):
    rng = np.random.default_rng(0)
    distances = []
    for record in CWRU_RECORDS:
        for x in cwru(real_data, record)[: 8 * 2048].reshape(8, -1):
            settings = int(rng.integers(3, 11)), 100 * 50 ** rng.random()
            difference = vmd(x, *settings).modes - converged(x, *settings).modes
            distances.append(np.linalg.norm(difference) / np.linalg.norm(x))
    assert np.mean(np.array(distances) < 1e-5) > 0.97


def test_condensed_lines_keep_four_moments_of_the_power():
    spectra = np.random.default_rng(0).normal(size=(3, 1001))
    spectra[1, 100:] = 0
    spectra[2, 0] = 1e9
    lines, amplitudes = np.empty((2, 3, 60))
    condense(spectra, lines, amplitudes)
    for order in range(4):
        expected = (spectra**2 * (np.arange(1001) / 2002) ** order).sum(axis=1)
        assert_allclose((amplitudes**2 * lines**order).sum(axis=1), expected, rtol=1e-6)


@pytest.mark.parametrize("scale", [1e-300, 1e-30, 1e-4, -1, 1e30, 1e300])
@pytest.mark.parametrize("route", ROUTES)
def test_a_change_of_unit_only_rescales(scale, route):
    x = noisy_tones()
    found, expected = vmd(scale * x, 3, **route), vmd(x, 3, **route)
    assert_allclose(found.modes / scale, expected.modes, atol=1e-9)
    assert_allclose(found.center_frequencies, expected.center_frequencies, atol=1e-11)


@pytest.mark.parametrize("route", ROUTES)
def test_a_batch_equals_its_rows_on_any_number_of_threads(route):
    x = np.array([noisy_tones(2048, seed) * 3**seed for seed in range(18)]).reshape(2, 9, -1)
    with fdcore.threads(1):
        alone = vmd(x, 5, history=True, **route)
    with fdcore.threads(2):
        shared = vmd(x, 5, **route)
    assert_array_equal(shared.modes, alone.modes)
    for index in np.ndindex(2, 9):
        single, row = vmd(x[index], 5, history=True, **route), alone[index]
        assert_array_equal(row.modes, single.modes)
        assert (row.sweeps, row.converged) == (single.sweeps, single.converged)
        assert_array_equal(row.center_history[: row.sweeps + 1], single.center_history)
        assert (row.center_history[row.sweeps :] == row.center_frequencies).all()


@pytest.mark.parametrize("route", [*ROUTES, {"engine": "vmdpy"}])
def test_sorting_moves_modes_centres_and_history_together(route):
    options = {"initial_centers": "zero", "sample_rate": 1000, "history": True} | route
    x = tones(200) + 3 * np.cos(np.arange(200) / 3)
    ordered, unordered = vmd(x, 3, 200, **options), vmd(x, 3, 200, sort=False, **options)
    order = unordered.center_frequencies.argsort()
    assert list(order) != [0, 1, 2]
    assert_allclose(ordered.modes, unordered.modes[order], atol=1e-12)
    assert_array_equal(ordered.center_frequencies, unordered.center_frequencies[order])
    assert_array_equal(ordered.center_history, unordered.center_history[:, order])


def test_a_very_long_signal_gives_its_tones():
    found = vmd(tones(512_000), 3, sample_rate=1000)
    assert_allclose(found.center_frequencies, [2, 24, 288], atol=0.01)
    assert np.abs(found.residual[500:-500]).max() < 1e-4


def test_says_when_it_stopped_at_the_limit():
    found = vmd(noisy_tones(), 5, max_sweeps=3)
    assert (found.sweeps, found.converged) == (3, False)
    assert "stopped before converging" in repr(found)
