import gc
import os
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdcore import Dataset, InputError, load_dataset
from fdcore.data import entries, limits
from fdcore.data.drafts import draft_table
from fdcore.data.loading import load_table
from fdcore.data.manifest import is_manifest, read_manifest, write_manifest
from tests.data.files import csv_bytes, noise, one_file, write, zip_bytes

CLASSES = {"good/2.csv": csv_bytes(0), "good/10.csv": csv_bytes(1), "worn/1.txt": csv_bytes(2)}
LITTER = {"about the rig.txt": "Notes", "good/.DS_Store": "x", "__MACOSX/good/._2.csv": "x"}
CLEAN = "path,label,sample_rate,rpm\ngood/2.csv,NA,12000,1797.5\nworn/1.txt,défaut,12000,900\n"


def load(folder, manifest, **options):
    return load_dataset(one_file(write(folder, CLASSES), manifest, "m.csv"), **options)


def test_folders_and_zips_give_the_same_data_set(tmp_path):
    wrapped = {f"rig/day 1/{name}": data for name, data in (CLASSES | LITTER).items()}
    sources = [
        write(tmp_path / "rig", CLASSES | LITTER),
        one_file(tmp_path, zip_bytes(wrapped), "r.ZIP"),
    ]
    folder, zipped = (load_dataset(source, sample_rate=1000) for source in sources)
    assert [entry.name for entry in folder] == list(CLASSES)
    assert folder.classes == ("good", "worn")
    assert folder.digest == zipped.digest == load_dataset(folder.source).digest
    np.testing.assert_array_equal(zipped.entries[2].load().signals, [noise(2)])


def test_a_manifest_inside_a_zip_is_obeyed_and_the_source_loads_again(tmp_path):
    dataset = load_dataset(one_file(tmp_path, zip_bytes(CLASSES | {"list.csv": CLEAN}), "r.zip"))
    assert dataset.classes == ("NA", "défaut")
    assert load_dataset(dataset.source).digest == dataset.digest


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (CLASSES, r"good/2.csv: The file states no sampling rate"),
        (CLASSES | {"loose.csv": csv_bytes()}, "no class folder: loose.csv"),
        ({"train/a/1.csv": csv_bytes(), "test/a/1.csv": csv_bytes()}, "are not classes"),
        ({"a.csv": CLEAN, "b.csv": CLEAN}, "several manifests"),
        ({"a/1.csv": csv_bytes(rate=1000), "b/1.mat": "junk"}, "b/1.mat: It cannot be read"),
        ({"README.md": ""}, "no recordings"),
    ],
)
def test_unclear_folders_are_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset(write(tmp_path, files))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace("1797.5", "1797,5").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", ",,\r\n\r\n").encode("utf-8-sig"),
        "My rig, May\n\n" + CLEAN.replace(",", ", ") + ",,,\n",
        CLEAN.replace("path,label,sample_rate,rpm", "File,CLASS,Sample Rate (Hz),RPM"),
        CLEAN.replace("rpm\n", "rpm\n,,Hz,rpm\n"),
        CLEAN.replace("good/2.csv", "GOOD\\2.CSV").replace("12000", "12 kHz"),
    ],
)
def test_manifests_as_people_save_them(tmp_path, saved):
    assert load(tmp_path, saved).digest == load(tmp_path, CLEAN).digest


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("rpm", "speciman", "Rename it to specimen"),
        ("rpm", "rmp", "Rename it to rpm"),
        ("rpm", "load", "Rename it to condition"),
        ("rpm", "split", "would not be obeyed"),
        ("rpm", "Label", "Two columns"),
        ("label", "lable", "path and label"),
        ("12000", '"12,000"', "Row 2: .*could be 12000 or 12"),
        ("900", "fast", "Row 3: The rpm must be a number"),
        ("1797.5", "1797,5", "Row 2: It has more cells"),
        ("NA", "", "good/2.csv: It needs a label"),
        ("worn/1", "worn/7", "worn/7.txt: There is no such file"),
    ],
)
def test_manifest_mistakes_are_named(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, CLEAN.replace(old, new))


def test_options_fill_blanks_and_come_back_with_the_source(tmp_path):
    dataset = load(
        tmp_path, CLEAN.replace("900", "NA"), rpm=12.345, channel=[0], teeth="32:96|48:80"
    )
    assert [entry.machine.rpm for entry in dataset] == [1797.5, 12.345]
    assert load_dataset(dataset.source).digest == dataset.digest
    with pytest.raises(InputError, match="gives every recording its sample_rate"):
        load(tmp_path, CLEAN, sample_rate=48_000)


def test_an_unrelated_column_is_noted(tmp_path):
    assert "operator" in load(tmp_path, CLEAN.replace("rpm", "operator")).notes[0]


def test_letter_case_does_not_split_a_class(tmp_path):
    assert load(tmp_path, CLEAN.replace("défaut", "na")).classes == ("NA",)


def test_channels_are_matched_by_name_and_must_agree_in_number(tmp_path):
    table = pd.DataFrame({"x": noise(0), "y": noise(1)})
    write(tmp_path, {"a/1.csv": table.to_csv(), "b/1.csv": table[["y", "x"]].to_csv()})
    first, second = load_dataset(tmp_path, sample_rate=1000)
    np.testing.assert_array_equal(first.load().signals, second.load().signals)
    write(tmp_path, {"c/1.csv": table[["x"]].to_csv()})
    with pytest.raises(InputError, match=r"a/1.csv has x, y and c/1.csv has x"):
        load_dataset(tmp_path, sample_rate=1000)
    assert len(load_dataset(tmp_path, sample_rate=1000, channel="x")) == 3


def test_loading_again_parses_nothing(tmp_path, monkeypatch):
    first = load(tmp_path, CLEAN)
    monkeypatch.setattr(entries, "parse", None)
    again = load(tmp_path, CLEAN)
    assert again.digest == first.digest
    np.testing.assert_array_equal(again.entries[0].load().signals, [noise(0)])


def test_a_changed_file_is_noticed_though_its_size_and_date_are_not(tmp_path):
    before, path = load(tmp_path, CLEAN), tmp_path / "good/2.csv"
    before.entries[0].load()
    stat = path.stat()
    path.write_bytes(path.read_bytes().replace(b"0.1", b"0.2", 1))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    with pytest.raises(InputError, match="has changed"):
        before.entries[0].load()
    after = load_dataset(tmp_path / "m.csv")
    assert after.entries[0].digest != before.entries[0].digest
    assert after.entries[1].digest == before.entries[1].digest


def test_a_data_set_does_not_hold_its_samples(tmp_path):
    load(tmp_path / "first use", CLEAN)
    (tmp_path / "rig/a").mkdir(parents=True)
    for seed in range(20):
        np.save(tmp_path / f"rig/a/{seed}.npy", noise(seed, 100_000))
    load_dataset(tmp_path / "rig", sample_rate=1000)
    tracemalloc.start()
    dataset = load_dataset(tmp_path / "rig", sample_rate=1000)
    total = sum(entry.load().n_samples for entry in dataset)
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 8 * total / 10


@pytest.mark.parametrize("path", ["../secret.csv", "..\\secret.csv", "{}", "link.csv", "LINK.csv"])
def test_nothing_outside_the_root_is_read(tmp_path, path):
    secret, root = one_file(tmp_path, csv_bytes(rate=1000), "secret.csv"), tmp_path / "upload"
    table = pd.DataFrame({"path": [path.format(secret)], "label": ["a"]})
    manifest = one_file(root, table.to_csv(index=False), "m.csv")
    (root / "link.csv").symlink_to(secret)
    assert len(load_dataset(manifest)) == 1
    with pytest.raises(InputError, match="outside"):
        load_dataset(manifest, inside=root)
    with pytest.raises(InputError, match="outside"):
        load_table(table, root, inside=root)


def test_a_zipped_manifest_is_confined_to_its_zip(tmp_path):
    secret = one_file(tmp_path, csv_bytes(rate=1000))
    with pytest.raises(InputError, match="outside"):
        load_dataset(one_file(tmp_path, zip_bytes({"m.csv": f"path,label\n{secret},a"}), "r.zip"))


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_UNPACKED_BYTES"])
def test_archive_limits(tmp_path, monkeypatch, limit):
    path = one_file(tmp_path, zip_bytes({f"a/{i}.csv": "0\n" * 9000 for i in range(3)}), "r.zip")
    monkeypatch.setattr(limits, limit, 2 if limit == "MAX_MEMBERS" else 10_000)
    with pytest.raises(InputError, match="the limit is"):
        load_dataset(path)


TEXTS = st.text(st.sampled_from("=+-@'\",;\t\n#a1é内 "), min_size=1).map(str.strip).filter(bool)


@given(st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from([12.345, 66666.67, 12000.0]))
def test_written_text_is_no_formula_and_reads_back(tmp_path_factory, texts, rate):
    path = tmp_path_factory.mktemp("manifest") / "m.csv"
    write_manifest(pd.DataFrame({"path": texts, "label": texts, "sample_rate": rate}), path)
    assert not pd.read_csv(path, dtype=str).label.str.startswith(tuple("=+-@")).any()
    rows = read_manifest(path).rows.values()
    assert [(row.path, row.label, row.sample_rate) for row in rows] == [(t, t, rate) for t in texts]


def test_a_newer_manifest_is_refused(tmp_path):
    with pytest.raises(InputError, match="version 2"):
        load(tmp_path, "path,label,manifest_version\ngood/2.csv,a,2")


def test_arrays_are_copied_labelled_and_filtered():
    signals = noise(shape=(4, 100))
    dataset = Dataset.from_arrays(
        signals, np.array([1, 2, 1, 2]), sample_rate=1000, condition=[0, 0, 1, 1], bearing="6205"
    )
    signals[:] = 0
    np.testing.assert_array_equal(dataset.entries[0].load().signals, [noise(shape=100)])
    assert dataset.classes == ("1", "2")
    assert [entry.name for entry in dataset.where(condition=1, label=["2"])] == ["signal 3"]
    assert pickle.loads(pickle.dumps(dataset)).digest == dataset.digest
    with pytest.raises(InputError, match="There are: 0, 1"):
        dataset.where(condition=2)
    with pytest.raises(InputError, match="4 signals but 3 labels"):
        Dataset.from_arrays(signals, [1, 2, 3], sample_rate=1000)


def test_an_entry_digest_covers_samples_and_rate_alone(tmp_path):
    def entry(signal, label, rate):
        return Dataset.from_arrays([signal], [label], sample_rate=rate).entries[0].digest

    from_file = load(tmp_path, CLEAN).entries[0].digest
    assert from_file == entry(noise(0), "other", 12_000)
    assert from_file not in (entry(noise(0), "NA", 6000), entry(noise(1), "NA", 12_000))


def test_loads_above_the_classes_are_not_taken_for_classes(tmp_path):
    pairs = [(load, label) for load in ("0hp", "2hp") for label in ("Normal", "worn")]
    for name, layout in {"by load": "{}/{}/1.csv", "by class": "{1}/{0}/1.csv"}.items():
        write(tmp_path / name, {layout.format(*pair): csv_bytes(i) for i, pair in enumerate(pairs)})
    assert load_dataset(tmp_path / "by class", sample_rate=1000).classes == ("Normal", "worn")
    with pytest.raises(InputError, match="0hp is no class"):
        load_dataset(tmp_path / "by load", sample_rate=1000)


def test_a_label_file_is_no_recording(tmp_path):
    write(tmp_path, CLASSES | {"good/labels.txt": "0\n1\n" * 50})
    assert len(load_dataset(tmp_path, sample_rate=1000)) == len(CLASSES)


def test_ready_cut_windows_are_not_taken_for_sensors(tmp_path):
    (tmp_path / "good").mkdir()
    np.save(tmp_path / "good" / "all.npy", np.random.default_rng(0).normal(size=(50, 1024)))
    with pytest.raises(InputError, match="50 by 1,024 numbers look like ready-cut windows"):
        load_dataset(tmp_path, sample_rate=1000)
    assert len(load_dataset(tmp_path, sample_rate=1000, channel=range(50))[0].channel_names) == 50


def test_a_speed_that_only_some_recordings_have_is_noted(tmp_path):
    (note,) = load(tmp_path, CLEAN.replace(",900", ",")).notes
    assert note.startswith("The speed of worn/1.txt must be given too")


@pytest.mark.parametrize(
    ("header", "clock"),
    [
        ("ts", 1_700_000_000_000 + np.arange(6000)),
        ("ts", 1_700_000_000 + np.arange(6000) // 2500),
        ("seq", np.arange(6000) % 256),
        ("Range FS 10\nindex", np.arange(6000)),
        ("Time (h)", np.arange(6000) / 5000 / 3600),
        ("Max speed: 3000 rpm\nMax. sample rate: 51.2 kHz\nindex", np.arange(6000)),
    ],
)
def test_a_logger_s_counters_and_limits_give_no_channel_rate_or_speed(tmp_path, header, clock):
    (tmp_path / "good").mkdir()
    table = np.column_stack([clock, np.random.default_rng(0).normal(size=6000)])
    np.savetxt(tmp_path / "good" / "1.csv", table, "%.15g", ",", header=f"{header},x", comments="")
    (entry,) = load_dataset(tmp_path, sample_rate=1000)
    assert (entry.channel_names, entry.machine.rpm) == (("x",), None)


def test_a_whole_number_is_one_class_with_or_without_its_point(tmp_path):
    manifest = "path,label\ngood/2.csv,1\ngood/10.csv,1.0\nworn/1.txt,10\n"
    assert load(tmp_path, manifest, sample_rate=1000).classes == ("1", "10")


def test_a_tachometer_is_not_taken_for_vibration(tmp_path):
    (tmp_path / "good").mkdir()
    pulses = np.arange(len(noise(0))) % 40 < 8
    np.savez(tmp_path / "good" / "1.npz", Tacho=5.0 * pulses, x=noise(0))
    with pytest.raises(InputError, match="Tacho looks like a tachometer"):
        load_dataset(tmp_path, sample_rate=1000)
    for choice in ({"tacho_channel": "tacho"}, {"channel": "x"}):
        assert load_dataset(tmp_path, sample_rate=1000, **choice)[0].channel_names == ("x",)


def tree(folder, uppers, lowers):
    pairs = [(upper, lower) for upper in uppers.split(",") for lower in lowers.split(",")]
    return write(folder, {f"{a}/{b}1.csv": csv_bytes(i, n=20) for i, (a, b) in enumerate(pairs)})


@pytest.mark.parametrize(
    ("uppers", "lowers", "cause"),
    [
        ("0hp,1hp", "ball/,inner/", "as in 0hp/ball, so 0hp is no class"),
        ("high load,normal load", "ball/,inner/", "high load is no class"),
        ("0hp,1hp", "ball_,inner_", "as in 0hp/inner_1.csv"),
        ("1797,1772", "B007/,IR007/", "1772 is no class"),
        ("0hp,1hp", "K001/,KA01/", "could be the folders 0hp, 1hp or their subfolders K001"),
    ],
)
def test_folders_that_may_not_be_the_classes_are_refused(tmp_path, uppers, lowers, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset(tree(tmp_path, uppers, lowers), sample_rate=1000)


@pytest.mark.parametrize(
    ("uppers", "lowers"),
    [
        ("ball,inner", "a/,b/"),
        ("K001,KA01", "run1/,run2/"),
        ("K001,KA01", "DE/,FE/"),
        ("B007,IR007", "0hp/,1hp/"),
        ("K001,KA01", "normal load/,high load/"),
        ("bent,healthy,rubbing", "normal/,heavy/"),
        ("InnerFault,NoFault", "good_,bad_"),
    ],
)
def test_a_class_may_have_subfolders(tmp_path, uppers, lowers):
    dataset = load_dataset(tree(tmp_path, uppers, lowers), sample_rate=1000)
    assert ",".join(dataset.classes) == uppers


def test_a_draft_takes_no_loads_for_labels(tmp_path):
    table = draft_table(tree(tmp_path / "clear", "0hp,1hp", "ball/,inner/")).table
    assert [*table.label] == ["ball", "inner"] * 2
    assert [*table.condition] == ["0hp", "0hp", "1hp", "1hp"]
    draft = draft_table(tree(tmp_path / "unclear", "0hp,1hp", "K001/,KA01/"))
    assert draft.table.label.isna().all()
    assert "could be the folders" in "".join(draft.problems.values())


def test_a_time_column_without_a_unit_leaves_the_rate_to_the_user(tmp_path):
    table = pd.DataFrame({"time": np.arange(300) * 0.05, "x": noise()})
    write(tmp_path, {"good/1.csv": table.to_csv(index=False)})
    with pytest.raises(InputError, match="20 Hz if it is in seconds and 20,000 Hz if in milli"):
        load_dataset(tmp_path)
    for rate in (20, 20_000):
        assert load_dataset(tmp_path, sample_rate=rate)[0].load().sample_rate == rate
    with pytest.raises(InputError, match="given is 12,000 Hz, but its time column"):
        load_dataset(tmp_path, sample_rate=12_000)


def test_times_taken_as_seconds_are_noted_and_give_way_to_a_rate(tmp_path):
    table = pd.DataFrame({"time": np.arange(300) * 0.005, "x": noise()})
    write(tmp_path, {"good/1.csv": table.to_csv(index=False)})
    assert "count as seconds" in entries.file_info(tmp_path / "good/1.csv").notes[-1]
    assert load_dataset(tmp_path, sample_rate=200_000)[0].load().sample_rate == 200_000


def test_recordings_must_share_their_units(tmp_path):
    def saved(name, header):
        return write(tmp_path, {name: csv_bytes().replace(b"acc", header.encode())})

    saved("a/1.csv", "acc (m/s²)")
    assert len(load_dataset(saved("b/1.csv", "acc\nm/s^2"), sample_rate=1000)) == 2
    with pytest.raises(InputError, match=r"in m/s², but c/1.csv is in g"):
        load_dataset(saved("c/1.csv", "acc\n(g)"), sample_rate=1000)


def test_a_bearing_number_may_be_written_as_a_decimal(tmp_path):
    dataset = load(tmp_path, "path,label,bearing\ngood/2.csv,a,6205.0\n", sample_rate=1000)
    assert dataset[0].machine.bearing.text == "6205"


def test_a_workbook_is_no_manifest(tmp_path):
    pd.DataFrame({"path": ["1.csv"], "label": ["a"]}).to_excel(tmp_path / "m.xlsx")
    with pytest.raises(InputError, match="a CSV file with the columns path and label"):
        load_dataset(tmp_path / "m.xlsx")


def test_a_temperature_is_not_taken_for_vibration(tmp_path):
    table = pd.DataFrame({"x": noise(0), "Temp (°C)": 40 + noise(1) / 10})
    with pytest.raises(InputError, match=r"Temp .* is no vibration.*such as 'x'"):
        load_dataset(write(tmp_path, {"good/1.csv": table.to_csv()}), sample_rate=1000)


def test_a_velocity_named_speed_is_vibration(tmp_path):
    table = pd.DataFrame({"x": noise(0), "Speed (mm/s)": noise(1)})
    dataset = load_dataset(write(tmp_path, {"good/1.csv": table.to_csv()}), sample_rate=1000)
    assert dataset[0].channel_names == ("x", "Speed (mm/s)")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("path;\na.csv;\nb.mat;\n", True),
        ("File,Operator\na.csv,Ann\n", True),
        ("path,rpm\n2003.10.22.12.06.24,2000\n", True),
        ("File,run 1\nTime,x\n0.1,2\n0.2,3\n", False),
        ("File;Channel;Sample rate\nrun.dat;1;25600\n0,1\n-0,2\n0,3\n", False),
        ("File\nrun.dat\n0.1\t2\n0.2\t3\n", False),
    ],
)
def test_a_list_of_files_is_told_from_a_recording_s_titles(tmp_path, text, expected):
    assert is_manifest(one_file(tmp_path, text), labelled=False) == expected
