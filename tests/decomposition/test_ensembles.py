"""The ensemble methods, against their papers' formulas written on PyEMD's sifting."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PyEMD import EMD

from fdcore import InputError, emd
from fdcore.decomposition import ensemble
from fdcore.decomposition.ensemble import ceemdan, eemd, iceemdan
from tests.decomposition.naive import noisy_tones

X = noisy_tones(300) - noisy_tones(300).mean()
X /= np.ptp(X)
WHITE = np.random.default_rng(5).standard_normal((4, len(X)))
SETTINGS = {"n_modes": 4, "trials": 4, "noise": 0.3, "seed": 5}

each_method = pytest.mark.parametrize("method", [eemd, ceemdan, iceemdan])


def functions(x, count=1):
    return EMD(MAX_ITERATION=11).emd(x, max_imf=count)[:count]


def test_eemd_averages_the_emds_of_noisy_copies():
    added = 0.3 * X.std() * WHITE
    found = eemd(X, **SETTINGS)
    expected = np.mean([functions(X + noise, 3) for noise in added], axis=0)
    assert_allclose(found.modes[:0:-1], expected, atol=1e-10)
    assert_allclose(found.residual, -added.mean(axis=0), atol=1e-10)


def test_ceemdan_follows_torres():
    rest, expected = X, []
    for noises in zip(*([w, *functions(w, 2)] for w in WHITE), strict=True):
        copies = [rest + 0.3 * rest.std() * v / v.std() for v in noises]
        expected.append(np.mean([functions(copy)[0] for copy in copies], axis=0))
        rest = rest - expected[-1]
    modes = np.array([*expected, rest])
    power = np.abs(np.fft.rfft(modes)) ** 2
    order = np.argsort(power @ np.fft.rfftfreq(len(X)) / power.sum(axis=1))
    assert_allclose(ceemdan(X, **SETTINGS).modes, modes[order], atol=1e-10)


def test_iceemdan_follows_colominas():
    rests = [X]
    for k, noises in enumerate(zip(*(functions(w, 3) for w in WHITE), strict=True)):
        copies = [rests[k] + 0.3 * rests[k].std() * v / (1 if k else v.std()) for v in noises]
        rests.append(np.mean([copy - functions(copy)[0] for copy in copies], axis=0))
    expected = [*-np.diff(rests, axis=0), rests[-1]]
    assert_allclose(iceemdan(X, **SETTINGS).modes[::-1], expected, atol=1e-10)


@each_method
def test_without_noise_they_are_emd(method):
    assert_allclose(
        method(X, 4, trials=2, noise=0).modes, emd(X, 4, max_sifts=10).modes, atol=1e-10
    )


@each_method
def test_a_burst_no_longer_drags_a_tone_into_the_fastest_mode(method):
    n = np.arange(1000)
    tone = np.sin(2 * np.pi * 0.02 * n)
    x = tone + 0.2 * np.sin(2 * np.pi * 0.3 * n) * (np.abs(n - 500) < 100)
    assert emd(x).modes[-1] @ tone > 0.5 * tone @ tone
    assert abs(method(x).modes[-1] @ tone) < 0.02 * tone @ tone


@each_method
def test_the_seed_alone_decides_the_noise(method, monkeypatch):
    first = method(X, **SETTINGS).modes
    assert_array_equal(method(X, **SETTINGS).modes, first)
    assert not np.allclose(method(X, **SETTINGS | {"seed": 6}).modes, first)
    monkeypatch.setattr(ensemble, "MAX_KEPT", 0)
    assert_array_equal(method(X, **SETTINGS).modes, first)


def test_refuses_more_noise_than_memory_holds():
    with pytest.raises(InputError, match="at most 625 trials"):
        ceemdan(np.zeros(200_000), trials=1000)


@pytest.mark.parametrize("n_kept", [0, 2, 100])
def test_modes_do_not_depend_on_what_noise_was_kept(n_kept, monkeypatch):
    x = noisy_tones(200)
    ensemble._kept.cache_clear()
    fresh = iceemdan(x, 6, trials=5).modes
    ensemble._kept.cache_clear()
    monkeypatch.setattr(ensemble, "MAX_KEPT", n_kept * 5 * len(x))
    ceemdan(x, 4, trials=5)
    np.testing.assert_array_equal(iceemdan(x, 6, trials=5).modes, fresh)
