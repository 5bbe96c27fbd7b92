"""A machine as its owner finds it: no exact speed, no bearing data, and faults of the rotor."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import fdcore
from fdcore import InputError, Metadata, Recording
from fdcore.cli import commands
from fdcore.export.report import report_html
from tests.machinery.impacts import impacts, noise

RATE, SHAFT = 12_000, 24.6
TURNS = SHAFT * np.arange(2 * RATE) / RATE
SOUND = {1: 1.2, 2: 1.6}
AXES = {"direction": "radial|axial"}
LOOSE = {order: 8 / order for order in range(1, 11)} | {0.5: 2}


def checked(x, **facts):
    return fdcore.check([x], **{"sample_rate": RATE, "rpm": 1476} | facts).found[0]


def bearing(order, carrier=0.0):
    x = impacts(order * SHAFT, slip=0.005, carrier=carrier * SHAFT)
    return x + noise(x) + 0.5 * np.cos(2 * np.pi * TURNS) + 0.2 * np.cos(4 * np.pi * TURNS)


def rotor(*channels, shaft=SHAFT, name="pump", **facts):
    """Acceleration at 2 kHz, with each channel's lines given as {order: mm/s RMS}."""
    angle = 2 * np.pi * shaft * np.arange(6000) / 2000
    signals = [
        noise(angle, seed) / 50
        + sum(2e-3 * np.pi * shaft * n * rms * 2**0.5 * np.cos(n * angle) for n, rms in own.items())
        for seed, own in enumerate(channels)
    ]
    metadata = Metadata(**{"unit": "m/s2", "rpm": 60 * shaft} | facts)
    return Recording(signals, "xyz"[: len(signals)], 2000, name, metadata)


@pytest.mark.parametrize(
    ("order", "carrier", "fault"),
    [
        (5.38, 1, "inner"),
        (3.58, 0, "outer"),
        (3.58, 1, "outer"),
        (4.7, 0.4, "bearing"),
        (5, 0, None),
    ],
)
def test_without_geometry_sidebands_and_order_decide_the_part(order, carrier, fault):
    found = checked(bearing(order, carrier), bearing="6309")
    assert found.fault == fault
    assert (f"a bearing fault at {order:.2f} times the speed" in found.verdict.reason) == bool(
        fault
    )


def test_the_faulty_one_of_several_bearings_is_named():
    found = checked(bearing(3.053), bearing="6205|6203|NU 210", rpm="1100-2000")
    assert found.fault == "outer"
    assert "outer race of 6203" in found.verdict.reason
    assert found.metadata.text("bearing") == "6205|6203|NU 210"


@pytest.mark.parametrize("typed", ["9/7.94", "BPFO=3.5", "ball bearing", "6205|"])
def test_a_broken_geometry_is_no_designation(typed):
    with pytest.raises(InputError):
        Metadata(bearing=typed)


@pytest.mark.parametrize("run_up", [2, 0.5])
def test_a_fault_is_named_in_a_run_up(run_up):
    rig = fdcore.simulate(
        "bearing", rpm=1500, run_up=run_up, states="inner", specimens=1, severity=2
    )
    (found,) = fdcore.check(rig).found
    assert found.fault == "inner"
    assert found.run_up.rpm[-1] == pytest.approx(1500 * run_up, rel=0.04)


def test_the_mains_hide_no_fault_in_a_run_up():
    # At the mean speed, the outer race's line lies at 100 Hz.
    rig = fdcore.simulate("bearing", rpm=1116, run_up=2, states="outer", specimens=1, seconds=5)
    assert fdcore.check(rig).found[0].fault == "outer"


def test_a_dead_sensor_has_no_zone():
    assert not checked(np.zeros(RATE), unit="g").rotor.zone


@pytest.mark.parametrize("shaft_line", [0, 0.5])
@pytest.mark.parametrize("known", ["6205", None])
def test_vanes_at_a_nameplate_speed_are_no_bearing_fault(shaft_line, known):
    pulses = np.exp(2 * np.cos(10 * np.pi * TURNS)) / 3
    x = shaft_line * np.cos(2 * np.pi * TURNS) + 2 * pulses + (1 + pulses) * noise(TURNS)
    assert checked(x, bearing=known, rpm=1476 * 5 / 4.71).fault is None


def test_without_geometry_knocking_vanes_need_a_confirmed_speed():
    x = impacts(6 * SHAFT)
    assert "6 blades or vanes at 1476 rpm" in checked(x + noise(x), rpm=1550).verdict.reason


def test_a_speed_in_doubt_is_reported_and_names_nothing():
    wrong = checked(bearing(3.585), rpm=1200)
    assert wrong.fault is None
    assert "suggests 1476 rpm, not the 1200 given" in wrong.verdict.reason
    other = sum(np.cos(2 * np.pi * n * 0.83 * TURNS) / (2 * n) for n in (1, 2))
    twice = checked(bearing(3.585) + other, rpm=(1100, 2000), bearing="6205")
    assert twice.fault is None
    assert "two readings" in twice.verdict.reason


@pytest.mark.parametrize(
    ("channels", "facts", "label", "text"),
    [
        ([SOUND], {}, None, "Cannot tell (no clear fault)"),
        ([{1: 24, 2: 1}], {"unit": None}, None, "Cannot tell (no clear fault)"),
        ([{1: 24, 2: 1}], {}, "unbalance", "unbalance or misalignment"),
        ([{1: 24}, {1: 2}], AXES, "unbalance", "unbalance"),
        ([{1: 9}, {1: 24}], AXES, "misalignment", "misalignment or unbalance"),
        ([{1: 4, 2: 9}, {2: 8}], AXES, "misalignment", "misalignment"),
        ([LOOSE], {}, "looseness", "looseness"),
        ([{1: 1, 4.07: 7}], {}, "electrical", "electrical fault"),
        ([{1: 1, 2.025: 7}], {}, "electrical", "electrical fault"),
        ([{1: 1, 7: 7}], {}, None, "Abnormal (high vibration)"),
        ([{1: 1, 2: 7}], {"blades": 2}, "blades", "blade passing"),
    ],
)  # fmt: skip
def test_a_rotor_is_judged_beyond_the_limit(channels, facts, label, text):
    (found,) = fdcore.check(rotor(*channels, **facts)).found
    assert (found.fault, found.verdict.text) == (label, text)


def test_the_zone_follows_the_class_or_is_a_span():
    recording = rotor({1: 3})
    row = fdcore.check(recording).table().iloc[0]
    assert row["velocity (mm/s)"] == pytest.approx(3, rel=0.02)
    assert row["zone"].startswith("A to C")
    (small,) = fdcore.check(recording, group=2, mounting="rigid").found
    assert (small.rotor.zone, small.fault) == ("C", "unbalance")
    assert fdcore.check(rotor({1: 3}, iso_class="1 rigid")).found[0].rotor.zone == "B"


def test_each_recording_meets_the_reference_of_its_machine_and_speed():
    sound = [
        rotor(SOUND, name="pump fast", asset="pump"),
        rotor({1: 0.3, 2: 0.4}, shaft=15, name="pump slow", asset="pump"),
        rotor({1: 3.5, 2: 1.6}, name="fan", asset="fan"),
    ]
    now = [
        rotor({1: 3.5, 2: 1.6}, name="a", asset="pump"),
        rotor({1: 3.5, 2: 1.6}, name="b", asset="fan"),
        rotor({1: 0.3, 2: 1.6}, shaft=15, name="c", asset="pump"),
        rotor({1: 1.5, 2: 1.2, 3: 0.2}, name="d", asset="pump"),
        rotor({1: 3.5, 2: 1.6}, shaft=40, name="e", asset="pump"),
    ]
    checks = fdcore.check(now, reference=sound)
    assert [one.fault for one in checks.found] == ["unbalance", None, "misalignment", None, None]
    assert list(checks.table()["reference"]) == ["pump fast", "fan", "pump slow", "pump fast", ""]
    assert "No reference" in checks.found[-1].cautions[0]
    assert '"name":"reference"' in report_html(checks.found[0])


def test_the_command_takes_a_range_and_a_reference(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("new.npy", rotor(SOUND).signals[0])
    np.save("now.npy", rotor({1: 4, 2: 1.6}).signals[0])
    (tmp_path / "bad.mat").write_text("damaged")
    line = "check now.npy --sample-rate 2000 --rpm 1100-1900 --json --reference"
    outcome = CliRunner().invoke(commands, [*line.split(), "new.npy"])
    assert json.loads(outcome.stdout)[0]["label"] == "unbalance"
    with pytest.raises(InputError, match=r"reference bad\.mat"):
        fdcore.check("now.npy", reference="bad.mat")


@pytest.mark.parametrize(("added", "status"), [({}, "no lines"), ({5.7: 30}, "abnormal")])
def test_a_rise_between_the_shaft_s_harmonics_is_abnormal(added, status):
    sound, now = rotor(SOUND, unit=None), rotor(SOUND | added, unit=None)
    assert fdcore.check([now], reference=[sound]).found[0].verdict.status == status
