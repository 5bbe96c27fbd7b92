"""Each fault must show at its textbook frequencies, found here with SciPy alone."""

from functools import cache

import numpy as np
import pytest
from scipy.signal import butter, hilbert, periodogram, sosfiltfilt

from fdcore import InputError, check_bearing, load_dataset
from fdcore.condition.checking import check_gears
from fdcore.data.simulation import RIGS, simulate
from fdcore.data.source import Source

RPM = 1500
INNER, OUTER, BALL, CAGE = 5.4152, 3.5848, 4.7135, 0.39828
MESH = 27
ROTOR_BARS = 28
POLE_PASS = 4 * 0.04 / (1 - 0.04)


@cache
def recordings(rig):
    data = simulate(rig, rpm=RPM, specimens=1, seconds=4, noise=0.3)
    return {entry.label: entry.load() for entry in data.entries}


def heights(rig, state, orders, *, band=None, within=0.03):
    """Return the highest line near each order, in the signal or in the envelope of a band."""
    recording = recordings(rig)[state]
    x, rate = recording.signals[0], recording.sample_rate
    if band:
        x = np.abs(hilbert(sosfiltfilt(butter(4, band, "bandpass", fs=rate, output="sos"), x)))
    hertz, power = periodogram(x, rate, "hann", nfft=4 * x.size, scaling="spectrum")
    places = hertz / (RPM / 60)
    near = [np.abs(places - order) <= max(within, 0.004 * order) for order in orders]
    return np.sqrt([2 * power[close].max() for close in near])


def rise(rig, state, orders, **how):
    healthy = RIGS[rig].states[0]
    return heights(rig, state, orders, **how) / heights(rig, healthy, orders, **how)


@pytest.mark.parametrize(
    ("rig", "state", "orders", "band"),
    [
        ("bearing", "outer", [OUTER, 2 * OUTER, 3 * OUTER], (2000, 5000)),
        ("bearing", "inner", [INNER - 1, INNER, INNER + 1, 2 * INNER], (2000, 5000)),
        ("bearing", "ball", [CAGE, BALL - CAGE, BALL, BALL + CAGE, 2 * BALL], (2000, 5000)),
        ("gearbox", "broken tooth", [1, 2, 3, 4], (2600, 3600)),
        ("gearbox", "pitting", [MESH], (3600, 4800)),
        ("gearbox", "crack", [MESH - 3, MESH - 2, MESH + 2, MESH + 3], None),
        ("gearbox", "wear", [4 * MESH], None),
        ("motor", "bearing", [OUTER, 2 * OUTER], (1600, 2600)),
        ("motor", "bowed rotor", [ROTOR_BARS - 1, ROTOR_BARS + 1], None),
        ("motor", "broken bar", [1 - POLE_PASS, 1 + POLE_PASS, 2 + POLE_PASS], None),
    ],
)
def test_lines_that_only_the_fault_has(rig, state, orders, band):
    assert rise(rig, state, orders, band=band).min() > 4


def test_an_outer_race_flaw_has_no_shaft_sidebands():
    line, *sidebands = heights("bearing", "outer", [OUTER, OUTER - 1, OUTER + 1], band=(2e3, 5e3))
    assert max(sidebands) < 0.1 * line


def test_wear_raises_mesh_harmonics_without_sidebands():
    first, third, sideband = rise("gearbox", "wear", [MESH, 3 * MESH, MESH + 2])
    assert third > 1.8 * first
    assert sideband < 2.5


@pytest.mark.parametrize(
    ("state", "raised"), [("unbalance", [1]), ("misalignment", [2, 3]), ("bowed rotor", [1, 2])]
)
def test_shaft_faults_raise_their_own_harmonics(state, raised):
    # The magnetic line, which no shaft fault changes, cancels the sensor's gain.
    *shaft, magnetic = rise("motor", state, [1, 2, 3, 4 / 0.96])
    assert [order for order in (1, 2, 3) if shaft[order - 1] > 1.5 * magnetic] == raised


def test_the_tachometer_counts_the_turns_behind_the_mesh():
    recording = recordings("gearbox")["healthy"]
    edges = np.flatnonzero(np.diff((recording.tachometer.signal > 2.5).astype(int)) == 1)
    hertz, power = periodogram(recording.signals[0], recording.sample_rate)
    shaft = recording.sample_rate / np.diff(edges).mean()
    assert hertz[power.argmax()] == pytest.approx(MESH * shaft, abs=0.5)


def test_the_bearing_check_agrees_with_the_labels():
    for entry in load_dataset("simulated-bearing?seconds=3&specimens=1").entries:
        machine, x = entry.machine, entry.load().signals
        found = check_bearing(x, sample_rate=12_000, rpm=machine.rpm, bearing=machine.bearing)
        assert found.fault == (None if entry.label == "normal" else entry.label)


def test_only_the_motors_bearing_fault_passes_for_one():
    for state, recording in recordings("motor").items():
        found = check_bearing(recording.signals, sample_rate=6000, rpm=RPM, bearing="6205")
        assert found.fault == ("outer" if state == "bearing" else None)


def test_the_gear_check_finds_local_damage_on_the_input_shaft():
    for state, recording in recordings("gearbox").items():
        gears, pulses = recording.machine.gears, recording.tachometer
        found = check_gears(
            recording.signals, sample_rate=12_000, rpm=RPM, gears=gears, tachometer=pulses
        )
        assert found.shaft == (None if state in ("healthy", "wear") else 0)


@pytest.mark.parametrize("rig", RIGS)
def test_a_data_set_is_marked_as_simulated_and_comes_back_from_its_source(rig):
    assert simulate(rig).source == Source(f"simulated-{rig}")
    data = simulate(rig, rpm=[900, 1234.5], severity=0.7, noise=2, seconds=0.2, seed=3)
    assert data.simulated
    assert data.name.startswith("Simulated")
    assert data.classes == RIGS[rig].states
    assert {entry.condition for entry in data.entries} == {"900 rpm", "1234.5 rpm"}
    assert load_dataset(data.source).digest == data.digest


def test_seeds_differ_and_a_recording_does_not_depend_on_the_others():
    def digests(**settings):
        return {entry.digest for entry in simulate("bearing", seconds=0.1, **settings).entries}

    assert len(digests()) == 24
    assert digests(rpm=1800, specimens=1) < digests()
    assert not digests(seed=1) & digests()


@pytest.mark.parametrize("rig", RIGS)
@pytest.mark.parametrize("rpm", [60, 6000])
def test_without_severity_and_noise_only_the_healthy_lines_remain(rig, rpm):
    data = simulate(rig, rpm=rpm, severity=0, noise=0, specimens=1, seconds=2)
    for entry in data.entries:
        _, power = periodogram(entry.load().signals[0], window="hann")
        assert np.median(power) < 1e-9 * power.max()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("simulated-pump", "simulated-bearing"),
        ("simulated-motor?colour=red", "severity"),
        ("simulated-motor?noise=loud", "noise must be a number"),
        ("simulated-motor?noise=nan", "noise must be a number from"),
        ("simulated-motor?rpm=5", "rpm must be a number from 60"),
        ("simulated-motor?seed=1.5", "whole number"),
        ("simulated-motor?seconds=600&specimens=50", "limit"),
    ],
)
def test_bad_settings_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        load_dataset(source)
