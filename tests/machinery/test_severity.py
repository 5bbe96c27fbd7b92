import numpy as np
import pytest

from fdcore import InputError
from fdcore.machinery.severity import MachineClass, measure_severity
from fdcore.signal.spectra import welch


def severity(tones, *, rate=5000, seconds=2, rpm=None, quantity="velocity"):
    """`tones` gives the RMS in mm/s at each frequency, of which a recorder keeps those it can."""
    t = np.arange(int(seconds * rate)) / rate
    x = sum(
        2**0.5 * rms * np.sin(2 * np.pi * hertz * t) * (hertz < rate / 2)
        for hertz, rms in tones.items()
    )
    return measure_severity(welch(x, t.size), 1 / seconds, quantity=quantity, size=1e-3, rpm=rpm)


@pytest.mark.parametrize(
    ("tones", "facts", "zone"),
    [
        ({25: 1}, {"rpm": 1500}, "A"),
        ({25: 1}, {}, "A"),
        ({25: 1, 300: 10}, {"rpm": 1500}, "D"),
        ({25: 1, 300: 10}, {"rpm": 1500, "rate": 400}, "None"),
        ({25: 3, 300: 10}, {"rpm": 1500, "rate": 400}, "C or worse"),
        ({25: 10}, {"rpm": 1500, "rate": 400}, "D"),
        ({6.67: 10}, {"rpm": 400}, "D"),
        ({6.67: 10}, {}, "None"),
        ({25: 2}, {"rpm": 400, "seconds": 0.2}, "B or worse"),
        ({1: 10}, {"rpm": 60}, "None"),
        ({25: 10}, {"rpm": 1500, "quantity": "displacement"}, "None"),
        ({25: 10}, {"rpm": 1500, "quantity": "voltage"}, "None"),
    ],
)
def test_a_zone_is_given_only_within_the_scope_and_the_measured_band(tones, facts, zone):
    assert str(MachineClass(2, "rigid").grade(severity(tones, **facts))) == zone


def test_the_band_is_the_one_that_was_measured():
    assert severity({25: 1}, rpm=400, rate=400, seconds=0.2).band == (5, 200)


def test_the_boundaries():
    assert [MachineClass(2, "rigid").zone(v) for v in (1.4, 1.5, 2.9, 4.6)] == list("ABCD")
    assert [MachineClass(1, "flexible").zone(v) for v in (3.4, 7.0, 10.9, 11.1)] == list("ABCD")
    with pytest.raises(InputError, match="both a group"):
        MachineClass(2, None)
