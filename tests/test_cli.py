import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import fdcore
from fdcore.cli import commands
from fdcore.core.cache import code_version
from tests.pipeline.samples import RATE, TONES, quick, tone

SAVED_MODEL = Path(__file__).parent / "formats" / "1" / "robust.fdmodel"
HEAVY = {"torch", "streamlit", "dask", "distributed"}
# Runs a command on one thread, and dies without clearing up once two pieces are done. It takes
# the test's version of the code, so that an edit in between cannot part their caches.
DYING_COMMAND = """
import itertools, os, sys
import fdcore
from fdcore.cli import main
from fdcore.core import cache
from fdcore.pipeline.extractor import Extractor

version, describe, calls = sys.argv.pop(), Extractor.extract, itertools.count()
cache.code_version = lambda: version
Extractor.extract = lambda *work: describe(*work) if next(calls) < 2 else os._exit(9)
with fdcore.threads(1):
    main()
"""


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


def test_a_manifest_without_labels_gives_each_file_its_own_details(folder):
    run(
        f"train data --sample-rate {RATE} --rpm 1500 --healthy low --recipe quick.toml -o m.fdmodel"
    )
    fast = [tone(label, 5, 16_000, 2 * RATE, noise=2) for label in ("low", "high")]
    np.save(folder / "fast.npy", fast)
    (folder / "next.csv").write_text(
        "path;sample_rate;channel;rpm\n"
        f"fast.npy;{2 * RATE};0;1500\nfast.npy;{2 * RATE};1;1700\ngone.npy\ndata/middle/one.csv\n"
    )
    rows = json.loads(run(f"diagnose m.fdmodel next.csv --sample-rate {RATE} --json", exit_code=1))
    assert [(row["recording"], row.get("label")) for row in rows] == [
        ("fast.npy (0)", "low"),
        ("fast.npy (1)", "high"),
        ("gone.npy", None),
        ("data/middle/one.csv", "middle"),
    ]
    assert ["1700 rpm" in row["differences"] for row in rows[:2]] == [False, True]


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
        (("-c", f"from fdcore import *; load_model({str(SAVED_MODEL)!r})"), HEAVY),
    ],
)
def test_imports_stay_light(arguments, unwanted):
    outcome = python("-X", "importtime", *arguments)
    modules = (line.rpartition("|")[2].strip() for line in outcome.stderr.splitlines())
    # A package that importlib loads is itself left out of the list, unlike its modules.
    imported = {module.partition(".")[0] for module in modules}
    assert outcome.returncode == 0
    assert "fdcore" in imported
    assert not imported & unwanted


def test_a_repeated_run_computes_nothing_and_loads_no_classifier(folder):
    arguments = ("-m", "fdcore", "evaluate", "data", "--sample-rate", str(RATE), "--json")
    first, again = python(*arguments), python("-X", "importtime", *arguments)
    assert "sklearn" not in again.stderr
    assert json.loads(again.stdout)["confusion"] == json.loads(first.stdout)["confusion"]
    assert not any(stage["computed"] for stage in json.loads(again.stdout)["stages"])


def test_a_killed_run_resumes_from_its_finished_pieces(folder, empty_cache, monkeypatch):
    line = f"evaluate data --sample-rate {RATE} --recipe quick.toml --no-controls --json"
    assert python("-c", DYING_COMMAND, *line.split(), code_version()).returncode == 9
    resumed = json.loads(run(line))
    assert (resumed["stages"][0]["cached"], resumed["stages"][0]["computed"]) == (2, 4)
    monkeypatch.setenv("FDCORE_CACHE", str(folder / "fresh"))
    assert json.loads(run(line))["confusion"] == resumed["confusion"]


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


def test_a_pipe_that_cannot_encode_a_character_loses_nothing(folder, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    np.savetxt("附件.csv", tone("low"))
    inspected = python("-m", "fdcore", "inspect", "附件.csv")
    assert (inspected.returncode, inspected.stderr) == (0, "")
    assert "附件.csv".encode("unicode_escape").decode() in inspected.stdout
    command = [sys.executable, "-m", "fdcore", "reproduce", "idbo-iris", "--quick", "-o", "out"]
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert "−1" in Path("out/idbo-iris/about.txt").read_text(encoding="utf-8")
