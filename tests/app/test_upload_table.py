"""From dropped files to a data set, without a browser."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from fdcore import InputError, evaluate, load_dataset
from fdcore.cli import commands
from fdcore.core.errors import SettingName
from fdcore.data.manifest import manifest_text
from fdcore.ui.messages import describe_error
from fdcore.ui.runtime.state import with_unique_name
from fdcore.ui.storage.roles import Use, cells_for, column_uses
from fdcore.ui.storage.upload_table import AUTOMATIC, FILE_NAME
from tests.app.samples import QUICK, RATE, tone_file, zipped
from tests.app.uploading import at_1000_hz, column, drop, edit, files, reasons, ticked
from tests.data.files import one_file, write

TONES = {
    f"{label}/{take}.csv": tone_file(hertz, [hertz, take], level=0.1)
    for label, hertz in (("worn", 900), ("Good", 200))
    for take in (10, 2, 1)
}
LISTED = ["worn/2.csv", "Good/10.csv", "worn/1.csv", "Good/1.csv", "worn/10.csv"]
SPLIT = {f"{'test' if '/2' in path else 'train'}/{path}": tone for path, tone in TONES.items()}


def listing(paths):
    return "\n".join(["path,label", *(f"{path},{path[:4]}" for path in paths)]).encode()


def labels(table):
    return list(column(table, "label").values())


def test_unclear_folders_give_labels_once_their_level_is_chosen():
    paths = [f"{load}/{fault}/a_1.csv" for load in ("0hp", "1hp") for fault in ("K001", "KA04")]
    table = edit(drop(files(*paths)), paths[3], label="typed")
    assert labels(table) == [None, None, None, "typed"]
    assert table.label_choices() == {
        AUTOMATIC: "Automatic",
        0: "Folders: 0hp, 1hp",
        1: "Folders: K001, KA04",
        FILE_NAME: "File names: a",
    }
    data = at_1000_hz(replace(table, label_level=1)).load()
    assert [entry.label for entry in data] == ["K001", "KA04", "K001", "typed"]
    assert [entry.condition for entry in data] == ["0hp", "0hp", "1hp", "1hp"]


def test_file_names_label_only_the_files_that_no_class_folder_does():
    table = replace(drop(files("day/ball_1.csv", "day/inner (2).csv")), label_level=FILE_NAME)
    assert labels(table) == ["ball", "inner"]
    table = replace(drop(files("good/1.csv", "worn/1.csv", "bent_1.csv")), label_level=FILE_NAME)
    assert labels(table) == ["good", "worn", "bent"]


def test_loads_above_named_states_become_conditions_and_an_emptied_cell_stays_empty():
    table = drop(files("0hp/ball/1.csv", "0hp/inner/1.csv", "1hp/ball/1.csv"))
    table = drop(
        files("1hp/inner/1.csv", start=9), onto=edit(table, "0hp/ball/1.csv", condition="")
    )
    assert labels(table) == ["ball", "inner"] * 2
    assert list(column(table, "condition").values()) == [None, "0hp", "1hp", "1hp"]


def test_a_later_manifest_is_obeyed_but_for_what_was_typed():
    table = edit(drop(files("good/1.csv", "worn/1.csv")), "good/1.csv", specimen="typed")
    for label in ("bent", "loose", "bent"):
        corrected = manifest_text(table.frame()[["path"]].assign(label=["good", label]))
        table = drop({"manifest.csv": corrected.encode()}, onto=table)
        assert labels(table) == ["good", label]
    table = drop(files("worn/2.csv", start=9), onto=edit(table, "good/1.csv", label="new"))
    assert (labels(table), ticked(table)) == (["new", "bent", "worn"], ["good/1.csv", "worn/1.csv"])
    assert [row.overruled for row in table.rows] == [["label"], [], []]
    assert labels(table.yielding())[0] == "good"
    assert column(table.yielding(), "specimen")["good/1.csv"] == "typed"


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
    by_path = load_dataset(one_file(tmp_path, packed, "rig.zip"), sample_rate=RATE)
    uploaded = replace(drop({"rig.zip": packed}), fills={"sample_rate": RATE}).load()
    assert uploaded.digest == by_path.digest == load_dataset(uploaded.source).digest
    assert [entry.name for entry in uploaded] == [entry.name for entry in by_path]
    recipe = one_file(tmp_path, QUICK.to_toml(), "quick.toml")
    words = [tmp_path / "rig.zip", "--sample-rate", RATE, "--recipe", recipe, "--json"]
    printed = json.loads(CliRunner().invoke(commands, ["evaluate", *map(str, words)]).stdout)
    assert evaluate(uploaded, QUICK).confusion.tolist() == printed["confusion"]


@pytest.mark.parametrize("order", ["mab", "amb", "abm"])
def test_a_manifest_orders_and_picks_its_files_whenever_it_arrives(order):
    tones = list(TONES.items())
    parts = {"m": [("list.csv", listing(LISTED))], "a": tones[::2], "b": tones[1::2]}
    table = drop(*(parts[part] for part in order))
    assert (ticked(table), reasons(table)) == (LISTED, {})
    table = edit(edit(table, "Good/2.csv", use=True), LISTED[0], use=False)
    assert ticked(drop({"notes.md": b""}, onto=table)) == [*LISTED[1:], "Good/2.csv"]


def test_a_later_manifest_replaces_the_order_or_adds_its_own_files():
    table = drop([*files("good/1", "good/2", "worn/1"), ("a.csv", listing(["good/1", "worn/1"]))])
    table = drop({"b.csv": listing(["worn/1", "good/2"])}, onto=table)
    assert ticked(table) == ["worn/1", "good/2"]
    assert reasons(table) == {"a.csv": "b.csv is the manifest of these files."}
    table = drop([*files("bent/1", start=9), ("c.csv", listing(["bent/1"]))], onto=table)
    assert ticked(table) == ["worn/1", "good/2", "bent/1"]
    table = drop({"d.csv": listing(["good/2", "worn/1"])}, onto=table)
    assert set(reasons(table).values()) == {"d.csv is the manifest of these files."}


def test_a_manifest_without_labels_leaves_them_to_the_folders():
    speeds = ("speeds.csv", b"path,rpm\ngood/1.csv,900\nworn/1.csv,1200")
    table = drop([*files("good/1.csv", "worn/1.csv"), speeds])
    assert table.frame()[["label", "rpm"]].to_numpy().tolist() == [
        ["good", "900"],
        ["worn", "1200"],
    ]


def test_zips_join_by_their_class_folders_or_name_a_class():
    first, second = dict(files("rig/good/1.csv", "rig/worn/1.csv")), files("good/1.csv", start=7)
    bent = dict(files("1.csv", "2.csv", start=8))
    table = drop({"rig.zip": zipped(first)}, {"more.zip": zipped(dict(second))})
    table = drop({"bent.zip": zipped(bent), "broken.mat": b"junk"}, onto=table)
    assert labels(table) == ["good", "worn", "good", "bent", "bent"]
    assert list(reasons(table)) == ["broken.mat"]
    assert len(at_1000_hz(table).load()) == 5


def test_zips_with_manifests_keep_their_own_files():
    table = None
    for start, label in enumerate(["good", "worn"], 2):
        inner = dict(files("x.csv", start=start)) | {"m.csv": f"path,label\nx.csv,{label}"}
        table = drop({"rig.zip": zipped(inner)}, onto=table)
    assert labels_by_content(table) == {2.5: "good", 3.5: "worn"}


def test_a_zip_of_one_file_stays_one_recording():
    table = drop({"run.zip": zipped(dict(files("run.txt")))})
    assert [(row.member.name, row.info.channel_names) for row in table.rows] == [
        ("run.zip", ("acc",))
    ]


def test_an_uploaded_manifest_reaches_only_uploaded_files(tmp_path):
    secret = one_file(tmp_path, files("x")[0][1], "secret.csv")
    text = f"path,label\ndata/a.csv,good\n{secret},worn\ngone.csv,worn"
    table = drop(files("a.csv"), {"m.csv": text.encode()})
    assert column(table, "label") == {"a.csv": "good"}
    assert "outside" in reasons(table)[str(secret)]
    assert "not here" in reasons(table)["gone.csv"]


def test_no_name_decides_where_a_file_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("FDCORE_HOME", str(tmp_path / "home"))
    names = [
        "../x.csv",
        "..\\..\\y.csv",
        "C:/x.csv",
        f"{tmp_path}/x.csv",
        "10:30.csv",
        "A.csv",
        "a.csv",
    ]
    for table in (drop(files(*names)), drop({"rig.zip": zipped(dict(files(*names)))})):
        assert len({row.file.read() for row in table.rows}) == len(names)
    assert {path.parent.parent.name for path in tmp_path.rglob("*") if path.is_file()} == {
        "uploads"
    }


def test_a_damaged_zip_and_other_files_are_listed():
    table = drop({"rig.zip": zipped(TONES)[:-300], "notes.pdf": b"%PDF"})
    assert "damaged" in reasons(table)["rig.zip"]
    assert "no recording" in reasons(table)["notes.pdf"]
    assert list(reasons(drop({"rig.zip": zipped(TONES)}, onto=table))) == ["notes.pdf"]


def test_a_bad_cell_is_refused_and_an_edit_that_changes_nothing_keeps_the_table():
    table = edit(drop(files("good/1.csv")), "good/1.csv", label="x")
    assert table.edited({}) is edit(table, "good/1.csv", label=" x ") is table
    with pytest.raises(InputError, match="above 0"):
        edit(table, "good/1.csv", sample_rate=-5)


def test_errors_are_in_the_words_of_the_page_and_never_name_its_own_manifest():
    table = drop(files("good/1.csv", "worn/1.csv", "worn/2.csv"))
    with pytest.raises(InputError) as refusal:
        edit(table, "worn/2.csv", channel="z").load()
    count, rate, channel = describe_error(refusal.value).splitlines()
    assert count == "3 recordings cannot be used."
    assert (
        rate == "good/1.csv, worn/1.csv: It states no sample rate. Give “Sample rate (Hz)”, in Hz."
    )
    assert channel.startswith("worn/2.csv: ")
    error = InputError("sample_rate.csv is short. Set ", SettingName("windows.length"), ".")
    assert describe_error(error) == "sample_rate.csv is short. Set “Window length”."


def test_two_uploads_never_share_a_name():
    loaded = []
    for name in "abc":
        table = edit(drop(files("1.csv")), "1.csv", label=name)
        loaded.append(with_unique_name(at_1000_hz(table).load(), loaded))
    assert [data.name for data in loaded] == [f"Uploaded files{n}" for n in ("", " (2)", " (3)")]


def labels_by_content(table):
    return {entry.load().signals[0, 1]: entry.label for entry in at_1000_hz(table).load()}


def test_files_of_one_name_keep_their_labels_in_whatever_order_they_are_dropped():
    pair = files("run1.csv", "run1.csv")
    table = edit(edit(drop(pair), "run1.csv", label="worn"), "run1 (2).csv", label="good")
    again = drop([*pair[::-1], ("manifest.csv", table.manifest_file())])
    assert labels_by_content(again) == labels_by_content(table) == {2.5: "worn", 3.5: "good"}


@pytest.mark.parametrize("afresh", [True, False])
def test_unticked_recordings_stay_out_when_the_manifest_comes_back(afresh):
    dropped = files("good/1.csv", "good/2.csv", "worn/1.csv", "worn/2.csv")
    table = drop(dropped)
    saved = edit(edit(table, "good/2.csv", use=False), "worn/1.csv", use=False).manifest_file()
    again = drop([*dropped * afresh, ("manifest.csv", saved)], onto=None if afresh else table)
    assert ticked(again) == ["good/1.csv", "worn/2.csv"]


def test_a_manifest_that_is_saved_into_the_dropped_folder_loads(tmp_path):
    dropped = files("rig/good/1.csv", "rig/worn/1.csv")
    table = at_1000_hz(edit(drop(dropped), "worn/1.csv", label="bent"))
    dropped.append(("rig/manifest.csv", table.manifest_file()))
    assert load_dataset(write(tmp_path, dict(dropped)) / "rig").classes == ("good", "bent")
    assert drop(dropped).load().classes == ("good", "bent")


BROKEN = b"acc\n1\noops\n2\n3"
RIG = dict(files("healthy/run2.csv", "worn/run2.csv", "worn/run3.csv")) | {
    "healthy/run1.csv": BROKEN
}
REPAIRED = RIG | dict(files("healthy/run1.csv", start=9))


def test_a_loose_file_replaces_a_broken_one_only_when_the_user_says_so():
    table = drop({"rig.zip": zipped(RIG)}, files("run1.csv", start=9))
    assert (column(table, "label")["run1.csv"], list(reasons(table))) == (
        None,
        ["healthy/run1.csv"],
    )
    ((new, (old,), replaced),) = table.upload.repairs(table.options)
    assert (table.upload.files[old].name, replaced) == ("healthy/run1.csv", None)
    chosen = replace(table, upload=table.upload.choosing(new, old))
    assert labels_by_content(chosen)[9.5] == "healthy"
    assert list(reasons(chosen)) == ["healthy/run1.csv (replaced)"]
    undone = edit(
        replace(chosen, upload=chosen.upload.choosing(new, None)), "run1.csv", label="worn"
    )
    assert labels_by_content(undone)[9.5] == "worn"


@pytest.mark.parametrize("manifest", [{}, {"m.csv": listing(RIG)}], ids=["folders", "manifest"])
@pytest.mark.parametrize("repair", ["zip", "renamed zip", "subfolder", "zipped subfolder", "file"])
def test_a_repair_replaces_and_equal_files_count_once(manifest, repair):
    subfolder = {name: data for name, data in REPAIRED.items() if name.startswith("healthy")}
    dropped = {
        "zip": {"rig.zip": zipped(REPAIRED | manifest)},
        "renamed zip": {"rig fixed.zip": zipped(REPAIRED | manifest)},
        "subfolder": subfolder,
        "zipped subfolder": {"healthy.zip": zipped({n[8:]: d for n, d in subfolder.items()})},
        "file": {"healthy/run1.csv": REPAIRED["healthy/run1.csv"]},
    }[repair]
    table = edit(drop({"rig.zip": zipped(RIG | manifest)}), "worn/run2.csv", label="typed")
    table = drop(dropped, onto=table)
    assert sorted(ticked(table)) == sorted(RIG)
    assert list(reasons(table)) == ["healthy/run1.csv (replaced)"]
    assert (labels_by_content(table)[9.5][:4], labels_by_content(table)[3.5]) == ("heal", "typed")


@pytest.mark.parametrize("second_reads", [False, True])
def test_refused_files_outlast_others_of_their_names(second_reads):
    def three(start, text):
        return {f"run{n}.csv": text.format(start + n).encode() for n in (1, 2, 3)}

    doubtful = "12,34{}\n15,678\n11,111\n"
    table = drop(three(0, doubtful), three(3, "1,5\n-0,{}\n2,5\n" if second_reads else doubtful))
    assert len(table.rows) == 3 * second_reads
    table = replace(table, fills={"decimal": ","})
    assert (len({row.file.read() for row in table.rows}), reasons(table)) == (6, {})


@pytest.mark.parametrize("stray", ["info.csv", "about.txt", "rig/info.csv", "docs/plan.csv"])
def test_a_stray_file_costs_neither_the_split_nor_the_labels(stray):
    content = b"Notes on the rig" if "about" in stray else files("x")[0][1]
    table = drop({"rig.zip": zipped({f"rig/{n}": d for n, d in SPLIT.items()} | {stray: content})})
    if "docs" in stray:
        table = drop({"rig.zip": zipped(SPLIT | {stray: content})})
    for row in table.rows:
        table = table.edited({row.key: {"use": stray[-8:] not in row.member.name}})
    sides = [at_1000_hz(table).load(test=test) for test in (False, True)]
    assert [(len(data), data.classes) for data in sides] == [
        (4, ("Good", "worn")),
        (2, ("Good", "worn")),
    ]
    assert stray[-8:] in " ".join(sides[0].notes)


@pytest.mark.parametrize("order", ["together", "later", "zipped"])
def test_both_saved_manifests_give_the_same_split_and_score(tmp_path, order):
    packed = {"rig.zip": zipped(SPLIT)}
    table = replace(drop(packed), fills={"sample_rate": RATE})
    table = edit(edit(table, "train/worn/1.csv", side="test"), "train/Good/1.csv", use=False)
    saved = {
        "manifest.csv": table.manifest_file(),
        "test-manifest.csv": table.manifest_file(test=True),
    }
    drops = {
        "together": [packed | saved],
        "later": [packed, *({name: data} for name, data in saved.items())],
        "zipped": [{"rig.zip": zipped(SPLIT | saved)}],
    }
    again = drop(*drops[order])
    assert reasons(again) == {}
    for test in (False, True):
        assert again.load(test=test).digest == table.load(test=test).digest
    assert load_dataset(write(tmp_path, SPLIT | saved)).digest == table.load().digest


def test_a_test_folder_or_zip_becomes_the_test_set(tmp_path):
    path = one_file(tmp_path, zipped(SPLIT), "rig.zip")
    halves = {
        f"{side}.zip": zipped({n[len(side) + 1 :]: d for n, d in SPLIT.items() if side in n})
        for side in ("train", "test")
    }
    for table in (drop({"rig.zip": zipped(SPLIT)}), drop(halves)):
        for side in ("train", "test"):
            by_path = load_dataset(path, pattern=side + "/{label}/*", sample_rate=1000)
            assert at_1000_hz(table).load(test=side == "test").digest == by_path.digest


def test_edits_outlast_a_pattern_and_a_corrected_pattern_leaves_nothing_behind(tmp_path):
    dropped = files("IR_2_900.csv", "IR_3_900.csv", "OR_2_1200.csv", "other.csv")
    table = edit(edit(drop(dropped), "IR_3_900.csv", use=False), "OR_2_1200.csv", label="typed")
    table = replace(table, pattern="{label}_{rpm}_*")
    assert column(table, "rpm")["IR_2_900.csv"] == "2"
    table = replace(table, pattern="{label}_{specimen}_*")
    assert set(column(table, "rpm").values()) == {None}
    assert (ticked(table), labels(table)[2]) == (["IR_2_900.csv", "OR_2_1200.csv"], "typed")
    by_path = load_dataset(write(tmp_path, dict(dropped)), pattern=table.pattern, sample_rate=1000)
    assert at_1000_hz(replace(table, edits={})).load().digest == by_path.digest


def test_a_folder_named_meta_is_a_class(tmp_path):
    dropped = dict(files("good/1.csv", "meta/1.csv"))
    assert labels(drop({"rig.zip": zipped(dropped)})) == ["good", "meta"]
    assert load_dataset(write(tmp_path, dropped), sample_rate=1000).classes == ("good", "meta")


def test_roles_and_units_are_set_for_all_like_files():
    rows = "".join(f"{n * 32},{n % 7 - 3}.5,{n % 5 - 2}.25,{1500 + n % 2}\n" for n in range(50))
    dropped = [(f"{name}/1.csv", f"tick,a,b,n\n{rows}".encode()) for name in ("good", "worn")]
    table = edit(drop([*dropped, *files("other/1.csv")]), "other/1.csv", use=False)
    changes = {
        "tick": Use("time", "us"),
        "n": Use("speed"),
        "a": Use("not used"),
        "b": Use("signal", "g"),
    }
    for name, use in changes.items():
        first = table.rows[0]
        cells = cells_for(column_uses(first.info, first.cells), name, use)
        table = table.edited({row.key: cells for row in table.rows_like(first)})
    assert column_uses(table.rows[0].info, table.rows[0].cells) == changes
    assert table.rows[1].cells.keys() == {"path", "label", "use"}
    facts = [(e.channel_names, e.units, e.sample_rate, e.machine.rpm) for e in table.load()]
    assert facts == [(("b",), ("g",), 31_250, 1500.5)] * 2


def test_a_saved_manifest_lists_what_was_left_out_and_still_loads(tmp_path):
    dropped = RIG | {"notes.pdf": b"%PDF"}
    table = at_1000_hz(edit(drop({"rig.zip": zipped(dropped)}), "worn/run3.csv", use=False))
    saved = table.manifest_file()
    unticked, broken, notes = saved.decode().splitlines()[3:]
    assert unticked == '"# Left out: worn/run3.csv: It is not ticked."'
    assert broken.startswith("\"# Left out: healthy/run1.csv: acc holds 'oops'")
    assert notes.startswith('"# Left out: notes.pdf: It is no recording')
    assert load_dataset(write(tmp_path, dropped | {"m.csv": saved})).digest == table.load().digest
    assert ticked(drop({"m.csv": saved}, onto=table)) == ticked(table)


def test_a_manifest_in_a_folder_of_its_own_chooses_the_data_set(tmp_path):
    dropped = dict(files("data/good/1.csv", "data/good/2.csv", "data/worn/1.csv"))
    dropped["lists/m.csv"] = b"path,label\n../data/good/1.csv,a\n../data/worn/1.csv,b"
    for source in (write(tmp_path / "rig", dropped), one_file(tmp_path, zipped(dropped), "r.zip")):
        data = load_dataset(source, sample_rate=1000)
        assert data.classes == ("a", "b")
        assert data.notes == ("The manifest leaves out data/good/2.csv.",)


def test_a_file_that_returns_under_another_name_counts_once():
    rig = dict(files("good/1.csv", "good/2.csv", "worn/1.csv", "worn/2.csv"))
    moved = {name.replace("worn/2", "good/3"): content for name, content in rig.items()}
    table = drop({"rig.zip": zipped(rig)}, {"rig.zip": zipped(moved)})
    assert (ticked(table), len(table.rows)) == (list(rig), 5)
    table = edit(edit(table, "worn/2.csv", use=False), "good/3.csv", use=True)
    assert ticked(table) == list(moved)


def test_a_test_zip_beside_class_folders_is_the_test_set():
    rig, test = (dict(files("good/1.csv", "worn/1.csv", start=start)) for start in (2, 7))
    table = at_1000_hz(drop({"rig.zip": zipped(rig)}, {"test.zip": zipped(test)}))
    assert [(entry.label, entry.load().signals[0, 1]) for entry in table.load(test=True)] == [
        ("good", 7.5),
        ("worn", 8.5),
    ]
    assert labels_by_content(table) == {2.5: "good", 3.5: "worn"}
