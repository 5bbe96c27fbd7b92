import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PyEMD import EMD

from fdcore import InputError, emd
from tests.decomposition.naive import noisy_tones, tones


def test_separates_distant_tones():
    angle = 2 * np.pi * np.arange(1000) / 1000
    slow, fast = np.sin(5 * angle), np.sin(60 * angle) / 2
    found = emd(slow + fast, 2, sample_rate=1000)
    assert_allclose(found.modes[:, 100:-100], [slow[100:-100], fast[100:-100]], atol=0.03)
    assert_allclose(found.center_frequencies, [5, 60], atol=0.5)


def test_fast_modes_are_pyemds():
    x = noisy_tones(400)
    x = (x - x.mean()) / np.ptp(x)
    assert_allclose(emd(x, 4).modes[:0:-1], EMD().emd(x)[:3], atol=1e-10)


@pytest.mark.parametrize("n_modes", [1, 3, 12])
@pytest.mark.parametrize(
    "x", [noisy_tones(201), np.zeros(50), np.full(50, 0.3), np.arange(50), np.arange(50) % 2]
)
def test_gives_the_modes_asked_for_and_loses_nothing(x, n_modes):
    found = emd(x, n_modes)
    assert found.modes.shape == (n_modes, len(x))
    assert_allclose(found.modes.sum(axis=0), x, atol=1e-12)
    assert np.isfinite(found.center_frequencies).all()


@pytest.mark.parametrize("scale", [1e-200, 1e-4, 1e200])
def test_a_change_of_unit_only_rescales(scale):
    x = noisy_tones(300)
    assert_allclose(emd(scale * x, 4).modes / scale, emd(x, 4).modes, atol=1e-9)


def test_a_batch_equals_its_rows():
    x = np.array([[noisy_tones(200, seed)] for seed in range(3)])
    batch = emd(x, 3)
    assert batch.modes.shape == (3, 1, 3, 200)
    assert_array_equal(batch[2, 0].modes, emd(x[2, 0], 3).modes)


@pytest.mark.parametrize(
    ("x", "n_modes", "message"),
    [
        (np.zeros(250_001), 2, "at most 250,000"),
        (tones(), 65, "from 1 to 64"),
        ([1, 2], 1, "at least 4"),
        (np.empty((0, 9)), 2, "no signals"),
    ],
)
def test_refuses_bad_input(x, n_modes, message):
    with pytest.raises(InputError, match=message):
        emd(x, n_modes)
