import numpy as np
import pytest

from fdcore import InputError, load_dataset
from fdcore.data import limits
from tests.data.files import CLASSES, CLEAN, csv_bytes, noise, one_file, write, zip_bytes

LITTER = {"about the rig.txt": "Notes", "good/.DS_Store": "x", "__MACOSX/good/._2.csv": "x"}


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


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (CLASSES, r"good/2.csv, .*: It states no sample rate"),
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


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_UNPACKED_BYTES"])
def test_archive_limits(tmp_path, monkeypatch, limit):
    path = one_file(tmp_path, zip_bytes({f"a/{i}.csv": "0\n" * 9000 for i in range(3)}), "r.zip")
    monkeypatch.setattr(limits, limit, 2 if limit == "MAX_MEMBERS" else 10_000)
    with pytest.raises(InputError, match="the limit is"):
        load_dataset(path)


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
        ("rig A,rig B", "K001/,KA01/", "Say which with a pattern"),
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
        ("K001,KA01", "run1/"),
        ("B007,IR007", "0hp/,1hp/"),
        ("bent,healthy,rubbing", "normal/,heavy/"),
        ("InnerFault,NoFault", "good_,bad_"),
    ],
)
def test_a_class_may_have_subfolders(tmp_path, uppers, lowers):
    dataset = load_dataset(tree(tmp_path, uppers, lowers), sample_rate=1000)
    assert ",".join(dataset.classes) == uppers
