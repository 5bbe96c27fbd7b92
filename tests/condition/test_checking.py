"""Checks with no model, on simulated recordings."""

import json

import numpy as np
import pytest
from scipy.io import savemat
from typer.testing import CliRunner

import fdcore
from fdcore.cli import commands
from fdcore.data.batch import Member
from tests.models.test_verdicts import MACHINE, NOISE, samples


@pytest.fixture(scope="module")
def outer():
    return samples("outer")


def test_a_fault_is_placed_on_the_channel_where_it_is_strongest(outer):
    (found,) = fdcore.check([[NOISE, outer + 0.3 * outer.std() * NOISE, outer]], **MACHINE).found
    assert (found.fault, found.channel) == ("outer", "row 2")
    assert found.verdict.text == "outer race fault on row 2"
    assert list(found.table()["bearing"])[::2] == [
        "Cannot tell (no clear fault)",
        "outer race fault",
    ]


def test_a_line_that_ignores_the_speed_is_withdrawn_unless_the_assets_differ(outer):
    def faults(*assets):
        facts = [
            fdcore.Metadata(rpm=rpm, asset=one)
            for rpm, one in zip((1800, 2000), assets, strict=True)
        ]
        batch = [fdcore.Recording(outer, ["x"], 12_000, metadata=one) for one in facts]
        return [one.fault for one in fdcore.check(batch, bearing="6205").found]

    assert faults("pump", "fan") == ["outer", None]
    assert faults("pump", "pump") == [None, None]


def test_a_typed_speed_does_not_overrule_the_file_s_in_silence(outer, tmp_path):
    savemat(tmp_path / "a.mat", {"signal": outer, "rpm": 1800})
    (found,) = fdcore.check(tmp_path, **MACHINE | {"rpm": 900}).found
    assert found.cautions == ["The speed used is 900 rpm, as given, in place of the file's 1800."]


def test_missing_facts_are_asked_for(outer):
    (found,) = fdcore.check([outer], sample_rate=12_000, bearing="6205").found
    assert (found.verdict.text, found.fault) == ("Cannot tell", None)
    assert found.verdict.advice.startswith("Give the speed, or a range")


def test_the_command_gives_every_file_a_row(outer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, x in {"a": outer, "b": samples("normal"), "c": (NOISE / 2).round()}.items():
        np.save(f"{name}.npy", x)
    (tmp_path / "d.mat").write_text("damaged")
    line = "check . --sample-rate 12000 --rpm 1800 --bearing 6205-2RS --csv o.csv --report o.html"
    for _ in range(2):  # The second run meets the first one's table.
        outcome = CliRunner().invoke(commands, [*line.split(), "--json"])
    rows = json.loads(outcome.stdout)
    assert outcome.exit_code == 1
    assert [row.get("label") for row in rows] == ["outer", None, None, None]
    assert [row["verdict"] for row in rows[1:3]] == [
        "Cannot tell (no clear fault)",
        "Machine stopped",
    ]
    assert rows[0]["bearing"] == "6205, as given"
    assert len((tmp_path / "o.csv").read_text(encoding="utf-8").splitlines()) == 5
    assert "A fault was found in 1 of 4 recordings" in (tmp_path / "o.html").read_text("utf-8")


def test_an_unchanged_file_is_not_read_again_and_a_changed_one_is(outer, tmp_path, monkeypatch):
    np.save(tmp_path / "a.npy", outer)
    np.save(tmp_path / "b.npy", samples("inner"))
    assert [each.fault for each in fdcore.check(tmp_path, **MACHINE).found] == ["outer", "inner"]
    (tmp_path / "a.npy").rename(tmp_path / "c.npy")
    np.save(tmp_path / "b.npy", samples("normal", seed=7))
    read, names = Member.read, []
    monkeypatch.setattr(Member, "read", lambda member: names.append(member.name) or read(member))
    table = fdcore.check(tmp_path, **MACHINE).table().fillna("").set_index("recording")
    assert (table["label"].to_dict(), names) == ({"b.npy": "", "c.npy": "outer"}, ["b.npy"])
