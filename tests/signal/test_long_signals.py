"""Signals too long to transform whole: the same answers, in bounded memory."""

import tracemalloc

import numpy as np
import pytest

import fdcore
from fdcore.machinery import orders
from fdcore.machinery.machine import Tachometer
from fdcore.machinery.speed import estimate_turns, refine_rpm
from fdcore.signal.framing import LONGEST_WHOLE, split_blocks
from fdcore.signal.resampling import band_limit, resampled_length
from tests.machinery.impacts import impacts, noise

RATE, SECONDS, SHAFT = 51_200, 40, 29.0
OUTER = 3.5848 * SHAFT
KNOWN = {"sample_rate": RATE, "rpm": 1750}


@pytest.fixture(scope="module")
def x():
    blows = impacts(OUTER, sample_rate=RATE, seconds=SECONDS, slip=0.005)
    turns = SHAFT * np.arange(blows.size) / RATE
    return blows + noise(blows) + turns % 1 + np.sin(2 * np.pi * 27 * turns)


def within_budget(function, x, budget=2.5, **options):
    """Call once on a short piece, so that imports are not counted, and then measure."""
    if "tachometer" not in options:
        function(x[:RATE], **options)
    tracemalloc.start()
    try:
        answer = function(x, **options)
        assert tracemalloc.get_traced_memory()[1] < budget * x.nbytes
    finally:
        tracemalloc.stop()
    return answer


def test_check_bearing(x):
    found = within_budget(fdcore.check_bearing, x, bearing="6205", **KNOWN)
    assert (found.fault, found.rpm) == ("outer", pytest.approx(60 * SHAFT, abs=0.5))


def test_check_gears_with_a_tachometer(x):
    pulses = Tachometer(np.sin(2 * np.pi * SHAFT * np.arange(x.size) / RATE))
    orders.track_orders(x[:100], np.arange(100) / 10)
    # Order tracking keeps one more copy of the signal.
    found = within_budget(fdcore.check_gears, x, 3.5, gears="27:59", tachometer=pulses, **KNOWN)
    assert found.frequencies[found.amplitudes.argmax()] == pytest.approx(27 * SHAFT, abs=0.2)
    assert found.amplitudes.max() == pytest.approx(1, rel=0.02)


def test_demodulate(x):
    spectrum = within_budget(fdcore.demodulate, x, sample_rate=RATE, band="kurtogram", whiten=True)
    assert spectrum.frequencies[spectrum.amplitudes.argmax()] == pytest.approx(OUTER, abs=0.3)


def test_the_speed(x):
    assert within_budget(refine_rpm, x, **KNOWN) == pytest.approx(60 * SHAFT, abs=0.5)
    assert within_budget(estimate_turns, x, **KNOWN)[-1] == pytest.approx(SHAFT * SECONDS, abs=0.3)


def test_the_kurtogram_pools_loud_and_quiet_blocks(x):
    uneven = noise(x)
    uneven[: split_blocks(x)[0].size] *= 2
    share = 1 / len(split_blocks(x))
    expected = 2 * (1 + 15 * share) / (1 + 3 * share) ** 2 - 2
    found = within_budget(fdcore.kurtogram, uneven, sample_rate=RATE, narrowest=8000)
    np.testing.assert_allclose(np.concatenate(found.levels), expected, rtol=0.05)


@pytest.mark.parametrize("rate", [12_000, 12_005, 51_200, 48_828, 66_666.67])
def test_resampled_blocks_join_without_a_seam(rate):
    def tones(seconds):
        return 5 + np.sin(2 * np.pi * np.outer([13.1, 4000.7], seconds))

    n_samples = LONGEST_WHOLE + 12_345
    resampled = within_budget(
        lambda x: band_limit(x.T, rate, 12_000), tones(np.arange(n_samples) / rate).T
    )
    assert resampled.shape == (2, resampled_length(n_samples, rate, 12_000))
    step = 1 / (rate if rate < 13_000 else 12_000)
    expected = tones((np.arange(resampled.shape[1]) + 0.5) * step - 0.5 / rate)
    assert np.abs(resampled - expected)[0, 200:-200].max() < 1e-4
    assert np.abs(resampled - expected)[1, 200:-200].max() < 0.03


@pytest.mark.parametrize("samples_per_turn", [None, 50])
def test_tracked_blocks_join_without_a_seam(x, samples_per_turn, monkeypatch):
    piece, turns = x[:20_000], np.linspace(3, 9, 20_000) ** 2
    monkeypatch.setattr(orders, "BLOCK_STEPS", 10**9)
    whole = orders.track_orders(piece, turns, samples_per_turn=samples_per_turn)
    monkeypatch.setattr(orders, "BLOCK_STEPS", 1000)
    in_blocks = orders.track_orders(piece, turns, samples_per_turn=samples_per_turn)
    np.testing.assert_allclose(in_blocks, whole, atol=1e-9)
