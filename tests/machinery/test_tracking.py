import numpy as np
import pytest

import fdcore
from fdcore import InputError, Metadata, track_speed
from fdcore.machinery.orders import even_out, order_spectrum

RATE = 3000
TIME = np.arange(6 * RATE) / RATE


def machine(hertz, heights=(0.3, 0.15, 0.1), seed=0):
    turns = np.cumsum(np.broadcast_to(hertz, TIME.shape)) / RATE
    lines = sum(height * np.cos(2 * np.pi * n * turns + n) for n, height in enumerate(heights, 1))
    return lines + 0.3 * np.random.default_rng(seed).normal(size=TIME.size)


@pytest.mark.parametrize("hertz", [15.4, 19.1, 25, 29.7])
def test_a_steady_speed_is_found_anywhere_in_the_range(hertz):
    speed = track_speed(1e6 * (machine(hertz) + 50), sample_rate=RATE, rpm=(900, 1800))
    assert speed.is_steady
    assert not speed.unsure
    assert speed.mean == pytest.approx(60 * hertz, rel=2e-3)


@pytest.mark.parametrize(
    "hertz",
    [20 + 20 * TIME / 6, np.maximum(40 - 5 * TIME, 21), 30 + 4 * np.sin(TIME)],
    ids=["run-up", "run-down and hold", "wandering"],
)
@pytest.mark.parametrize("hum", [0, 0.5])
def test_a_changing_speed_is_followed_through_hum(hertz, hum):
    x = machine(hertz) + hum * (np.cos(100 * np.pi * TIME) + np.cos(200 * np.pi * TIME))
    speed = track_speed(x, sample_rate=RATE, rpm=(900, 3100))
    assert not speed.unsure
    np.testing.assert_allclose(speed.rpm, 60 * np.interp(speed.time, TIME, hertz), rtol=0.04)
    orders, amplitudes = order_spectrum(x, speed.turns(x.size, RATE))
    assert amplitudes[np.abs(orders - 2) < 0.01].max() == pytest.approx(0.15, rel=0.2)


def test_two_machines_give_two_readings():
    speed = track_speed(machine(19) + machine(23.3, seed=1), sample_rate=RATE, rpm=(900, 1800))
    assert sorted([speed.mean, speed.rival]) == pytest.approx([1140, 1398], abs=3)
    assert "unsure" in speed.summary()["Speed"]


@pytest.mark.parametrize(
    "x", [machine(20, heights=()), np.zeros(9000), machine(20)[:500], machine(20)[:2000]]
)
def test_too_little_evidence_is_unsure(x):
    assert track_speed(x, sample_rate=RATE, rpm=(400, 800)).unsure


@pytest.mark.parametrize("typed", ["900-1500", "900 to 1500 rpm", "1500–900", [900, 1500]])
def test_a_range_may_be_typed_in_several_ways(typed):
    known = Metadata(rpm=typed)
    assert (known.rpm, known.text("rpm"), known.machine.rpm) == ((900, 1500), "900-1500", None)


@pytest.mark.parametrize("rpm", ["-900", "900-", (0, 900), (1, 900), (900, 1000, 1100), ()])
def test_a_bad_range_is_refused(rpm):
    with pytest.raises(InputError, match="rpm"):
        Metadata(rpm=rpm)


def test_a_window_of_a_run_up_is_evened_out():
    turns = np.linspace(1, 2, 2000) ** 2 * 20
    evened = even_out(np.cos(2 * np.pi * turns)[None, None], turns[None])
    np.testing.assert_allclose(
        evened[0, 0], np.cos(2 * np.pi * np.linspace(20, 80, 2000)), atol=2e-3
    )


def test_a_model_learns_from_run_ups():
    data = fdcore.simulate("bearing", rpm=1200, run_up=2, seconds=4, states=["inner", "outer"])
    assert fdcore.load_dataset(data.source).digest == data.digest
    recipe = fdcore.Recipe(features=["bearing_lines"])
    assert fdcore.evaluate(data, recipe).accuracy > 0.9
