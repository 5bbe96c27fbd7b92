import json
import subprocess
import sys
import time

import numpy as np
import pytest
from typer.testing import CliRunner

import fdcore
from fdcore.cli import commands
from tests.pipeline.samples import RATE, TONES, quick, tone


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for label in TONES:
        (tmp_path / "data" / label).mkdir(parents=True)
        np.savetxt(tmp_path / "data" / label / "one.csv", tone(label, noise=2))
    quick().save("quick.toml")
    return tmp_path


def run(line, exit_code=0):
    outcome = CliRunner().invoke(commands, line.split(), catch_exceptions=False)
    assert outcome.exit_code == exit_code
    return outcome.stdout


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_evaluate_gives_the_library_s_numbers(folder):
    line = (
        f"evaluate data --sample-rate {RATE} --recipe quick.toml --set classifier=knn --set seed=2"
    )
    printed = json.loads(run(f"{line} --json --save mine"))
    data = fdcore.load_dataset("data", sample_rate=RATE)
    result = fdcore.evaluate(data, quick(classifier="knn", seed=2))
    assert printed["confusion"] == result.confusion.tolist()
    assert fdcore.load_run(printed["run"]).result.recipe == result.recipe
    assert f"{result.accuracy:.1%}" in run(line)


def test_train_then_diagnose_a_folder_with_a_bad_file(folder):
    run(f"train data --sample-rate {RATE} --recipe quick.toml -o m.fdmodel")
    (folder / "data" / "empty.csv").write_text("nothing here")
    line = f"diagnose m.fdmodel data --sample-rate {RATE} --csv out.csv --report out.html --json"
    rows = {row["recording"]: row for row in json.loads(run(line, exit_code=1))}
    assert rows.pop("empty.csv")["error"]
    assert {name: row["label"] for name, row in rows.items()} == {f"{t}/one.csv": t for t in TONES}
    assert len((folder / "out.csv").read_text().splitlines()) == 5
    assert "high/one.csv" in (folder / "out.html").read_text(encoding="utf-8")


def test_inspect_says_when_a_file_states_no_rate(folder):
    printed = json.loads(run("inspect data/low/one.csv --json"))
    assert printed["sample_rate"] is None
    assert [channel["n_samples"] for channel in printed["channels"]] == [8000]
    assert "8,000" in run("inspect data/low/one.csv")


def test_bad_input_gets_a_message_and_no_traceback(folder):
    outcome = python("-m", "fdcore", "inspect", "missing.csv")
    assert outcome.returncode == 2
    assert outcome.stderr.startswith("Error: missing.csv")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (("-m", "fdcore", "--help"), {"numpy", "scipy", "numba", "pandas", "sklearn", "streamlit"}),
        (("-c", "from fdcore import *"), {"torch", "streamlit", "distributed"}),
    ],
)
def test_imports_stay_light(arguments, unwanted):
    outcome = python("-X", "importtime", *arguments)
    imported = {line.rpartition("|")[2].strip() for line in outcome.stderr.splitlines()}
    assert outcome.returncode == 0
    assert "fdcore" in imported
    assert not imported & unwanted


def test_a_killed_run_resumes_from_its_finished_pieces(folder, empty_cache):
    line = "evaluate simulated-bearing --recipe quick.toml --set windows.overlap=0.75 --json"
    process = subprocess.Popen([sys.executable, "-m", "fdcore", *line.split()])
    while len(list(empty_cache.rglob("output.pkl"))) < 3 and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    assert process.wait() != 0
    resumed = json.loads(run(f"{line} --no-controls"))
    assert resumed["stages"][0]["computed"] < len(fdcore.load_dataset("simulated-bearing"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FDCORE_CACHE", str(folder / "fresh"))
        assert json.loads(run(f"{line} --no-controls"))["confusion"] == resumed["confusion"]


def test_findings_replace_only_earlier_findings(folder):
    run(f"train data --sample-rate {RATE} --recipe quick.toml -o m.fdmodel")
    line = f"diagnose m.fdmodel data/high --sample-rate {RATE}"
    kept = {path: path.read_bytes() for path in (folder / "data/low/one.csv", folder / "m.fdmodel")}
    for outputs, message in {
        "--csv data/low/one.csv": "would write over",
        "--csv m.fdmodel": "would write over",
        "--report data/low/one.csv": "ends in .html",
        "--csv missing/out.csv": "no folder missing",
        "--csv data": "is a folder",
    }.items():
        with pytest.raises(fdcore.InputError, match=message):
            run(f"{line} {outputs}")
    assert kept == {path: path.read_bytes() for path in kept}
    run(f"{line} --csv out.csv")
    run(f"{line} data/low --csv out.csv")
    assert len((folder / "out.csv").read_text().splitlines()) == 3


def test_speed_and_bearing_reach_the_model(folder):
    machine = "--rpm 1500 --bearing 6205"
    run(f"train data --sample-rate {RATE} --recipe quick.toml {machine} -o m.fdmodel")
    plan = fdcore.load_model("m.fdmodel").card.plan
    assert plan.knows_speed
    assert plan.knows_bearing
