"""One folder gives one catalog, however it is handed over."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import fdcore
from fdcore.cli import commands
from fdcore.data.catalog import scan
from fdcore.data.folders import with_guesses
from fdcore.data.metadata import Metadata
from fdcore.data.timelines import timelines
from fdcore.export.report import report_html
from fdcore.ui.storage.uploads import Upload
from tests.data.files import csv_bytes, one_file, write, zip_bytes

RECORDINGS = [f"{machine}/2024-01-0{day}.csv" for machine in ("fan", "pump") for day in (1, 2, 3)]
FILES = {name: csv_bytes(seed, rate=4000, n=4000) for seed, name in enumerate(RECORDINGS)} | {
    "speeds.csv": b"path,rpm\nfan/2024-01-01.csv,900",
    "README.md": b"The plant",
    "pump/setup.json": b"{}",
    ".DS_Store": b"x",
}
OTHERS = ["pump/setup.json", "README.md"]


@pytest.fixture
def sources(tmp_path):
    wrapped = {f"plant/{name}": data for name, data in FILES.items()}
    drops = [[("plant.zip", zip_bytes(wrapped))], list(wrapped.items())]
    return [
        write(tmp_path / "plant", FILES),
        one_file(tmp_path, zip_bytes(wrapped), "wrapped.zip"),
        one_file(tmp_path, zip_bytes(FILES), "bare.zip"),
        *(Upload().with_files(drop).catalog(lambda _: Metadata())[0] for drop in drops),
    ]


def test_a_path_a_zip_and_an_upload_give_the_same_catalog(sources):
    def described(source):
        members = with_guesses(scan(source)).members
        machines = timelines(members)[0]
        return (
            [(m.name, m.given, dict(m.given.origins), str(m.problem)) for m in members],
            [(one.asset, [m.name for m in one.members], one.times) for one in machines],
        )

    first, *others = map(described, sources)
    assert [member[0] for member in first[0]] == RECORDINGS + OTHERS
    assert [machine[0] for machine in first[1]] == ["fan", "pump"]
    assert others == [first] * len(others)


def test_training_check_and_trend_use_and_list_the_same_files(sources):
    for source in sources[1::2]:
        checks, trend = fdcore.check(source), fdcore.trend(source)
        assert checks.table()["recording"].tolist() == RECORDINGS + OTHERS
        assert sorted(set(trend.table()["recording"])) == sorted(RECORDINGS + OTHERS)
        assert not checks.failures
        assert all(name in report_html(checks) for name in OTHERS)
    for path in sources[:2]:
        data = fdcore.load_dataset(path)
        assert [entry.name for entry in data] == RECORDINGS
        assert ", ".join(OTHERS) in data.notes[0]
        printed = CliRunner().invoke(commands, ["check", str(path), "--json"])
        assert [row["recording"] for row in json.loads(printed.stdout)] == RECORDINGS + OTHERS
        assert printed.exit_code == 0
        printed = CliRunner().invoke(commands, ["trend", str(path), "--json"])
        assert sorted(one["asset"] for one in json.loads(printed.stdout)["assets"]) == [
            "fan",
            "pump",
        ]
        assert all(name in printed.stdout for name in OTHERS)


def test_several_sources_keep_apart_files_of_one_name(tmp_path):
    write(
        tmp_path, {"a/x.csv": csv_bytes(0), "b/x.csv": csv_bytes(1), "a/m.csv": "path,rpm\nx.csv,9"}
    )
    paths = [tmp_path / name for name in ("a/m.csv", "a/x.csv", "b/x.csv")]
    members = scan([*paths, np.ones(9)], Metadata.of("options", rpm=5)).members
    assert [(member.name[-7:], member.given.rpm) for member in members] == [
        ("a/x.csv", 9),
        ("b/x.csv", 5),
        ("ignal 3", 5),
    ]


def test_a_manifest_may_be_named_metadata_and_a_readme_may_quote_one(tmp_path):
    files = {
        "1.csv": csv_bytes(0),
        "2.csv": csv_bytes(1),
        "README.txt": "Like:\npath,label\nx.csv,y",
    }
    files["metadata.csv"] = "file,label\n1.csv,good\n2.csv,worn"
    data = fdcore.load_dataset(one_file(tmp_path, zip_bytes(files), "rig.zip"), sample_rate=1000)
    assert data.classes == ("good", "worn")
