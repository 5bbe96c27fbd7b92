import numpy as np
import pytest

from fdcore import check_bearing, check_gears
from fdcore.condition.standstill import is_stopped
from fdcore.machinery.machine import Tachometer
from tests.machinery.impacts import impacts, noise

RATE = 12_000
TIME = np.arange(2 * RATE) / RATE
HISS = noise(TIME)


def tone(frequency):
    return np.sin(2 * np.pi * frequency * TIME)


HUM = HISS + 2 * tone(50) + tone(150)


@pytest.mark.parametrize("gain", [1e-9, 1, 1e9])
@pytest.mark.parametrize(
    ("x", "known", "stopped"),
    [
        pytest.param(HUM, {"rpm": 1740}, True, id="hum"),
        pytest.param(np.round(0.6 * HISS), {}, True, id="last bits"),
        pytest.param(HISS, {"rpm": 1740}, False, id="noise alone proves nothing"),
        pytest.param(HUM, {"rpm": 2990}, False, id="hum or a two-pole motor"),
        pytest.param(HUM, {}, False, id="hum or an unknown shaft"),
        pytest.param(HUM + 0.2 * tone(29), {"rpm": 1740}, False, id="a quiet shaft under hum"),
        pytest.param(np.round(0.6 * HISS + 0.1 * tone(29)), {}, False, id="a coarse converter"),
        pytest.param(HUM + 0.7 * impacts(104), {"rpm": 1740}, False, id="a resonance under hum"),
        pytest.param(np.array([HUM, HUM + tone(29)]), {"rpm": 1740}, False, id="one live channel"),
        pytest.param(np.ones(RATE), {}, False, id="a dead sensor"),
        pytest.param(HUM[:200], {"rpm": 1740}, False, id="too short"),
    ],
)
def test_a_standstill_needs_evidence_in_any_unit(x, known, stopped, gain):
    assert is_stopped(gain * (x + 3), sample_rate=RATE, **known) is stopped


@pytest.mark.parametrize(
    ("x", "running_rms", "stopped"),
    [(HISS, 30, True), (HUM, 30, True), (HUM, 5, False), (HISS + tone(9), 30, False)],
)
def test_a_fall_in_level_is_a_standstill_unless_a_shaft_shows(x, running_rms, stopped):
    assert is_stopped(x, sample_rate=RATE, running_rms=running_rms) is stopped


def test_the_bearing_check_calls_a_stopped_machine_stopped():
    found = check_bearing(HUM, sample_rate=RATE, rpm=1740, bearing="6205")
    assert (found.stopped, found.fault) == (True, None)
    assert "seems to be stopped" in found.explanation
    assert found.plot().data


def test_a_stopped_machine_s_tachometer_needs_no_pulses():
    x, pulses = np.round(0.6 * HISS), Tachometer(np.zeros(HISS.size))
    assert check_bearing(x, sample_rate=RATE, rpm=1740, tachometer=pulses).stopped
    assert not check_gears(x, sample_rate=RATE, rpm=1740, gears="23:61", tachometer=pulses).shafts
