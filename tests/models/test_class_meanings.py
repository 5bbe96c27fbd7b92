"""What a class means is stated. A name fills it in only where it leaves no doubt."""

import json

import pytest
from typer.testing import CliRunner

import fdcore
from fdcore.cli import commands
from fdcore.models.meanings import Meanings


@pytest.mark.parametrize(
    "label", ["normal_0hp", "Healthy bearing 2", "health_20_0", "NoFault", "fault-free", "OK"]
)
def test_healthy_names(label):
    assert Meanings.of([label]) == Meanings((label,), {})


@pytest.mark.parametrize(
    ("label", "fault"),
    [
        ("IR007", "inner"),
        ("outerrace", "outer"),
        ("Ball fault 2", "ball"),
        ("bearing_cage", "cage"),
    ],
)
def test_names_of_faults(label, fault):
    assert Meanings.of([label]) == Meanings((), {label: (fault,)})


@pytest.mark.parametrize(
    "label",
    [
        *("squirrel cage broken bar", "loose or bent", "ball valve leak", "B007", "正常", "H", "2"),
        *("non-healthy", "abnormal", "Not_OK", "n.OK", "normal wear", "fault, normal speed"),
    ],
)
def test_any_other_name_means_nothing(label):
    assert Meanings.of([label]) == Meanings((), {})


def test_a_ball_bearing_s_fault_need_not_be_a_ball_s():
    assert Meanings.of(["ball bearing fault"]).faults.get("ball bearing fault") != ("ball",)


def test_what_is_stated_outranks_the_names():
    classes = ["normal", "inner", "new"]
    assert Meanings.of(classes, "new") == Meanings(("new",), {"inner": ("inner",)})
    assert Meanings.of(classes, "inner") == Meanings(("inner",), {})
    assert Meanings.of(classes, None, {"normal": "cage"}) == Meanings((), {"normal": ("cage",)})
    assert Meanings.of(["0", "1"], 0, {1: "ball"}) == Meanings(("0",), {"1": ("ball",)})


@pytest.mark.parametrize(
    ("healthy", "faults", "message"),
    [
        ("sound", None, "A class must be one of H, IR"),
        ("H", {"OR": "outer"}, "A class must be one of"),
        ("H", {"IR": "inside"}, "The fault of IR must be one of inner"),
        ("H", {"H": "inner"}, "both healthy and a fault"),
        ("H", ["inner"], "a fault for each class"),
    ],
)
def test_impossible_meanings_are_refused(healthy, faults, message):
    with pytest.raises(fdcore.InputError, match=message):
        Meanings.of(["H", "IR"], healthy, faults)


def test_the_command_takes_meanings_and_the_model_keeps_them(tmp_path):
    path = tmp_path / "m.fdmodel"
    line = "train simulated-bearing?specimens=1 --healthy ball --fault normal=cage --json -o"
    outcome = CliRunner().invoke(commands, [*line.split(), str(path)])
    assert json.loads(outcome.stdout)["healthy"] == ["ball"]
    summary = fdcore.load_model(path).summary()
    changed = fdcore.load_model(path).with_meanings(healthy="normal").card.meanings
    assert changed == Meanings(("normal",), {})
    assert (summary["Healthy class"], summary["Faults of the classes"]) == ("ball", "normal: cage")
