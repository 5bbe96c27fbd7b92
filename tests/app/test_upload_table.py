"""From dropped files to a data set or a batch, without a browser."""

import json
import os
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from fdcore import InputError, evaluate, load_dataset
from fdcore.cli import commands
from fdcore.core.errors import SettingName
from fdcore.data.batch import list_batch
from fdcore.data.manifest import manifest_text
from fdcore.data.metadata import Metadata
from fdcore.ui.messages import describe_error
from fdcore.ui.runtime.state import with_unique_name
from fdcore.ui.storage.roles import Use, cells_for, column_uses
from fdcore.ui.storage.upload_table import FILE_NAME, add_to_table
from fdcore.ui.views.diagnose.batch import store_batch
from tests.app.samples import QUICK, RATE, tone_file, zipped
from tests.data.files import one_file, write


def files(*paths, header="acc"):
    return [(path, f"{header}\n1\n{n + 2}.5\n-3\n0.2\n".encode()) for n, path in enumerate(paths)]


def at_1000_hz(upload):
    return replace(upload, fills={"sample_rate": 1000})


def test_unclear_folders_give_labels_once_their_level_is_chosen():
    paths = [f"{load}/{fault}/a_1.csv" for load in ("0hp", "1hp") for fault in ("K001", "KA04")]
    upload = add_to_table(None, files(*paths)).edited({3: {"label": "typed"}})
    assert upload.problems == ()
    assert upload.label_choices() == {
        0: "Folders: 0hp, 1hp",
        1: "Folders: K001, KA04",
        FILE_NAME: "File names: a",
    }
    assert replace(upload, label_level=0).manifest["condition"].isna().all()
    data = at_1000_hz(replace(upload, label_level=1)).load()
    assert [one.label for one in data] == ["K001", "KA04", "K001", "typed"]
    assert [one.condition for one in data] == ["0hp", "0hp", "1hp", "1hp"]


def test_a_manifest_that_is_dropped_in_later_is_obeyed_each_time():
    upload = add_to_table(None, files("good/1.csv", "worn/1.csv")).edited(
        {0: {"specimen": "typed"}}
    )
    for label in ("bent", "loose"):
        corrected = manifest_text(upload.manifest.assign(label=["good", label]))
        upload = add_to_table(upload, [("manifest.csv", corrected.encode())])
        assert upload.manifest["label"].tolist() == ["good", label]
    upload = add_to_table(upload.edited({0: {"label": "new"}}), files("worn/2.csv"))
    assert upload.table["label"].tolist() == ["new", "loose", "worn"]
    assert upload.unlisted == ["worn/2.csv"]
    assert upload.manifest["specimen"][0] == "typed"


TONES = {
    f"{label}/{take}.csv": tone_file(hertz, [hertz, take], level=0.1)
    for label, hertz in (("worn", 900), ("Good", 200))
    for take in (10, 2, 1)
}
LISTED = ["worn/2.csv", "Good/10.csv", "worn/1.csv", "Good/1.csv", "worn/10.csv"]


def listing(paths):
    return "\n".join(["path,label", *(f"{path},{path[:4]}" for path in paths)]).encode()


@pytest.mark.parametrize(
    "manifests",
    [
        {},
        {"list.csv": listing(LISTED)},
        {"manifest.csv": listing(LISTED), "all.csv": listing(TONES)},
        {"list.csv": listing(LISTED), "speeds.csv": b"path,rpm\nGood/2.csv,900\nworn/1.csv,600"},
    ],
    ids=" ".join,
)
def test_a_zip_scores_the_same_uploaded_by_path_and_by_command(tmp_path, manifests):
    packed = zipped({f"rig/{path}": content for path, content in (TONES | manifests).items()})
    (tmp_path / "rig.zip").write_bytes(packed)
    by_path = load_dataset(tmp_path / "rig.zip", sample_rate=RATE)
    uploaded = replace(
        add_to_table(None, [("rig.zip", packed)]), fills={"sample_rate": RATE}
    ).load()
    assert uploaded.digest == by_path.digest
    recipe = one_file(tmp_path, QUICK.to_toml(), "quick.toml")
    words = [tmp_path / "rig.zip", "--sample-rate", RATE, "--recipe", recipe, "--json"]
    printed = json.loads(CliRunner().invoke(commands, ["evaluate", *map(str, words)]).stdout)
    for data in (uploaded, by_path):
        assert evaluate(data, QUICK).confusion.tolist() == printed["confusion"]


@pytest.mark.parametrize("drops", ["mab", "amb", "abm"])
def test_a_manifest_orders_and_picks_its_files_whenever_it_arrives(drops):
    tones, upload = list(TONES.items()), None
    parts = {"m": [("list.csv", listing(LISTED))], "a": tones[::2], "b": tones[1::2]}
    for drop in drops:
        upload = add_to_table(upload, parts[drop])
    assert upload.manifest["path"].tolist() == LISTED
    assert upload.unlisted == ["Good/2.csv"]
    ticked = add_to_table(upload.edited({5: {"use": True}, 0: {"use": False}}), [("notes.md", b"")])
    assert ticked.manifest["path"].tolist() == [*LISTED[1:], "Good/2.csv"]


def test_a_later_manifest_replaces_the_order_or_adds_its_own_files():
    upload = add_to_table(
        None, [*files("good/1", "good/2", "worn/1"), ("a.csv", listing(["good/1"]))]
    )
    upload = add_to_table(upload, [("b.csv", listing(["worn/1", "good/2"]))])
    assert upload.manifest["path"].tolist() == ["worn/1", "good/2"]
    upload = add_to_table(upload, [*files("bent/1"), ("c.csv", listing(["bent/1"]))])
    assert upload.manifest["path"].tolist() == ["worn/1", "good/2", "bent/1"]


def test_a_manifest_without_labels_leaves_them_to_the_folders():
    speeds = ("speeds.csv", b"path,rpm\ngood/1.csv,900\nworn/1.csv,1200")
    table = add_to_table(None, [*files("good/1.csv", "worn/1.csv"), speeds]).manifest
    assert table[["label", "rpm"]].to_numpy().tolist() == [["good", "900"], ["worn", "1200"]]


def test_an_emptied_cell_stays_empty_when_files_are_added():
    upload = add_to_table(None, files("0hp/ball/1.csv", "0hp/inner/1.csv", "1hp/ball/1.csv"))
    upload = add_to_table(upload.edited({0: {"condition": None}}), files("1hp/inner/1.csv"))
    assert upload.manifest["condition"].fillna("").tolist() == ["", "0hp", "1hp", "1hp"]


def test_an_edit_that_changes_nothing_leaves_the_table_in_use():
    upload = add_to_table(None, files("good/1.csv"))
    assert upload.edited({}) is upload.edited({0: {"label": "good"}}) is upload


def test_a_problem_of_many_files_is_told_once_in_the_words_of_the_page():
    with pytest.raises(InputError) as refusal:
        add_to_table(None, files("good/1.csv", "good/2.csv", "worn/1.csv")).load()
    assert describe_error(refusal.value) == (
        "good/1.csv and 2 more: It states no sample rate. Give “Sample rate (Hz)”, in Hz."
    )
    error = InputError(
        "a/sample_rate and sample_rate.csv are short. Set ", SettingName("windows.length"), "."
    )
    assert describe_error(error).endswith(
        "rate and sample_rate.csv are short. Set “Window length”."
    )


def test_no_error_names_the_manifest_that_the_app_writes():
    both = files("good/1.csv", header="acc (V)") + files("worn/1.csv", header="acc (g)")
    with pytest.raises(InputError, match=r"^worn/1\.csv"):
        at_1000_hz(add_to_table(None, both)).load()


def test_two_uploads_never_share_a_name():
    loaded = []
    for name in "abc":
        upload = add_to_table(None, files("1.csv")).edited({0: {"label": name}})
        loaded.append(with_unique_name(at_1000_hz(upload).load(), loaded))
    assert [one.name for one in loaded] == [f"Uploaded files{n}" for n in ("", " (2)", " (3)")]


def test_a_manifest_alone_describes_the_batch_and_other_files_replace_it():
    def members(stored):
        return [(one.name, one.given.rpm) for one in list_batch(stored.folder, Metadata())]

    stored = store_batch(None, files("a.csv"))
    for rpm in (900, 1200):
        stored = store_batch(stored, [("list.csv", f"path,rpm\na.csv,{rpm}".encode())])
        assert members(stored) == [("a.csv", rpm)]
        assert stored.folder.joinpath("a.csv").exists()
    assert members(store_batch(stored, files("b.csv"))) == [("b.csv", None)]


def labels_by_content(upload):
    return {one.load().signals[0, 1]: one.label for one in at_1000_hz(upload).load()}


def test_files_of_one_name_keep_their_labels_in_whatever_order_they_are_dropped():
    pair = files("run1.csv", "run1.csv")
    upload = add_to_table(None, pair).edited({0: {"label": "worn"}, 1: {"label": "good"}})
    again = add_to_table(None, [*pair[::-1], ("manifest.csv", upload.manifest_file())])
    assert labels_by_content(again) == labels_by_content(upload) == {2.5: "good", 3.5: "worn"}


@pytest.mark.parametrize("afresh", [True, False])
def test_unticked_recordings_stay_out_when_the_manifest_comes_back(afresh):
    dropped = files("good/1.csv", "good/2.csv", "worn/1.csv", "worn/2.csv")
    upload = add_to_table(None, dropped)
    saved = upload.edited({1: {"use": False}, 2: {"use": False}}).manifest_file()
    again = add_to_table(None if afresh else upload, [*dropped * afresh, ("manifest.csv", saved)])
    assert again.manifest["path"].tolist() == ["good/1.csv", "worn/2.csv"]


def test_a_manifest_that_is_saved_into_the_dropped_folder_loads(tmp_path):
    dropped = files("rig/good/1.csv", "rig/worn/1.csv")
    upload = at_1000_hz(add_to_table(None, dropped).edited({1: {"label": "bent"}}))
    dropped.append(("rig/manifest.csv", upload.manifest_file()))
    assert load_dataset(write(tmp_path, dict(dropped)) / "rig").classes == ("good", "bent")
    assert add_to_table(None, dropped).load().classes == ("good", "bent")


@pytest.mark.parametrize("name", ["good/run3.csv", "run3.csv"])
def test_a_repaired_file_replaces_the_broken_one(name):
    upload = add_to_table(None, [("good/run3.csv", b"acc\n1\noops\n2\n3"), *files("worn/1.csv")])
    repaired = add_to_table(upload, files(name))
    assert (len(upload.problems), repaired.problems) == (1, ())
    assert repaired.manifest["path"].tolist() == ["good/run3.csv", "worn/1.csv"]
    assert b"oops" in (upload.folder / "good/run3.csv").read_bytes()


def test_unsupported_files_alone_get_a_message():
    (problem,) = add_to_table(None, [("notes.pdf", b"%PDF"), ("rig.png", b"x")]).problems
    assert str(problem).startswith("notes.pdf, rig.png: No recording")


def test_a_test_folder_becomes_the_test_set_in_any_letter_case(tmp_path):
    tones = {
        f"test/{path.upper()}" if "/2" in path else f"train/{path}": one
        for path, one in TONES.items()
    }
    upload = replace(add_to_table(None, [("rig.zip", zipped(tones))]), fills={"sample_rate": RATE})
    uploaded = evaluate(upload.load(), QUICK, test=upload.load(test=True))
    path = one_file(tmp_path, zipped(tones), "rig.zip")
    data, test = (
        load_dataset(path, pattern=side + "/{label}/*", sample_rate=RATE)
        for side in ("train", "test")
    )
    assert (uploaded.classes, len(data), test.classes) == (("Good", "worn"), 4, ("GOOD", "WORN"))
    assert (uploaded.confusion == evaluate(data, QUICK, test=test).confusion).all()


def test_a_second_upload_needs_no_hard_links(monkeypatch):
    def refuse(*_):
        raise OSError(1, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    upload = add_to_table(add_to_table(None, files("good/1.csv")), files("worn/1.csv"))
    assert at_1000_hz(upload).load().classes == ("good", "worn")


def test_a_pattern_fills_the_table_as_it_fills_a_data_set_by_path(tmp_path):
    dropped = files("0hp/IR5_900.csv", "0hp/other.csv", "1hp/OR2_1200.csv")
    pattern = "{condition}/{label}_{rpm}.csv"
    upload = add_to_table(add_to_table(None, dropped[:2]).with_pattern(pattern), dropped[2:])
    by_path = load_dataset(write(tmp_path, dict(dropped)), pattern=pattern, sample_rate=1000)
    assert at_1000_hz(upload).load().digest == by_path.digest


def test_roles_and_units_are_set_for_all_like_files():
    rows = "".join(f"{n * 32},{n % 7 - 3}.5,{n % 5 - 2}.25,{1500 + n % 2}\n" for n in range(50))
    dropped = [(f"{name}/1.csv", f"tick,a,b,n\n{rows}".encode()) for name in ("good", "worn")]
    upload = add_to_table(None, [*dropped, *files("other/1.csv")]).edited({1: {"use": False}})
    path = "good/1.csv"
    changes = {
        "tick": Use("time", "us"),
        "n": Use("speed"),
        "a": Use("not used"),
        "b": Use("signal", "g"),
    }
    for name, use in changes.items():
        cells = cells_for(column_uses(upload.files[path], upload.cells_of(path)), name, use)
        upload = upload.with_cells(upload.files_like(path), cells).read_again()
    assert column_uses(upload.files[path], upload.cells_of(path)) == changes
    assert upload.cells_of("other/1.csv").keys() == {"path", "label", "use"}
    facts = [
        (one.channel_names, one.units, one.sample_rate, one.machine.rpm) for one in upload.load()
    ]
    assert facts == [(("b",), ("g",), 31_250, 1500.5)] * 2
