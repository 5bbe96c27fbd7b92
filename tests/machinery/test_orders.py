import numpy as np
import pytest

from fdcore.core.errors import InputError
from fdcore.machinery.orders import order_spectrum, synchronous_average, track_orders

TIME = np.arange(16_000) / 4000
RUN_UP = 0.3 + 15 * TIME + 2.5 * TIME**2  # From 15 to 35 Hz.


def locked(order, turns=RUN_UP):
    return np.cos(2 * np.pi * order * turns)


def test_every_turn_of_a_run_up_looks_the_same():
    tracked = track_orders(locked(20), RUN_UP)
    n_turns, width = tracked.shape
    assert n_turns == 99
    expected = locked(20, np.arange(width) / width)
    np.testing.assert_allclose(tracked, np.tile(expected, (n_turns, 1)), atol=1e-3)


def test_lines_have_their_order_and_amplitude():
    orders, amplitudes = order_spectrum(2 * locked(3) + 0.5 * locked(16 / 3) + 9, RUN_UP)
    np.testing.assert_allclose(np.interp([3, 16 / 3], orders, amplitudes), [2, 0.5], rtol=1e-3)
    apart = (np.abs(orders - 3) > 0.015) & (np.abs(orders - 16 / 3) > 0.015)
    assert amplitudes[apart].max() < 1e-3


def test_few_samples_a_turn_do_not_alias():
    orders, amplitudes = order_spectrum(locked(3) + locked(27), RUN_UP, samples_per_turn=32)
    kept, alias = np.interp([3, 5], orders, amplitudes)
    assert kept == pytest.approx(1, rel=0.01)
    assert alias < 0.01


def test_averaging_keeps_only_the_chosen_shaft():
    x = locked(4) + locked(7 / 3)
    angle = np.arange(512) / 512
    average = synchronous_average(x, RUN_UP, samples_per_turn=512)
    np.testing.assert_allclose(average, locked(4, angle), atol=1e-3)
    slower = synchronous_average(x, RUN_UP / 3, samples_per_turn=512)
    np.testing.assert_allclose(slower, locked(12, angle) + locked(7, angle), atol=0.01)


def test_noise_falls_by_the_root_of_the_turns():
    noise = np.random.default_rng(0).normal(size=100_001)
    average = synchronous_average(noise, np.arange(100_001) / 1000)
    assert average.std() == pytest.approx(0.1, rel=0.1)


def test_a_batch_equals_its_rows():
    batch = np.stack([locked(2), locked(5.5)])
    batch.flags.writeable = False
    together = track_orders(batch, RUN_UP, samples_per_turn=64)
    np.testing.assert_allclose(together[1], track_orders(batch[1], RUN_UP, samples_per_turn=64))


@pytest.mark.parametrize(
    ("turns", "options", "message"),
    [
        (RUN_UP[1:], {}, "one for each sample"),
        (-RUN_UP, {}, "rising"),
        (RUN_UP / 200, {}, "one whole turn"),
        (RUN_UP, {"samples_per_turn": 0}, "samples_per_turn"),
        (RUN_UP, {"samples_per_turn": 10**9}, "stretch"),
    ],
)
def test_bad_input_is_refused(turns, options, message):
    with pytest.raises(InputError, match=message):
        track_orders(locked(1), turns, **options)
