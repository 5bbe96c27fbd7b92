"""Cases in which the owner must act, so that the state must not be normal."""

import shutil
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from scipy import signal

from fdcore import Metadata
from fdcore.condition.evidence import examine
from fdcore.data.simulation import bearing
from fdcore.data.simulation.parts import RigRun, simulate_turns
from fdcore.machinery.signatures import SIGNATURES, Comb, Signature
from fdcore.monitoring.trend import trend
from tests.monitoring.machines import RATE, START, daily, recording, run, step, vibration, write

ISO = {"group": 2, "mounting": "rigid"}


def judged(recordings, **settings):
    findings = trend(recordings, **settings).asset()
    return findings.state, [reason.kind for reason in findings.reasons]


def rig(index, flaw=0.0, rpm=1480, **facts):
    """A recording of the simulated bearing rig, with an outer race flaw of some severity."""
    chance, rate = np.random.default_rng(index), bearing.RIG.sample_rate
    turns = simulate_turns(rpm, sample_rate=rate, n_samples=rate // 2, chance=chance)
    part = RigRun(rate, turns, np.random.default_rng(0), chance)
    x = bearing.background(part) + bearing.vibration(part, "outer", flaw)
    return recording(index, x, rate=rate, rpm=rpm, **facts)


def dated(recordings, times):
    return [
        replace(made, metadata=made.metadata.overlaid(Metadata.of("file", time=str(time))))
        for made, time in zip(recordings, times, strict=True)
    ]


@pytest.mark.parametrize(("settings", "kind"), [(ISO, "zone D"), ({"limit": 9}, "past limit")])
def test_a_machine_that_is_bad_from_the_start_alarms_by_the_second_recording(settings, kind):
    recordings = run(np.full(25, 11.5), unit="mm/s")
    assert judged(recordings[:1], **settings) == ("watch", [kind, "no alarm yet"])
    findings = trend(recordings, **settings).asset()
    assert findings.to_dict()["velocity"] == pytest.approx(10, rel=0.05)
    assert (findings.state, findings.alarms[0].recording) == ("alarm", "r1")
    assert findings.advice == findings.reasons[0].advice


def test_zone_c_is_watched_and_a_limit_that_cannot_be_measured_is_no_all_clear():
    assert judged(run(np.full(6, 4), unit="mm/s"), **ISO)[0] == "watch"
    assert judged(run(np.ones(6)), limit=3, limit_on="velocity")[1] == ["limit unmeasured"]
    assert judged(run(np.ones(6)), **ISO) == ("unreliable", ["zone unmeasured"])


def test_a_fault_from_the_first_recording_is_named():
    findings = trend([rig(i, 2, bearing="6205") for i in range(6)]).asset()
    (alarm,) = findings.alarms
    assert (alarm.recording, alarm.fault, alarm.causes) == ("r1", "outer", ("fault",))
    assert "outer race" in findings.reason


def test_a_fault_in_every_second_file_from_the_start_is_an_alarm():
    assert judged([rig(i, 2 * (i % 2), bearing="6205") for i in range(40)])[0] == "alarm"
    assert judged(run(tones=8 * (np.arange(24) % 2)))[0] == "alarm"


def test_a_fault_from_the_third_recording_is_an_alarm():
    assert judged(run(tones=step(7, 2, 8)))[0] == "alarm"


def test_a_fault_that_returns_too_seldom_for_an_alarm_is_watched():
    tones = step(40, 20, 2) * (np.arange(40) % 5 == 0)
    assert judged(run(tones=tones)) == ("watch", ["was high", "no alarm yet"])


def test_a_speed_too_far_off_to_judge_does_not_join_a_finished_baseline():
    later = run(tones=np.full(35, 4), seed=1, rpm=30_000)[22:]
    assert judged(run(np.ones(22), rpm=3000) + later) == ("learning", ["limits too wide"])


def test_a_repair_that_lowered_nothing_is_watched_until_a_baseline_is_chosen():
    recordings = run(tones=step(40, 22, 2))
    assert judged(recordings, repaired="r28")[1] == ["unrepaired", "no alarm yet"]
    assert judged(recordings, repaired="r28", baseline="r28..r39")[0] == "normal"
    new_sensor = run(1 + step(40, 22, 3))
    assert judged(new_sensor, repaired="r28")[0] == "normal"


def test_a_condition_that_is_renamed_within_the_baseline_as_the_fault_begins():
    renamed = run(np.ones(8), condition="full") + run(tones=np.full(30, 2), condition="100%")[8:]
    assert judged(renamed) == ("unreliable", ["new condition"])
    assert judged(renamed, baseline="r0..r19")[0] == "normal"
    # If the first name comes back soon, they are two conditions.
    assert judged([*renamed[:12], recording(12, condition="full"), *renamed[13:]])[0] == "normal"


def test_a_condition_that_returns_louder_after_a_repair_is_not_learnt_as_normal():
    before, after = run(np.ones(6), condition="full"), run(np.ones(28), condition="idle")[6:]
    faulty = run(tones=np.full(40, 2), condition="full")[28:]
    assert judged(before + after + faulty, repaired="r6") == ("unreliable", ["new condition"])


def test_a_machine_that_stands_after_its_repair_is_not_learnt_as_normal():
    still = [recording(i, 1e-3 * np.random.default_rng(i).normal(size=2000)) for i in range(9, 17)]
    assert judged(run(np.ones(9)) + still, repaired="r9")[0] == "stopped"


def test_impacts_are_still_noticed_after_the_recordings_became_shorter():
    def made(i):
        x = vibration(i, seconds=1 if i < 8 else 0.25)
        x[::400] += 6 * (i >= 20)
        return recording(i, x)

    assert "kurtosis" in trend(map(made, range(24))).standing[0].rises


@pytest.mark.parametrize("settings", [ISO, {"limit": 9, "limit_on": "velocity"}])
def test_a_unit_that_is_dropped_later_is_no_all_clear(settings):
    recordings = run(np.ones(6), unit="mm/s") + run(np.ones(8))[6:]
    assert judged(recordings, **settings)[0] == "unreliable"


def test_clipping_that_comes_and_goes_is_unreliable():
    recordings = run(np.ones(12))
    recordings[6] = recording(6, np.clip(vibration(6), -1, 1))
    assert judged(recordings)[0] == "normal"
    recordings[9] = recording(9, np.clip(vibration(9), -1, 1))
    assert judged(recordings) == ("unreliable", ["often clipped"])


def test_a_recording_without_a_time_may_be_the_newest(tmp_path):
    write(tmp_path, [*daily(6), "pump_latest.csv"])
    assert judged(tmp_path, sample_rate=RATE) == ("unreliable", ["undated"])
    shutil.copy(tmp_path / daily(6)[-1], tmp_path / "pump_latest.csv")
    assert judged(tmp_path, sample_rate=RATE)[0] == "normal"


def test_a_high_velocity_is_watched_even_without_a_class():
    assert judged(run(np.full(6, 11.5), unit="mm/s"))[1][0] == "high velocity"


@pytest.mark.parametrize(
    ("hertz", "gain", "fault"),
    [
        (1480 / 60, 1, "unbalance"),
        (1480 / 30, 1, "misalignment"),
        (100, 1, "electrical"),
        (0, 3, None),
    ],
)
def test_a_risen_line_of_the_rotor_is_named_as_check_names_it(hertz, gain, fault):
    def made(i):
        healthy = rig(i)
        line = 2 * np.sin(2 * np.pi * hertz * np.arange(healthy.n_samples) / healthy.sample_rate)
        return replace(healthy, signals=gain * healthy.signals + line) if i >= 10 else healthy

    findings = trend(map(made, range(14)), baseline=10).asset()
    assert (findings.state, findings.fault) == ("alarm", fault)


def test_a_signature_that_is_added_to_the_table_is_followed_and_named(monkeypatch):
    order = bearing.BEARING.orders["outer"]
    belt = Signature("belt", "Tighten the belt.", lambda _: [Comb(order)])
    monkeypatch.delitem(SIGNATURES, "bearing", raising=False)
    monkeypatch.setitem(SIGNATURES, "belt", belt)
    watched = trend([rig(i, 2) for i in range(3)])
    assert watched.fleet()["fault"].tolist() == ["belt"]
    assert "Tighten the belt." in watched.asset().advice
    assert watched.table()["belt line"].min() > 0.3


def test_a_huge_reading_is_watched_and_a_second_is_an_alarm():
    months = [START + timedelta(days=30 * month) for month in range(10)]
    recordings = dated(run(1 + step(10, 8, 40)), months)
    assert judged(recordings[:9])[0] == "watch"
    assert judged(recordings)[0] == "alarm"


def test_a_knock_that_was_copied_twice_is_no_alarm():
    recordings = run(np.ones(30))
    recordings[24:27] = [recording(i, vibration(99, gain=40)) for i in (24, 25, 26)]
    assert trend(recordings).alarms == []


@pytest.mark.parametrize("fault", [{"tones": step(20, 16, 2)}, {"gains": 1 + step(20, 16, 1)}])
def test_a_fault_that_begins_within_the_baseline(fault):
    assert [alarm.recording for alarm in trend(run(**fault)).standing] == ["r18"]


@pytest.mark.parametrize("loud", [[5, 11, 17], [0, 1, 2], [2, 3, 19]])
def test_loud_recordings_in_the_baseline_excuse_no_later_rise(loud):
    gains = 1 + step(25, 21, 2)
    gains[loud] = 5
    assert judged(run(gains))[0] == "alarm"


def test_a_rise_that_is_slow_enough_to_join_the_baseline_is_still_no_all_clear():
    assert judged(run(10 ** (np.minimum(np.arange(30), 20) / 45)))[0] in ("alarm", "watch")


def test_a_level_that_creeps_up_within_a_long_baseline_is_watched():
    findings = trend(run(10 ** (np.arange(40) / 80)), baseline=40).asset()
    assert (findings.state, findings.reasons[0].kind) == ("watch", "crept up")


@pytest.mark.parametrize(("growth", "state"), [(0.15, "alarm"), (0, "normal")])
def test_a_change_of_speed_neither_hides_nor_feigns_a_flaw(growth, state):
    made = [rig(i) if i < 22 else rig(i, growth * (i - 21), rpm=1250) for i in range(36)]
    assert judged(made)[0] == state


@pytest.mark.parametrize(
    ("before", "after", "state"),
    [
        ({}, {"channels": ["vibration"]}, "unreliable"),
        ({"condition": "full"}, {"condition": "Full"}, "alarm"),
        ({"condition": "full"}, {"condition": "full load"}, "unreliable"),
        ({}, {"condition": "full"}, "unreliable"),
        ({}, {"unit": "g"}, "alarm"),
        ({"unit": "g"}, {"unit": "mm/s"}, "unreliable"),
        ({}, {"rpm": 3000}, "alarm"),
    ],
)
def test_a_fact_that_changes_as_the_fault_begins(before, after, state):
    assert (
        judged(run(np.ones(22), **before) + run(tones=np.full(50, 2), seed=1, **after)[22:])[0]
        == state
    )


@pytest.mark.parametrize("every", [2, 3])
def test_a_fault_in_only_some_of_the_files(every):
    assert judged(run(tones=step(42, 20, 4) * (np.arange(42) % every == 0)))[0] == "alarm"


def test_one_channels_fall_hides_no_rise_on_another():
    def made(i):
        gains = (10 ** (7 / 20), 1 / 3) if i >= 22 else (1, 1)
        return recording(i, [vibration([i, row], gain=gain) for row, gain in enumerate(gains)])

    findings = trend(map(made, range(26))).asset()
    assert [(reason.kind, reason.facts["channel"]) for reason in findings.reasons] == [
        ("risen alike", "a"),
        ("sensor fallen", "b"),
    ]
    assert findings.state == "alarm"


LOOSE = {
    "quieter": lambda x: x / 5,
    "duller": lambda x: signal.lfilter(*signal.butter(2, 0.1), x),
    "dead": np.zeros_like,
    "clipped": lambda x: np.clip(x, -1, 1),
}


@pytest.mark.parametrize("flaw", LOOSE)
def test_a_bad_sensor_is_unreliable_and_clears_no_alarm(flaw):
    later = [recording(i, LOOSE[flaw](vibration(i))) for i in range(26, 46)]
    kind = {"dead": "sensor flat", "clipped": "sensor clipped"}.get(flaw, "sensor fallen")
    assert judged(run(np.ones(26)) + later) == ("unreliable", [kind])
    state, kinds = judged(run(tones=step(26, 22, 2)) + later)
    assert (state, kinds[-1]) == ("alarm", kind)


def test_check_tells_of_a_bad_sensor_too():
    signals = [vibration(0), np.clip(vibration(1), -1, 1)]
    assert examine(recording(0, signals)).cautions == ["The signal on b is clipped."]


def test_an_alarm_does_not_vanish_with_the_oldest_files(tmp_path):
    names = daily(40)
    write(tmp_path, names[:30], step(30, 10, 2.5))
    assert judged(tmp_path, sample_rate=RATE)[0] == "alarm"
    for first, last in ((20, 35), (32, 40)):
        write(tmp_path, names[:last], step(last, 10, 2.5))
        for name in names[:first]:
            (tmp_path / name).unlink()
        assert judged(tmp_path, sample_rate=RATE) == ("unreliable", ["alarm lost"])
    assert judged(tmp_path, sample_rate=RATE, baseline=(names[32], names[39]))[0] == "normal"


def test_an_alarm_is_remembered_through_a_new_name_and_a_clock_that_is_set_back(tmp_path):
    def state_of(asset):
        return trend(tmp_path, sample_rate=RATE, baseline=6).asset(asset).reasons[0].kind

    days = daily(20, "day")
    write(tmp_path / "fan", days[8:])
    write(tmp_path / "pump", days[8:], step(12, 6, 2.6))
    shutil.copy(tmp_path / "fan" / days[-1], tmp_path / "pump")
    assert (state_of("pump"), state_of("fan")) == ("was high", "all clear")
    (tmp_path / "pump").rename(tmp_path / "mill")
    write(tmp_path / "mill", days[:8], 2.7)
    assert (state_of("mill"), state_of("fan")) == ("alarm lost", "all clear")


def test_the_files_of_an_alarm_that_has_cleared_may_be_deleted(tmp_path):
    names, tones = daily(24), step(24, 6, 2.8) - step(24, 9, 2.8)
    for count, state in ((12, "alarm"), (24, "normal")):
        assert judged(write(tmp_path, names[:count], tones[:count]), sample_rate=RATE)[0] == state
    for name in names[:11]:
        (tmp_path / name).unlink()
    assert judged(tmp_path, sample_rate=RATE)[0] == "normal"


@pytest.mark.parametrize("year", [1970, 2000, 2092])
def test_a_wrong_clock_is_unreliable_and_clears_no_alarm(year):
    times = [datetime(year, 1, 1) + timedelta(hours=hour) for hour in range(22)]
    assert judged(run(np.ones(26)) + dated(run(np.ones(48))[26:], times))[1][0] == "clock leaps"
    faulty = run(tones=step(48, 22, 2))
    state, kinds = judged(faulty[:26] + dated(faulty[26:], times))
    assert state == ("unreliable" if year == 2000 else "alarm")
    assert "clock leaps" in kinds


def test_the_same_samples_under_many_dates():
    assert judged([recording(i, vibration(0)) for i in range(60)]) == (
        "unreliable",
        ["sensor copy"],
    )


def test_a_second_copy_of_the_newest_file_is_passed_over(tmp_path):
    newest = write(tmp_path, daily(6)) / daily(6)[-1]
    shutil.copy(newest, newest.with_stem(f"{newest.stem} (1)"))
    watched = trend(tmp_path, sample_rate=RATE)
    assert (watched.state, watched.failures, len(watched.unused)) == ("normal", (), 1)


def test_nothing_but_zeros():
    assert judged([recording(i, np.zeros(2000)) for i in range(25)])[1] == ["sensor flat"]


def test_a_channel_that_vanishes_is_missed_but_not_one_that_takes_turns():
    both = [recording(i, [vibration([i, row]) for row in range(2)]) for i in range(8)]
    assert judged([*both, recording(8)]) == ("unreliable", ["channel gone"])
    turns = [recording(i, channels="ab"[i % 2]) for i in range(12)]
    assert judged(turns)[0] == "normal"
    assert judged([*turns, recording(12), recording(13)])[1] == ["channel gone"]
    added_late = [*(recording(i, vibration(50 - i)) for i in range(-9, 0)), *both, recording(8)]
    assert judged(added_late)[1] == ["channel gone"]


def test_a_channel_that_vanishes_keeps_its_alarm():
    both = [np.r_[rig(i).signals, rig(50 + i, 2).signals] for i in range(4)]
    made = [recording(i, x, rate=12_000, rpm=1480, bearing="6205") for i, x in enumerate(both)]
    assert judged(made + [rig(i, bearing="6205") for i in range(4, 30)])[0] == "alarm"


def test_unreadable_files_matter_when_they_are_the_newest(tmp_path):
    names = daily(8) + daily(3, "fan")
    write(tmp_path, names)
    for name in (names[2], *names[8:]):
        (tmp_path / name).write_text("no numbers")
    watched = trend(tmp_path, sample_rate=RATE)
    assert watched.fleet()[["asset", "state"]].values.tolist() == [
        ["fan", "unreliable"],
        ["pump", "normal"],
    ]
    (tmp_path / names[7]).write_text("")
    assert trend(tmp_path, sample_rate=RATE).asset("pump").reasons[0].kind == "newest unreadable"


def test_a_machine_that_is_silent_while_others_report():
    months = [START + timedelta(days=30 * month) for month in range(20)]
    fan, pump = (dated(run(np.ones(20), asset=name), months) for name in ("fan", "pump"))
    assert judged(fan + pump[:8]) == ("unreliable", ["silent"])
    assert judged(fan + pump[:18])[0] == "normal"
