import json
import shutil
from datetime import datetime, timedelta

import numpy as np
import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from fdcore import InputError
from fdcore.cli.shared import with_file_options
from fdcore.cli.trend import trend as command
from fdcore.export.report import report_html
from fdcore.monitoring.trend import trend
from tests.monitoring.machines import RATE, START, daily, run, step, vibration, write

STEPPED = {"fan": step(40, 22, 2), "pump": step(40, 22, 2)}
PLANT = [made for name, tones in STEPPED.items() for made in run(tones=tones, asset=name)]


def states(watched):
    return {name: findings.state for name, findings in watched.assets.items()}


def call(*arguments):
    app = typer.Typer()
    app.command()(with_file_options(command))
    return CliRunner().invoke(app, [*map(str, arguments), f"--sample-rate={RATE}"])


def test_the_simulated_plant_is_listed_worst_first():
    watched = trend("simulated-plant")
    fleet = watched.fleet()
    assert fleet[["asset", "state", "fault"]].values.tolist() == [
        ["pump", "alarm", "outer"],
        ["compressor", "unreliable", None],
        ["fan", "normal", None],
        ["mixer", "normal", None],
    ]
    assert fleet["date"][0] == datetime(2025, 3, 25, 12)
    rms = watched.table().query("asset == 'fan'").groupby("channel")["rms"]
    before, last = rms.get_group(fleet["channel"][2]).tail(2)
    assert fleet["change"][2] == pytest.approx(20 * np.log10(last / before), abs=1e-3)
    report = report_html(watched)
    assert report.index("<table>") < report.index("<section")


@pytest.mark.parametrize(
    ("chosen", "state"),
    [
        ({"assets": {"pump": {"baseline": ("2024-01-14 00:00", "2024-01-14 12:00")}}}, "normal"),
        ({"baseline": "pumpr24..pumpr36"}, "normal"),
        ({"assets": {"pump": {"repaired": "2024-01-14 02:00"}}}, "watch"),
        ({"repaired": "pumpr26"}, "watch"),
    ],
)
def test_a_baseline_or_a_repair_for_one_machine_changes_no_other(chosen, state):
    assert states(trend(PLANT, **chosen)) == {"fan": "alarm", "pump": state}


def test_dates_that_could_end_any_machines_alarm_must_name_the_machine():
    for chosen in ({"baseline": ("2024-01-14", "2024-01-15")}, {"repaired": "2024-01-14 02:00"}):
        with pytest.raises(InputError, match="for one machine"):
            trend(PLANT, **chosen)
    assert trend(PLANT, baseline=("2024-01-01", "2024-01-13 12:00")).state == "alarm"
    with pytest.raises(InputError, match="no asset 'pmup', only 'fan', 'pump'"):
        trend(PLANT, assets={"pmup": {"limit": 1}})


def test_a_repair_closes_the_alarm_and_starts_a_new_baseline():
    recordings = run(1 - step(45, 26, 0.7), step(45, 22, 2) - step(45, 26, 2) + step(45, 40, 0.6))
    assert trend(recordings[:26], repaired="2024-01-14").state == "learning"
    assert trend(recordings[:35], repaired="r26").state == "normal"
    first, second = trend(recordings, repaired="r26").alarms
    assert (first.repaired, first.cleared_recording, second.recording) == (True, "r25", "r42")
    with pytest.raises(InputError, match="a time that has come"):
        trend(recordings, repaired=datetime.now() + timedelta(days=9))


def test_a_manifest_sets_each_machine_apart(tmp_path):
    cells = {
        "fan": "2 rigid,,,",
        "mill": "1 flexible,,,",
        "pump": ",1.1,,",
        "saw": ",1.1,6,2024-01-30",
    }
    rows = ["path,asset,rpm,unit,iso_class,limit,baseline,repaired"]
    for asset, own in cells.items():
        write(tmp_path, daily(7, asset))
        rows += [f"{name},{asset},3000,m/s2,{own}" for name in daily(7, asset)]
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    watched = trend(tmp_path, sample_rate=RATE)
    assert states(watched) == {
        "pump": "alarm",
        "fan": "normal",
        "saw": "learning",
        "mill": "normal",
    }
    assert watched.fleet()["zone"].tolist() == [None, None, "B", "A"]
    assert trend(tmp_path, sample_rate=RATE, assets={"pump": {"limit": 9}}).state == "learning"


def test_each_state_has_an_exit_status(tmp_path):
    folder, names = tmp_path / "pump", daily(16)

    def status(count, tones=0.0):
        return call(write(folder, names[:count], tones)).exit_code

    assert [status(3), status(12), status(13, step(13, 12, 2))] == [6, 0, 5]
    np.savetxt(folder / names[12], 1e-3 * np.random.default_rng(0).normal(size=2000))
    assert call(folder).exit_code == 7
    (folder / names[12]).write_text("")
    assert call(folder).exit_code == 4
    np.savetxt(folder / names[13], vibration(13))
    assert call(folder).exit_code == 1
    write(folder, names, step(16, 12, 2))
    result = call(folder, "--json", f"--report={tmp_path}/r.html", "--limit=1.5")
    printed = json.loads(result.stdout)
    assert (result.exit_code, printed["alarms"][0]["time"]) == (3, "2024-01-26T00:00:00")
    assert printed["assets"][0]["past_limit"] == ["channel 0"]
    assert "Alarm on channel 0" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_the_command_opens_on_the_fleet(tmp_path):
    for asset in ("fan", "mill", "pump"):
        write(tmp_path, daily(6, asset))
    result = call(tmp_path, "--set=pump:limit=1")
    firsts = [line.split()[:2] for line in result.stdout.splitlines() if line.strip()]
    assert firsts[2:5] == [["pump", "alarm"], ["fan", "normal"], ["mill", "normal"]]
    assert len(firsts) < 10
    assert "Raised by" in call(tmp_path, "--set=pump:limit=1", "--show=pump").stdout


EDITS = st.tuples(st.sampled_from(["rename", "copy", "delete", "add"]), st.integers(0, 99))


@settings(max_examples=10)
@given(edits=st.lists(EDITS, min_size=1, max_size=8))
def test_one_machines_files_never_change_anothers_state(tmp_path_factory, edits):
    folder = tmp_path_factory.mktemp("plant")
    for asset, height in {"fan": 0, "mill": 1.5, "pump": 1.5}.items():
        write(folder / asset, daily(11, asset), step(11, 8, height))
    before = trend(folder, sample_rate=RATE).fleet().query("asset != 'pump'")
    for edit, number in edits:
        files = sorted((folder / "pump").iterdir())
        old = files[number % len(files)]
        new = old.with_name(
            f"pump_{START + timedelta(days=number % 30):%Y-%m-%d}_12{number % 60:02}.csv"
        )
        if edit == "add":
            np.savetxt(new, vibration(100 + number, gain=1 + number % 5))
        elif edit == "delete":
            old.unlink()
        elif new != old:
            (shutil.copy if edit == "copy" else shutil.move)(old, new)
    after = trend(folder, sample_rate=RATE).fleet().query("asset != 'pump'")
    assert after.values.tolist() == before.values.tolist()


@given(seed=st.integers(0, 999), kept=st.integers(8, 45))
def test_later_recordings_never_change_an_earlier_alarm(seed, kept):
    chance = np.random.default_rng(seed)
    gains = chance.lognormal(sigma=0.2, size=46)
    tones = np.repeat(chance.choice([0, 0, 0.5, 3], 23), 2) * (np.arange(46) > 5)
    by_condition = [run(gains, tones, seed=seed, condition=name) for name in ("full", "idle")]
    conditions = np.repeat(chance.integers(2, size=10), 5)[:46]
    recordings = [by_condition[condition][i] for i, condition in enumerate(conditions)]

    def raised(alarms):
        return [
            (alarm.recording, alarm.began, alarm.rises, alarm.causes)
            for alarm in alarms
            if alarm.time < START + timedelta(hours=kept)
        ]

    for made in (by_condition[0], recordings):
        assert raised(trend(made[:kept]).alarms) == raised(trend(made).alarms)
