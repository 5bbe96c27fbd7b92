from dataclasses import replace

import numpy as np
import pytest

import fdcore
from fdcore import InputError, Metadata, Recording
from fdcore.plots.signals import plot_spectrum

RATE = 2000
TIME = np.arange(6 * RATE) / RATE


def recorded(x, **facts):
    return Recording(x, ["x"], RATE, metadata=Metadata(**facts))


def peak(trace):
    top = np.argmax(trace.y)
    return trace.x0 + top * trace.dx if trace.x is None else trace.x[top], trace.y[top]


@pytest.mark.parametrize(
    ("unit", "quantity", "height"),
    [
        ("g", "velocity", 9806.65 / (50 * np.pi)),
        ("g", "acceleration", 9.80665),
        ("mm/s", "acceleration", 0.05 * np.pi),
        ("μm", "velocity", 0.05 * np.pi),
    ],
)
def test_a_sine_reads_its_amplitude_in_any_quantity(unit, quantity, height):
    figure = plot_spectrum(recorded(np.cos(50 * np.pi * TIME), unit=unit), quantity=quantity)
    assert peak(figure.data[0]) == pytest.approx((25, height), rel=1e-3)


def test_a_run_up_gives_one_line_in_orders():
    hertz = 20 + 3 * TIME
    turns = np.cumsum(hertz) / RATE
    # The acceleration of 4 mm/s at the shaft's speed, and of 1 mm/s at twice that.
    x = 2 * np.pi * hertz * (4 * np.cos(2 * np.pi * turns) + 2 * np.cos(4 * np.pi * turns))
    x += 100 * np.random.default_rng(0).normal(size=x.size)
    recording = recorded(x, unit="mm/s2", rpm=(1000, 2500), bearing="6205")
    figure = plot_spectrum(recording, quantity="velocity", orders=True, marks=True)
    assert peak(figure.data[0]) == pytest.approx((1, 4), rel=0.03)
    marks = {trace.name: trace.x[0] for trace in figure.data[1:]}
    assert marks["outer race"] == pytest.approx(3.585, abs=1e-3)
    assert len(plot_spectrum(recording, marks=True).data) == 1
    assert recording.speed.plot().data[1].y[[0, -1]] == pytest.approx([20, 38], rel=0.03)


def test_a_reference_is_drawn_at_its_own_speed_and_in_the_same_unit():
    now = recorded(np.cos(50 * np.pi * TIME), unit="m/s2", rpm=1500)
    then = recorded(np.cos(40 * np.pi * TIME), unit="g", rpm=1200)
    figure = plot_spectrum(now, orders=True, reference=then)
    assert peak(figure.data[1]) == pytest.approx((1, 9.80665), rel=5e-3)
    with pytest.raises(InputError, match="rpm"):
        plot_spectrum(replace(now, metadata=Metadata(channel=["x"], sample_rate=RATE)), orders=True)


def test_three_axes_share_the_first_with_the_plain_rig():
    settings = {"rpm": 1440, "specimens": 1, "states": ["misalignment", "looseness"]}
    plain, three = (fdcore.simulate("motor", axes=axes, **settings) for axes in (1, 3))
    assert three[0].directions == ("horizontal", "vertical", "axial")
    np.testing.assert_array_equal(three[0].load().signals[0], plain[0].load().signals[0])
    figure = plot_spectrum(three[1].load(), orders=True, frequency_range=(1.3, 1.7))
    assert peak(figure.data[1])[0] == pytest.approx(1.5, abs=0.02)
