from dataclasses import astuple, replace
from datetime import datetime, timedelta

import numpy as np
import pytest

import fdcore
from fdcore.condition import policy
from fdcore.data.simulation.run import simulate_run
from fdcore.monitoring.alarms import HIGH_STEP, NORMAL_STEP, Cusum
from fdcore.monitoring.trend import trend
from tests.monitoring.machines import RATE, START, recording, run, step, vibration


def raised(found):
    return [alarm.recording for alarm in found.alarms]


def test_an_alarm_says_when_it_was_raised_and_began_and_what_rose():
    found = trend(run(tones=step(40, 30, 2)))
    (alarm,) = found.alarms
    assert (alarm.time, alarm.began) == (START + timedelta(hours=32), START + timedelta(hours=30))
    # The band holds an eighth of the noise's power of 1, and the tone adds 2.
    assert alarm.rises["band 1400 Hz"] == pytest.approx(10 * np.log10(1 + 2 / 0.125), abs=1.5)
    assert (alarm.fault, alarm.stands, found.asset().state) == (None, True, "alarm")


def test_two_high_recordings_are_only_watched_and_eleven_normal_ones_clear_an_alarm():
    assert trend(run(tones=step(32, 30, 2))).asset().state == "watch"
    found = trend(run(tones=step(50, 30, 2) - step(50, 36, 2)))
    assert (found.alarms[0].cleared_recording, found.standing) == ("r46", [])


def test_evidence_adds_up_over_a_gap():
    assert raised(trend(run(tones=step(40, 30, 2) * (np.arange(40) % 3 != 2)))) == ["r34"]


def test_later_recordings_never_change_an_alarm():
    recordings = list(simulate_run("inner", recordings=60, load=0.2))
    (whole,) = trend(recordings).alarms
    assert (whole.channel, whole.fault, whole.also_on) == ("drive end", "inner", ("fan end",))
    at = [one.name for one in recordings].index(whole.recording)
    assert trend(recordings[:at]).alarms == []
    for count in (at + 1, at + 6):
        assert astuple(trend(recordings[:count]).alarms[0])[:8] == astuple(whole)[:8]


CHANCE = np.random.default_rng(0)
LOADS = {
    "random": CHANCE.lognormal(sigma=0.4, size=150),
    "two levels": np.where(CHANCE.random(150) < 0.4, 2.0, 1.0),
    "slow cycle": 1 + 0.4 * np.sin(np.arange(150) / 10),
    "run-in": 1 + np.exp(-np.arange(150) / 25),
}


@pytest.mark.parametrize("load", LOADS)
def test_a_varying_load_raises_no_alarm_and_hides_no_fault(load):
    assert raised(trend(run(LOADS[load], step(150, 145, 8)))) in (["r146"], ["r147"])


def test_false_alarms_are_rarer_than_stated_even_at_the_highest_chance_of_a_high_recording():
    is_high = np.random.default_rng(0).random((1000, 1, 200)) < policy.HEALTHY_CHANCE
    cusum, n_alarms = Cusum(1, 1, 200), 0
    for index, high in enumerate(is_high):
        before = cusum.active
        cusum.add(index, np.where(high, HIGH_STEP, NORMAL_STEP), 0)
        n_alarms += np.sum(cusum.active & ~before)
    assert 0 < n_alarms / is_high.size < 10**-policy.ALARM_EVIDENCE


def test_a_fault_at_one_condition_of_many():
    made = [
        recording(i, vibration(i, tone=2 * (i > 60 and i % 6 == 0)), condition=f"load {i % 6}")
        for i in range(84)
    ]
    assert [alarm.recording for alarm in trend(made).standing] == ["r78"]


@pytest.mark.parametrize(
    ("faulty", "other"),
    [({"condition": "full"}, {"condition": "idle"}), ({"rpm": 3000}, {"rpm": 1500})],
)
def test_an_alarm_is_cleared_only_at_the_condition_and_speed_that_raised_it(faulty, other):
    def made(i):
        facts = faulty if 10 <= i < 26 or i >= 45 else other
        return recording(i, vibration(i, tone=4 * (22 <= i < 26)), **facts)

    recordings = [*map(made, range(56))]
    assert trend(recordings[:45]).state == "alarm"
    assert trend(recordings).alarms[0].cleared_recording == "r55"


def test_the_advice_says_only_what_is_true():
    summary = trend(run(1 + step(25, 22, 3), rpm=3000, bearing="6205")).summary()
    assert "It takes 6 recordings" in summary["Growth"]
    assert summary["Notes"] == "No known fault's lines explain the alarm."
    assert "give the bearing or teeth." in trend(run(1 + step(25, 22, 3), rpm=3000)).notes[0]


def test_energy_that_moves_between_bands_in_a_run_in_is_no_alarm():
    wear = np.minimum(np.arange(80) / 50, 1)
    found = trend(run(1 - 0.6 * wear, 0.8 * wear**2))
    assert found.alarms == []


def test_wild_stopped_and_flat_recordings_do_not_spoil_a_baseline():
    recordings = run(np.where(np.isin(np.arange(45), [5, 11]), 20, 1 + step(45, 40, 1)))
    for index in (0, 1, 9, 33):
        recordings[index] = recording(index, 1e-3 * np.random.default_rng(index).normal(size=2000))
    recordings[14] = recording(14, np.zeros(2000))
    found = trend(recordings)
    statuses = found.table()["status"]
    assert statuses.index[statuses == "stopped"].tolist() == [0, 1, 9, 33]
    assert ((statuses == "baseline").sum(), statuses[14]) == (19, "flat")
    assert raised(found) == ["r42"]
    assert "risen alike" in found.asset().reason


def test_an_alarm_stands_while_the_machine_is_stopped():
    still = [recording(i, 1e-3 * np.random.default_rng(i).normal(size=2000)) for i in range(30, 40)]
    assert trend(run(tones=step(30, 25, 2)) + still).asset().state == "alarm"
    assert trend(run(np.ones(30)) + still).asset().state == "stopped"


def test_like_is_compared_with_like():
    def made(i):
        if i % 2:  # Louder, of another shape, and faulty only here.
            return recording(i, vibration(i, gain=4, tone=5 + 20 * (i > 60)), condition="full")
        return recording(i, condition="idle")

    assert raised(trend(map(made, range(70)))) == ["r65"]


def test_a_change_of_unit_rate_or_length_is_no_alarm_and_hides_no_fault():
    def made(i):
        rate, seconds = [(RATE, 0.25), (4 * RATE, 0.25), (RATE, 2)][i % 3 * (i > 22)]
        x = vibration(i, rate=rate, seconds=seconds, tone=2 * (i >= 50))
        return recording(
            i, x * (9.80665 if i > 30 else 1), rate=rate, unit="m/s2" if i > 30 else "g"
        )

    found = trend(map(made, range(55)))
    assert raised(found) == ["r52"]
    assert found.table()["rms"][33] == pytest.approx(1.5**0.5, rel=0.05)


def test_a_louder_fault_on_another_channel_is_its_own_event():
    def made(i):
        tones = [2 * (i >= 25), 1 * (i >= 25), 9 * (i >= 35)]
        return recording(i, [vibration([i, row], tone=tone) for row, tone in enumerate(tones)])

    events = [
        (one.channel, one.recording, one.also_on) for one in trend(map(made, range(45))).alarms
    ]
    assert events == [("a", "r27", ("b",)), ("c", "r36", ())]


def test_a_gear_fault_is_named():
    def made(i):
        rig = fdcore.simulate("gearbox", rpm=1800, specimens=1, seconds=1, severity=2)
        entry = rig.where(label="broken tooth" if i >= 6 else "healthy").entries[0].load()
        noise = np.random.default_rng(i).normal(scale=0.1, size=entry.n_samples)
        return replace(entry, signals=entry.signals + noise, name=f"r{i}")

    (alarm,) = trend(map(made, range(10)), baseline=6).alarms
    assert (alarm.fault, alarm.fault_title) == ("tooth", "damaged tooth, input shaft")


def test_a_baseline_may_be_a_range_and_must_be_long_enough():
    recordings = run(tones=step(40, 0, 3) - step(40, 10, 3) + step(40, 30, 2))
    for ends in [("r10", "r24"), ("2024-01-13 09:30", datetime(2024, 1, 14))]:
        found = trend(recordings, baseline=ends)
        assert raised(found) == ["r32"]
        assert found.table()["status"].value_counts()["baseline"] == 15
    assert trend(recordings[:4]).asset().state == "learning"
    for baseline, message in [(2, "at least 5"), (("r1", "r3"), "holds 3"), (("r1", "x"), "'x'")]:
        with pytest.raises(fdcore.InputError, match=message):
            trend(recordings, baseline=baseline)


def test_the_ims_run(real_data):
    facts = {"sample_rate": 20_000, "unit": "g", "rpm": 2000, "bearing": "ZA-2115"}
    found = trend(real_data / "run-to-failure/ims-test2.zip", baseline=24, **facts)
    (alarm,) = found.alarms
    assert datetime(2004, 2, 15, 22) <= alarm.time < datetime(2004, 2, 16, 5, 33)
    assert (alarm.channel, alarm.fault) == ("channel 0", "outer")
    assert alarm.named <= datetime(2004, 2, 17, 6, 22)
    assert found.asset().scores.stopped.nonzero()[0].tolist() == [165, 166]


@pytest.mark.parametrize("name", ["1_1", "2_1", "3_1"])
def test_a_femto_run_alarms_before_its_end_and_not_while_the_level_is_down(real_data, name):
    found = trend(real_data / f"run-to-failure/femto-bearing{name}.zip", sample_rate=25_600)
    alarm, table = found.alarms[0], found.table()
    rms = table[table["channel"] == alarm.channel].set_index("recording")["rms"]
    assert alarm.recording != rms.index[-1]
    assert rms[alarm.recording] > rms.iloc[:20].median()
