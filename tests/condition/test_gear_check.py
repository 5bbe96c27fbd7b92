import numpy as np
import pytest

from fdcore import read_recording
from fdcore.condition.checking import check_gears
from tests.machinery.impacts import impacts, noise

RATE = 12_000
TURNS = 30 * np.arange(3 * RATE) / RATE
SHAFT_ORDERS = (1, 1 / 3, 1 / 5)


def line(order):
    return np.cos(2 * np.pi * order * TURNS)


def check(x, rpm=1800, gears="32:96|48:80"):
    return check_gears(x + 0.2 * noise(x), sample_rate=RATE, rpm=rpm, gears=gears)


@pytest.mark.parametrize("rpm", [1770, 1800, 1830])
def test_a_sound_gearbox_shows_its_meshes_and_no_shaft(rpm):
    found = check(line(32) + 0.5 * line(16), rpm)
    assert found.shaft is None
    assert found.meshes == pytest.approx((960, 480), abs=0.2)
    assert found.amplitudes.max() == pytest.approx(1, rel=0.02)


@pytest.mark.parametrize(("shaft", "mesh"), [(0, 32), (1, 32), (1, 16), (2, 16)])
def test_sidebands_name_their_shaft(shaft, mesh):
    found = check(line(32) + line(16) + 0.6 * line(SHAFT_ORDERS[shaft]) * line(mesh))
    assert found.shaft == shaft
    assert f"sidebands of the {found.shafts[shaft].name}" in found.explanation


def test_sideband_ratio_of_a_known_modulation():
    found = check((1 + 0.5 * line(1)) * line(27), gears="27:59")
    assert found.shafts[0].sideband_ratio == pytest.approx(0.25 * np.sqrt(2), rel=0.03)


@pytest.mark.parametrize("shaft", range(3))
def test_impacts_name_their_shaft_though_its_harmonics_are_shared(shaft):
    found = check(line(32) + line(16) + 0.3 * impacts(30 * SHAFT_ORDERS[shaft], seconds=3))
    assert found.shaft == shaft
    assert "Impacts repeat" in found.explanation
    assert found.plot().data[2].name == f"sidebands of the {found.shafts[shaft].name}"


def test_one_pairs_mesh_is_not_taken_for_a_sideband_of_another():
    second = 31 * 27 / 59  # Its second harmonic lies three shaft speeds above the first mesh.
    assert check(line(27) + line(second) + line(2 * second), gears="27:59|31:53").shaft is None


def test_two_damaged_shafts_both_stand_out():
    found = check((1 + 0.6 * line(1) + 0.7 * line(1 / 3)) * line(32) + line(16))
    assert set(found.standing_out) == {0, 1}
    marked = {trace.name for trace in found.plot().data}
    assert {"sidebands of the input shaft", "sidebands of the shaft after pair 1"} < marked


@pytest.mark.parametrize("gears", ["23:61", "29:96|48:80", "32:96|43:80"])
def test_shaft_harmonics_do_not_confirm_wrong_teeth(gears):
    harmonics = 0.1 * sum(line(order) for order in range(1, 100))
    found = check(harmonics + (1 + 0.6 * line(1)) * line(32) + line(16), gears=gears)
    assert (found.verdict.text, found.shafts) == ("Cannot tell", ())
    assert found.rpm == pytest.approx(1800, abs=1)


def test_real_gearboxes_and_a_rig_without_gears(real_data):
    def checked(recording, gears):
        known = {"sample_rate": recording.sample_rate, "rpm": recording.machine.rpm, "gears": gears}
        return [
            check_gears(recording.signals[0], tachometer=pulses, **known).summary()["Stands out"]
            for pulses in (recording.tachometer, None)
        ]

    rig = {"sample_rate": 66666.67, "channel": 0, "tacho_channel": 2, "pulses_per_turn": 10}
    sound = read_recording(real_data / "gearbox/spur 1_40hz_High_1.zip", rpm=2400, **rig)
    damaged = read_recording(real_data / "gearbox/spur 5_30hz_High_1.zip", rpm=1800, **rig)
    gearless = read_recording(
        real_data / "cwru/original/105.mat", sample_rate=12_000, channel="X105_DE_time", rpm=1797
    )
    right, wrong = "32:96|48:80", "23:61|19:47"
    assert checked(sound, right) == ["no shaft"] * 2
    assert checked(sound, wrong) == ["cannot tell"] * 2
    assert checked(damaged, right) == ["shaft after pair 1 and input shaft"] * 2
    for gears in (right, wrong):
        assert checked(gearless, gears) == ["cannot tell"] * 2


def test_noise_has_no_mesh():
    found = check(np.zeros(TURNS.size))
    assert found.shaft is None
    assert "Check the speed and the tooth counts" in found.explanation


@pytest.mark.parametrize(
    ("x", "rate", "reason"),
    [
        (np.zeros(RATE), RATE, "flat"),
        (line(32)[:20], RATE, "shaft turns"),
        (line(32), 2000, "sample rate"),
    ],
)
def test_a_recording_that_cannot_be_judged_says_why(x, rate, reason):
    found = check_gears(x, sample_rate=rate, rpm=1800, gears="32:96")
    assert found.shaft is None
    assert reason in found._repr_html_()
    assert found.plot().data


def test_strong_sidebands_that_fit_no_given_shaft_are_reported():
    found = check((1 + 0.8 * line(23 / 61)) * line(23), gears="23:67")
    assert found.verdict.text == "Cannot tell (the sidebands fit no shaft)"
    assert [reason.facts for reason in found.verdict.reasons[1:]] == [
        pytest.approx({"spacing": 30 * 23 / 61, "ratio": 0.4 * np.sqrt(2)}, rel=0.02)
    ]
