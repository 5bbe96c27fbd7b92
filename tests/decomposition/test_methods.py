"""What every decomposition other than VMD promises."""

import doctest
import inspect
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fdcore
from fdcore import InputError
from fdcore.core.errors import Cancelled
from fdcore.core.progress import Monitor
from fdcore.decomposition.emd import emd
from fdcore.decomposition.ensemble import ceemdan, eemd, iceemdan
from fdcore.decomposition.ewt import ewt
from fdcore.decomposition.lmd import lmd
from fdcore.decomposition.mvmd import mvmd
from fdcore.decomposition.svmd import svmd
from fdcore.decomposition.wavelet_packet import wavelet_packet
from tests.decomposition.naive import noisy_tones

ENSEMBLES = (eemd, ceemdan, iceemdan)
METHODS = (emd, *ENSEMBLES, ewt, wavelet_packet, lmd, svmd, mvmd)
LEAVE_A_RESIDUAL = (eemd, svmd, mvmd)
SIGNALS = {
    "silence": np.zeros(50),
    "constant": np.full(50, 0.3),
    "ramp": np.arange(50),
    "alternating": np.arange(51) % 2,
    "impulse": np.eye(64)[20],
    "steps": np.repeat([0, 3, 1, 4, 0, 2, 1, 5], 9),
    "gap": np.concatenate([noisy_tones(60), np.zeros(300), noisy_tones(60)]),
    "offset": 1e6 + noisy_tones(201),
    **{f"{n} samples": noisy_tones(n) for n in (4, 5, 7, 13)},
}


@pytest.fixture(params=METHODS, ids=lambda method: method.__name__)
def function(request):
    return request.param


@pytest.fixture
def method(function):
    return partial(function, trials=9) if function in ENSEMBLES else function


@pytest.mark.parametrize("n_modes", [1, 3, 12])
def test_any_signal_gives_the_modes_asked_for_in_order(function, method, n_modes):
    for name, x in SIGNALS.items():
        if function is mvmd and len(x) < n_modes:
            continue
        with np.errstate(divide="raise", invalid="raise"):
            found = method(x, n_modes)
        centers = found.center_frequencies
        assert found.modes.shape == (n_modes, len(x)), name
        assert ((centers >= 0) & (centers <= 0.5)).all(), name
        assert function is emd or (np.diff(centers) >= 0).all(), name
        # EMD's splines swing widely across a silent stretch.
        assert np.abs(found.modes).max() <= (30 if function is emd else 3) * np.abs(x).max(), name
        if function not in LEAVE_A_RESIDUAL or not np.ptp(x):
            assert np.abs(found.residual).max() <= 1e-11 * np.abs(x).max(), name


def test_a_slow_and_a_fast_tone_fall_in_different_modes(method):
    angle = 2 * np.pi * np.arange(1000) / 1000
    slow, fast = np.cos(10 * angle), np.cos(160 * angle) / 2
    found = method(slow + fast, sample_rate=1000)
    is_slow = found.center_frequencies < 60
    assert (found.modes[is_slow].sum(axis=0) - slow)[100:-100].std() < 0.06
    assert (found.modes[~is_slow].sum(axis=0) - fast)[100:-100].std() < 0.06


@pytest.mark.parametrize("scale", [1e-300, -1e-4, 1e307])
def test_a_change_of_unit_only_rescales(function, method, scale):
    scale = abs(scale) if function in ENSEMBLES else scale  # Their noise keeps its sign.
    x = noisy_tones(300)
    scaled, plain = method(scale * x, 4), method(x, 4)
    assert_allclose(scaled.modes / scale, plain.modes, atol=1e-8)
    assert_allclose(scaled.center_frequencies, plain.center_frequencies, atol=1e-8)


def test_a_row_depends_on_neither_its_batch_nor_the_threads(method):
    x = np.array([[[seed * noisy_tones(4097, seed)]] for seed in range(5)])
    given = x.copy()
    with fdcore.threads(3):
        batch, alone = method(x, 3), method(x[2, 0, 0], 3)
    assert batch.modes.shape == (5, 1, 1, 3, 4097)
    assert_array_equal(x, given)
    assert_array_equal(batch[2, 0, 0].modes, alone.modes)
    with fdcore.threads(1):
        for row in range(5):
            single = method(x[row, 0, 0], 3)
            assert_array_equal(batch[row, 0, 0].modes, single.modes)
            assert_array_equal(batch[row, 0, 0].center_frequencies, single.center_frequencies)


def test_takes_a_long_signal(function):
    quick = {"trials": 1, "max_sifts": 2}
    settings = {
        name: quick[name] for name in inspect.signature(function).parameters if name in quick
    }
    x = noisy_tones(500_000)
    found = function(x, 3, **settings)
    assert found.residual.std() < 0.3 * x.std()


def test_can_be_cancelled(method):
    with Monitor() as monitor:
        monitor.cancel()
        with pytest.raises(Cancelled):
            method(noisy_tones(100))


def test_the_result_can_be_shown(method):
    found = method(noisy_tones(200), 3, sample_rate=1000)
    assert found.table().shape == (3, 4)
    assert found.summary()["Centres"].endswith("Hz")


def test_the_example_holds(function):
    result = doctest.testmod(inspect.getmodule(function))
    assert result.attempted
    assert not result.failed


def test_refuses_a_bad_value_of_any_setting_by_name(function):
    for name in list(inspect.signature(function).parameters)[1:]:
        for value in [-1, np.nan, "many"]:
            with pytest.raises(InputError, match=name):
                function(noisy_tones(50), **{name: value})


@pytest.mark.parametrize(
    ("x", "message"),
    [([1, 2], "at least 4"), ([1, 2, np.nan, 4], "nan at sample 2"), (np.empty((0, 9)), "no sig")],
)
def test_refuses_bad_signals(method, x, message):
    with pytest.raises(InputError, match=message):
        method(x, 2)


def test_imports_are_light():
    modules = ", ".join(method.__module__ for method in METHODS)
    code = f"import sys, {modules}; print({{'scipy.signal', 'pywt', 'PyEMD'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
