import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdcore.core.errors import InputError
from fdcore.data.loading import load_dataset
from fdcore.machinery.machine import Machine, Tachometer
from fdcore.machinery.speed import estimate_turns, refine_rpm, shaft_speeds, shaft_turns

RATE = 4000
TIME = np.arange(5 * RATE) / RATE
STARTS = np.arange(0, 19_001, 1000)


def noise(size=TIME.size, seed=0):
    return np.random.default_rng(seed).normal(size=size)


def vibration(turns, seed=0):
    return noise(len(turns), seed) + sum(np.sin(2 * np.pi * h * turns) / 3 for h in range(1, 21))


def pulses(turns, duty=0.3):
    return 5.0 * (turns % 1 < duty)


def speeds(signal, *, rpm=None, tachometer=None, starts=STARTS):
    machine = Machine(rpm)
    return shaft_speeds(
        signal, sample_rate=RATE, machine=machine, tachometer=tachometer, starts=starts, length=1000
    )


def test_an_unknown_speed_stays_unknown():
    assert speeds(vibration(25 * TIME)) is None


@pytest.mark.parametrize("per_turn", [1, 10])
@pytest.mark.parametrize("polarity", [1, -1])
def test_a_tachometer_follows_a_run_up(per_turn, polarity):
    train = polarity * pulses(per_turn * (20 * TIME + TIME**2)) + 7 + 0.1 * noise()
    measured = speeds(noise(), rpm=1500, tachometer=Tachometer(train, per_turn))
    np.testing.assert_allclose(measured, 20 + 2 * (STARTS + 500) / RATE, rtol=3e-3)


def test_a_slow_noisy_edge_counts_once():
    wave = np.sin(2 * np.pi * 10 * TIME) + 0.05 * noise()
    np.testing.assert_allclose(speeds(noise(), tachometer=Tachometer(wave)), 10, rtol=0.03)


@pytest.mark.parametrize(
    ("where", "value"),
    [
        (slice(8000, 8100), 0),
        (slice(8000, 8260), 0),
        (slice(8090, 8092), 5),
        (slice(8150, 8152), 5),
    ],
    ids=["one missed", "two missed", "stray", "stray just before a pulse"],
)
def test_missed_and_stray_pulses_are_mended(where, value):
    train = pulses(np.arange(TIME.size) / 160)
    train[where] = value
    np.testing.assert_allclose(speeds(noise(), tachometer=Tachometer(train)), 25, rtol=0.011)


@pytest.mark.parametrize("stop", [slice(8000, 16_000), slice(8000, None)])
def test_a_stopped_shaft_does_not_keep_turning(stop):
    train = pulses(25 * TIME)
    train[stop] = 0
    turns = shaft_turns(Tachometer(train))
    assert 0 < turns[15_900] - turns[8000] <= 1


@pytest.mark.parametrize(
    ("tachometer", "message"),
    [
        (Tachometer(np.ones(TIME.size)), "fewer than two pulses"),
        (Tachometer(noise()), "too irregular"),
        (Tachometer(pulses(250 * TIME)), "15000 rpm, but rpm is 1500"),
        (Tachometer(pulses(25 * TIME), 0), "pulses_per_turn"),
        (Tachometer(np.ones((2, 100))), "one channel"),
    ],
)
def test_a_bad_tachometer_is_refused(tachometer, message):
    with pytest.raises(InputError, match=message):
        speeds(noise(), rpm=1500, tachometer=tachometer)


@given(st.floats(0.94, 1.04), st.sampled_from([1e-6, 1, 1e6]))
def test_the_true_speed_is_found_near_the_nominal_one(share, gain):
    x = gain * (vibration(25 * share * TIME) + 100)
    assert refine_rpm(x, sample_rate=RATE, rpm=1500) == pytest.approx(1500 * share, rel=3e-4)


def test_strong_mains_hum_does_not_hide_the_slip():
    x = (
        vibration(24.3 * TIME)
        + 30 * np.sin(2 * np.pi * 50 * TIME)
        + 30 * np.sin(200 * np.pi * TIME)
    )
    assert refine_rpm(x, sample_rate=RATE, rpm=1500) == pytest.approx(1458, abs=0.5)


@pytest.mark.parametrize(
    "x",
    [
        *(noise(seed=seed) for seed in range(10)),
        np.zeros(TIME.size),
        np.ones(TIME.size),
        vibration(24.5 * TIME)[:RATE],
        vibration(24 * TIME) + vibration(25.5 * TIME, seed=1),
        vibration(22 * TIME),
        noise() + 5 * np.sin(2 * np.pi * 317 * TIME),
    ],
)
def test_weak_evidence_keeps_the_nominal_speed(x):
    assert refine_rpm(x, sample_rate=RATE, rpm=1500) is None
    assert speeds(x, rpm=1500, starts=STARTS[:3]).tolist() == [25, 25, 25]


def test_a_change_of_load_is_followed():
    hertz = np.repeat([24.8, 24.1], 4 * RATE * 128 // 50)
    x = vibration(np.cumsum(hertz) / RATE)
    found = speeds(x, rpm=1500, starts=np.array([0, len(x) - 1000]))
    np.testing.assert_allclose(found, [24.8, 24.1], rtol=3e-4)


def test_turns_are_estimated_without_a_tachometer():
    found = estimate_turns(vibration(24.3 * TIME), sample_rate=RATE, rpm=1500)
    np.testing.assert_allclose(found, 24.3 * TIME, atol=0.01)


def test_refining_agrees_with_a_real_tachometer(real_data):
    for entry in load_dataset(real_data / "gearbox.csv").where(condition="40hz-low").entries[:2]:
        recording = entry.load()
        turns = shaft_turns(recording.tachometer)
        measured = 60 * np.diff(turns).mean() * entry.sample_rate
        refined = refine_rpm(recording.signals[0], sample_rate=entry.sample_rate, rpm=2400)
        assert measured < 2380
        assert refined == pytest.approx(measured, rel=2e-3)
