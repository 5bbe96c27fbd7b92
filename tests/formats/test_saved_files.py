"""Files that a release saved must open whole in every later one."""

import json
import tomllib
import zipfile
from functools import reduce
from io import BytesIO
from operator import getitem
from pathlib import Path

import pytest

import fdcore
from tests.formats.write_samples import NEW_RECORDING
from tests.pipeline.samples import RATE, tone

HERE = Path(__file__).parent
each_format = pytest.mark.parametrize("folder", [HERE / "1", HERE / "2"], ids=["1", "2"])


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("*/*.fdmodel")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_model_predicts_as_when_it_was_saved(path):
    saved = read_json(path.with_name("probabilities.json"))[path.stem]
    found = fdcore.load_model(path).diagnose(NEW_RECORDING, sample_rate=RATE)
    assert found.window_probabilities[:, 0] == pytest.approx(saved, abs=1e-5)


@pytest.mark.parametrize("folder", [HERE / "1", HERE / "2", HERE / "3"], ids=["1", "2", "3"])
def test_no_sample_model_has_gone_missing(folder):
    names = {path.stem for path in folder.glob("*.fdmodel")}
    assert names == set(read_json(folder / "probabilities.json"))


@pytest.mark.parametrize("number", "123")
def test_a_model_still_answers_and_saves_in_today_s_format(number):
    model = fdcore.load_model(HERE / number / "knn.fdmodel").with_meanings(healthy="low")
    again = fdcore.load_model(BytesIO(model.to_bytes()))
    verdict = again.diagnose(tone("high", seed=5, noise=2), sample_rate=RATE).verdict
    assert (verdict.status, verdict.label) == ("fault", "high")


@each_format
def test_a_recipe_keeps_every_setting(folder):
    text = (folder / "recipe.toml").read_text(encoding="utf-8")
    again = tomllib.loads(fdcore.Recipe.from_toml(text).to_toml())
    for name, saved in tomllib.loads(text).items():
        assert again[name] == (again[name] | saved if isinstance(saved, dict) else saved)


@each_format
def test_a_run_keeps_its_windows_and_recipe(folder, monkeypatch):
    monkeypatch.setenv("FDCORE_HOME", str(folder))
    (run,) = fdcore.list_runs()
    saved = read_json(folder / "runs" / f"{run.id}.json")
    assert list(run.result.folds[0].predicted) == saved["result"]["folds"][0]["predicted"]
    assert run.result.recipe == fdcore.load_recipe(folder / "recipe.toml")


def test_a_comparison_keeps_its_table(monkeypatch):
    monkeypatch.setenv("FDCORE_HOME", str(HERE / "2"))
    (saved,) = fdcore.list_comparisons()
    expected = read_json(HERE / "2" / "accuracies.json")
    assert list(saved.comparison.table()["accuracy"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "place", "value"),
    [
        ("run", ("result", "folds"), []),
        ("run", ("result", "classes"), ["low"]),
        ("run", ("result", "folds", 0, "predicted"), [0]),
        ("run", ("result", "folds", 0, "predicted", 0), -1),
        ("run", ("result", "folds", 0, "test", 0, "recording"), 99),
        ("comparison", ("comparison", "cells", 0, "method"), "another"),
        ("comparison", ("comparison", "design", "repeats"), 7),
        ("comparison", ("comparison", "design", "transfer"), True),
    ],
)
def test_an_edit_that_does_not_fit_is_called_damage(kind, place, value, tmp_path, monkeypatch):
    monkeypatch.setenv("FDCORE_HOME", str(tmp_path))
    (sample,) = (HERE / "2" / f"{kind}s").iterdir()
    document = read_json(sample)
    reduce(getitem, place[:-1], document)[place[-1]] = value
    (tmp_path / f"{kind}s").mkdir()
    (tmp_path / f"{kind}s" / sample.name).write_text(json.dumps(document))
    with pytest.raises(fdcore.InputError, match="damaged"):
        getattr(fdcore, f"load_{kind}")(sample.stem)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (("classes", 0), "another"),
        (("plan", "hop"), 0),
        (("profiles",), []),
        (("profiles", 0, "shapes", 0), [0.0]),
    ],
)
def test_an_edit_that_does_not_fit_a_model_is_called_damage(place, value):
    sample = zipfile.ZipFile(BytesIO(fdcore.load_model(HERE / "2" / "svm.fdmodel").to_bytes()))
    members = {name: sample.read(name) for name in sample.namelist()}
    document = json.loads(members["model.json"])
    reduce(getitem, place[:-1], document)[place[-1]] = value
    with zipfile.ZipFile(edited := BytesIO(), "w") as archive:
        for name, content in (members | {"model.json": json.dumps(document)}).items():
            archive.writestr(name, content)
    with pytest.raises(fdcore.InputError, match="damaged"):
        fdcore.load_model(edited)


@each_format
def test_a_manifest_keeps_its_cells(folder):
    (entry,) = fdcore.load_dataset(folder / "manifest.csv")
    assert (entry.label, entry.sample_rate, entry.machine.rpm) == ("-low", RATE, 1500)
