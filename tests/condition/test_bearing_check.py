import numpy as np
import pytest
from scipy.signal import resample_poly

import fdcore
from benchmarks.bearing_check import ims_checks, named_fault, second_hit_rig, tally
from fdcore import InputError, check_bearing, load_dataset, read_recording
from fdcore.condition import policy
from fdcore.condition.cross_checks import locate_faults, rule_out_fixed_line
from fdcore.machinery.bearings import CATALOGUE
from fdcore.machinery.lines import envelope_lines
from fdcore.machinery.machine import Tachometer
from tests.machinery.impacts import impacts, noise

RATE, RPM, SHAFT = 12_000, 1740, 29.0
LINES = CATALOGUE["6205"].frequencies(RPM)
CARRIERS = {"inner": SHAFT, "outer": 0, "ball": LINES["cage"], "cage": 0}


def check(x, **settings):
    return check_bearing(x, **{"sample_rate": RATE, "rpm": RPM, "bearing": "6205"} | settings)


def tone(frequency, x):
    return np.cos(2 * np.pi * frequency * np.arange(len(x)) / RATE + frequency)


@pytest.mark.parametrize("fault", LINES)
@pytest.mark.parametrize(("slip", "speed_error"), [(0, 0), (0.01, -0.02), (0.01, 0.02)])
def test_each_fault_is_named_at_its_frequency(fault, slip, speed_error):
    x = impacts(LINES[fault], slip=slip, carrier=CARRIERS[fault])
    found = check(x + noise(x), rpm=RPM * (1 + speed_error))
    assert found.fault == fault
    assert found.families[fault].frequency == pytest.approx(LINES[fault], rel=0.006)
    assert f"{found.families[fault].frequency:.1f} Hz" in found.explanation


@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e6)])
def test_units_and_offset_do_not_matter(scale, offset):
    x = impacts(LINES["outer"], slip=0.01)
    x += noise(x)
    x.flags.writeable = False
    assert check(scale * x + offset).explanation == check(x).explanation


@pytest.mark.parametrize("seconds", [0.3, 0.5, 1, 3])
def test_white_noise_gives_no_fault(seconds):
    for seed in range(10):
        assert check(noise(np.empty(int(seconds * RATE)), seed)).fault is None


@pytest.mark.parametrize(("seconds", "n_blocks"), [(1.5, 1), (10, 1), (5, 8)])
def test_significance_follows_its_stated_law_on_noise(seconds, n_blocks):
    blocks = noise(np.empty(int(seconds * RATE) * n_blocks)).reshape(n_blocks, -1)
    lines = envelope_lines(blocks, sample_rate=RATE, shaft=SHAFT, up_to=700, narrowest=1000)
    assert np.mean(lines.significance > -np.log(0.01)) == pytest.approx(0.01, abs=0.005)


@pytest.mark.parametrize("bearing", ["6203", "UER204", "ZA-2115"])
@pytest.mark.parametrize("speed_error", [-0.017, 0, 0.011])
@pytest.mark.parametrize("seconds", [1, 3])
def test_shaft_impacts_and_harmonics_are_no_bearing_fault(bearing, speed_error, seconds):
    knocks = impacts(SHAFT, seconds=seconds, slip=0.001)
    harmonics = sum(tone(order * SHAFT, knocks) / order for order in range(1, 30))
    for x in (knocks + noise(knocks), harmonics):
        assert check(x, bearing=bearing, rpm=RPM * (1 + speed_error)).fault is None


def test_three_blows_a_turn_differ_from_an_outer_race_at_3_05():
    for order, fault in [(3, None), (CATALOGUE["6203"].orders["outer"], "outer")]:
        x = impacts(order * SHAFT, seconds=3)
        for rpm in (RPM, 0.985 * RPM):
            assert check(x + noise(x) + tone(SHAFT, x), bearing="6203", rpm=rpm).fault == fault


def test_a_fault_is_not_mistaken_for_the_shaft_when_no_shaft_line_shows():
    x = impacts(CATALOGUE["6203"].orders["outer"] * SHAFT, seconds=4)
    found = check(x + 0.3 * noise(x), bearing="6203")
    assert (found.fault, found.rpm) == ("outer", RPM)
    assert "rests on the given speed" in found.explanation


def test_a_row_of_foreign_lines_through_a_fault_frequency_is_no_fault():
    x = impacts(LINES["outer"] / 5, slip=0.002)
    assert check(x + noise(x)).fault is None


@pytest.mark.parametrize("rank", [2, 3, 4])
def test_lines_of_a_slower_row_are_only_suspected_at_an_unconfirmed_speed(rank):
    x, spacing = noise(np.empty(4 * RATE)), LINES["outer"] / rank
    row = sum(0.25 * tone(n * spacing, x) for n in range(1, rank))
    found = check(x * (1 + row + modulation(LINES["outer"], x, 0.4)))
    assert (found.fault, found.suspected) == (None, "outer")
    assert "belong to a row of lines" in found.explanation


@pytest.mark.parametrize(
    ("true", "seeming"), [("inner", "outer"), ("outer", "inner"), ("outer", "ball")]
)
def test_a_wrong_speed_does_not_move_a_fault_to_another_part(true, seeming):
    x = impacts(LINES[true], slip=0.01)
    found = check(x + noise(x) + tone(SHAFT, x), rpm=RPM * LINES[true] / LINES[seeming])
    assert (found.fault, found.suspected) == (None, seeming)
    reason = found.reasons[0]
    assert reason.facts["other_rpm"] == pytest.approx(RPM, rel=0.01)
    assert reason.facts["other_part"] == f"{true} race"


def test_stray_knocks_neither_make_a_fault_nor_hide_one():
    x = noise(np.empty(RATE))
    x[[5000, 5000 + round(RATE / LINES["outer"]), 5000 + round(2 * RATE / LINES["outer"])]] = 500
    assert check(x).fault is None
    assert check(x + impacts(LINES["inner"], seconds=1, slip=0.01)).fault == "inner"


def modulation(frequency, x, depth, harmonics=4):
    return depth * sum(tone(n * frequency, x) / n for n in range(1, harmonics + 1))


@pytest.mark.parametrize(
    ("depth", "harmonics", "strength", "fault", "suspected"),
    [
        (0.06, 4, "faint", None, None),
        (0.15, 4, "moderate", None, "outer"),
        (0.3, 4, "clear", "outer", None),
        (0.3, 2, "moderate", None, "outer"),
    ],
)
def test_depth_and_harmonics_grade_the_evidence(depth, harmonics, strength, fault, suspected):
    x = noise(np.empty(10 * RATE))
    found = check(x * (1 + modulation(LINES["outer"], x, depth, harmonics)))
    assert (found.families["outer"].strength, found.fault, found.suspected) == (
        strength,
        fault,
        suspected,
    )
    assert ("suspected" in found.verdict.text) == bool(suspected)


@pytest.mark.parametrize(("swing", "fault"), [(0, None), (1, "inner")])
def test_sidebands_make_moderate_lines_clear(swing, fault):
    x = noise(np.empty(10 * RATE))
    found = check(x * (1 + modulation(LINES["inner"], x, 0.14) * (1 + swing * tone(SHAFT, x))))
    assert found.families["inner"].depth < policy.CLEAR_DEPTH
    assert found.fault == fault


def blows_at(frequency, rpm=RPM, gain=1.0):
    x = impacts(frequency, slip=0.002, seed=rpm)
    return check(gain * x + noise(x, rpm), rpm=rpm)


def test_a_line_that_ignores_the_speed_is_withdrawn():
    checks = [blows_at(LINES["outer"], rpm) for rpm in (RPM, 1400)]
    assert checks[0].fault == "outer"
    reviewed = rule_out_fixed_line(checks[0], checks)
    assert (reviewed.fault, reviewed.suspected) == (None, None)
    assert "also there at 1400 rpm" in reviewed.explanation


@pytest.mark.parametrize(
    "others",
    [
        [],
        [(LINES["outer"], RPM + 10, 1)],
        [(LINES["outer"] / 2, RPM // 2, 1)],
        [(LINES["outer"], 1400, 1), (LINES["outer"], 1200, 0)],
    ],
    ids=["alone", "same speed", "a harmonic at half the speed", "missing at a third speed"],
)
def test_a_fault_survives_its_batch(others):
    checks = [blows_at(LINES["outer"]), *(blows_at(*other) for other in others)]
    assert rule_out_fixed_line(checks[0], checks).fault == "outer"


def test_a_fault_is_left_on_the_channel_where_it_is_strongest():
    checks = {
        "far": blows_at(LINES["outer"], gain=0.7),
        "near": blows_at(LINES["outer"], gain=2),
        "other": blows_at(LINES["inner"]),
    }
    assert checks["far"].fault == "outer"
    located = locate_faults(checks)
    assert [found.fault for found in located.values()] == [None, "outer", "inner"]
    assert located["far"].suspected == "outer"
    assert "strongest on near" in located["far"].explanation


def test_mains_pulsation_is_no_fault():
    x = impacts(100, slip=0.001)
    found = check(x + noise(x), rpm=100.2 / LINES["outer"] * RPM)
    assert found.fault is None
    assert "outer race could hide" in found.explanation


def test_impacts_that_fit_no_fault_are_reported():
    x = impacts(6.4 * SHAFT, slip=0.005)
    found = check(x + noise(x))
    assert found.fault is None
    assert "6.40 times a turn" in found.explanation


def test_swelling_at_the_cage_rate_alone_names_no_part():
    x = noise(np.empty(4 * RATE))
    found = check(x * (1 + (1 + tone(LINES["cage"], x)) ** 2))
    assert (found.fault, found.suspected) == (None, None)
    assert found.families["cage"].strength == "faint"


def test_a_tachometer_follows_a_run_up():
    seconds = np.arange(3 * RATE) / RATE
    turns = 20 * seconds + 3 * seconds**2
    force = np.diff(np.floor(turns * LINES["outer"] / SHAFT), prepend=0)
    x = np.convolve(force, np.exp(-np.arange(80) / 12) * np.sin(1.7 * np.arange(80)), "same")
    x += 0.1 * noise(x)
    assert check(x).fault is None
    assert check(x, tachometer=Tachometer(np.sin(2 * np.pi * turns))).fault == "outer"


@pytest.mark.parametrize(
    ("x", "rate", "reason"),
    [
        (np.full(RATE, 0.1), RATE, "flat"),
        (noise(np.empty(2048)), RATE, "4.9 shaft turns"),
        (noise(np.empty(2048)), 500, "sample rate of at least 942 Hz"),
    ],
)
def test_a_recording_that_cannot_be_judged_says_why(x, rate, reason):
    found = check(x, sample_rate=rate)
    assert found.fault is None
    assert reason in found.explanation
    assert set(found.table()["Lines"]) == {"not judged"}
    assert found.plot().data


@pytest.mark.parametrize(
    ("x", "settings", "message"),
    [
        (np.ones((2, RATE)), {}, "one channel"),
        (np.r_[np.ones(99), np.nan], {}, "sample 99"),
        (np.ones(RATE), {"rpm": 0}, "rpm"),
        (np.ones(RATE), {"sample_rate": None}, "sample_rate"),
    ],
)
def test_bad_input_is_refused(x, settings, message):
    with pytest.raises(InputError, match=message):
        check(x, **settings)


def test_the_result_shows_itself():
    x = impacts(LINES["inner"], slip=0.01, carrier=SHAFT)
    found = check(x + noise(x))
    assert found.table().set_index("Fault")["Lines"]["inner race"] == "clear"
    assert "inner race" in found._repr_html_()
    assert found.plot().layout.yaxis.title.text == "Modulation depth (%)"


def test_cwru_faults(real_data):
    manifests = [real_data / "cwru-bearings.csv", real_data / "cwru-fan-end.csv"]
    counts = tally(entry for manifest in manifests for entry in load_dataset(manifest).entries)
    assert counts["right"] >= 26
    assert counts["wrong"] == 0


@pytest.mark.parametrize("label", ["normal", "inner-014", "outer-007"])
def test_a_mistyped_speed_accuses_no_other_part_of_a_cwru_bearing(real_data, label):
    (entry,) = load_dataset(real_data / "cwru-loads.csv").where(condition="1hp", label=label)
    x = entry.load().signals[0, : 4 * RATE]
    assert {check(x, rpm=rpm).fault for rpm in (1180, 1330, 1500, 2360)} == {None}


def test_normal_cwru_records(real_data):
    sets = [load_dataset(real_data / name) for name in ("cwru-0hp.csv", "cwru-loads.csv")]
    normal = [entry for data in sets for entry in data.entries if entry.label == "normal"]
    assert [named_fault(entry) for entry in normal] == [None] * 4


def test_healthy_and_stopped_rigs_with_lines_at_fault_frequencies(real_data):
    assert [found.fault for found in second_hit_rig()] == [None, None]
    running, *still = ims_checks(slice(-3, None))
    assert [found.fault for found in locate_faults(running).values()] == ["outer", None, None, None]
    assert {found.verdict.status for file in still for found in file.values()} == {"stopped"}


@pytest.mark.parametrize("fault", ["inner", "outer"])
def test_mfpt_faults(real_data, fault):
    recording = read_recording(real_data / f"formats/{fault.title()}RaceFault_vload_1.mat")
    assert check(recording.signals, sample_rate=48_828, rpm=1500, bearing="MFPT").fault == fault


@pytest.mark.parametrize(("supply", "pole_pairs"), [(15, 1), (37, 1), (43, 2), (71, 3)])
def test_a_drive_s_lines_are_no_fault_at_any_supply_frequency(supply, pole_pairs):
    x, rpm = noise(np.empty(10 * RATE)), 60 * 0.98 * supply / pole_pairs
    x *= 1 + 0.1 * tone(2 * supply, x) + modulation(6 * supply, x, 0.4)
    order = 6 * pole_pairs / 0.98
    bearing = f"BPFO={order} BPFI={order + 1.9}"
    found = check(x + tone(rpm / 60, x), rpm=rpm, bearing=bearing)
    assert (found.fault, found.suspected) == (None, None)
    assert f"supplied at {supply}.0 Hz" in found.explanation


def test_an_outer_race_near_twice_the_supply_is_still_named():
    x = impacts(4.1 * SHAFT, slip=0.005, seconds=3)
    assert check(x + noise(x) + tone(SHAFT, x), bearing="BPFO=4.1 BPFI=5.9").fault == "outer"


def test_a_real_motor_s_drive_is_no_outer_race(real_data):
    x = read_recording(real_data / "motor/H_H_1_0.mat", channel=0).signals
    found = check(x, sample_rate=42_000, rpm=900, bearing="14/8.731/65")
    assert (found.fault, found.suspected) == (None, None)


def test_a_wrong_sample_rate_names_no_other_part(real_data):
    x = read_recording(real_data / "cwru/loaded/outer-007_2hp.mat").signals[0]
    found = check(resample_poly(x, 2, 3), rpm=1750)
    assert found.fault is None
    assert "the sample rate" in found.verdict.advice


def test_a_planet_bearing_s_orders_are_taken_as_given(real_data):
    bearing = "BPFO=10.24 BPFI=13.04 BSF=4.73"
    (found,) = fdcore.check(real_data / "field/PlanetBearing.mat", bearing=bearing).found
    ball = found.bearing_check.families["ball"]
    assert ball.strength != "absent"
    assert ball.frequency * 60 / found.bearing_check.rpm == pytest.approx(4.72, abs=0.02)
    assert "ball" in found.verdict.reason


@pytest.mark.parametrize("factor", [0.5, 1.5, 2])
def test_without_geometry_a_wrong_speed_does_not_make_an_inner_race_the_outer(real_data, factor):
    x = read_recording(real_data / "cwru/loaded/inner-007_2hp.mat").signals[0, : 3 * RATE]
    assert check(x, rpm=1748 * factor, bearing=None).fault in (None, "bearing", "inner")
